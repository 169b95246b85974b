"""Tell a table's header rows from its body."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from research_core.text.sentences import cut

LONGEST_ROW = 1200  # characters
UNIT_NOTE = re.compile(r"\bin (?:\S{1,4} )?(?:thousand|million|billion)s\b|['’‘]000", re.IGNORECASE)

_MOST_HEADER_ROWS = 5
_LONGEST_STATEMENT = 200  # rows; longer tables are data, which does not start again
_UNIT_CELL = re.compile(r"[A-Z]{0,3}[$€£¥] ?(?:[mMkK]|[mb]n)")  # "$M", "£m"
_RULE = re.compile(r"\|[ :]*+--[-|: ]*+")
_FIGURE = re.compile(r"[-−+($€£¥ ]*+\d[\d., ]*+[%) ]*+")
_YEAR = re.compile(r"(?:19|20)\d\d")
_PERIOD = re.compile(r"(?:.{0,30}\d,? |(?:\w+ ){1,3}(?<!due ))?(?:19|20)\d\d:?")  # "June 30, 2019"


def split_table(rows: list[str]) -> tuple[list[str], list[str]]:
    """The header rows and the body rows, without the `|---|` rule."""
    ruled = next((i for i, row in enumerate(rows[:_MOST_HEADER_ROWS]) if _RULE.fullmatch(row)), 0)
    rows = [" ".join(row.split()) for row in rows if row.strip("|-: ")]
    # Converters put the rule under the first row however many header rows follow, so look on.
    count = ruled or int(bool(rows) and not _has_figure(rows[0]))
    while 0 < count < min(_MOST_HEADER_ROWS, len(rows)) and _continues_header(rows, count):
        count += 1
    count = min(count, len(rows) - 1)
    header = [cut(row, LONGEST_ROW)[0] for row in rows[:count]]
    if not UNIT_NOTE.search(" ".join(header)):  # a note on units may stand among the first rows
        header += [
            row for row in rows[count : count + 3] if UNIT_NOTE.search(row) and not _has_figure(row)
        ][:1]
    return header, [piece for row in rows[count:] for piece in cut(row, LONGEST_ROW)]


def by_year(header: list[str], body: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """A table that starts again for another year is two tables, each under its own year."""
    own, start = header, 0
    if len(set(_YEAR.findall(" ".join(header)))) <= 1 and len(body) <= _LONGEST_STATEMENT:
        known = {"", *(cell for row in header for cell in _cells(row))}
        undated = [_joined("" if _YEAR.search(c) else c for c in _cells(row)) for row in header]
        for at, (row, below) in enumerate(pairwise(body)):
            new = set(_cells(row)) - known if _YEAR.search(row) else set()
            if len(new) == 1 and _PERIOD.fullmatch(new.pop()) and _has_figure(below):
                yield own, body[start:at]
                own, start = [*(above for above in undated if above.strip("| ")), row], at + 1
    yield own, body[start:]


def _joined(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _continues_header(rows: list[str], index: int) -> bool:
    row = rows[index]
    if _has_figure(row):
        return False
    label, *values = _cells(row)
    if not label or UNIT_NOTE.search(row) or any(map(_UNIT_CELL.fullmatch, values)):
        return True
    if not any(values):
        return False  # a section label such as "Assets"
    above = _cells(rows[index - 1])[1:]
    spans_columns = not all(above) or any(left == right for left, right in pairwise(above))
    names_years = sum(bool(_YEAR.fullmatch(value)) for value in values) > 1
    return (spans_columns or names_years) and any(map(_has_figure, rows[index + 1 : index + 5]))


def _has_figure(row: str) -> bool:
    return any(_FIGURE.fullmatch(cell) and not _YEAR.fullmatch(cell) for cell in _cells(row)[1:])


def _cells(row: str) -> list[str]:
    return [cell.strip() for cell in row[1:].removesuffix("|").split("|")]
