"""A workbook in any format becomes a section for each sheet that is shown."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

from research_core.pages import Section
from research_core.pages.headers import has_figures
from research_services.readers.parsed import ParsedFile, TooLarge, label, not_read
from research_services.readers.sheets import content_of

MAX_CELLS = 5_000_000  # of a sheet, counting the empty ones between the others
LAST_COLUMN = 2**14

RowColumn = tuple[int, int]  # a row and a column, each from 1


@dataclass
class Sheet:
    name: str
    is_hidden: bool = False
    cells: dict[RowColumn, str] = field(default_factory=dict)
    merged: list[tuple[range, range]] = field(default_factory=list)  # rows and columns
    folded_rows: set[int] = field(default_factory=set)  # out of sight, for whatever reason
    grouped_rows: set[int] = field(default_factory=set)
    is_filtered: bool = False
    hidden_columns: set[int] = field(default_factory=set)
    comments: dict[RowColumn, str] = field(default_factory=dict)
    struck_cells: int = 0

    @cached_property
    def hidden_rows(self) -> set[int]:
        """A filter or a closed group is only a view, so the rows that it hides are read."""
        return set() if self.is_filtered else self.folded_rows - self.grouped_rows

    def hide_columns(self, first: int, last: int) -> None:
        self.hidden_columns.update(range(first, min(last, LAST_COLUMN) + 1))


def is_amount(merged: str, *, starts_row: bool) -> bool:
    """A merged label stands in each place that it covers. An amount would then count twice."""
    return not starts_row and has_figures([merged])


def parsed_workbook(sheets: Iterable[Sheet], title: str = "", gap: str = "") -> ParsedFile:
    sections, unread = [], Counter[str]()
    for sheet in sheets:
        if sheet.is_hidden:
            unread["hidden sheets"] += 1
            continue
        unread["hidden rows"] += len(sheet.hidden_rows & {row for row, _ in sheet.cells})
        unread["hidden columns"] += len(sheet.hidden_columns & {at for _, at in sheet.cells})
        unread["struck-out cells"] += sheet.struck_cells
        sections.append(_section(sheet))
    gaps = "; ".join(filter(None, [gap, not_read(unread)]))
    return ParsedFile(sections, label(title), gap=gaps or None)


def check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise TooLarge(f"a sheet of it spans more than {MAX_CELLS:,} cells; split it")


def _section(sheet: Sheet) -> Section:
    cells = _unmerged(sheet)
    columns = sorted({column for _, column in cells} - sheet.hidden_columns)
    filled = {row for row, _ in cells}
    # A gap shrinks to one blank row.
    rows = sorted((filled | {row + 1 for row in filled}) - sheet.hidden_rows)
    check_cells(len(rows) * len(columns))
    grid = ([cells.get((row, column), "") for column in columns] for row in rows)
    comments = [
        f"Comment on {cells.get((row, column), 'a cell')} in row {row}: {' '.join(text.split())}"
        for (row, column), text in sheet.comments.items()
        if row not in sheet.hidden_rows and column not in sheet.hidden_columns
    ]
    name = label(sheet.name)
    return Section.of([*content_of(grid, rows), *comments], f"sheet {name}", [name])


def _unmerged(sheet: Sheet) -> dict[RowColumn, str]:
    cells = dict(sheet.cells)
    row_starts, row_ends = dict(sorted(cells, reverse=True)), dict(sorted(cells))
    for rows, columns in sheet.merged:
        text = cells.get((rows[0], columns[0]), "")
        is_title = row_starts.get(rows[0]) == row_ends.get(rows[0]) == columns[0]
        starts_row = columns[0] == row_starts.get(rows[0])
        if text and not (is_title or is_amount(text, starts_row=starts_row)):
            check_cells(len(cells) + len(rows) * len(columns))
            cells.update(dict.fromkeys(product(rows, columns), text))
    return cells
