"""Catches arithmetic on cells that are not alike, whose result would only look right."""

from collections.abc import Iterator, Mapping

from research_core.tables.columns import TEXT, Column
from research_core.tables.statement import BadQuery, Node, arguments, literal, nodes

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


def whole_percentages(tree: Node, columns: Mapping[str, Column]) -> Iterator[tuple[str, str]]:
    """A note, and advice for a model, where a percentage multiplies an amount as it stands.

    A weighted mean divides the amounts out again.
    """

    def units(part: object) -> dict[str, str]:
        names = (n["column_names"][-1].lower() for n in nodes(part) if "column_names" in n)
        return {name: columns[name].unit for name in names if name in columns}

    def calls(name: str) -> list[Node]:
        return [node for node in nodes(tree) if node.get("function_name") == name]

    numbers = (literal(node, "INTEGER", "NUMERIC") for node in nodes(tree))
    if not {float(number) for number in numbers if number}.isdisjoint((100, 0.01)):
        return
    divisors = {name for call in calls("/") for name in units(arguments(call)[-1])}
    for factors in map(units, calls("*")):
        rates = [name for name, unit in factors.items() if unit == "%"]
        if rates and factors.keys() - rates - divisors:
            yield f"In {rates[0]}, 5% is 5.", "Divide it by 100 to apply it to an amount."
            return
