"""Asks the database which rows a statement counted, and what a column really holds."""

import re
from collections.abc import Iterator, Mapping, Sequence

import duckdb
from duckdb import DuckDBPyConnection as Database

from research_core.tables.columns import ROW, Column
from research_core.tables.statement import (
    MAX_ROWS,
    Node,
    definitions,
    outermost,
    quoted_name,
    sought,
)
from research_core.tables.totals import OddRow
from research_core.tracing.evidence import TableUse
from research_services.tables.opened import View, parse, written

SAMPLE_ROWS = 5
SAMPLE_COLUMNS = 8
MOST_VALUES = 15
LONGEST_CELL = 120  # characters
_AN_ANSWER = re.compile(r"q\d+")


def table_use(
    database: Database, tree: Node, table: View, used: Sequence[Column], result: list[list[str]]
) -> tuple[TableUse, list[OddRow]]:
    """With the odd rows that bear on the result. Rows that it or the query names are the sample."""
    choices = [sql for sql in _choices(database, tree, table.name) if _binds(database, sql)]
    met = " UNION ALL ".join(f"({sql})" for sql in choices)
    counted = f"{table.body} WHERE " + (f"n IN ({met})" if choices else "true")
    unsure = {row.number: row for row in table.about.odd if row.reason == "unsure"}
    names = {text for _, text, _ in sought(tree)}.union(*result[:SAMPLE_ROWS]) - {""}
    texts = ", ".join(table.text_of(column) for column in used if column.type == "text")
    [(count, first, named, doubtful)] = database.execute(
        f"SELECT count(*), min(n, {SAMPLE_ROWS}), "
        f"min(n, {SAMPLE_ROWS}) FILTER (list_has_any([{texts}], $names::TEXT[])), "
        f"list(n) FILTER (n IN (SELECT unnest($unsure))) FROM {counted}",
        {"unsure": [0, *unsure], "names": [*names]},
    ).fetchall()
    numbers = _in_the_result(database, tree, table.name) or named or first or []
    others = [column for column in table.about.columns if column not in used]
    shown = sorted([*used, *others][:SAMPLE_COLUMNS], key=table.about.columns.index)
    sample = database.execute(
        f"SELECT n, {', '.join(map(table.text_of, shown))} FROM {table.stored} "
        f"WHERE n IN ({', '.join(map(str, [0, *numbers]))}) ORDER BY n"
    ).fetchall()
    use = TableUse(
        name=table.name,
        version=table.version,
        rows=table.rows,
        counted=count,
        header=[column.header or column.name for column in shown],
        sample=[[str(cell or "")[:LONGEST_CELL] for cell in row] for row in sample],
    )
    if _AN_ANSWER.fullmatch(table.name) and count <= MAX_ROWS:
        use["numbers"] = [n for (n,) in database.execute(f"SELECT n FROM {counted}").fetchall()]
    return use, [*table.left_out, *(unsure[number] for number in sorted(doubtful or []))]


def _choices(database: Database, tree: Node, name: str) -> Iterator[str]:
    """For each SELECT straight from the table, a query for the rows that meet its WHERE."""
    for select, defined in _selects(tree, []):
        for alias in _aliases(select["from_table"], name):
            bare = parse(database, f"SELECT {quoted_name(alias)}.{ROW}")
            kept = {key: select.get(key) for key in ("from_table", "where_clause")}
            yield written(database, bare | kept | {"cte_map": {"map": defined}})


def _selects(tree: Node, defined: list[Node]) -> Iterator[tuple[Node, list[Node]]]:
    """A SELECT inside a condition only helps to choose rows."""
    for definition in definitions(tree):
        yield from _selects(definition["value"], defined)
        defined = [*defined, definition]
    if tree.get("type") == "SELECT_NODE":
        yield tree, defined
    rest = [v for key, v in tree.items() if key not in ("cte_map", "where_clause", "having")]
    for node in outermost(rest):
        yield from _selects(node, defined)


def _aliases(source: Node, name: str) -> Iterator[str]:
    if source["type"] == "JOIN":
        yield from _aliases(source["left"], name)
        yield from _aliases(source["right"], name)
    elif source["type"] == "BASE_TABLE" and source["table_name"].lower() == name:
        yield source.get("alias") or name


def _binds(database: Database, statement: str) -> bool:
    try:
        database.sql(statement)
    except duckdb.BinderException:  # it refers to the query around it, or to an alias
        return False
    return True


def _in_the_result(database: Database, tree: Node, name: str) -> list[int]:
    """Where the result is rows of the table, and not sums of them, those are the best sample."""
    is_grouped = tree.get("aggregate_handling") != "STANDARD_HANDLING"
    if is_grouped or not (alias := next(_aliases(tree["from_table"], name), "")):
        return []
    number = parse(database, f"SELECT {quoted_name(alias)}.{ROW}")["select_list"]
    statement = written(database, tree | {"select_list": [*tree["select_list"], *number]})
    if not _binds(database, statement):
        return []
    return [row[-1] for row in database.sql(statement).limit(SAMPLE_ROWS).fetchall() if row[-1]]


def not_found(
    database: Database,
    tree: Node,
    tables: Sequence[View],
    used: Mapping[str, Sequence[Column]],
) -> Iterator[tuple[str, str]]:
    """Each text that was sought in vain, with the nearest that its column has."""
    for name, text, is_pattern in list(dict.fromkeys(sought(tree)))[:MOST_VALUES]:
        named = ((table, c) for table in tables for c in used[table.name] if c.name == name)
        holders = [(table, column) for table, column in named if column.type == "text"]
        test = "ILIKE ?" if is_pattern else "= ?"
        if holders and not any(
            _has(database, t, f"{t.text_of(c)} {test}", text) for t, c in holders
        ):
            yield f"No {name} is {text!r}.", values_in(database, *holders[0], text.strip("%"))


def _has(database: Database, table: View, test: str, text: str) -> bool:
    return bool(database.execute(f"FROM {table.stored} WHERE {test} LIMIT 1", [text]).fetchall())


def values_in(database: Database, table: View, column: Column, near: str = "") -> str:
    cell = table.text_of(column)
    found = database.execute(
        f"SELECT left({cell}, {LONGEST_CELL}) AS cell FROM {table.body} WHERE {cell} IS NOT NULL "
        "GROUP BY 1 ORDER BY contains(lower(cell), $near) DESC, "
        f"jaro_winkler_similarity(lower(cell), $near) DESC, count(*) DESC, 1 LIMIT {MOST_VALUES}",
        {"near": near.lower()},
    ).fetchall()
    values = ", ".join(repr(value) for (value,) in found)
    return f"{column.name} holds {values}{', ...' if len(found) == MOST_VALUES else ''}."
