"""Reads a typed expression as a list of single operations. Nothing is ever run as code."""

import ast
import re
from collections.abc import Iterator
from itertools import accumulate
from typing import Literal

from typing_extensions import TypedDict

from research_core.errors import WrongCall

MOST_STEPS = 200
DEEPEST_NESTING = 50

Operator = Literal["add", "subtract", "multiply", "divide", "power"]
SYMBOLS: dict[Operator, str] = {
    "add": "+",
    "subtract": "-",
    "multiply": "×",
    "divide": "÷",
    "power": "^",
}
NUMBER = r"(?:(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d+)?|\.\d+)(?:[eE][+-]?\d+)?"
NOT_ARITHMETIC = (
    "Without a model only numbers, + - * / ^ and brackets can be read; "
    "for a problem in words, set OPENAI_API_KEY or OPENAI_BASE_URL."
)

_OPERATORS = dict(zip((ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Pow), SYMBOLS, strict=True))
_SPELLINGS = {"**": "^", "×": "*", "·": "*", " x ": "*", "÷": "/", "−": "-", "–": "-"}
_PREAMBLE = re.compile(r"^(?:what is|what's|calculate|compute)\b:?", re.IGNORECASE)
_TOO_DEEP = f"That nests more than {DEEPEST_NESTING} levels deep; simplify it."
_TOO_MANY = f"That takes more than {MOST_STEPS} operations; split it up."


class Instruction(TypedDict):
    """An operand is a number, or `#2` for the result of the second instruction."""

    operation: Operator
    left: str
    right: str


def parse(text: str) -> list[Instruction]:
    """The last instruction's result is the expression's value."""
    shape, numbers = _shape(text)
    steps: list[Instruction] = []
    try:
        tree = ast.parse(" ".join(shape).replace("^", "**"), mode="eval")
        value = _operand(tree.body, iter(numbers), steps)
    except SyntaxError:
        raise WrongCall(f"The expression lacks {_lacking(shape)}; check how it is typed.") from None
    except (RecursionError, MemoryError):  # how Python refuses thousands of signs in a row
        raise WrongCall(_TOO_DEEP) from None
    if len(steps) > MOST_STEPS:
        raise WrongCall(_TOO_MANY)
    return steps or [Instruction(operation="add", left=value, right="0")]


def _shape(text: str) -> tuple[str, list[str]]:
    """`2(3 + 0.1)` is `n*(n+n)` and its numbers, which Python would have rounded."""
    text = _PREAMBLE.sub("", text.strip()).rstrip("=? \t\n")
    for spelling, symbol in _SPELLINGS.items():
        text = text.replace(spelling, symbol)
    strays = set(re.sub(rf"{NUMBER}|[-+*/^()\s]", "", text))
    if strays == {","}:
        raise WrongCall("Use a point for decimals and commas only for thousands, as in 1,234.5.")
    if strays:
        raise WrongCall(NOT_ARITHMETIC)
    shape = "".join(re.sub(NUMBER, "n", text).split())
    if shape.count("n") > MOST_STEPS + 1:
        raise WrongCall(_TOO_MANY)
    if max(accumulate(((c == "(") - (c == ")") for c in shape), initial=0)) > DEEPEST_NESTING:
        raise WrongCall(_TOO_DEEP)
    return re.sub(r"(?<=[n)])\(", "*(", shape), re.findall(NUMBER, text)


def _operand(node: ast.expr, numbers: Iterator[str], steps: list[Instruction]) -> str:
    """Adds the steps that work the node out, and returns the operand that holds its value."""
    match node:
        case ast.Name():
            return next(numbers)
        case ast.UnaryOp(op=sign, operand=signed):
            value = _operand(signed, numbers, steps)
            if isinstance(sign, ast.UAdd):
                return value
            if not value.startswith("#"):
                return f"-{value}".removeprefix("--")
            steps.append(Instruction(operation="multiply", left="-1", right=value))
        case ast.BinOp(op=operator):
            left, right = _operand(node.left, numbers, steps), _operand(node.right, numbers, steps)
            steps.append(Instruction(operation=_OPERATORS[type(operator)], left=left, right=right))
        case _:  # empty brackets
            raise SyntaxError
    return f"#{len(steps)}"


def _lacking(shape: str) -> str:
    if unclosed := shape.count("(") - shape.count(")"):
        return "a closing bracket" if unclosed > 0 else "an opening bracket"
    return "an operator" if re.search(r"[n)]n", shape) else "a number"
