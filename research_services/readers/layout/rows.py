"""Lines become rows, whose cells may wrap; neighbouring rows may be a table."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby, pairwise, takewhile

from research_core.pages.headers import UNIT_NOTE, YEAR, has_figures
from research_services.readers.layout.lines import LIST_MARK, PrintedLine

# Distances are in heights of the line's type.
_TALLEST_CELL = 12
_MOST_OVERLAP = -0.6
_GAP_IN_TEXT_TABLE = 1.6
_GAP_IN_ACCOUNTS = 3.2
_GAP_IN_PADDED_TABLE = 6
_FEWEST_WORDS_IN_A_SENTENCE = 8
_MOST_LINES_BETWEEN_ROWS = 6  # subheadings, and labels that wrap


class PrintedRow:
    """One line, or several where cells that stand side by side were drawn one after another."""

    def __init__(self, lines: list[PrintedLine]) -> None:
        self.lines = lines
        self.cells = list(lines[0].cells)
        for cell in (cell for line in lines[1:] for cell in line.cells):
            above = [i for i, other in enumerate(self.cells) if other.overlap(cell) > 0]
            if len(above) == 1:
                self.cells[above[0]] = self.cells[above[0]].joined(cell)
            else:
                self.cells.append(cell)
        self.cells.sort(key=lambda cell: cell.left)
        self.left, self.right = self.cells[0].left, max(cell.right for cell in self.cells)
        self.top, self.bottom = max(n.top for n in lines), min(n.bottom for n in lines)
        self.height, self.bold = lines[0].height, all(line.bold for line in lines)
        self.values = [cell.text for cell in self.cells[1:]]
        self.has_figures = has_figures(self.values) or (
            bool(self.values) and not "".join(self.values).strip("$€£-–—")
        )
        is_list_item = len(self.cells) == 2 and LIST_MARK.fullmatch(self.cells[0].text)
        self.is_wide = bool(self.values) and (self.has_figures or not is_list_item)

    def gap_to(self, above: "PrintedRow") -> float:
        return (above.bottom - self.top) / self.height

    def is_under(self, above: "PrintedRow", gap: float) -> bool:
        return _MOST_OVERLAP < self.gap_to(above) < gap


def rows_of(lines: list[PrintedLine]) -> list[PrintedRow]:
    rows: list[PrintedRow] = []
    for line in lines:
        beside = list(takewhile(partial(_reaches, line), reversed(rows)))
        if beside and _stands_beside(line, beside):
            rows[-len(beside) :] = [PrintedRow([*(n for r in beside[::-1] for n in r.lines), line])]
        else:
            rows.append(PrintedRow([line]))
    return rows


def _reaches(line: PrintedLine, row: PrintedRow) -> bool:
    return row.bottom < line.top - 0.45 * line.height


def _stands_beside(line: PrintedLine, rows: list[PrintedRow]) -> bool:
    """`rows` go upward from the latest."""
    if line.top - rows[0].bottom > _TALLEST_CELL * line.height:
        return False
    latest = rows[0].lines[-1].cells[-1]
    wraps = len(rows) == 1 and line.top < latest.top and latest.overlap(line.cells[0]) > 0
    return wraps or all(row.right < line.left + line.height / 2 for row in rows)


def runs_of(rows: list[PrintedRow]) -> Iterator[list[PrintedRow]]:
    """The rows that may be one table, with the lines between them; all others one by one."""
    spans: list[tuple[int, int]] = []
    wide = [at for at, row in enumerate(rows) if row.is_wide]
    for place, at in enumerate(wide):
        figures_follow = any(rows[later].has_figures for later in wide[place + 1 : place + 5])
        if spans and _continues(rows[spans[-1][0] : at + 1], at - spans[-1][1], figures_follow):
            spans[-1] = spans[-1][0], at + 1
        else:
            spans.append((at, at + 1))
    owner: dict[int, int] = {}
    done = 0
    for start, stop in spans:
        start -= _header_lines(rows[done:start], rows[start:stop])
        stop += stop < len(rows) and _wraps(rows[stop - 1], rows[stop])
        owner |= dict.fromkeys(range(start, stop), start)
        done = stop
    for _, run in groupby(range(len(rows)), lambda at: owner.get(at, at)):
        yield [rows[at] for at in run]


def _continues(run: list[PrintedRow], lines_between: int, figures_follow: bool) -> bool:
    """Whether the last row of `run` belongs to the table that the others are."""
    if lines_between > _MOST_LINES_BETWEEN_ROWS:
        return False
    above, *between, row = tail = run[-lines_between - 2 :]
    if any(map(_introduces_table, tail, between, tail[2:])):
        return False
    gap = _GAP_IN_ACCOUNTS if row.has_figures else _GAP_IN_TEXT_TABLE
    gap = _GAP_IN_PADDED_TABLE if not between and _line_up(above, row) else gap
    after_figures = any(earlier.has_figures for earlier in run[-lines_between - 4 : -1])
    # The cells of a tall header reach down beside one another.
    in_header = not after_figures and (figures_follow or row.has_figures)
    least = -_TALLEST_CELL if in_header else _MOST_OVERLAP
    if not all(least < lower.gap_to(upper) < gap for upper, lower in pairwise(tail)):
        return False
    if after_figures and not row.has_figures and figures_follow and _is_header(row, above):
        return False
    edge = max(row.cells[1].middle, above.cells[1].middle)
    start = min(row.cells[0].right, above.cells[0].right)
    return all(
        line.left > start
        or line.gap_to(above) < _MOST_OVERLAP  # beside a tall header's cells
        or (line.right < edge and (row.has_figures or _wraps(above, line)))
        for line in between
    )


def _introduces_table(above: PrintedRow, line: PrintedRow, below: PrintedRow) -> bool:
    """Whether a line is a sentence that stands apart, rather than a subheading."""
    words = line.lines[0].text.split()
    stands_apart = line.gap_to(above) > 1.4 and below.gap_to(line) > 0.5
    is_sentence = len(words) >= _FEWEST_WORDS_IN_A_SENTENCE and words[-1].endswith((":", "."))
    return is_sentence and (stands_apart or bool(LIST_MARK.fullmatch(words[0])))


def _line_up(one: PrintedRow, other: PrintedRow) -> bool:
    """Whether two rows have three columns, and each cell of the shorter is flush with one."""
    fewer, more = sorted((one.cells, other.cells), key=len)
    return len(more) > 2 and all(
        any(min(abs(a.left - b.left), abs(a.right - b.right)) < 1 for b in more) for a in fewer
    )


def _is_header(row: PrintedRow, above: PrintedRow) -> bool:
    text = " ".join(cell.text for cell in row.cells)
    is_apart = row.left > above.cells[0].right and not text[0].islower()
    return bool(row.bold or is_apart or YEAR.search(" ".join(row.values)) or UNIT_NOTE.search(text))


def _wraps(above: PrintedRow, line: PrintedRow) -> bool:
    """Whether a lone line carries on one cell of the row above."""
    under = [cell for cell in above.cells if cell.overlap(line.cells[0]) > 0]
    runs_on = line.cells[0].text[0].islower() or line.left > above.cells[0].right
    return not line.is_wide and len(under) == 1 and runs_on and line.is_under(above, 0.5)


def _header_lines(before: list[PrintedRow], run: list[PrintedRow]) -> int:
    """How many lone lines above a table head its columns, as "Year ended" does."""
    edge = min((row.cells[1].left for row in run if row.has_figures), default=None)
    count, below = 0, run[0]
    for taken, line in enumerate(before[: -_MOST_LINES_BETWEEN_ROWS - 1 : -1], 1):
        if edge is None or not below.is_under(
            line, _GAP_IN_TEXT_TABLE if count else _GAP_IN_ACCOUNTS
        ):
            break
        is_centred = abs(line.left + line.right - run[-1].left - run[-1].right) < 3 * line.height
        if line.height > 1.15 * run[-1].height or is_centred:  # a title
            break
        if line.left > edge - 3 * line.height and line.right < run[-1].right + 3 * line.height:
            count = taken
        elif count or not run[0].has_figures or line.right > edge:
            break
        below = line
    return count
