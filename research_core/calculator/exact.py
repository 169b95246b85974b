"""The calculator's arithmetic: fractions, rounded only where no fraction of a sane size will do."""

import decimal
import operator
import re
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction

from typing_extensions import TypedDict

from research_core.calculator.expression import NUMBER, SYMBOLS, Operator
from research_core.errors import WrongCall

MOST_DIGITS = 4_000
SHOWN_DIGITS = 15  # of a number that has no short decimal form

_CEILING = 10**MOST_DIGITS
_WORKING = decimal.Context(
    prec=60,
    Emax=MOST_DIGITS - 1,
    Emin=-MOST_DIGITS,
    traps=[decimal.Overflow, decimal.Underflow, decimal.Subnormal, decimal.InvalidOperation],
)
_TOO_LONG = f"That needs a number of more than {MOST_DIGITS:,} digits; use smaller ones."
_BY_ZERO = "That divides by zero, which has no answer."
_OPERATIONS = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
}


class Number(TypedDict):
    fraction: str  # such as "3/10": state holds plain JSON
    exact: bool


def is_operand(text: str, results: int) -> bool:
    if re.fullmatch(r"#[1-9]\d{0,3}", text):
        return int(text[1:]) <= results
    return bool(re.fullmatch(rf"[+-]?{NUMBER}", text))


def operand(text: str, results: Sequence[Number]) -> Number:
    """A typed number, or `#2` for the second result."""
    if text.startswith("#"):
        return results[int(text[1:]) - 1]
    digits, _, exponent = text.replace(",", "").lower().partition("e")
    if len(digits) > MOST_DIGITS or len(exponent) > 5:
        raise WrongCall(_TOO_LONG)
    return _number(Fraction(digits) * Fraction(10) ** int(exponent or 0), exact=True)


def operate(operation: Operator, left: Number, right: Number) -> Number:
    a, b = Fraction(left["fraction"]), Fraction(right["fraction"])
    try:
        if operation == "power":
            value, exact = _power(a, b)
        else:
            value, exact = _OPERATIONS[operation](a, b), True
    except ZeroDivisionError:
        raise WrongCall(_BY_ZERO) from None
    except decimal.DecimalException:
        raise WrongCall(_TOO_LONG) from None
    return _number(value, exact=exact and left["exact"] and right["exact"])


def written(number: Number) -> tuple[str, bool]:
    """As a decimal, and whether that is all of it."""
    value = Fraction(number["fraction"])
    if number["exact"] and value.denominator == 1:
        return str(value), True
    near = _decimal(value)
    whole = number["exact"] and Fraction(near) == value
    digits = _WORKING.prec if whole else SHOWN_DIGITS
    shown = near.normalize(decimal.Context(prec=digits))
    return format(shown, "f" if -digits < shown.adjusted() < digits else "e"), whole


def equation(operation: Operator, left: Number, right: Number, result: Number) -> str:
    texts, whole = zip(*map(written, (left, right, result)), strict=True)
    first, second = (f"({text})" if text.startswith("-") else text for text in texts[:2])
    return f"{first} {SYMBOLS[operation]} {second} {'=' if all(whole) else '≈'} {texts[2]}"


def _power(base: Fraction, exponent: Fraction) -> tuple[Fraction, bool]:
    if base < 0:
        if exponent.denominator % 2 == 0:
            raise WrongCall("That takes an even root of a negative number, which is not real.")
        value, exact = _power(-base, exponent)
        return (-value if exponent.numerator % 2 else value), exact
    if base == 0 and exponent < 0:
        raise ZeroDivisionError
    if base in (0, 1):
        return (base if exponent else Fraction(1)), True
    root = _exact_root(base, exponent.denominator)
    # Judged before multiplying, or 9^9^9 would take minutes.
    if root is not None and (_bits(root) - 1) * abs(exponent.numerator) <= _CEILING.bit_length():
        return root**exponent.numerator, True
    if _decimal(base) == 1:  # rounding would lose all that sets the base apart from 1
        raise WrongCall(_TOO_LONG)
    return Fraction(_WORKING.power(_decimal(base), _decimal(exponent))), False


def _exact_root(value: Fraction, degree: int) -> Fraction | None:
    if degree == 1:
        return value
    if degree > _bits(value):
        return None
    parts = (_decimal(Fraction(part)) for part in value.as_integer_ratio())
    top, bottom = (round(_WORKING.power(part, _WORKING.divide(1, degree))) for part in parts)
    return Fraction(top, bottom) if Fraction(top, bottom) ** degree == value else None


def _number(value: Fraction, *, exact: bool) -> Number:
    if value and not Fraction(1, _CEILING) < abs(value) < _CEILING:
        raise WrongCall(_TOO_LONG)
    if max(abs(value.numerator), value.denominator) >= _CEILING:
        value, exact = Fraction(_decimal(value)), False
    return Number(fraction=str(value), exact=exact)


def _decimal(value: Fraction) -> Decimal:
    return decimal.Context(prec=_WORKING.prec).divide(*value.as_integer_ratio())


def _bits(value: Fraction) -> int:
    return max(part.bit_length() for part in value.as_integer_ratio())
