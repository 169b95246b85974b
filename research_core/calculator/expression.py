"""Reads a typed expression as a list of single operations. Nothing is ever run as code."""

import re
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

_OPERATORS = {symbol: operator for operator, symbol in SYMBOLS.items()}
_SPELLINGS = {"**": "^", "*": "×", "·": "×", " x ": "×", "/": "÷", "−": "-", "–": "-"}
_PREAMBLE = re.compile(r"^(?:what is|what's|calculate|compute)\b:?", re.IGNORECASE)
_TOKEN = re.compile(rf"({NUMBER}|[-+×÷^()])|(\S)")


class Instruction(TypedDict):
    """An operand is a number, or `#2` for the result of the second instruction."""

    operation: Operator
    left: str
    right: str


def parse(text: str) -> list[Instruction]:
    """The last instruction's result is the expression's value."""
    parser = _Parser(_tokens(text))
    value = parser.sum(depth=0)
    if parser.tokens:
        raise parser.unexpected("an operator")
    if not parser.steps:
        parser.emit("add", value, "0")
    return parser.steps


def _tokens(text: str) -> list[str]:
    text = _PREAMBLE.sub("", text.strip()).rstrip("=? \t\n")
    for spelling, symbol in _SPELLINGS.items():
        text = text.replace(spelling, symbol)
    found = _TOKEN.findall(text)
    strays = {stray for _, stray in found if stray}
    if strays == {","}:
        raise WrongCall("Use a point for decimals and commas only for thousands, as in 1,234.5.")
    if strays:
        raise WrongCall(NOT_ARITHMETIC)
    return [token for token, _ in found]


class _Parser:
    """One method for each level of precedence. Each returns the operand that holds its value."""

    def __init__(self, tokens: list[str]) -> None:
        self.tokens = tokens
        self.steps: list[Instruction] = []

    def sum(self, depth: int) -> str:
        value = self.product(depth)
        while symbol := self.take("+", "-"):
            value = self.emit(_OPERATORS[symbol], value, self.product(depth))
        return value

    def product(self, depth: int) -> str:
        value = self.signed(depth)
        while (symbol := self.take("×", "÷")) or self.tokens[:1] == ["("]:
            value = self.emit(_OPERATORS[symbol or "×"], value, self.signed(depth))
        return value

    def signed(self, depth: int) -> str:
        """A sign binds less tightly than a power: -2^2 is -4."""
        if depth > DEEPEST_NESTING:
            raise WrongCall(f"That nests more than {DEEPEST_NESTING} levels deep; simplify it.")
        sign = self.take("+", "-")
        value = self.signed(depth + 1) if sign else self.power(depth)
        if sign != "-":
            return value
        if value.startswith("#"):
            return self.emit("multiply", "-1", value)
        return value[1:] if value.startswith("-") else f"-{value}"

    def power(self, depth: int) -> str:
        base = self.atom(depth)
        return self.emit("power", base, self.signed(depth + 1)) if self.take("^") else base

    def atom(self, depth: int) -> str:
        if self.take("("):
            value = self.sum(depth + 1)
            if not self.take(")"):
                raise self.unexpected("a closing bracket")
            return value
        if not self.tokens or not self.tokens[0][-1].isdecimal():
            raise self.unexpected("a number")
        return self.tokens.pop(0)

    def take(self, *wanted: str) -> str:
        return self.tokens.pop(0) if self.tokens and self.tokens[0] in wanted else ""

    def emit(self, operation: Operator, left: str, right: str) -> str:
        if len(self.steps) == MOST_STEPS:
            raise WrongCall(f"That takes more than {MOST_STEPS} operations; split it up.")
        self.steps.append(Instruction(operation=operation, left=left, right=right))
        return f"#{len(self.steps)}"

    def unexpected(self, wanted: str) -> WrongCall:
        place = f"before '{self.tokens[0][:20]}'" if self.tokens else "at the end"
        return WrongCall(f"The expression lacks {wanted} {place}; check how it is typed.")
