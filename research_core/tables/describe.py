"""What the catalogue says of a table. Nothing here needs the database."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import accumulate
from typing import NamedTuple

from research_core.catalogue import ColumnEntry, TableEntry
from research_core.pages import Section, Table
from research_core.pages.headers import has_figures
from research_core.quantities.scales import stated_scale
from research_core.tables.cells import LATE_SECOND_FIELD, normalised, number_in, shape_of
from research_core.tables.columns import (
    MOST_SHAPES,
    TEXT,
    Column,
    Shape,
    columns_of,
    lookalikes,
    set_apart,
    sql_name,
)
from research_core.tables.results import shown
from research_core.tables.totals import (
    LAST_ROWS,
    MOST_SUSPECTS,
    TOTAL_LABEL,
    OddRow,
    Suspect,
    is_numeric,
    odd_rows,
)

MOST_EXAMPLES = 12


class Placed(NamedTuple):
    part: str  # of its name, after the file's: a sheet's name, "p12", "2" or nothing
    locator: str
    table: Table


def tables_in(sections: Iterable[Section]) -> list[Placed]:
    """A table that goes on under the same header on the next page is one table."""
    runs: list[list[tuple[int, str, Table]]] = []
    for at, section in enumerate(sections):
        for nth, table in enumerate(table for table in section.tables if table.rows):
            piece = (at, section.locator, table)
            is_next_page = bool(runs) and runs[-1][-1][0] == at - 1 and _page(section.locator)
            if is_next_page and nth == 0 and _continues(runs[-1][0][2], table):
                runs[-1].append(piece)
            else:
                runs.append([piece])
    runs = [run for run in runs if run[1:] or not _is_bare_header(run[0][2])]
    parts = [_part(run[0][1], at, len(runs)) for at, run in enumerate(runs, 1)]
    return [Placed(part, *_joined(run)) for part, run in zip(set_apart(parts), runs, strict=True)]


def _is_bare_header(table: Table) -> bool:
    """As an export that found nothing has. It must not count as one row."""
    return not table.header and len(table.rows) == 1 and not has_figures(table.rows[0])


def headers_of(table: Table) -> list[str]:
    """One line for each column. A cell that spans columns is said for each of them."""
    width = max(map(len, (*table.header, *table.rows[:1])), default=0)
    above = replace(table, header=table.header[:-1])
    own = table.header[-1] if table.header else ("",) * width
    tops = [[row[0] for row in above.header], *(above.over(at) for at in range(1, width))]
    words = (dict.fromkeys(filter(None, [*top, last])) for top, last in zip(tops, own, strict=True))
    return [" ".join(parts) for parts in words]


def key_of(table: Table) -> str:
    return hashlib.sha256(repr(table).encode(errors="replace")).hexdigest()[:32]


def described(sections: Iterable[Section], key: str) -> tuple[TableEntry, ...]:
    """`key` stands for the content of the file. Each name is only the table's own part so far."""
    placed = enumerate(tables_in(sections))
    return tuple(
        described_alone(table)._replace(name=part, locator=locator, key=f"{key}-{at}")
        for at, (part, locator, table) in placed
    )


def described_alone(table: Table) -> TableEntry:
    table = replace(table, rows=tuple(tuple(map(normalised, row)) for row in table.rows))
    headers = headers_of(table)
    shapes = [_shapes(row[at] for row in table.rows) for at in range(len(headers))]
    columns = columns_of(headers, shapes)
    odd = odd_rows(_suspects(table, columns), columns)
    left_out = {row.number for row in odd if row.reason != "unsure"}
    rows = [row for n, row in zip(table.numbers, table.rows, strict=True) if n not in left_out]
    return entry_of(table, columns, rows, len(rows), odd)


def caption_of(table: Table) -> str:
    """With the scale that the corner above the rows' labels may state for all figures."""
    said = " — ".join(dict.fromkeys(filter(None, [table.caption, table.unit_note])))
    has_labels = not has_figures([row[0] for row in table.rows[:5]])
    if has_labels and table.scale and not stated_scale(said):
        return f"{said} (in {table.scale}s)".strip()
    return said


def entry_of(
    head: Table,
    columns: Sequence[Column],
    rows: Sequence[Sequence[str]],
    count: int,
    odd: Sequence[OddRow],
) -> TableEntry:
    """`rows` may be a sample of the `count` that there are."""
    totals = dict.fromkeys(row.label for row in odd if row.reason == "total" and row.label)
    cells = [Counter(row[at] for row in rows if row[at]) for at in range(len(columns))]
    unsure = {row.label for row in odd if row.reason == "unsure"}
    entries = (
        _entry(column, seen, len(rows), [_header_note(column, columns), _total_note(seen, unsure)])
        for column, seen in zip(columns, cells, strict=True)
    )
    return TableEntry(
        "",
        count,
        tuple(entries),
        caption=caption_of(head),
        top_row=(*head.header[-1:], *head.rows[:1])[0],
        totals=tuple(totals)[:MOST_EXAMPLES],
    )


def _header_note(column: Column, columns: Sequence[Column]) -> str:
    """Names lose their signs, which may be all that tells "M" from "$M"."""
    first = next((c for c in columns if column.name == f"{c.name}_2"), column)
    is_twin = first.header != column.header and sql_name(first.header) == sql_name(column.header)
    return f"headed {column.header!r}" if is_twin else ""


def _total_note(seen: Counter[str], unsure: set[str]) -> str:
    labels = sorted(unsure & seen.keys())
    return f"{labels[0]!r} is a row, though it may be a total" if labels else ""


def _entry(column: Column, seen: Counter[str], rows: int, notes: list[str]) -> ColumnEntry:
    notes += [column.doubt, "some empty" if seen.total() < rows else ""]
    if column.type == "text":
        examples = _varied(seen)
        notes.append("" if column.doubt else lookalikes(seen))
    else:
        values = {cell: _value(cell, column) for cell in seen}
        read = sorted((value, cell) for cell, value in values.items() if value is not None)
        ends = (
            cell if is_numeric(column) else shown(value) for value, cell in read[:1] + read[-1:]
        )
        examples = list(dict.fromkeys(ends))
        if others := [cell for cell, value in values.items() if value is None][:3]:
            notes.append(f"NULL where {column.name}{TEXT} is {', '.join(map(repr, others))}")
    note = "; ".join(filter(None, notes))
    return ColumnEntry(column.name, column.type, tuple(examples), note, len(seen) > len(examples))


def _value(cell: str, column: Column) -> float | datetime | None:
    if is_numeric(column):
        return number_in(cell, column.notation)
    for code in column.dates:
        with suppress(ValueError):
            return datetime.strptime(cell, code).replace(tzinfo=None)
    return None


def _varied(seen: Counter[str]) -> list[str]:
    """The commonest values, with one of each build before a second of any."""
    builds: Counter[str] = Counter()
    turns = {}
    for cell, _ in seen.most_common(MOST_SHAPES):
        build = re.sub(r"\d+", "9", re.sub(r"[^\W\d](?:[^\W\d]| )*", "a", cell))[:12]
        builds[build] += 1
        turns[cell] = builds[build]
    return sorted(turns, key=turns.__getitem__)[:MOST_EXAMPLES]


def _shapes(cells: Iterable[str]) -> list[Shape]:
    alike: dict[str, list[str]] = {}
    for cell in filter(None, cells):
        alike.setdefault(shape_of(cell), []).append(cell)
    commonest = sorted(alike.values(), key=len, reverse=True)[:MOST_SHAPES]
    late = re.compile(LATE_SECOND_FIELD).match
    return [Shape(len(g), [min(g), max(g), *[*filter(late, g)][:1]]) for g in commonest]


def _suspects(table: Table, columns: Sequence[Column]) -> list[Suspect]:
    rows, is_label = table.rows, re.compile(TOTAL_LABEL).search
    labels = {cell for cell in {cell for row in rows for cell in row} if is_label(cell)}
    places = [
        at
        for at, row in enumerate(rows)
        if not 0 < at < len(rows) - LAST_ROWS
        or not labels.isdisjoint(row)
        or (row[0] and columns[0].header.endswith(f" {row[0]}"))
        or (row[0] and row[0] == columns[0].header)
    ][-MOST_SUSPECTS:]
    sums = [
        list(accumulate(number_in(row[at], column.notation) or 0.0 for row in rows))
        for at, column in enumerate(columns)
        if is_numeric(column)
    ]
    return [Suspect(table.numbers[at], rows[at], at + 1, [s[at] for s in sums]) for at in places]


def _page(locator: str) -> str:
    return locator.removeprefix("page ") if locator.startswith("page ") else ""


def _continues(first: Table, table: Table) -> bool:
    goes_on = table.caption in ("", first.caption) or "contin" in table.caption.lower()
    return bool(first.header) and first.header == table.header and goes_on


def _part(locator: str, nth: int, count: int) -> str:
    if locator.startswith("sheet "):
        return sql_name(locator.removeprefix("sheet "))
    if count == 1:
        return ""
    return f"p{_page(locator)}" if _page(locator) else str(nth)


def _joined(run: list[tuple[int, str, Table]]) -> tuple[str, Table]:
    (_, locator, first), last = run[0], run[-1][1]
    if len(run) == 1:
        return locator, first
    rows = tuple(row for _, _, table in run for row in table.rows)
    whole = replace(first, rows=rows, numbers=tuple(range(1, len(rows) + 1)))
    return f"pages {_page(locator)}-{_page(last)}", whole
