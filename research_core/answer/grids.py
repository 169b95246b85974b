"""Lays a cited table out, with a chart if it is one series or one ranking."""

import math
import re
from collections.abc import Mapping, Sequence

from research_core.answer.citing import Citer
from research_core.answer.parts import Cell, Figure, Grid, Series, Statement
from research_core.document.cited_tables import CitedTable, TableCell
from research_core.text.plain import plain_text

FEWEST_CHARTED = 3
MOST_BARS = 30
_PERIOD = re.compile(r"\d{4}(?:-\d\d(?:-\d\d)?|[ -]?Q[1-4])?")


def grid_of(table: CitedTable, citer: Citer, words: Mapping[str, str]) -> Grid:
    title = citer.statement(table["title"], table["findings"])
    columns = [plain_text(column) for column in table["columns"]]
    rows = [[_cell(cell, citer, words) for cell in row] for row in table["rows"]]
    return Grid(title, columns, rows, _series(columns, rows, is_computed=bool(table["findings"])))


def _cell(cell: TableCell, citer: Citer, words: Mapping[str, str]) -> Cell:
    if gap := cell.get("gap"):
        return Cell(Statement(words[gap]), gap=gap)
    number = cell.get("number")
    finite = number is not None and math.isfinite(number)
    return Cell(citer.statement(cell["text"], cell["findings"]), number if finite else None)


def _series(
    columns: Sequence[str], rows: Sequence[Sequence[Cell]], *, is_computed: bool
) -> Series | None:
    """Two columns of numbers may differ in unit, so only a single one is drawn."""
    numeric = [at for at in range(1, len(columns)) if all(r[at].number is not None for r in rows)]
    labels = [row[0].statement.text for row in rows]
    if len(numeric) != 1 or len(rows) < FEWEST_CHARTED or len(set(labels)) < len(labels):
        return None
    measure, cells = columns[numeric[0]], [row[numeric[0]] for row in rows]
    figures = dict(zip(labels, (Figure(c.number or 0, c.statement) for c in cells), strict=True))
    if labels == sorted(labels) and all(map(_PERIOD.fullmatch, labels)):
        return Series([measure], labels, {(measure, at): f for at, f in figures.items()})
    values = [figure.value for figure in figures.values()]
    is_ranking = values in (sorted(values), sorted(values, reverse=True))
    if len(rows) > MOST_BARS or not (is_ranking or is_computed):
        return None
    return Series(labels, [measure], {(name, measure): f for name, f in figures.items()})
