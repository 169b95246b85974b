"""Runs one statement where it can read its tables and nothing else. This is a capped process."""

import copy
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection as Database

from research_core.document.query_results import is_empty
from research_core.quantities.scales import stated_scale
from research_core.tables import results
from research_core.tables.columns import ROW, Column
from research_core.tables.comparable import check_comparable, whole_percentages
from research_core.tables.constants import check_constants
from research_core.tables.results import Queried
from research_core.tables.statement import (
    MAX_ROWS,
    TOO_MANY_ROWS,
    BadQuery,
    Node,
    arguments,
    names_in,
    nodes,
    shows_all,
    tables_read,
)
from research_core.tracing.evidence import Query
from research_services.tables.opened import View, parse, written
from research_services.tables.process import DATABASE_SETTINGS
from research_services.tables.provenance import not_found, table_use, values_in

MAX_CHARACTERS = 200_000
MOST_COLUMNS = 8  # whose values go back with an empty result


def run(statement: str, files: Mapping[str, Path], given: Sequence[str]) -> Queried:
    database = duckdb.connect(config=DATABASE_SETTINGS | {"temp_directory": ""})
    tree = parse(database, statement)
    tables = [View.of(database, name, files[name], tree) for name in tables_read(tree, files)]
    database.execute("SET TimeZone = 'UTC'; SET enable_external_access = false")
    database.execute("SET lock_configuration = true")
    every = [column for table in tables for column in table.about.columns]
    check_constants(tree, [*given, *(f"{c.header} | {c.name.replace('_', ' | ')}" for c in every)])
    try:
        return _outcome(database, statement, tree, tables)
    except (duckdb.OutOfMemoryException, duckdb.IOException):
        raise
    except (duckdb.Error, OverflowError, ValueError) as error:
        raise BadQuery(_explained(str(error))) from None


def _outcome(database: Database, statement: str, tree: Node, tables: Sequence[View]) -> Queried:
    names = names_in(statement)
    shown = names | (
        {c.name for t in tables for c in t.about.columns} if shows_all(tree) else set()
    )
    used = {table.name: table.about.named(shown) for table in tables}
    scales = {c.name: results.scale_of(c, t.about) for t in tables for c in used[t.name]}
    columns = {n: c for named in used.values() for c in named for n in (c.header.lower(), c.name)}
    check_comparable(tree, columns, names)
    for table in tables:
        table.show(database, names)
    query = _worded(statement, tree, *_fetch(database, statement, tree, columns), columns, scales)
    for table in tables:
        table.show(database, names | {ROW})
    for table in tables:
        use, odd = table_use(database, tree, table, used[table.name], query["rows"])
        query["tables"].append(use)
        is_listed = len(query["rows"]) == table.rows > 1
        notes = results.notes_on(table.about, used[table.name], odd, is_listed)
        query["notes"] += [(f"{table.name}: " if len(tables) > 1 else "") + note for note in notes]
    scaled = (table.about.caption for table in tables if stated_scale(table.about.caption))
    query["notes"] += [f"Amounts are as the table gives them: {caption}" for caption in scaled]
    missed = [*not_found(database, tree, tables, used), *whole_percentages(tree, columns)]
    query["notes"] += [note for note, _ in missed]
    doubts = [" ".join(each) for each in missed]
    is_blank = is_empty(query) or not any(use["counted"] for use in query["tables"])
    if is_blank and not doubts and any(table.rows for table in tables):
        doubts = ["It finds nothing."]
        doubts += [values_in(database, t, c) for t in tables for c in used[t.name][:MOST_COLUMNS]]
    guessed = any(column.order_unknown for column in columns.values()) and "%d" in statement
    empty = any(t.about.empty.get(column.name) for t in tables for column in used[t.name])
    return Queried(query=query, doubts=doubts, guesses_order=guessed, meets_empty_cells=empty)


def _fetch(
    database: Database, statement: str, tree: Node, columns: Mapping[str, Column]
) -> tuple[list[str], list[tuple[Any, ...]]]:
    titles = database.sql(statement).columns
    exact = copy.deepcopy(tree)
    for call in nodes(exact):
        if call.get("function_name", "").lower() == "sum" and _has_decimals(call, columns):
            # Plain addition loses cents over millions of rows.
            call.update(function_name="fsum", qualified_name={"path": ["fsum"]})
    try:
        relation = database.sql(statement if exact == tree else written(database, exact))
    except duckdb.BinderException:
        relation = database.sql(statement)
    rows = relation.limit(MAX_ROWS + 1).fetchall()
    if len(rows) > MAX_ROWS:
        raise BadQuery(TOO_MANY_ROWS)
    return titles, rows


def _has_decimals(call: Node, columns: Mapping[str, Column]) -> bool:
    names = (node["column_names"][-1] for node in nodes(arguments(call)) if "column_names" in node)
    return any(columns.get(name.lower(), Column("", "")).type == "number" for name in names)


def _worded(
    statement: str,
    tree: Node,
    titles: Sequence[str],
    rows: Sequence[Sequence[object]],
    columns: Mapping[str, Column],
    scales: Mapping[str, str],
) -> Query:
    items = tree.get("select_list", [])
    if len(items) != len(titles) or shows_all(tree):
        items = [{"class": "COLUMN_REF", "column_names": [title]} for title in titles]
    sources = results.sources_of(items, tree, columns)
    units = [results.unit_of(*each, tree) for each in zip(items, titles, sources, strict=True)]
    labels = [
        results.is_label(title, source, item["class"] == "COLUMN_REF")
        for title, source, item in zip(titles, sources, items, strict=True)
    ]
    if len(repr(rows)) > MAX_CHARACTERS:
        raise BadQuery(f"The result has more than {MAX_CHARACTERS:,} characters: select less.")
    as_written = [
        label or (item["class"] == "COLUMN_REF" and results.is_plain(source))
        for label, source, item in zip(labels, sources, items, strict=True)
    ]
    shown = map(results.shown_column, zip(*rows, strict=True), units, as_written)
    return Query(
        statement=statement,
        columns=[results.heading(*pair, scales) for pair in zip(titles, sources, strict=True)],
        rows=[list(row) for row in zip(*shown, strict=True)],
        numbers=[[*map(results.amount, row, labels)] for row in rows],
        tables=[],
        notes=[],
    )


def _explained(error: str) -> str:
    """The database's reason, without its copy of the statement."""
    reason = " ".join(re.split(r"\n\s*(?:LINE \d|Candidate functions)", error)[0].split())[:400]
    return reason.rstrip(".!") + "."
