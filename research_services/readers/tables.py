"""Turn a grid of cells into `|` rows under their caption and header."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

Row = Sequence[str]

MAX_HEADER_ROWS = 4

_NUMBER = re.compile(r"[-−+($€£¥ ]*\d[\d.,' ]*[%)$€£¥ ]*")
_YEAR = re.compile(r"(19|20)\d\d")


def render(rows: Sequence[Row], header_rows: int | None = None, caption: str = "") -> str:
    """One table. Without `header_rows`, the header is told from the cells."""
    rows = [row for row in rows if any(row)]
    if not rows:
        return caption
    used = sorted({i for row in rows for i, cell in enumerate(row) if cell})
    rows = [[row[i] if i < len(row) else "" for i in used] for row in rows]
    if header_rows is None:
        header_rows = _count_header_rows(rows)
    if header_rows >= len(rows):
        header_rows = min(1, len(rows) - 1)
    header = rows[:header_rows] or [[""] * len(used)]
    lines = [
        caption,
        *map(_line, header),
        "|---" * len(used) + "|",
        *map(_line, rows[header_rows:]),
    ]
    return "\n".join(lines).lstrip("\n")


def render_sheet(cells: Sequence[Row]) -> str:
    """A sheet as people lay it out: titles, then a table, then notes or another table."""
    rows = [[" ".join(cell.split()) for cell in row] for row in cells]
    blocks: list[str] = []
    titles: list[str] = []
    for group in _groups(rows):
        start = next((i for i, row in enumerate(group) if not _is_title(row)), len(group))
        # A lone cell to the right of the first column, on top of a table, heads some columns.
        if 0 < start < len(group) and _indent(group[start - 1]) > min(map(_indent, group[start:])):
            start -= 1
        titles += [" ".join(filter(None, row)).removeprefix("# ") for row in group[:start]]
        if table := group[start:]:
            blocks += titles[:-MAX_HEADER_ROWS]
            blocks.append(render(table, caption=" — ".join(titles[-MAX_HEADER_ROWS:])))
            titles = []
    return "\n\n".join(blocks + titles)


def has_figures(row: Row) -> bool:
    """Years do not count, since they often head columns."""
    return any(_NUMBER.fullmatch(cell) and not _YEAR.fullmatch(cell) for cell in row)


def _groups(rows: Sequence[Row]) -> Iterator[list[Row]]:
    """A blank row ends a table only if a new header follows; otherwise it is spacing."""
    group: list[Row] = []
    waiting: list[Row] = []  # titles of the next table, or subheadings of this one
    for run in (list(run) for filled, run in groupby(rows, any) if filled):
        waiting += run
        if not (wide := [row for row in run if not _is_title(row)]):
            continue
        is_titled = _is_title(waiting[0]) and not has_figures(wide[0])
        has_header = not has_figures(wide[0]) and any(map(has_figures, wide))
        is_wider = _filled(wide[0]) > max(map(_filled, group[-MAX_HEADER_ROWS:]), default=0)
        if is_titled or has_header or (is_wider and not has_figures(wide[0])):
            yield group
            group = []
        group += waiting
        waiting = []
    yield from (group, waiting)


def _is_title(row: Row) -> bool:
    """A lone cell, or a label and its value such as "Source:", "Eurostat"."""
    is_labelled = _filled(row) == 2 and row[0].endswith(":") and not has_figures(row)
    return is_labelled or _filled(row) == 1


def _count_header_rows(rows: Sequence[Row]) -> int:
    if len(rows) > 1 and has_figures(rows[0]) and _shape(rows[0]) == _shape(rows[1]):
        return 0
    count = 1
    # A header with gaps or repeats groups the columns that the next row names.
    while (
        count < min(MAX_HEADER_ROWS, len(rows) - 1)
        and len(set(rows[count - 1]) - {""}) < len(rows[0]) - (not rows[count - 1][0])
        and _filled(rows[count]) > 1
        and not has_figures(rows[count])
        and any(map(has_figures, rows[count + 1 : MAX_HEADER_ROWS + 1]))
    ):
        count += 1
    return count


def _shape(row: Row) -> list[bool | None]:
    return [bool(_NUMBER.fullmatch(cell)) if cell else None for cell in row]


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _indent(row: Row) -> int:
    return next(i for i, cell in enumerate(row) if cell)


def _line(row: Row) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |"
