"""Refuses to add up or rank cells that are not alike, as the result would only look right."""

from collections.abc import Iterator, Mapping

from research_core.tables.columns import TEXT, Column
from research_core.tables.statement import BadQuery, Node, arguments, nodes

_COMBINING = ("sum", "avg", "mean", "median", "min", "max")
_RANKING_BY_THE_LAST = ("arg_min", "arg_max", "min_by", "max_by")
_ORDERING = ("COMPARE_LESSTHAN", "COMPARE_GREATERTHAN", "COMPARE_BETWEEN")


def check_comparable(tree: Node, columns: Mapping[str, Column], names: set[str]) -> None:
    """`names` are the statement's words. One that reads a cell as written can tell them apart."""
    for operand in _compared(tree):
        if not (column := columns.get(operand.get("column_names", [""])[-1].lower())):
            continue
        said = f"“{column.header or column.name}” {column.doubt}"
        if len(column.currencies) > 1 and column.name + TEXT not in names:
            raise BadQuery(
                f"{said}, which cannot be added or ranked together. "
                f"Filter or group by the currency in {column.name}{TEXT}."
            )
        if column.has_untyped_figures:
            raise BadQuery(f"{said}, so it is text. Turn it into numbers of one unit first.")
        if column.order_unknown:
            raise BadQuery(f"{said}. Say which, as in strptime({column.name}, '%d/%m/%Y').")


def _compared(tree: Node) -> Iterator[Node]:
    for node in nodes(tree):
        name = node.get("function_name", "").lower()
        if name in _COMBINING + _RANKING_BY_THE_LAST:
            yield from arguments(node)[name in _RANKING_BY_THE_LAST :][:1]
        elif str(node.get("type")).startswith(_ORDERING):
            yield from (node[side] for side in ("left", "right", "input") if side in node)
        yield from (order["expression"] for order in node.get("orders", []))
