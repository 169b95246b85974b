"""A sheet as people lay it out: titles, then a table, then notes or another table."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count, groupby
from typing import NamedTuple

from research_core.pages import Content, Table
from research_core.pages.headers import has_figures

MOST_TITLES = 4  # in one caption
LONGEST_VALUE = 3  # words

SheetRows = Iterator[tuple[int, list[str]]]  # each with the number that a spreadsheet shows


class _SheetRow(NamedTuple):
    number: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def indent(self) -> int:
        return next(i for i, cell in enumerate(self.cells) if cell)

    @property
    def is_title(self) -> bool:
        """A lone cell, or a label and its value such as "Source:", "Eurostat"."""
        is_labelled = self.filled == 2 and self.cells[0].endswith(":")
        return self.filled == 1 or (is_labelled and not has_figures(self.cells))


def content_of(grid: Iterable[Sequence[str]], numbers: Iterable[int] = ()) -> list[Content]:
    """`numbers` are those of the grid's rows, if it leaves some out."""
    tidy = ([" ".join(cell.split()) for cell in row] for row in grid)
    content: list[Content] = []
    titles: list[str] = []
    for group in _groups(map(_SheetRow, numbers or count(1), tidy)):
        start = next((i for i, row in enumerate(group) if not row.is_title), len(group))
        # A lone cell to the right of the first column, on top of a table, heads some columns.
        if 0 < start < len(group) and group[start - 1].indent > min(
            r.indent for r in group[start:]
        ):
            start -= 1
        if not (content or titles) and _is_one_column(group):
            start = 0
        titles += [" ".join(filter(None, row.cells)).removeprefix("# ") for row in group[:start]]
        if group[start:]:
            own_numbers, rows = zip(*group[start:], strict=True)
            content += titles[:-MOST_TITLES]
            content.append(Table.of(rows, None, " — ".join(titles[-MOST_TITLES:]), own_numbers))
            titles = []
    return [*content, *titles]


def _is_one_column(group: Sequence[_SheetRow]) -> bool:
    """Short values under a header, and not lines of notes."""
    if len(group) < 3 or any(row.filled > 1 or row.indent != group[0].indent for row in group):
        return False
    short = sum(len(row.cells[row.indent].split()) <= LONGEST_VALUE for row in group)
    return short >= 0.9 * len(group)


def _groups(rows: Iterable[_SheetRow]) -> Iterator[list[_SheetRow]]:
    """A blank row ends a table only if a new header follows; otherwise it is spacing."""
    group: list[_SheetRow] = []
    waiting: list[_SheetRow] = []  # titles of the next table, or subheadings of this one
    for run in (list(run) for filled, run in groupby(rows, lambda row: any(row.cells)) if filled):
        waiting += run
        if not (wide := [row for row in run if not row.is_title]):
            continue
        is_wider = wide[0].filled > max((row.filled for row in group[-MOST_TITLES:]), default=0)
        if not has_figures(wide[0].cells) and (
            waiting[0].is_title or is_wider or any(has_figures(row.cells) for row in wide)
        ):
            yield group
            group = []
        group += waiting
        waiting = []
    yield from (group, waiting)
