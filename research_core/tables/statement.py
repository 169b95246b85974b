"""What a statement may read. It works on the tree that the database's own parser gives."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from research_core.errors import ResearchError

Node = dict[str, Any]

QUOTED = r"'(?:[^']|'')*+'|\"(?:[^\"]|\"\")*+\""
_COMMENT = re.compile(rf"({QUOTED})|--[^\n]*|/\*.*?\*/|\s", re.DOTALL)
_WORD = re.compile(rf"{QUOTED}|[^\s'\"!-/:-@\[-^`{{-~]+")
_SELECT = re.compile(
    r"[\s(]*(?:(?:select|from|(?:un)?pivot)\b|with\s+(?:recursive\s+)?[\w\"]+\s*(?:\([^)]*\)\s*)?as\s*(?:\w+\s+){0,2}\()",
    re.IGNORECASE,
)
_SOURCES = ("BASE_TABLE", "SUBQUERY", "JOIN", "EMPTY", "EXPRESSION_LIST", "PIVOT")
# These tell of the machine or the session, make up values, or run a statement of their own.
_BARRED = re.compile(
    r"current_(?!date|timestamp|local)\w+|pg_\w+|json_\w*serialize\w+|\w*uuid\w*|\w*random\w*"
    r"|getenv|getvariable|version|stats|sleep_ms|write_log|set(?:seed|val)|(?:next|curr)val|error"
    r"|txid_current|in_search_path|format_type|get_block_size|\w*hash\w*|md5\w*|sha\d+"
)


MAX_ROWS = 1000
TOO_MANY_ROWS = f"The result has more than {MAX_ROWS:,} rows: group them, or add a LIMIT."


class BadQuery(ResearchError):
    """Why a statement was refused or failed, worded for whoever must write a better one."""


def is_select(text: str) -> bool:
    """Whether the text sets out to be a query. "Select the best of these" does too."""
    return bool(_SELECT.match(tidied(text)))


def tidied(statement: str) -> str:
    """On one line and without comments, since it is printed and a comment could say anything."""
    spaced = _COMMENT.sub(lambda match: match[1] or "\0", statement)
    return re.sub("\0+", " ", spaced).strip(" ;")


def names_in(statement: str) -> set[str]:
    """Every word that could name a table or a column."""
    words = (word for word in _WORD.findall(statement) if word[0] != "'")
    return {word.removeprefix('"').removesuffix('"').replace('""', '"').lower() for word in words}


def quoted_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def quoted_text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def outermost(tree: object) -> Iterator[Node]:
    """The node itself, or those in a list of any depth."""
    if isinstance(tree, dict):
        yield tree
    elif isinstance(tree, list):
        for branch in tree:
            yield from outermost(branch)


def nodes(tree: object) -> Iterator[Node]:
    for node in outermost(tree):
        yield node
        yield from nodes([*node.values()])


def arguments(call: Node) -> list[Node]:
    return [argument["expression"] for argument in call.get("arguments", [])]


def literal(node: Node, *kinds: str) -> str | None:
    """A constant's text, if it is of one of these kinds."""
    written = node.get("literal", {}) if node.get("class") == "CONSTANT" else {}
    return str(written.get("text", "")) if written.get("kind") in kinds else None


def definitions(query: Node) -> list[Node]:
    """The entries of its WITH."""
    return list(query.get("cte_map", {}).get("map", []))


def shows_all(tree: Node) -> bool:
    return any(item["class"] == "STAR" for item in tree.get("select_list", []))


def tables_read(tree: Node, known: Collection[str]) -> list[str]:
    """Raises `BadQuery` if it would read anything else."""
    for node in nodes(tree):
        if _BARRED.fullmatch(name := node.get("function_name", "").lower()):
            raise BadQuery(f"A query cannot call {name}.")
        if node.get("type") == "RECURSIVE_CTE_NODE":
            raise BadQuery("A query cannot be recursive.")
        if node.get("class") == "PARAMETER":
            raise BadQuery("A query takes no parameters.")
        joined = ("left", "right") if node.get("type") == "JOIN" else ()
        for side in ("from_table", "source", *joined):
            _check_source(node.get(side))
    read = list(dict.fromkeys(_tables(tree, frozenset())))
    if unknown := [name for name in read if name not in known]:
        raise BadQuery(f"There is no table {unknown[0]}.")
    if not read:
        raise BadQuery("A query must read a table.")
    return read


def _check_source(source: Node | None) -> None:
    if not source or source["type"] in _SOURCES:
        return
    if source.get("function", {}).get("function_name", "").lower() != "unnest":
        raise BadQuery("A query can read nothing but this run's tables.")


def _tables(tree: Node, defined: frozenset[str]) -> Iterator[str]:
    for definition in definitions(tree):
        yield from _tables(definition["value"], defined)
        defined |= {definition["key"].lower()}
    if tree.get("type") == "BASE_TABLE":
        name = ".".join(tree["qualified_name"]["path"]).lower()
        if name not in defined or len(tree["qualified_name"]["path"]) > 1:
            yield name
    for node in outermost([branch for key, branch in tree.items() if key != "cte_map"]):
        yield from _tables(node, defined)


def sought(tree: Node) -> Iterator[tuple[str, str, bool]]:
    """Each column and text that a condition asks for, and whether the text is a LIKE pattern."""
    if tree.get("type") == "OPERATOR_NOT":
        return
    is_pattern = tree.get("function_name") in ("~~", "~~*")
    sides = arguments(tree) if is_pattern else []
    if tree.get("type") == "COMPARE_IN":
        sides = tree["children"]
    elif tree.get("type") == "COMPARE_EQUAL":
        sides = [tree["left"], tree["right"]]
    for side in sides[1:]:
        if (text := literal(side, "STRING")) is not None:
            yield sides[0].get("column_names", [""])[-1].lower(), text, is_pattern
    for node in outermost([*tree.values()]):
        yield from sought(node)
