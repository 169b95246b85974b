"""Streams a table's cells into the database as text: `cells`, with `n` and `c0`, `c1`, ..."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection as Database

from research_core.pages import Content, Table
from research_core.quantities.numerals import Notation
from research_core.tables.cells import NARROW_SIGNS, WIDE_NUMBER, WIDE_SIGNS
from research_core.tables.statement import quoted_name
from research_core.tables.totals import MOST_SUSPECTS, OddRow
from research_services.readers.decoding import encoding_of
from research_services.readers.delimited import dialect, records
from research_services.readers.parsed import ParsedFile, Unreadable
from research_services.readers.sheets import SheetRows, content_of

FIRST_ROWS = 200  # in which the header is looked for
MOST_COLUMNS = 2000
RECORD_READERS = {
    ".parquet": "read_parquet($path, hive_partitioning = false)",
    ".jsonl": "read_ndjson($path, sample_size = -1, hive_partitioning = false, "
    # Dates stay text, so that their order is not guessed.
    "dateformat = '%Y-%m-%d', timestampformat = '%Y-%m-%dT%H:%M:%S')",
}
RECORD_READERS[".ndjson"] = RECORD_READERS[".jsonl"]
_SPACE = r"[\s\x{a0}\x{202f}\x{2009}\x{3000}]"
_SAMPLE = 2**20  # bytes


def sheets_of(
    path: Path, unread: Counter[str]
) -> tuple[ParsedFile, Iterable[tuple[str, SheetRows]]]:
    """The short sheets as a reader gives them, and each long one's locator and rows.

    What the long ones hide is left out, and counted as it is met.
    """
    if path.suffix.lower() != ".xlsx":
        return ParsedFile([]), [("", _delimited(path))]
    from research_services.readers.office import long_sheets  # openpyxl is slow to import

    return long_sheets.parted(path.read_bytes(), unread)


def _delimited(path: Path) -> SheetRows:
    with path.open("rb") as file:
        # The first letter that tells the encoding may come late.
        chunks = iter(partial(file.read, _SAMPLE), b"")
        sample = next((chunk for chunk in chunks if not chunk.isascii() or b"\0" in chunk), b"")
    encoding = encoding_of(sample).replace("utf-8", "utf-8-sig")
    with path.open(encoding=encoding, errors="replace") as text:
        delimiter, hints = dialect(text.read(100_000))
        text.seek(0)
        yield from enumerate(records(islice(text, hints, None), delimiter), 1)


@dataclass(frozen=True)
class Staged:
    head: Table  # its caption, its header, and at least its first rows
    notation: Notation = "unknown"
    above: Sequence[Content] = ()  # notes and short tables
    too_wide: list[OddRow] = field(default_factory=list)


def stage_table(database: Database, table: Table, scratch: Path) -> Staged:
    width = len([*table.header, *table.rows[:1]][-1])
    rows = ([number, *row] for number, row in zip(table.numbers, table.rows, strict=True))
    _copy(database, rows, width, range(width), scratch)
    return Staged(table)


def stage_rows(database: Database, rows: SheetRows, scratch: Path) -> Staged | None:
    """The table that the first rows end in, and all that follows. None if they hold no table."""
    first = list(islice((row for row in rows if any(row[1])), FIRST_ROWS))
    spaced = {number + 1: list[str]() for number, _ in first} | dict(first)
    content = content_of([spaced[number] for number in sorted(spaced)], sorted(spaced))
    if not (tables := [item for item in content if isinstance(item, Table) and item.rows]):
        return None
    staged = Staged(tables[-1], above=content[: content.index(tables[-1])])
    body = chain((row for row in first if row[0] >= staged.head.numbers[0]), rows)
    width = staged.head.columns[-1] + 1
    _copy(database, _evened(body, width, staged.too_wide), width, staged.head.columns, scratch)
    return staged


def stage_records(database: Database, path: Path) -> Staged:
    """A format whose columns have names already. A nested object gives a column for each field."""
    source = RECORD_READERS[path.suffix.lower()]
    named = {"path": "".join(f"[{c}]" if c in "*?[" else c for c in str(path))}  # not a pattern
    found = database.sql(f"FROM {source}", params=named)
    fields = list(_fields([], zip(found.columns, found.types, strict=True)))
    cells = [f"{'.'.join(map(quoted_name, names))}::VARCHAR" for names in fields]
    _create(database, "row_number() OVER ()", cells, source, named)
    first = database.execute(f"FROM cells LIMIT {FIRST_ROWS}").fetchall()
    if not first:
        raise Unreadable("it holds no rows")
    rows = [[cell or "" for cell in row[1:]] for row in first]
    head = Table(tuple(map(tuple, rows)), (tuple(" ".join(names) for names in fields),))
    return Staged(replace(head, numbers=tuple(row[0] for row in first)), "point")


def _fields(above: list[str], columns: Iterable[tuple[str, Any]]) -> Iterator[list[str]]:
    for name, kind in columns:
        if kind.id == "struct":
            yield from _fields([*above, name], kind.children)
        else:
            yield [*above, name]


def _evened(rows: SheetRows, width: int, too_wide: list[OddRow]) -> Iterator[Sequence[object]]:
    for number, cells in rows:
        if len(cells) != width:
            if any(cell.strip() for cell in cells[width:]):  # they may have slipped sideways
                too_wide.append(OddRow(number, "wide", ""))
                if len(too_wide) > MOST_SUSPECTS:
                    first = too_wide[0].number
                    raise Unreadable(f"many rows have more cells than its header, as {first} has")
                continue
            cells = [*cells, *[""] * width][:width]
        yield (number, *cells)


def _copy(
    database: Database,
    rows: Iterable[Sequence[object]],
    width: int,
    kept: Iterable[int],
    scratch: Path,
) -> None:
    """By way of a plain CSV file, which is many times faster than inserting rows."""
    path = scratch / "rows.csv"
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        csv.writer(file).writerows(rows)
    columns = {"n": "BIGINT"} | {f"f{at}": "VARCHAR" for at in range(width)}
    source = (
        "read_csv($path, columns = $columns, auto_detect = false, header = false, delim = ',', "
        "quote = '\"', escape = '\"', new_line = '\\r\\n', hive_partitioning = false)"
    )
    _create(
        database, "n", [f"f{at}" for at in kept], source, {"path": str(path), "columns": columns}
    )
    path.unlink()


def _tidy(cell: str) -> str:
    """As `Table.of` and `normalised` do it. Most cells need nothing, which is quick to tell."""
    narrow = f"translate({cell}, '{WIDE_SIGNS}', '{NARROW_SIGNS}')"
    return (
        f"CASE WHEN NOT regexp_matches({cell}, '^ | $|  |[^ -~]') THEN {cell} "
        f"WHEN regexp_full_match({cell}, '{WIDE_NUMBER}') THEN {narrow} "
        f"ELSE nfc_normalize(trim(regexp_replace({cell}, '{_SPACE}+', ' ', 'g'))) END"
    )


def _create(
    database: Database, number: str, cells: Sequence[str], source: str, values: dict[str, Any]
) -> None:
    """An empty cell is NULL, and an empty row is no row."""
    if len(cells) > MOST_COLUMNS:
        raise Unreadable(f"it has more than {MOST_COLUMNS:,} columns")
    tidy = ", ".join(f"nullif({_tidy(cell)}, '') AS c{at}" for at, cell in enumerate(cells))
    filled = f"coalesce({', '.join(f'c{at}' for at in range(len(cells)))}) IS NOT NULL"
    database.execute(
        f"CREATE TEMP TABLE cells AS FROM (SELECT {number} AS n, {tidy} FROM {source}) "
        f"WHERE {filled}",
        values,
    )
