"""Tell a table's header rows from its body."""

import re
from collections.abc import Sequence
from itertools import pairwise

MOST_HEADER_ROWS = 5
UNIT_NOTE = re.compile(
    r"\bin (?:\S{1,4} )?(?:thousand|million|billion)s\b|['’‘]000"
    r"|\((?:[^\d\s]{1,4} )?(?:thousand|million|billion)s?\b",
    re.IGNORECASE,
)
YEAR = re.compile(r"(?:19|20)\d\d")

_FIGURE = re.compile(r"[-−+($€£¥ ]*+\d[\d.,' ]*+[%)$€£¥ ]*+")
_UNIT_CELL = re.compile(r"[A-Z]{0,3}[$€£¥] ?(?:[mMkK]|[mb]n)")  # "$M", "£m"
_NO_VALUE = re.compile(r"n/?a|none|null|nan|tbd", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d]")


def has_figures(cells: Sequence[str]) -> bool:
    """Years do not count, since they often head columns."""
    return any(_FIGURE.fullmatch(cell) and not YEAR.fullmatch(cell) for cell in cells)


def count_header_rows(rows: Sequence[Sequence[str]], marked: int | None) -> int:
    """Formats mark only the first row, however many header rows follow, so this looks on."""
    if len(rows) < 2:
        return 0
    count = int(not _is_data(rows[0], rows[1])) if marked is None else marked
    if count >= len(rows):
        return 1
    while 0 < count < min(MOST_HEADER_ROWS, len(rows) - 1) and _continues_header(rows, count):
        count += 1
    return count


def _is_data(first: Sequence[str], second: Sequence[str]) -> bool:
    """Whether the first row has figures, and they stand in the same columns as the second's."""
    pairs = [*zip(first, second, strict=True), *zip(second, first, strict=True)]
    differ = any(_FIGURE.fullmatch(one) and _WORD.search(other) for one, other in pairs)
    return has_figures(first) and not differ


def _continues_header(rows: Sequence[Sequence[str]], index: int) -> bool:
    label, *values = row = rows[index]
    if has_figures(row) or any(map(_NO_VALUE.fullmatch, values)):
        return False
    states_unit = any(map(UNIT_NOTE.search, row)) or any(map(_UNIT_CELL.fullmatch, values))
    if not any(values):
        return states_unit  # or else a section label such as "Assets"
    above, below = rows[index - 1], rows[index + 1 : index + 7]
    spans_columns = not all(above[1:]) or any(left == right for left, right in pairwise(above))
    names_years = sum(bool(YEAR.fullmatch(value)) for value in values) > 1
    # A row of data has words above words, and a header has them above figures.
    named = [at for at, cell in enumerate(row) if at and cell]
    heads = [any(_heads(row[at], each[at]) for each in below) for at in named]
    if 2 * sum(heads) < len(heads):
        return not label and spans_columns
    return not label or states_unit or spans_columns or names_years


def _heads(cell: str, below: str) -> bool:
    return has_figures([below]) or (_is_value(below) and not any(map(str.isdigit, cell)))


def _is_value(cell: str) -> bool:
    """A figure, with its unit or not, or a date."""
    return any(map(str.isdigit, cell)) and len(_WORD.findall(cell)) < 4 and not YEAR.fullmatch(cell)
