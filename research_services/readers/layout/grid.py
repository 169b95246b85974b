"""Rows become a table if their cells line up in columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import pairwise, takewhile

from research_core.pages import Table
from research_core.pages.headers import YEAR, count_header_rows
from research_services.readers.layout.hyphens import mended
from research_services.readers.layout.lines import Span
from research_services.readers.layout.rows import PrintedRow

_FEWEST_ROWS = 3
_MOST_ROWS_ABOVE_FIGURES = 10
_TIGHT = 0.6  # the gap between two lines of one cell, in heights of the type
_SAME_EDGE = 4  # points
_UNFINISHED = re.compile(r"(?:[,\-–—]|\b(?:and|or|of|to|in|for|from|by|the|on))$")


@dataclass(frozen=True)
class PrintedTable:
    """A table, and where its columns stand on the page."""

    table: Table
    columns: list[Span]

    def continued(self, run: list[PrintedRow]) -> "PrintedTable | None":
        """These rows as the rest of this table, if each cell stands in a column of its own."""
        for row in (row for row in run if row.is_wide):
            places = [_touched(cell, self.columns) for cell in row.cells]
            if not all(places) or len({place[0] for place in places}) < len(places):
                return None
        rows = _body(run, self.columns)
        first = self.table.numbers[-1] + 1
        numbers = tuple(range(first, first + len(rows)))
        kept = [tuple(row[i] for i in self.table.columns) for row in rows]
        if [sum(map(bool, row)) for row in rows] != [sum(map(bool, row)) for row in kept]:
            return None
        table = replace(self.table, rows=tuple(kept), numbers=numbers, caption="")
        return replace(self, table=table)

    def under(self, above: "PrintedTable") -> "PrintedTable":
        """A column with no name has that of the table right above, if their figures end alike."""
        named = zip(above.table.columns, next(iter(above.table.header), ()), strict=False)
        ends = [(above.columns[at].right, name) for at, name in named if at]
        header = list(next(iter(self.table.header), [""] * len(self.table.columns)))
        for place, at in enumerate(self.table.columns):
            alike = (name for end, name in ends if abs(end - self.columns[at].right) < _SAME_EDGE)
            header[place] = header[place] or next(alike, "")
        rows = (tuple(header),) if any(header) else ()
        return replace(self, table=replace(self.table, header=rows))


def grid_of(run: list[PrintedRow]) -> PrintedTable | None:
    wide = [row for row in run if row.is_wide]
    is_headed = len(wide) == 2 and wide[1].has_figures and len(wide[1].values) > 1
    if len(wide) < _FEWEST_ROWS and not is_headed:
        return None
    top = list(takewhile(lambda row: not row.has_figures, run))
    if len(top) > min(_MOST_ROWS_ABOVE_FIGURES, len(run) - 1):
        top = []
    columns = _columns(wide, sum(row.is_wide for row in top))
    if len(columns) < 2:
        return None
    while top and top[-1].right < columns[1].left:  # a subheading
        top.pop()
    upper: list[list[str]] = []
    for row in reversed(top):
        upper.insert(0, _spread(row, columns, upper))
    count = count_header_rows([*upper, *_body(run[len(top) :], columns)], _marked(top, upper, run))
    rows = [*upper[:count], *_body(run[min(count, len(top)) :], columns)]
    header = [mended(" ".join(filter(None, cells))) for cells in zip(*rows[:count], strict=True)]
    return PrintedTable(Table.of([header, *rows[count:]], 1), columns)


def _marked(top: list[PrintedRow], upper: list[list[str]], run: list[PrintedRow]) -> int | None:
    """Rows that are bold or have no label are header rows, as is the first if it has no figures."""
    if not top:
        return 0 if run[0].has_figures else None
    count = 1
    while count < len(top) and (
        top[count].bold
        or not (upper[count][0] and any(upper[count][1:]))
        or not (upper[count - 1][0] or YEAR.search(" ".join(upper[count - 1])))
    ):
        count += 1
    return count


def _columns(rows: list[PrintedRow], above_figures: int) -> list[Span]:
    """The fullest rows set the columns; a cell that spans several must not join them."""
    top, body = rows[:above_figures], rows[above_figures:]
    full = [row for row in top if len(row.cells) >= max(len(other.cells) for other in body)]
    ordered = [*sorted([*body, *full], key=lambda row: -len(row.cells)), *top[-1:]]
    columns: list[Span] = []
    for cell in (cell for row in ordered for cell in row.cells):
        touched = _touched(cell, columns)
        if not touched:
            columns.append(replace(cell, text=""))
        elif len(touched) == 1:
            columns[touched[0]] = columns[touched[0]].joined(replace(cell, text=""), "")
    columns.sort(key=lambda column: column.left)
    return _unstaggered(columns, [{_nearest(c, columns) for c in row.cells} for row in ordered])


def _unstaggered(columns: list[Span], filled: list[set[int]]) -> list[Span]:
    """A header set left over figures set right looks like two columns that no row shares."""

    def are_one(group: list[int], other: list[int]) -> bool:
        return not any(row.intersection(group) and row.intersection(other) for row in filled)

    def heads_next(at: int) -> bool:
        is_header = at in filled[-1] and sum(at in row for row in filled) <= 2
        if not is_header or at + 1 == len(columns) or not are_one([at], [at + 1]):
            return False
        return columns[at].overlap(columns[at + 1]) > columns[at].overlap(columns[at - 1])

    groups = [[0]]
    for at in range(1, len(columns)):
        # The labels come last, or they would take the first header and shift all the others.
        if at > 1 and are_one(groups[-1], [at]) and not heads_next(at):
            groups[-1].append(at)
        else:
            groups.append([at])
    if len(groups) > 1 and are_one(groups[0], groups[1]):
        groups[:2] = [groups[0] + groups[1]]
    return [columns[group[0]].joined(columns[group[-1]], "") for group in groups]


def _touched(cell: Span, columns: Sequence[Span]) -> list[int]:
    return [at for at, column in enumerate(columns) if cell.overlap(column) > 0]


def _nearest(cell: Span, columns: Sequence[Span]) -> int:
    return max(range(len(columns)), key=lambda at: cell.overlap(columns[at]))


def _placed(row: PrintedRow, columns: list[Span]) -> list[str]:
    texts = [""] * len(columns)
    for cell in row.cells:
        is_label = not row.is_wide and cell.left < columns[0].right
        at = 0 if is_label else _nearest(cell, columns)
        texts[at] = f"{texts[at]} {cell.text}".strip()
    return texts


def _spread(row: PrintedRow, columns: list[Span], below: list[list[str]]) -> list[str]:
    """A header row, where a cell that is centred over several columns stands in each."""
    cells = [cell for cell in row.cells if cell.middle > columns[0].right]
    texts = [" ".join(cell.text for cell in row.cells if cell not in cells)]
    cells = [part for cell in cells for part in _parted(cell, row, columns)]
    texts += [""] * (len(columns) - 1)
    names = [" ".join(column).strip() for column in zip(*below, strict=True)]
    free = 1
    for place, cell in enumerate(cells):
        own = max(_nearest(cell, columns), 1)
        limit = _nearest(cells[place + 1], columns) if cells[place + 1 :] else len(columns)
        reach = range(min(free, own), max(limit, own + 1))
        covered = _covered(cell, columns, reach, names) or [own]
        for at in covered:
            texts[at] = f"{texts[at]} {cell.text}".strip()
        free = covered[-1] + 1
    return texts


def _parted(cell: Span, row: PrintedRow, columns: list[Span]) -> list[Span]:
    """Names of narrow columns run together. Each of them ends where its column's figures do."""
    ends = [columns[at].right for at in _touched(cell, columns) if at]
    words = [word for line in row.lines for word in line.words if word.overlap(cell) > 0]
    groups = [
        [word for word in words if start + _SAME_EDGE < word.right <= end + _SAME_EDGE]
        for start, end in pairwise([float("-inf"), *ends])
    ]
    parts = [reduce(Span.joined, group) for group in groups if group]
    are_flush = all(end - part.right < _SAME_EDGE for end, part in zip(ends, parts, strict=False))
    is_parted = 1 < len(parts) == len(ends) and sum(map(len, groups)) == len(words) and are_flush
    return parts if is_parted else [cell]


def _covered(cell: Span, columns: list[Span], reach: range, names: list[str]) -> list[int]:
    """A cell over one column may be the first line of its name, unless `names` need a group."""
    touched = [at for at in _touched(cell, columns) if at in reach]
    best = touched if len(touched) > 1 else []
    for start in reach:
        for stop in range(start + max(len(best), 1) + 1, reach.stop + 1):
            left, right = columns[start].left, columns[stop - 1].right
            is_centred = abs((left + right) / 2 - cell.middle) < (right - left) / (stop - start) / 3
            group = names[start:stop]
            needs_group = all(YEAR.search(name) or names.count(name) > 1 for name in group)
            is_group = len(touched) != 1 or (group and needs_group)
            if is_centred and is_group and len(set(group)) == len(group):
                best = list(range(start, stop))
    return best


def _body(run: list[PrintedRow], columns: list[Span]) -> list[list[str]]:
    """The rows' cells, with the lines of a cell that wraps joined."""
    rows: list[list[str]] = []
    for at, row in enumerate(run):
        texts = _placed(row, columns)
        if at and row.gap_to(run[at - 1]) < _TIGHT and _carries_on(rows[-1], texts, row):
            texts = [f"{a} {b}".strip() for a, b in zip(rows.pop(), texts, strict=True)]
        rows.append(texts)
    return [list(map(mended, row)) for row in rows]


def _carries_on(above: list[str], texts: list[str], row: PrintedRow) -> bool:
    label = texts[0]
    if not any(above[1:]):
        runs_on = not label or label[0].islower() or _UNFINISHED.search(above[0])
        return bool(runs_on) and not above[0].endswith(":")
    if any(cell.is_amount for cell in row.cells):
        return False
    if not label:
        return len(row.cells) == 1 or any(cell.text[0].islower() for cell in row.cells)
    return label[0].islower() and not above[0][:1].islower()
