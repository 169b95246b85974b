"""Rebuild paragraphs and tables from characters that only know their place on a page."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from research_core.pages import Content, Table
from research_core.pages.headers import has_figures

# Distances are in heights of the line's type.
_CELL_GAP = 0.7
_PARAGRAPH_GAP = 1.0
_TABLE_GAP = 1.6
_MIN_TABLE_ROWS = 3
_LIST_MARK = re.compile(r"[•◦▪●○■*\uf0a7\uf0b7]|\(?\w{1,2}[.)]|\[\d+\]")
_SENTENCE_END = tuple(".:!?。！？")
_SPACE_IN_CJK = re.compile(r"(?<=[\u3001-\u9fff，]) (?=[\u3001-\u9fff])")


@dataclass
class Cell:
    text: str
    left: float
    right: float


@dataclass
class Line:
    """The characters on one baseline, cut into cells at wide gaps."""

    cells: list[Cell] = field(default_factory=list)
    bottom: float = 0
    height: float = 0
    hyphenated: bool = False
    _spaced: bool = False

    def reaches(self, bottom: float, top: float) -> bool:
        overlap = min(top, self.bottom + self.height) - max(bottom, self.bottom)
        return not self.cells or overlap >= 0.4 * min(self.height, top - bottom)

    def add_space(self) -> None:
        self._spaced = True

    def add(self, character: str, left: float, bottom: float, right: float, top: float) -> None:
        last = self.cells[-1] if self.cells else None
        reach = _CELL_GAP * self.height
        if last and last.left - reach <= right and left <= last.right + reach:
            is_raised = bottom > self.bottom + self.height / 4 and top - bottom < self.height * 0.9
            if (
                is_raised
                and character.isdigit()
                and re.search(r"(?<![\d^])[\d.,]+$", last.text[-9:])
            ):
                last.text += "^"  # a footnote mark or a power must not join the figure before it
            last.text += " " * self._spaced + character
            last.left, last.right = min(last.left, left), max(last.right, right)
        else:
            self.cells.append(Cell(character, left, right))
        if not last or (top - bottom > self.height and character.isalnum()):
            self.bottom, self.height = bottom, top - bottom
        self._spaced = False

    @property
    def text(self) -> str:
        return " ".join(cell.text for cell in self.cells)

    @property
    def width(self) -> float:
        return max(cell.right for cell in self.cells) - min(cell.left for cell in self.cells)

    @property
    def is_row(self) -> bool:
        return len(self.cells) - bool(_LIST_MARK.fullmatch(self.cells[0].text)) > 1

    def is_under(self, above: "Line", gap: float) -> bool:
        return 0 < above.bottom - self.bottom < (1 + gap) * max(self.height, above.height)


def page_content(lines: list[Line], header: list[str]) -> list[Content]:
    """`header` is kept up to date with the latest table's, for one that runs on to a new page."""
    content: list[Content] = []
    prose: list[Line] = []
    for run in _runs(lines):
        if table := _table(run):
            if not content and len(table[0]) == len(header) and has_figures(table[0]):
                table.insert(0, header.copy())
            header[:] = [] if has_figures(table[0]) else table[0]
            content += [*_paragraphs(prose), Table.of(table)]
            prose = []
        else:
            prose += run
    if not content:
        header.clear()
    return [*content, *_paragraphs(prose)]


def _runs(lines: list[Line]) -> Iterator[list[Line]]:
    """Neighbouring rows, with any subheading between two of them; other lines one by one."""
    run: list[Line] = []
    for line, below in zip(lines, [*lines[1:], None], strict=False):
        belongs = line.is_row or (
            len(run) > 1
            and below
            and below.is_row
            and line.width < run[-1].width / 2
            and has_figures([cell.text for cell in below.cells])
        )
        if run and not (run[0].is_row and belongs and line.is_under(run[-1], _TABLE_GAP)):
            yield run
            run = []
        run.append(line)
    yield run


def _table(run: list[Line]) -> list[list[str]]:
    """The rows of `run` if its cells line up in columns."""
    if len(run) < _MIN_TABLE_ROWS:
        return []
    columns: list[Cell] = []
    # The fullest rows set the columns; a cell that spans several must not join them.
    for line in sorted(run, key=lambda line: -len(line.cells)):
        for cell in line.cells:
            touched = [column for column in columns if _overlap(cell, column) > 0]
            if not touched:
                columns.append(Cell("", cell.left, cell.right))
            elif len(touched) == 1:
                touched[0].left = min(touched[0].left, cell.left)
                touched[0].right = max(touched[0].right, cell.right)
    columns.sort(key=lambda column: column.left)
    rows = [[""] * len(columns) for _ in run]
    for row, line in zip(rows, run, strict=True):
        for cell in line.cells:
            best = max(range(len(columns)), key=lambda i: _overlap(cell, columns[i]))
            row[best] = f"{row[best]} {cell.text}".strip()
    return _join_staggered(rows)


def _join_staggered(rows: list[list[str]]) -> list[list[str]]:
    """A header set left over figures set right looks like two columns that no row shares."""
    joined = [row[:1] for row in rows]
    for column in list(zip(*rows, strict=True))[1:]:
        is_shared = any(row[-1] and cell for row, cell in zip(joined, column, strict=True))
        for row, cell in zip(joined, column, strict=True):
            row.append(cell if is_shared else row.pop() + cell)
    return joined


def _overlap(one: Cell, other: Cell) -> float:
    return min(one.right, other.right) - max(one.left, other.left)


def _paragraphs(lines: list[Line]) -> list[str]:
    paragraphs = [line.text for line in lines[:1]]
    for i, (above, line) in enumerate(pairwise(lines)):
        full_width = max(near.width for near in lines[max(i - 2, 0) : i + 3])
        if above.hyphenated:
            paragraphs[-1] += line.text if line.text[0].islower() else f"-{line.text}"
        elif _continues(above, line, full_width):
            paragraphs[-1] += f" {line.text}"
        else:
            paragraphs.append(line.text)
    return [_SPACE_IN_CJK.sub("", paragraph) for paragraph in paragraphs]


def _continues(above: Line, line: Line, full_width: float) -> bool:
    """Whether a line only begins because the one above it ran out of room."""
    is_unfinished = not above.text.endswith(_SENTENCE_END)
    if line.text[0].islower() and is_unfinished:
        return True
    is_item = _LIST_MARK.fullmatch(line.text.split()[0]) and not (
        is_unfinished and line.text[0].isalnum()
    )
    return (
        line.is_under(above, _PARAGRAPH_GAP)
        and abs(line.height - above.height) < 0.2 * above.height
        and above.width > max(0.75 * full_width, 12 * above.height)
        and not (is_item or above.is_row or line.is_row)
    )
