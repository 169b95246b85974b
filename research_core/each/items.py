"""The items of one file, of which its windows may each have found some, and some the same."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from research_core.each.filing import Stated
from research_core.pages import Line, Table
from research_core.pages.tables import is_row
from research_core.quantities.figures import figures_in
from research_core.quantities.periods import ISO_DATE, years_in

Row = list[Stated]


class Item(NamedTuple):
    number: int  # from 1, in its file
    window: int
    row: Row


def items_in(windows: Sequence[Sequence[Row]]) -> list[Item]:
    """An item that is mentioned again is one item, but two equal charges in a table are two.

    Equal rows are told apart within a window, and within a table that runs over several.
    """
    items = {}
    places: dict[object, list[set[int]]] = {}
    for window, rows in enumerate(windows):
        for row in rows:
            lines = _table_lines(row)
            own, nth = set(map(id, lines)), 1  # equal rows have equal text
            for scope in {window, *filter(None, map(_column_names, lines))} if lines else ():
                earlier = places.setdefault((scope, values_of(row)), [])
                if not any(own <= other or other <= own for other in earlier):
                    earlier.append(own)
                nth = max(nth, len(earlier))
            items[values_of(row), nth] = window, row
    return [Item(number, *found) for number, found in enumerate(items.values(), 1)]


def look_alikes(items: Iterable[Item]) -> list[list[Item]]:
    """Those with one amount or day that no reader saw together: one item in other words, perhaps.

    A table lists each of its items once.
    """
    groups: dict[object, dict[int, Item]] = {}
    for item in items:
        for mark in () if _table_lines(item.row) else _marks(item.row):
            groups.setdefault(mark, {})[item.number] = item
    distinct = {tuple(group): [*group.values()] for group in groups.values()}
    return [group for group in distinct.values() if len({item.window for item in group}) > 1]


def repeated(groups: Sequence[Sequence[Item]], pairs: Iterable[tuple[int, int]]) -> set[int]:
    """The first number of each pair, if it is a look-alike of the second and that one stays."""
    windows = [{item.number: item.window for item in group} for group in groups]
    dropped: set[int] = set()
    for number, of in pairs:
        if of not in dropped and any(
            number in group and of in group and group[number] != group[of] for group in windows
        ):
            dropped.add(number)
    return dropped


def values_of(row: Row) -> tuple[tuple[str, str], ...]:
    return tuple(sorted({(stated["field"], stated["value"].casefold()) for stated in row}))


def _marks(row: Row) -> Iterator[object]:
    for stated in row:
        if ISO_DATE.fullmatch(value := stated["value"]):
            yield stated["field"], value
        else:
            amounts = [figure for figure in figures_in(value) if figure.kind == "quantity"]
            yield from ((stated["field"], figure.meanings[0].size) for figure in amounts[:1])


def _table_lines(row: Row) -> list[Line]:
    return [q["line"] for stated in row for q in stated["quotes"] if is_row(q["line"]["text"])]


def _column_names(line: Line) -> tuple[str, ...]:
    """None if they are periods, which a report's tables share while they repeat its figures."""
    table = Table.quoted(line["text"], line["context"])
    names = table.header[-1] if table and table.header else ()
    return () if any(map(years_in, names)) else names
