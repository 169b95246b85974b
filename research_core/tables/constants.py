"""Holds a constant that can reach a query's result to the rule for formulas.

`SELECT 987654 FROM sales` would otherwise give an invented figure a source. A constant that only
chooses, groups or orders rows is free, as the result then still comes from the cells.
"""

import json
import math
import operator
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from random import Random

from research_core.analysis.formulas import MOST_CONSTANTS, SMALL_COUNT, converts
from research_core.quantities.figures import figures_in
from research_core.tables.columns import ROW
from research_core.tables.statement import BadQuery, Node, arguments, literal, nodes, outermost

_CHOOSING = frozenset(
    ("where_clause", "having", "qualify", "group_expressions", "modifiers", "condition", "filter")
) | {"when_expr", "partitions", "orders", "order_bys", "start_expr", "end_expr"}
_CHOOSING |= {"type_expr", "entries"}
_TESTS = re.compile(
    r"COMPARE_\w+|CONJUNCTION_\w+|OPERATOR_(?:NOT|IS_\w+)|!?~~\*?|contains|(?:starts|ends)_with"
    r"|regexp_(?:matches|full_match)|prefix|suffix"
)
# The arguments that say how a function works, and cannot come out of it.
_SETTINGS = {
    name: places
    for names, places in (
        ("round round_even roundbankers trunc left right lag lead nth_value nullif", (1,)),
        ("quantile quantile_cont quantile_disc approx_quantile list_extract", (1,)),
        ("substr substring split_part string_split str_split regexp_split_to_array", (1, 2)),
        ("regexp_extract regexp_extract_all trim ltrim rtrim strpos instr position", (1, 2, 3)),
        ("replace translate regexp_replace strptime try_strptime", (1, 3)),
        ("date_part datepart date_trunc datetrunc date_diff datediff date_sub if", (0,)),
    )
    for name in names.split()
}
_ARITHMETIC: dict[str, Callable[..., float]] = {
    "+": lambda *terms: sum(terms),
    "-": lambda *terms: sum(terms[:-1]) - terms[-1],
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.truediv,
    **dict.fromkeys(("^", "**", "pow", "power"), math.pow),
}
_COUNTERS = ("count_star", "count", "sum", "row_number", "rank", "dense_rank", "ntile")
_MAY_TAKE_CONSTANTS = re.compile(
    r"to_(?:day|week|month|year|hour|minute|second)s|trunc|sqrt|list_value|unnest|now|today"
    r"|current_\w+|percent_rank|cume_dist"
)
_FORMAT_CODE = re.compile(r"%[-\d.,]{0,4}[a-zA-Z]|\{:[^}]{0,5}\}|\\\d")
_FIXED = "Part of the statement gives the same number whatever the table holds."
_YEARS = range(1900, 2101)
_MOST_ROWS_CHOSEN = 100  # by number: a count of more would give that number back


def check_constants(tree: Node, given: Sequence[str]) -> None:
    """`given` are the user's words, earlier answers and the tables' headers."""
    known = {abs(float(n)) for text in given for n in _numbers_in(text)}
    if "select_list" in tree and not _uses_data(tree["select_list"]):
        raise BadQuery("A result of constants alone has no source: select from the table.")
    chosen: set[float] = set()
    for node in _reaching(tree):
        for item in chain(node.get("select_list", []), *node.get("values", [])):
            _check_item(item, known)
        if node.get("class") == "FUNCTION":
            _check_call(node)
        _check_branches(node)
        for written, number, is_plain in _constants(node, known):
            chosen |= {number} - {0, 1, 100}
            if not is_plain or len(chosen) > MOST_CONSTANTS:
                raise _no_source(written)
    for node in nodes(tree):
        _check_names(node, known)
        _check_row_choice(node, known, is_outermost=node is tree)


def _no_source(constant: object) -> BadQuery:
    return BadQuery(f"No source gives the constant {constant}: compute it from the table.")


def _numbers_in(text: str) -> Iterator[float]:
    for figure in figures_in(text):
        yield from (float(meaning.size) for meaning in figure.meanings)
        yield from (float(figure.value), *figure.factors)


def _number(node: Node) -> float | None:
    written = literal(node, "INTEGER", "NUMERIC")
    return None if written is None else abs(float(written.replace("_", "")))


def _reaching(tree: Node) -> Iterator[Node]:
    """The nodes whose value can be, or be part of, a cell of the result."""
    if _is_test(tree):
        return
    yield tree
    settings = _SETTINGS.get(tree.get("function_name", "").lower(), ())
    for key, branch in tree.items():
        if key == "arguments":
            branch = [argument for at, argument in enumerate(branch) if at not in settings]
        elif key == "children" and tree.get("type") in ("ARRAY_EXTRACT", "ARRAY_SLICE"):
            branch = branch[:1]
        for node in () if key in _CHOOSING else outermost(branch):
            yield from _reaching(node)


def _is_test(node: Node) -> bool:
    name = node.get("function_name") or node.get("type")
    return node.get("subquery_type") in ("EXISTS", "ANY") or bool(_TESTS.fullmatch(str(name)))


def _uses_data(tree: object) -> bool:
    return any(
        node.get("class") in ("COLUMN_REF", "STAR", "WINDOW", "POSITIONAL_REFERENCE")
        or node.get("function_name", "").lower() in _COUNTERS
        for node in nodes(tree)
    )


def _check_item(item: Node, known: set[float]) -> None:
    """A label may stand by itself in a column. A figure may not, even a small or a given one."""
    for node in [] if _uses_data(item) else _reaching(item):
        number = _number(node)
        is_label = number is None or (number in known and number in _YEARS)
        if not is_label or _is_figure(literal(node, "STRING") or ""):
            raise _no_source(node["literal"]["text"])


def _is_figure(text: str) -> bool:
    """Not a year or a band such as "0-12", which label rows."""
    figures = figures_in(text)
    return len(figures) == 1 and figures[0].kind == "quantity" and figures[0].written == text


def _check_call(call: Node) -> None:
    name = call["function_name"].lower()
    if not (_uses_data(call) or name in _ARITHMETIC or _MAY_TAKE_CONSTANTS.fullmatch(name)):
        raise BadQuery(f"{name} must be given a column, not only constants.")
    if name in _ARITHMETIC and _uses_data(call):
        try:
            is_fixed = math.isclose(_tried(call, "one"), _tried(call, "other"), abs_tol=1e-30)
        except (ArithmeticError, ValueError):
            return
        if is_fixed:
            raise BadQuery(_FIXED)


def _check_branches(node: Node) -> None:
    """Constants may be combined into a factor, but not into a value that stands by itself."""
    is_choice = node.get("function_name", "").lower() in ("least", "greatest", "if", "ifnull")
    branches = [node.get("then_expr"), node.get("else_expr"), *node.get("children", [])]
    for branch in outermost([branches, arguments(node) if is_choice else []]):
        numbers = [each for each in _reaching(branch) if _number(each) is not None]
        if len(numbers) > 1 and not _uses_data(branch):
            raise BadQuery(_FIXED)


def _tried(node: Node, data: str) -> float:
    """Its value on made-up data, in which the same expression has the same value."""
    if (written := literal(node, "INTEGER", "NUMERIC")) is not None:
        return float(written.replace("_", ""))
    if node.get("class") == "CAST":
        return _tried(node["child"], data)
    if calculate := _ARITHMETIC.get(node.get("function_name", "").lower()):
        return calculate(*(_tried(argument, data) for argument in arguments(node)))
    wording = re.sub(r'"query_location\w*": \d+', "", json.dumps(node))
    return Random(data + wording.lower()).uniform(1, 2)


def _constants(node: Node, known: set[float]) -> Iterator[tuple[str, float, bool]]:
    """Each figure of a constant that has no source, and whether a formula could hold it."""
    kind, text = (node.get("literal", {}).get(key) for key in ("kind", "text"))
    if (number := _number(node)) is not None and number not in known:
        yield text, number, number in range(SMALL_COUNT + 1) or converts(number)
    elif kind == "STRING":
        for figure in figures_in(_FORMAT_CODE.sub(" ", text or "")):
            if known.isdisjoint(float(meaning.size) for meaning in figure.meanings):
                is_small = figure.bare and figure.value in range(SMALL_COUNT + 1)
                yield figure.written, float(figure.value), is_small
    elif kind not in (None, "INTEGER", "NUMERIC", "BOOLEAN", "NULL_LITERAL"):
        yield text, 0, False


def _check_names(node: Node, known: set[float]) -> None:
    """A name heads the result, and UNPIVOT turns it into a cell."""
    names = [node.get("alias"), node.get("name"), *node.get("column_name_alias", [])]
    names += node.get("aliases", [])
    names += [entry.get("text") for entry in nodes(node.get("entries"))]  # of a PIVOT
    for name in filter(None, names):
        for digits in re.findall(r"\d[\d,.]*\d", name):
            number = float(re.sub(r"\D", "", digits))
            if number > 100 and number not in known and number not in _YEARS:
                raise _no_source(digits)


def _check_row_choice(node: Node, known: set[float], is_outermost: bool) -> None:
    choices = [] if is_outermost else [m for m in node.get("modifiers", []) if "limit" in m]
    sides = (node.get(side) or {} for side in ("left", "right", "input"))
    if any(side.get("column_names", [""])[-1].lower() == ROW for side in sides):
        choices.append(node)
    for number in filter(None, map(_number, nodes(choices))):
        if number > _MOST_ROWS_CHOSEN and number not in known:
            raise _no_source(f"{number:.0f}")
