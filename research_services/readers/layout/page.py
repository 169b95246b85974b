"""One page's content, with a table that runs on from the page before."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import median

from research_core.pages import Content, Section
from research_core.pages.prose import GOES_ON, LIST_ITEM
from research_core.text.sentences import sentences
from research_services.readers.layout.grid import PrintedTable, grid_of
from research_services.readers.layout.lines import PrintedLine, Span, lines_of
from research_services.readers.layout.order import in_reading_order
from research_services.readers.layout.prose import prose_of
from research_services.readers.layout.rows import PrintedRow, rows_of, runs_of

_MOST_LINES_IN_A_MARGIN = 4  # a running head, a page number
_SHORTEST_TEXT = 80  # characters of a paragraph that is neither of those
_FINISHED = re.compile(r"[.:;!?。！？]\W*\Z")


def unfinished_sentence(content: Sequence[Content]) -> str:
    """The start of the sentence that a page breaks off, if it does."""
    for item in content[: -_MOST_LINES_IN_A_MARGIN - 1 : -1]:
        if not isinstance(item, str):
            break
        if len(item) > _SHORTEST_TEXT:
            return "" if _FINISHED.search(item[-4:]) else f"{sentences(item)[-1]} {GOES_ON}"
    return ""


def goes_on(content: Sequence[Content]) -> bool:
    """Whether a page could open with the rest of a sentence."""
    first = content[0] if content else None
    return (
        isinstance(first, str)
        and not LIST_ITEM.match(first)
        and bool(_FINISHED.search(first[-4:]) or len(first) > _SHORTEST_TEXT)
    )


class PrintedPage:
    def __init__(self, words: Iterable[Span]) -> None:
        lines = in_reading_order(lines_of(words))
        self._height = median([line.height for line in lines for _ in line.words] or [1])
        self._runs = list(runs_of(rows_of(lines)))
        margin = self._runs[: _MOST_LINES_IN_A_MARGIN + 1]
        first = next((run for run in margin if any(row.is_wide for row in run)), [])
        # The first rows, if they could be the rest of a table.
        self._carried = first if first and self._lacks_header(first) else None

    @property
    def looks_back(self) -> bool:
        return self._carried is not None

    def section(self, before: PrintedTable | None) -> tuple[Section, PrintedTable | None]:
        """`before` is the table that the page before ends with. Also returns this page's."""
        content: list[Content] = []
        prose: list[PrintedLine] = []
        last: PrintedTable | None = None
        for run in self._runs:
            grid = before.continued(run) if before and run is self._carried else None
            if grid := grid or grid_of(run):
                grid = grid.under(last) if last and not prose else grid
                content += [*prose_of(prose, self._height), grid.table]
                prose, last = [], grid
            else:
                prose += [line for row in run for line in row.lines]
        section = Section.of([*content, *prose_of(prose, self._height)])
        if last and last.table.header and section.tables and len(prose) <= _MOST_LINES_IN_A_MARGIN:
            return section, replace(last, table=section.tables[-1])
        return section, None

    @staticmethod
    def _lacks_header(run: list[PrintedRow]) -> bool:
        first = next(row for row in run if row.is_wide)
        return first.has_figures and not (first.bold and first is not run[-1])
