"""Finds the rows that are not data: totals, a header printed again, and notes."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from research_core.tables.cells import MISSING, number_in
from research_core.tables.columns import Column

_WORDS = (
    "(?:sub-?|grand )?totals?|sum|totale|totaal|totalt|totaux|gesamt|insgesamt|(?:zwischen)?summe"
    "|gesamtsumme|suma|razem|итого|всего|合计|合計|总计|小计|합계"
)
# The same to Python and to the database.
TOTAL_LABEL = rf"(?i)^(?:{_WORDS})(?:$|[ :,(*\[])|[ (](?:sub)?totals?[):]?$"
_BARE_LABEL = re.compile(rf"(?:{_WORDS})\W*(?:\(.*\))?", re.IGNORECASE)
_NOTE = re.compile(r"[*#†`]|[^:]{1,30}: ")
MOST_SUSPECTS = 20_000
LAST_ROWS = 5  # are always suspects
_MANY_ROWS = 8
_ROUNDING, _OUT_OF_DATE = 0.002, 0.05  # how far a total may be from its sum

Reason = Literal["total", "header", "note", "wide", "unsure"]  # an unsure row stays in


class Suspect(NamedTuple):
    """A row that has a total's label, a header's first cell, or is first or among the last."""

    number: int
    cells: Sequence[str]
    place: int  # among the rows, from 1
    sums: Sequence[float]  # of each numeric column, down to and with this row


class OddRow(NamedTuple):
    number: int
    reason: Reason
    label: str


def is_numeric(column: Column) -> bool:
    return column.type in ("integer", "number")


def values_in(cells: Sequence[str], columns: Sequence[Column]) -> list[float]:
    pairs = zip(cells, columns, strict=True)
    return [number_in(cell, c.notation) or 0.0 for cell, c in pairs if is_numeric(c)]


def odd_rows(suspects: Sequence[Suspect], columns: Sequence[Column]) -> list[OddRow]:
    """A label alone is not enough, since a firm may be called Total: the figures must add up."""
    found: list[OddRow] = []
    rows: list[Suspect] = []
    for row in suspects:
        if reason := _not_a_row(row, columns):
            found.append(OddRow(row.number, reason, row.cells[0]))
        else:
            rows.append(row)
    adding_up = _adding_up(rows, columns)
    labels = {row.number: _label(row) for row in rows}
    uses, proofs = Counter(labels.values()), Counter(labels[number] for number in adding_up)
    for row in rows:
        label = labels[row.number]
        if row.number in adding_up or (label and proofs[label] * 2 > uses[label]):
            found.append(OddRow(row.number, "total", label))
        elif row is rows[-1] and (reason := _as_last_row(row, columns)):
            found.append(OddRow(row.number, reason, label or row.cells[0]))
        elif label:
            found.append(OddRow(row.number, "unsure", label))
    return sorted(found)


def _not_a_row(row: Suspect, columns: Sequence[Column]) -> Reason | None:
    pairs = zip(row.cells, columns, strict=True)
    if len(columns) > 1 and all(cell and c.header.endswith(cell) for cell, c in pairs):
        return "header"
    if row.place == 1 and _gives_units(row, columns):
        return "header"
    is_lone = len(columns) > 1 and not any(row.cells[1:])
    return "note" if is_lone and _NOTE.match(row.cells[0]) else None


def _gives_units(row: Suspect, columns: Sequence[Column]) -> bool:
    """Whether it has words where the figures go, and nothing where a record's own words do."""
    pairs = zip(row.cells, columns, strict=True)
    filled = [(cell, column) for cell, column in pairs if cell and cell.lower() not in MISSING]
    return any(is_numeric(column) for _, column in filled) and all(
        cell[0] in "([" if column.type == "text" else not re.search(r"\d", cell.replace("000", ""))
        for cell, column in filled
    )


def _label(row: Suspect) -> str:
    return next((cell for cell in row.cells if re.search(TOTAL_LABEL, cell)), "")


def _has_gap(row: Suspect, columns: Sequence[Column]) -> bool:
    """Whether the row lacks what a record would have: it says nothing but its label and figures."""
    texts = (cell for cell, c in zip(row.cells, columns, strict=True) if not is_numeric(c))
    return all(
        not cell or cell.lower() in MISSING or re.search(TOTAL_LABEL, cell) for cell in texts
    )


def _as_last_row(row: Suspect, columns: Sequence[Column]) -> Reason | None:
    """A last total may be out of date, take in rows that the table lacks, or have any label."""
    own, label = values_in(row.cells, columns), _label(row)
    pairs = [(a, above) for a, above in zip(own, _less(row.sums, own), strict=True) if a]
    if _BARE_LABEL.fullmatch(label) and _has_gap(row, columns):
        is_large = any(abs(a) >= abs(above) * 0.8 for a, above in pairs)
        return "total" if is_large or not pairs else None
    misses = sorted(abs(1 - above / a) for a, above in pairs if abs(a) > row.place > _MANY_ROWS)
    if len(misses) < 2 or misses[1] > _OUT_OF_DATE:  # one column may agree by chance
        return None
    return "total" if label or max(misses[: len(misses) // 2 + 1]) <= _ROUNDING else "unsure"


def _adding_up(rows: Sequence[Suspect], columns: Sequence[Column]) -> set[int]:
    """The rows that sum up those since the last total, all above them, or all below them."""
    found: set[int] = set()
    width = sum(map(is_numeric, columns))
    since, counted_twice, last_place = [0.0] * width, [0.0] * width, 0
    for row in rows:
        is_unlabelled_end = row is rows[-1] and not row.cells[0] and row.place > 3
        if not (_label(row) or (is_unlabelled_end and _has_gap(row, columns))):
            continue
        own = values_in(row.cells, columns)
        above = _less(row.sums, own)
        run = _less(above, since) if row.place > last_place + 1 else []
        below = _less(rows[-1].sums, row.sums)
        if any(_agree(own, sums) for sums in (run, _less(above, counted_twice), below)):
            found.add(row.number)
            counted_twice = [a + b for a, b in zip(counted_twice, own, strict=True)]
        since, last_place = list(row.sums), row.place
    return found


def _less(sums: Sequence[float], others: Sequence[float]) -> list[float]:
    return [a - b for a, b in zip(sums, others, strict=True)]


def _agree(own: Sequence[float], sums: Sequence[float]) -> bool:
    """Parts are rounded, and a total's row may also hold a rate or an average."""
    close = [abs(a - b) <= abs(a) * _ROUNDING for a, b in zip(own, sums, strict=False) if a]
    return any(close) and sum(close) * 3 >= len(close)
