"""Runs one statement where it can read its tables and nothing else. This is a capped process."""

import copy
import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection as Database

from research_core.tables import results
from research_core.tables.columns import ROW, Column
from research_core.tables.constants import check_constants
from research_core.tables.records import Outcome, Query
from research_core.tables.statement import (
    BadQuery,
    Node,
    arguments,
    names_in,
    nodes,
    tables_read,
)
from research_services.tables.opened import Opened, parse, written
from research_services.tables.process import DATABASE_SETTINGS
from research_services.tables.provenance import near_values, table_use

MAX_ROWS = 1000
MAX_CHARACTERS = 200_000


def run(statement: str, files: Mapping[str, Path], given: Sequence[str]) -> Outcome:
    database = duckdb.connect(config=DATABASE_SETTINGS | {"temp_directory": ""})
    tree = parse(database, statement)
    names = names_in(statement)
    tables = [Opened.of(database, name, files[name], tree) for name in tables_read(tree, files)]
    database.execute("SET TimeZone = 'UTC'; SET enable_external_access = false")
    database.execute("SET lock_configuration = true")
    headers = [
        f"{c.header} | {c.name.replace('_', ' | ')}" for t in tables for c in t.about.columns
    ]
    check_constants(tree, [*given, *headers])
    for table in tables:
        table.show(database, names)
    used = {table.name: table.about.named(names) for table in tables}
    columns = {
        name: column
        for named in used.values()
        for column in named
        for name in (column.header.lower(), column.name)
    }
    try:
        titles, rows = _fetch(database, statement, tree, columns)
    except duckdb.OutOfMemoryException:
        raise
    except (duckdb.Error, OverflowError, ValueError) as error:
        raise BadQuery(_explained(str(error))) from None
    query = _worded(statement, tree, titles, rows, columns)
    for table in tables:
        table.show(database, names | {ROW})
    for table in tables:
        use, odd = table_use(database, tree, table, used[table.name])
        query["tables"].append(use)
        notes = results.notes_on(table.about, used[table.name], odd)
        query["notes"] += [f"{table.name}: " * (len(tables) > 1) + note for note in notes]
    is_empty = not any(cell for row in query["rows"] for cell in row)
    doubts = list(near_values(database, tree, tables, used, everything=is_empty or _none(query)))
    guessed = any(column.order_unknown for column in columns.values()) and "%d" in statement
    return Outcome(query=query, is_empty=is_empty, doubts=doubts, guesses_order=guessed)


def _none(query: Query) -> bool:
    return not any(use["counted"] for use in query["tables"])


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
        raise BadQuery(f"The result has more than {MAX_ROWS:,} rows: group them, or add a LIMIT.")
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
) -> Query:
    items = tree.get("select_list", [])
    if len(items) != len(titles) or any(item["class"] == "STAR" for item in items):
        items = [{"class": "COLUMN_REF", "column_names": [title]} for title in titles]
    # A name that the statement defines may hide the column of that name.
    renamed = {n["alias"].lower() for n in nodes(tree) if n.get("alias") and n not in items}
    known = {name: column for name, column in columns.items() if name not in renamed}
    sources = [results.source_of(item, known) for item in items]
    units = [source.unit if source else "" for source in sources]
    labels = [
        results.is_label(title, source, item["class"] == "COLUMN_REF")
        for title, source, item in zip(titles, sources, items, strict=True)
    ]
    if sum(len(cell) for row in rows for cell in row if isinstance(cell, str)) <= MAX_CHARACTERS:
        shown = [[*map(results.shown, row, units, (not is_ for is_ in labels))] for row in rows]
        if len(json.dumps(shown, ensure_ascii=False)) <= MAX_CHARACTERS:
            numbers = [
                [None if label else results.amount(v) for v, label in zip(row, labels, strict=True)]
                for row in rows
            ]
            headings = [*map(results.heading, titles, sources)]
            return Query(
                statement=statement,
                columns=headings,
                rows=shown,
                numbers=numbers,
                tables=[],
                notes=[],
            )
    raise BadQuery(f"The result has more than {MAX_CHARACTERS:,} characters: select less.")


def _explained(error: str) -> str:
    """The database's reason, without its copy of the statement."""
    reason = " ".join(re.split(r"\n\s*(?:LINE \d|Candidate functions)", error)[0].split())[:400]
    return reason.rstrip(".!") + "."
