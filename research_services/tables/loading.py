"""Types a table's cells and writes its database file. This runs in a capped process."""

import csv
import pickle
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import BadZipFile

import duckdb
from duckdb import DuckDBPyConnection as Database

from research_core.catalogue import TableEntry
from research_core.errors import WrongCall
from research_core.pages import Content, Section, Table
from research_core.tables.cells import DIGITS, LATE_SECOND_FIELD, NINES, NUMERAL, PLAIN, NumberForm
from research_core.tables.columns import (
    MOST_CATEGORIES,
    MOST_SHAPES,
    Column,
    Shape,
    columns_of,
    lookalikes,
    sql_name,
)
from research_core.tables.describe import caption_of, described, entry_of, headers_of, tables_in
from research_core.tables.results import Loaded
from research_core.tables.statement import quoted_text
from research_core.tables.totals import (
    LAST_ROWS,
    MOST_SUSPECTS,
    TOTAL_LABEL,
    Suspect,
    is_numeric,
    odd_rows,
)
from research_services.readers.parsed import ParsedFile, Unreadable, not_read
from research_services.readers.sheets import SheetRows
from research_services.tables import staging
from research_services.tables.opened import without
from research_services.tables.process import DATABASE_SETTINGS, MAX_MEMORY_MB
from research_services.tables.staging import sheets_of

SAMPLE_ROWS = 20_000
_SAMPLED = f"USING SAMPLE reservoir({SAMPLE_ROWS} ROWS) REPEATABLE (1)"
INDEXED_ROWS = 40  # of a long table, to show what it is like
LOADING_MEMORY = f"{MAX_MEMORY_MB * 3 // 8}MiB"  # what does not fit goes to disk
_BLOCK = 128  # rows


def load_tables(tables: dict[Path, Table]) -> None:
    """Write each to its file."""
    for target, table in tables.items():
        with _workshop(target.parent) as (database, scratch):
            _write(database, staging.stage_table(database, table, scratch), scratch, target)


def load_file(path: Path, folder: Path, key: str) -> tuple[list[TableEntry], ParsedFile]:
    """Writes its tables to `folder`. Gives their entries, and the file cut to their first rows."""
    unread: Counter[str] = Counter()
    entries: list[TableEntry] = []
    sections: list[Section] = []
    try:
        is_named = path.suffix.lower() in staging.RECORD_READERS
        rest, sheets = (ParsedFile([]), [("", None)]) if is_named else sheets_of(path, unread)
        for at, (locator, rows) in enumerate(sheets):
            if loaded := _load_sheet(path, rows, folder / f"{key}-s{at}.duckdb"):
                part = sql_name(locator.removeprefix("sheet "))
                entries.append(loaded[0]._replace(name=part, key=f"{key}-s{at}", locator=locator))
                sections.append(Section(loaded[1], locator))
    except WrongCall as error:
        raise Unreadable(str(error).rstrip(".")) from None
    except (duckdb.InvalidInputException, csv.Error, BadZipFile, KeyError, SyntaxError) as error:
        raise Unreadable(f"it is damaged, or not really a {path.suffix} file") from error
    if not entries:
        raise Unreadable("it holds no table")
    short = [section for section in rest.sections if section.content]
    entries += described(short, key)
    load_tables({folder / f"{key}-{at}.duckdb": t.table for at, t in enumerate(tables_in(short))})
    gap = "; ".join(filter(None, [rest.gap, not_read(unread)]))
    return entries, replace(rest, sections=[*sections, *short], gap=gap or None)


def _load_sheet(
    path: Path, rows: SheetRows | None, target: Path
) -> tuple[TableEntry, tuple[Content, ...]] | None:
    with _workshop(target.parent) as (database, scratch):
        if rows is None:
            staged = staging.stage_records(database, path)
        elif not (found := staging.stage_rows(database, rows, scratch)):
            return None
        else:
            staged = found
        entry = _write(database, staged, scratch, target)
    is_cut = entry.rows > len(staged.head.rows)
    head = staged.head.part(0, INDEXED_ROWS) if is_cut else staged.head
    return entry._replace(is_streamed=True, is_cut=is_cut), (*staged.above, head)


@contextmanager
def _workshop(folder: Path) -> Iterator[tuple[Database, Path]]:
    with TemporaryDirectory(dir=folder, prefix="loading-") as scratch:
        settings = DATABASE_SETTINGS | {"temp_directory": scratch, "memory_limit": LOADING_MEMORY}
        with closing(duckdb.connect(config=settings)) as database:
            yield database, Path(scratch)


def _write(database: Database, staged: staging.Staged, scratch: Path, target: Path) -> TableEntry:
    """The file has `typed`, with the cells as text and `v0`, `v1`, ... as values, and `about`."""
    columns = [_spelt(database, *each) for each in enumerate(_columns(database, staged))]
    typed = [at for at, column in enumerate(columns) if column.type != "text"]
    values = "".join(f", {_value(f'c{at}', columns[at])} AS v{at}" for at in typed)
    draft = scratch / "table.duckdb"
    database.execute(f"ATTACH {quoted_text(str(draft))} AS draft")
    database.execute(f"CREATE TABLE draft.typed AS SELECT *{values} FROM cells; DROP TABLE cells")
    [(count,)] = database.execute("SELECT count(*) FROM draft.typed").fetchall()
    odd = odd_rows(_suspects(database, columns), columns)
    left_out = [row.number for row in odd if row.reason != "unsure"]
    database.execute(f"CREATE TEMP VIEW body AS FROM draft.typed WHERE {without(left_out)}")
    caption = caption_of(staged.head)
    every_odd = sorted([*odd, *staged.too_wide])
    about = Loaded(columns, count, every_odd, *_gaps(database, columns), caption)
    database.execute("CREATE TABLE draft.about AS SELECT ? AS pickled", [pickle.dumps(about)])
    sample = _with_extremes(database, columns)
    database.execute("DETACH draft")
    draft.replace(target)
    return entry_of(staged.head, columns, sample, count - len(left_out), odd)


def _gaps(
    database: Database, columns: Sequence[Column]
) -> tuple[dict[str, int], dict[str, tuple[int, str]]]:
    """The empty cells of each typed column, and those that are not of its type."""
    empty, unread = {}, {}
    for at, column in enumerate(columns):
        if column.type != "text":
            # Leaving out a cell with digits is more of a surprise than leaving out "n/a".
            [(blank, others, example)] = database.execute(
                f"SELECT count(*) - count(c{at}), count(c{at}), "
                f"coalesce(min(c{at}) FILTER (regexp_matches(c{at}, '[0-9]')), min(c{at})) "
                f"FROM body WHERE v{at} IS NULL"
            ).fetchall()
            empty[column.name], unread[column.name] = blank, (others, example or "")
    return empty, unread


def _with_extremes(database: Database, columns: Sequence[Column]) -> list[tuple[str, ...]]:
    """A sample of the rows, and two more that hold each typed column's least and greatest."""
    queries = [f"SELECT COLUMNS('^c') FROM body {_SAMPLED}"]
    for end in ("arg_min", "arg_max"):
        cells = (
            f"any_value(c{at})" if column.type == "text" else f"{end}(c{at}, v{at})"
            for at, column in enumerate(columns)
        )
        queries.append(f"SELECT {', '.join(cells)} FROM body")
    return [row for query in queries for row in database.execute(query).fetchall()]


def _columns(database: Database, staged: staging.Staged) -> list[Column]:
    """Free text has as many shapes as cells, so a sample tells which columns are worth a count."""
    headers = headers_of(staged.head)
    database.execute(f"CREATE TEMP TABLE sample AS FROM cells {_SAMPLED}")
    shapes = [_shapes(database, "sample", at) for at in range(len(headers))]
    columns = columns_of(headers, shapes, staged.notation)
    [(count,)] = database.execute("SELECT count(*) FROM cells").fetchall()
    if count <= SAMPLE_ROWS:
        return columns
    for at, column in enumerate(columns):
        if column.type != "text" or column.order_unknown or len(shapes[at]) < 3:
            shapes[at] = _shapes(database, "cells", at)
    return columns_of(headers, shapes, staged.notation)


def _spelt(database: Database, at: int, column: Column) -> Column:
    if column.type != "text" or column.doubt:
        return column
    for table in ("sample", "cells"):
        values = database.execute(
            f"SELECT DISTINCT c{at} FROM {table} WHERE c{at} NOT NULL LIMIT {MOST_CATEGORIES + 1}"
        ).fetchall()
        if len(values) > MOST_CATEGORIES:
            return column
    return replace(column, doubt=lookalikes([value for (value,) in values]))


def _shape(cell: str) -> str:
    return f"translate({cell}, '{DIGITS}', '{NINES}')"


def _shapes(database: Database, table: str, at: int) -> list[Shape]:
    found = database.execute(
        f"SELECT count(*), min(c{at}), max(c{at}), "
        f"min(c{at}) FILTER (regexp_matches(c{at}, '{LATE_SECOND_FIELD}')) "
        f"FROM {table} WHERE c{at} IS NOT NULL GROUP BY {_shape(f'c{at}')} "
        f"ORDER BY 1 DESC, 2 LIMIT {MOST_SHAPES}"
    ).fetchall()
    return [Shape(count, [*filter(None, examples)]) for count, *examples in found]


def _value(cell: str, column: Column) -> str:
    if not is_numeric(column):
        formats = ", ".join(map(quoted_text, column.dates))
        # The time as it is written, whatever its zone.
        local = f"regexp_replace({cell}, '(:\\d\\d(\\.\\d+)?)[-+]\\d\\d(:?\\d\\d)?$', '\\1')"
        text = local if "%z" in formats else cell
        return f"try_strptime({text}, [{formats.replace('%z', '')}])::{column.type}"
    kind = "BIGINT" if column.type == "integer" else "DOUBLE"
    if all(form.is_plain for form in column.numbers.values()):  # no need for each cell's shape
        plain = PLAIN if column.type == "number" else "[-+]?[0-9]+"
        return f"CASE WHEN regexp_full_match({cell}, '{plain}') THEN TRY_CAST({cell} AS {kind}) END"
    shapes: dict[str, list[str]] = {}
    for shape, form in column.numbers.items():
        shapes.setdefault(f"TRY_CAST({_digits(cell, form)} AS {kind})", []).append(shape)
    cases = " ".join(
        f"WHEN {_shape(cell)} IN ({', '.join(map(quoted_text, alike))}) THEN {value}"
        for value, alike in sorted(shapes.items(), key=lambda case: -len(case[1]))
    )
    return f"CASE {cases} END"


def _digits(cell: str, form: NumberForm) -> str:
    if form.is_plain:
        return cell
    numeral = f"regexp_extract({cell}, {quoted_text(NUMERAL)})"
    digits = f"replace(regexp_replace({numeral}, '[^0-9{form.decimal_mark}]', '', 'g'), ',', '.')"
    return f"'{'-' if form.negative else ''}' || {digits} || 'e{form.power}'"


def _suspects(database: Database, columns: Sequence[Column]) -> list[Suspect]:
    cells = [f"c{at}" for at in range(len(columns))]
    tests = [
        f"regexp_matches(c{at}, $label)" + (f" AND v{at} IS NULL" if column.type != "text" else "")
        for at, column in enumerate(columns)
    ]
    tests += ["ends_with($header, ' ' || c0)", "rowid = 0"]
    tests += [f"rowid >= (SELECT count(*) - {LAST_ROWS} FROM draft.typed)"]
    found = database.execute(
        f"SELECT n, [{', '.join(cells)}], rowid + 1 FROM draft.typed "
        f"WHERE {' OR '.join(tests)} ORDER BY n DESC LIMIT {MOST_SUSPECTS}",
        {"label": TOTAL_LABEL, "header": f" {columns[0].header}"},
    ).fetchall()
    sums = _running_sums(database, columns, [number for number, _, _ in found])
    return [Suspect(n, [c or "" for c in row], at, sums[n]) for n, row, at in reversed(found)]


def _running_sums(
    database: Database, columns: Sequence[Column], numbers: Sequence[int]
) -> dict[int, list[float]]:
    """Down to each of these rows. Rows far from any are added up in blocks, to save memory."""
    numeric = [f"v{at}" for at, column in enumerate(columns) if is_numeric(column)]
    if not numeric:
        return {number: [] for number in numbers}
    sums = (f"sum(coalesce(sum({value}::DOUBLE), 0)) OVER (ORDER BY upto)" for value in numeric)
    found = database.execute(
        f"WITH wanted AS (SELECT unnest($numbers::BIGINT[]) AS n) "
        f"SELECT upto, [{', '.join(sums)}] FROM (SELECT *, CASE WHEN n // {_BLOCK} IN "
        f"(SELECT n // {_BLOCK} FROM wanted) THEN n ELSE n - n % {_BLOCK} END AS upto "
        "FROM draft.typed) GROUP BY upto QUALIFY upto IN (FROM wanted)",
        {"numbers": list(numbers)},
    ).fetchall()
    return dict(found)
