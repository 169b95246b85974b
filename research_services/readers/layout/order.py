"""Lines are read as they were drawn, which keeps an article's columns apart, with exceptions."""

from collections.abc import Callable
from itertools import pairwise

from research_services.readers.layout.lines import PrintedLine, Span

_FEWEST_LINES = 3  # of a column of prose
_FEWEST_WORDS = 4  # in each of them
_WIDEST_GAP = 1.6  # between them, in heights of the type
_MOST_LINES = 1500  # a page with more is a map or a drawing, and has no order to find


def in_reading_order(lines: list[PrintedLine]) -> list[PrintedLine]:
    if len(lines) > _MOST_LINES:
        return lines
    return _unzipped(_with_late_titles(_with_late_columns(lines)))


def _runs(
    lines: list[PrintedLine], follows: Callable[[PrintedLine, PrintedLine], bool]
) -> list[list[PrintedLine]]:
    starts = [at for at, pair in enumerate(pairwise(lines), 1) if not follows(*pair)]
    return [lines[start:stop] for start, stop in pairwise([0, *starts, len(lines)]) if lines]


def _with_late_columns(lines: list[PrintedLine]) -> list[PrintedLine]:
    """Some programs draw all the labels of a table, and then its figures a column at a time."""
    kept: list[PrintedLine] = []
    for run in _runs(lines, lambda above, line: line.top <= above.top):
        amounts = sum(all(cell.is_amount for cell in line.cells) for line in run)
        is_column = amounts >= max(2, len(run) / 2)
        for line in run:
            near, earlier = line.height / 3, kept if is_column else []
            level = [i for i, old in enumerate(earlier) if abs(old.top - line.top) < near]
            if level:
                kept[level[-1]] = PrintedLine([*kept[level[-1]].words, *line.words])
            else:
                kept.append(line)
    return kept


def _with_late_titles(lines: list[PrintedLine]) -> list[PrintedLine]:
    """What was drawn after the text that it stands over goes ahead of that text."""
    foot = min((line.top for line in lines), default=0)
    kept: list[PrintedLine] = []
    footer: list[PrintedLine] = []
    for run in _runs(lines, _is_next):
        if len(run) < _FEWEST_LINES and run[-1].bottom < foot:
            footer += run
            continue
        near = [(at, old) for at, old in enumerate(kept) if any(map(old.overlaps, run))]
        below = [at for at, old in near if old.top < run[-1].bottom + run[-1].height / 3]
        above = [at for at, old in near if old.bottom > run[0].top - run[0].height / 3]
        is_between = len(above) + len(below) == len(near)
        at = below[0] if below and is_between and below[0] > max(above, default=-1) else len(kept)
        kept[at:at] = run
    return kept + footer


def _is_next(above: PrintedLine, line: PrintedLine) -> bool:
    return line.is_under(above, _WIDEST_GAP)


def _unzipped(lines: list[PrintedLine]) -> list[PrintedLine]:
    """Columns of prose that were drawn a line at a time, across the page, are put in turn."""
    kept, start = [], 0
    while start < len(lines):
        run, gutters = _columns_from(lines, start)
        for column in range(len(gutters) + 1):
            for line in run:
                words = [w for w in line.words if sum(w.left > x for x in gutters) == column]
                kept += [line] if not gutters else [PrintedLine(words)] if words else []
        start += len(run)
    return kept


def _columns_from(lines: list[PrintedLine], start: int) -> tuple[list[PrintedLine], list[float]]:
    """The lines that share the gutters of this one, if they are prose; or else just this one."""
    first = lines[start]
    if len(first.cells) < 2 or not any(map(_is_wordy, first.cells)):
        return [first], []
    gutters = [cell.left - first.height * 0.6 for cell in first.cells[1:]]
    run = [first]
    for line in lines[start + 1 :]:
        crosses = any(cell.left < x < cell.right for cell in line.cells for x in gutters)
        if crosses or not _is_next(run[-1], line):
            break
        run.append(line)
    cells = [cell for line in run for cell in line.cells]
    edges = pairwise([float("-inf"), *gutters, float("inf")])
    columns = [[cell for cell in cells if left < cell.left <= right] for left, right in edges]
    return (run, gutters) if all(map(_is_prose, columns)) else ([first], [])


def _is_prose(column: list[Span]) -> bool:
    """Whether most lines are full of words, and many go on with the sentence above."""
    wordy = sum(map(_is_wordy, column))
    runs_on = sum(cell.text[0].islower() for cell in column[1:])
    return wordy >= max(_FEWEST_LINES, 0.7 * len(column)) and 3 * runs_on >= len(column)


def _is_wordy(cell: Span) -> bool:
    return len(cell.text.split()) >= _FEWEST_WORDS
