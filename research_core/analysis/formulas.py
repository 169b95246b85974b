"""Runs a formula in simpleeval, cut down to arithmetic on data points."""

import ast
import operator
import re
from collections.abc import Collection, Mapping
from dataclasses import replace

from simpleeval import InvalidExpression, SimpleEval  # type: ignore[import-untyped]

from research_core.analysis import values
from research_core.analysis.functions import FUNCTIONS
from research_core.analysis.values import Refused, Value

LONGEST_FORMULA = 800  # characters
SMALL_COUNT = 12
MOST_CONSTANTS = 3  # besides 1 and 100: with more, small counts could spell any figure
CONVERSIONS = (
    *(24, 52, 60, 100, 360, 365, 365.25, 3600, 86_400, 1e3, 1e4, 1e5, 1e6, 1e9, 1024),
    *(0.5, 1.8, 32, 273.15, 16, 5280, 2.54, 0.3048, 3.28084, 1.609344, 0.621371),
    *(0.453592, 2.20462, 2.58999, 0.386102, 2.47105, 0.404686, 10.7639, 3.78541),
)

_NAME = re.compile(r"\b[A-Za-z_]\w*+(?!\s*\()")
# A formula is printed, so it may hold no part that is not evaluated, such as a comment.
_CHARACTERS = re.compile(r"[\w\s.,()*/+<>=-]*", re.ASCII)
_HOW = "Use + - * / **, and the listed functions with their arguments."
_OPERATORS = {
    ast.Add: values.add,
    ast.Sub: values.subtract,
    ast.Mult: values.multiply,
    ast.Div: values.divide,
    ast.Pow: values.power,
    ast.USub: values.negate,
    ast.Gt: values.comparison(operator.gt),
    ast.GtE: values.comparison(operator.ge),
    ast.Lt: values.comparison(operator.lt),
    ast.LtE: values.comparison(operator.le),
    ast.Eq: values.comparison(operator.eq),
}
_SYNTAX = (ast.Name, ast.UnaryOp, ast.BinOp, ast.Compare, ast.Call)


def names_in(formula: str) -> list[str]:
    return list(dict.fromkeys(_NAME.findall(formula[:LONGEST_FORMULA])))


def evaluate(
    formula: str, names: Mapping[str, Value], given: Collection[float], counts: Collection[float]
) -> Value:
    """`given` are the user's numbers, and `counts` further whole numbers that the data explain."""
    if len(formula) > LONGEST_FORMULA:
        raise Refused(f"A formula takes at most {LONGEST_FORMULA} characters.")
    if not _CHARACTERS.fullmatch(formula):
        raise Refused(_HOW)
    chosen: set[float] = set()

    def constant(node: ast.Constant) -> Value:
        if isinstance(node.value, bool) or not isinstance(node.value, int | float):
            raise Refused("A formula holds numbers, not text.")
        number = float(node.value)
        is_plain = number in range(SMALL_COUNT + 1) or number in counts or converts(number)
        if number in given:
            return Value(number, constant="user")
        chosen.add(number)
        if not is_plain or len(chosen - {1, 100}) > MOST_CONSTANTS:
            raise Refused(f"No source gives the constant {number:g}: use a tag.")
        return Value(number, constant="model")

    evaluator = SimpleEval(_OPERATORS, FUNCTIONS, dict(names))
    evaluator.nodes = {kind: evaluator.nodes[kind] for kind in _SYNTAX} | {ast.Constant: constant}
    try:
        tree = ast.parse(formula.strip(), mode="eval").body
        if any(isinstance(node, ast.Compare) and node.ops[1:] for node in ast.walk(tree)):
            raise Refused("Compare two values at a time.")
        result = evaluator.eval(formula, tree)
    except (OverflowError, RecursionError, MemoryError):
        raise Refused("The formula or its result is too large.") from None
    except (InvalidExpression, SyntaxError, ValueError, TypeError, AttributeError, KeyError):
        raise Refused(_HOW) from None
    if not isinstance(result, Value) or result.constant:
        raise Refused("A formula must use a data point.")
    return result


def nudged(names: Mapping[str, Value]) -> dict[str, Value]:
    """Other data. A formula that gives the same number for it has only dressed up a constant."""
    return {
        name: replace(value, number=value.number * (at + 1) + at**2)
        if value.kind == "number"
        else value
        for at, (name, value) in enumerate(names.items(), 1)
    }


def converts(number: float) -> bool:
    """A factor may be rounded, as 1.609 or 1.61 for a mile."""
    return any(number in (f, *(round(f, digits) for digits in range(1, 6))) for f in CONVERSIONS)
