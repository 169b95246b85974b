"""Lays tables out: a cited one, and those that calculated figures of one series make."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from research_core.answer.citing import Citer
from research_core.answer.parts import Cell, Element, Grid, Plotted, Series, Statement
from research_core.answer.questions import Questions
from research_core.document.records import Finding
from research_core.document.tables import CitedTable, TableCell
from research_core.text.plain import plain_text

FEWEST_CHARTED = 3
MOST_BARS = 30
_PERIOD = re.compile(r"\d{4}(?:-\d\d(?:-\d\d)?|[ -]?Q[1-4])?")
Results = dict[tuple[str, str], Finding]  # by series and period


def grid_of(table: CitedTable, citer: Citer) -> Grid:
    """With a chart if it is one series or one ranking."""
    title = citer.statement(table["title"], table["findings"])
    columns = [plain_text(column) for column in table["columns"]]
    rows = [[_cell(cell, citer) for cell in row] for row in table["rows"]]
    return Grid(title, columns, rows, _series(columns, rows, is_computed=bool(table["findings"])))


def _cell(cell: TableCell, citer: Citer) -> Cell:
    if gap := cell.get("gap"):
        return Cell(Statement(citer.words[gap]), gap=gap)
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
    figures = dict(zip(labels, (Plotted(c.number or 0, c.statement) for c in cells), strict=True))
    if labels == sorted(labels) and all(map(_PERIOD.fullmatch, labels)):
        return Series([measure], labels, {(measure, at): f for at, f in figures.items()})
    values = [figure.value for figure in figures.values()]
    is_ranking = values in (sorted(values), sorted(values, reverse=True))
    if len(rows) > MOST_BARS or not (is_ranking or is_computed):
        return None
    return Series(labels, [measure], {(name, measure): f for name, f in figures.items()})


def series_tables(cited: Iterable[str], questions: Questions, citer: Citer) -> list[Grid]:
    """The tables hold all that was calculated for the answer, also what no claim mentions."""
    lineage = citer.lineage([*cited, *questions.evidence])
    used = {finding["id"] for finding in lineage if finding["status"] == "active"}
    by_unit: dict[str, list[Results]] = {}
    for finding in citer.findings.values():
        calculation = finding.get("calculation")
        if finding["id"] not in used or not calculation or not calculation["series"]:
            continue
        if isinstance(calculation["value"], str) or not math.isfinite(calculation["value"]):
            continue
        place = plain_text(calculation["series"]), plain_text(calculation["period"])
        tables = by_unit.setdefault(calculation["unit"], [])
        # A second measure of the same series and period starts a table of its own.
        if all(place in cells for cells in tables):
            tables.append({})
        next(cells for cells in tables if place not in cells)[place] = finding
    filled = (cells for tables in by_unit.values() for cells in tables if len(cells) > 1)
    return [_table(cells, questions, citer) for cells in filled]


def without_repeats(blocks: list[Element], series: list[Grid]) -> tuple[list[Element], list[Grid]]:
    """A writer's table that shows all of a series stands for it, and takes over its chart."""
    blocks, left = list(blocks), []
    for grid in series:
        for at, block in enumerate(blocks):
            if isinstance(block, Grid) and not block.chart and _figures(grid) <= _figures(block):
                blocks[at] = replace(block, chart=grid.chart)
                break
        else:
            left.append(grid)
    return blocks, left


def _figures(grid: Grid) -> set[str]:
    return {mark.label for row in grid.rows for cell in row for mark in cell.statement.marks}


def _table(cells: Results, questions: Questions, citer: Citer) -> Grid:
    series = list(dict.fromkeys(name for name, _ in cells))
    periods = list(dict.fromkeys(period for _, period in cells))
    # "3 years" and "10 years" have an order that code can see; "Q4 2023" and "May" do not.
    if len({re.sub(r"\d+", "", period, count=1).removesuffix("s") for period in periods}) == 1:
        periods.sort(key=lambda period: [int(n) for n in re.findall(r"\d{1,9}", period)])
    figures = {}
    for place in sorted(cells, key=lambda at: (series.index(at[0]), periods.index(at[1]))):
        calculation, mark = cells[place]["calculation"], citer.calculation_mark(cells[place])
        shown = Statement(plain_text(calculation["shown"]), (mark,))
        figures[place] = Plotted(float(calculation["value"]), shown)
    answered = (
        id_ for id_ in questions.asked if all(id_ in f["related_questions"] for f in cells.values())
    )
    return _grid(next(map(questions.name, answered), ""), Series(series, periods, figures))


def _grid(title: str, series: Series) -> Grid:
    """The longer side runs down the page."""
    rows = [[Cell(Statement(name)) for name in ("", *series.periods)]]
    for name in series.names:
        figures = (series.figures.get((name, period)) for period in series.periods)
        cells = (Cell(f.statement, f.value) if f else Cell(Statement("–")) for f in figures)
        rows.append([Cell(Statement(name)), *cells])
    if len(series.periods) > max(len(series.names), 5):
        rows = [list(column) for column in zip(*rows, strict=True)]
    return Grid(Statement(title), [cell.statement.text for cell in rows[0]], rows[1:], series)
