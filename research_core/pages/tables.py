"""A table, and the `| a | b |` form in which its rows are shown, quoted and stored."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from research_core.pages.headers import YEAR, count_header_rows, has_figures
from research_core.quantities.number_words import MONTHS
from research_core.quantities.scales import stated_scale

Cells = tuple[str, ...]

NIL = re.compile(r"[$€£ ]*[-–—][ %]*")  # a dash in accounts is zero
_CELL = re.compile(r"(?<=\|) *+((?:\\\||[^|])*)")
_BRACKETED = re.compile(r"\([^()]*\)")
_SHARE = re.compile(r"[-−+(]?\d{1,3}([.,]\d\d?)?[ )%]*")
_LONGEST_STATEMENT = 200  # rows; longer tables are data, which does not start again
_PERIOD = re.compile(r"(?:.{0,30}\d,? |(?:\w+ ){1,3}(?<!due ))?(?:19|20)\d\d:?")  # "June 30, 2019"


@dataclass(frozen=True)
class Table:
    rows: tuple[Cells, ...]
    header: tuple[Cells, ...] = ()
    caption: str = ""
    numbers: tuple[int, ...] = ()  # of each row: as its sheet shows it, or else counted from 1
    columns: tuple[int, ...] = ()  # where each column stood, from 0, before empty ones were dropped
    unit_note: str = ""  # "Amounts are in millions.", where that stands outside the header

    @classmethod
    def of(
        cls,
        grid: Iterable[Sequence[str]],
        header_rows: int | None = None,
        caption: str = "",
        numbers: Iterable[int] = (),
    ) -> "Table":
        """`header_rows` and `numbers` are what the format says about the grid, if anything."""
        tidy = [[" ".join(cell.split()) for cell in row] for row in grid]
        columns = tuple(sorted({i for row in tidy for i, cell in enumerate(row) if cell}))
        rows = [_cells_at(columns, row) for row in tidy if any(row)]
        marked = header_rows and sum(map(any, tidy[:header_rows]))
        top = count_header_rows(rows, marked)
        own = [number for number, row in zip(numbers, tidy, strict=False) if any(row)][top:]
        own = own or list(range(1, len(rows) - top + 1))
        return cls(tuple(rows[top:]), tuple(rows[:top]), caption, tuple(own), columns)

    @classmethod
    def quoted(cls, quote: str, context: str) -> "Table | None":
        """The table of one row that a finding holds, or None if it quotes a sentence."""
        if not is_row(quote):
            return None
        lines = context.splitlines()
        rows = [read_row(line) for line in (*lines, quote) if is_row(line)]
        *header, row = [row + ("",) * (max(map(len, rows)) - len(row)) for row in rows]
        return cls((row,), tuple(header), "\n".join(line for line in lines if not is_row(line)))

    @property
    def text(self) -> str:
        width = max(map(len, self.rows), default=0)
        header = map(write_row, self.header or [("",) * width])
        lines = [self.caption, *header, "|---" * width + "|", *map(write_row, self.rows)]
        return "\n".join(lines).lstrip("\n")

    @property
    def about(self) -> str:
        """What speaks of the whole table rather than of one column."""
        corners = (row[:1] if is_wide(row) else row for row in self.header)
        said = [self.unit_note, self.caption, *map(write_row, corners), self._scale_of_periods()]
        return "\n".join(filter(None, said))

    def _scale_of_periods(self) -> str:
        """Columns that differ only in period share a scale, as one centred over the middle year."""
        cells = [cell for row in self.header if is_wide(row) for cell in row[1:]]
        notes = [note for cell in cells for note in _BRACKETED.findall(cell) if stated_scale(note)]
        if len(notes) != 1:
            return ""
        names = (" ".join(self.over(column)) for column in range(1, len(self.header[0])))
        dated = [name for name in names if YEAR.search(name)]
        is_shared = len(set(map(_measure, dated))) == 1 and notes[0] in " ".join(dated)
        return notes[0] if is_shared and len(dated) > 1 else ""

    @property
    def scale(self) -> str:
        """Such as "million", or "" if the table as a whole has none."""
        return stated_scale(self.about)

    @property
    def group(self) -> str:
        """The label that stands alone right above the rows."""
        above = self.header[-1] if self.header else ("",)
        return "" if any(above[1:]) or stated_scale(above[0]) else above[0]

    def header_with_percents(self) -> tuple[Cells, ...]:
        """Accounts print % on the first row alone, which a quote of another row would lose."""
        columns = list(zip(*self.rows[:_LONGEST_STATEMENT], strict=False))
        marks = [
            " (%)" * (_are_shares(cells) and "%" not in "".join(self.over(at)))
            for at, cells in enumerate(columns[1:], 1)
        ]
        if not any(marks):
            return self.header
        header = list(self.header or [("",) * len(columns)])
        at = max((at for at, row in enumerate(header) if is_wide(row)), default=0)
        # No cell stays empty, or the mark on its left would reach over it.
        row, name = [header[at][0]], "value"
        for cell, mark in zip(header[at][1:], marks, strict=False):
            name = cell or name
            row.append(name + mark)
        header[at] = tuple(row)
        return tuple(header)

    def over(self, column: int) -> list[str]:
        """The header cells above a column, with those that reach over from the left."""
        reaching = ([*filter(None, row[1 : column + 1])] for row in self.header if is_wide(row))
        return [cells[-1] for cells in reaching if cells]

    def part(self, start: int, stop: int | None = None) -> "Table":
        return replace(self, rows=self.rows[start:stop], numbers=self.numbers[start:stop])

    def unstacked(self) -> Iterator["Table"]:
        """A row that puts the header's years over other columns heads a table of its own."""
        years = _years_by_column(self.header)
        if len(years) > 1 and len(self.rows) <= _LONGEST_STATEMENT:
            for at, (row, below) in enumerate(pairwise(self.rows)):
                own = _years_by_column([row])
                is_header = own.keys() == years.keys() and not has_figures(row)
                if at and is_header and own != years and has_figures(below[1:]):
                    yield self.part(0, at)
                    yield from replace(self.part(at + 1), header=(row,), caption="").unstacked()
                    return
        yield self

    def by_year(self) -> Iterator["Table"]:
        """A table that starts again for another year is two tables, each under its own year."""
        header, start = self.header, 0
        known = {"", *(cell for row in header for cell in row)}
        if len(set(YEAR.findall(" ".join(known)))) <= 1 and len(self.rows) <= _LONGEST_STATEMENT:
            undated = [tuple("" if YEAR.search(cell) else cell for cell in row) for row in header]
            for at, (row, below) in enumerate(pairwise(self.rows)):
                new = set(row) - known
                if len(new) == 1 and _PERIOD.fullmatch(new.pop()) and has_figures(below[1:]):
                    yield replace(self.part(start, at), header=header)
                    header, start = (*filter(any, undated), row), at + 1
        yield replace(self.part(start), header=header)


def is_row(text: str) -> bool:
    return text.startswith("|")


def write_row(cells: Iterable[str]) -> str:
    cells = tuple(cells)
    if "|" in "".join(cells):  # seldom, and a long table is written several times over
        cells = tuple(cell.replace("|", "\\|") for cell in cells)
    return f"| {' | '.join(cells)} |"


def read_row(text: str) -> Cells:
    if "\\" not in text and len(text) > 1 and text[0] == text[-1] == "|":  # the same, sooner
        return tuple(map(str.strip, text[1:-1].split("|")))
    return tuple(cell.replace("\\|", "|") for _, cell in placed_cells(text))


def placed_cells(text: str) -> list[tuple[int, str]]:
    """Each cell of a row as it is written there, with its offset."""
    cells = _CELL.finditer(re.sub(r"(?<=[^\\])\|$", "", text))
    return [(cell.start(1), cell[1].rstrip()) for cell in cells]


def _cells_at(columns: Sequence[int], row: Sequence[str]) -> Cells:
    if len(columns) == len(row) == columns[-1] + 1:  # as nearly every row of a long table is
        return tuple(row)
    return tuple(row[i] if i < len(row) else "" for i in columns)


def _years_by_column(rows: Sequence[Cells]) -> dict[str, int]:
    """Where each year first stands, right of the labels."""
    cells = [(at, cell) for row in rows for at, cell in enumerate(row) if at]
    return {year: at for at, cell in reversed(cells) for year in YEAR.findall(cell)}


def _measure(heading: str) -> frozenset[str]:
    """A column's name without its date and its notes."""
    return frozenset(re.findall(r"[^\W\d]+", _BRACKETED.sub("", heading))).difference(MONTHS)


def _are_shares(column: Cells) -> bool:
    cells = [cell for cell in column if has_figures([cell])]
    if len(cells) < 2 or "%" not in cells[0] or "%" in cells[1]:
        return False
    decimals = {share and len(share[1] or "") for share in map(_SHARE.fullmatch, cells)}
    return len(decimals) == 1 and None not in decimals


def is_wide(row: Cells) -> bool:
    return sum(map(bool, row)) > 1


def without_pipes(text: str) -> str:
    """For a line, perhaps a table's row, that has to stand in running text."""
    return " · ".join(filter(None, read_row(text))) if is_row(text) else text
