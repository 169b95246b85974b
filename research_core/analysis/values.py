"""Arithmetic on values that know their unit, scale and period, and note what does not fit."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from research_core.quantities.periods import ISO_DATE, years_apart
from research_core.quantities.scales import SCALES
from research_core.quantities.units import agree, is_currency, is_percent
from research_core.tracing.evidence import DataPoint

LARGEST = 1e30
FAR_SMALLER = 300  # times: a figure that has probably lost its scale
_MAY_BE_ADDED = (0, 1, 32, 100, 273.15)  # to a rate, a percentage or a temperature
_AS_HUNDREDS = {100: 1, 0.01: -1}


class Refused(Exception):
    """Why a data point or formula cannot be used, written for the model to act on."""


@dataclass(frozen=True)
class Value:
    number: float = 0.0  # with its scale applied
    kind: Literal["number", "date", "text", "truth"] = "number"
    text: str = ""  # a date's YYYY-MM-DD, or a ranking
    unit: str = ""  # empty when unknown
    scale: str = ""  # to show it in
    label: str = ""
    period: str = ""
    constant: Literal["", "user", "model"] = ""  # who gave it, unless it rests on a data point
    ratio: bool = False
    hundreds: int = 0  # its factors of 100, of which a percentage has one: 5% is 5
    span: float | None = None  # the years that a growth covers
    faults: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.number)


def value_of(point: DataPoint) -> Value:
    value, named = point["value"], Value(label=point["label"], period=point["period"])
    if isinstance(value, str):
        return replace(named, kind="date" if ISO_DATE.fullmatch(value) else "text", text=value)
    scale, unit = point["scale"], point["unit"]
    number, hundreds = value * SCALES[scale], int(is_percent(unit))
    ratio = point.get("is_fraction", False)
    return replace(named, number=number, unit=unit, scale=scale, hundreds=hundreds, ratio=ratio)


def derived(number: float, *operands: Value, fault: str = "") -> Value:
    """A plain number that inherits its operands' faults."""
    if not math.isfinite(number) or abs(number) > LARGEST:
        raise Refused("The result is too large.")
    faults = (*(f for operand in operands for f in operand.faults), *filter(None, [fault]))
    givers = {operand.constant for operand in operands}
    constant: Literal["", "user", "model"] = "user" if "user" in givers else "model"
    return Value(number, constant="" if "" in givers else constant, faults=faults)


def numbers(*operands: Value) -> list[float]:
    if not operands or any(operand.kind in ("date", "text") for operand in operands):
        raise Refused("That needs numbers; for dates use days() or years().")
    return [operand.number for operand in operands]


def alike(number: float, *operands: Value) -> Value:
    """The outcome of adding or comparing, which needs one unit and makes sense of any scales."""
    units = list(dict.fromkeys(operand.unit for operand in operands if operand.unit))
    fault = ""
    if scale := next((a.scale for a in operands for b in operands if _lacks_scale_of(a, b)), ""):
        fault = (
            f"It mixes scales: one figure is in {scale}s, and the source of another states none."
        )
    if other := next((b for a in units for b in units if not agree(a, b)), ""):
        fault = f"It mixes units: {units[0]} and {other}."
    if any(o.constant == "model" and abs(o.number) not in _MAY_BE_ADDED for o in operands):
        fault = "It adds or compares a number that no source gives."
    if any(o.hundreds for o in operands) and any(o.ratio and not o.hundreds for o in operands):
        fault = "It mixes a fraction with a percentage: 5% is 5."
    periods = {operand.period for operand in operands if not operand.constant}
    return replace(
        derived(number, *operands, fault=fault),
        unit="".join(units[:1]),
        scale=max((operand.scale for operand in operands), key=SCALES.__getitem__),
        period=periods.pop() if len(periods) == 1 else "",
        ratio=all(o.ratio or o.constant for o in operands) and any(o.ratio for o in operands),
        hundreds=max((operand.hundreds for operand in operands), key=abs),
        span=next((operand.span for operand in operands if operand.span), None),
    )


def _lacks_scale_of(scaled: Value, bare: Value) -> bool:
    """As when one table says "in millions" and another, of like figures, says nothing."""
    size, other = abs(scaled.number), abs(bare.number)
    if not scaled.scale or bare.scale or bare.constant or not 0 < FAR_SMALLER * other < size:
        return False
    is_same_thing = bare.label and bare.label == scaled.label
    return bool(is_same_thing or other < 10 * size / SCALES[scaled.scale])


def add(left: Value, right: Value) -> Value:
    return alike(sum(numbers(left, right)), left, right)


def subtract(left: Value, right: Value) -> Value:
    return add(left, negate(right))


def negate(value: Value) -> Value:
    return replace(value, number=-numbers(value)[0])


def multiply(left: Value, right: Value) -> Value:
    return replace(_product(left, right), hundreds=_hundreds(left) + _hundreds(right))


def divide(left: Value, right: Value) -> Value:
    return replace(_quotient(left, right), hundreds=_hundreds(left) - _hundreds(right))


def _hundreds(value: Value) -> int:
    """A constant may be a factor of 100, or hold one, as 100 / 3 does."""
    return value.hundreds or (_AS_HUNDREDS.get(abs(value.number), 0) if value.constant else 0)


def _product(left: Value, right: Value) -> Value:
    product = math.prod(numbers(left, right))
    amount, factor = (right, left) if left.constant else (left, right)
    if not factor.constant:
        return replace(derived(product, left, right), scale=left.scale or right.scale)
    if is_percent(amount.unit) and factor.number == 100:
        return derived(product, left, right, fault="It is a percentage already: drop the 100.")
    return replace(_rescaled(product, amount, factor), ratio=False)


def _quotient(left: Value, right: Value) -> Value:
    dividend, divisor = numbers(left, right)
    if not divisor:
        raise Refused("It divides by zero.")
    if right.constant:
        return _rescaled(dividend / divisor, left, right)
    same = agree(left.unit, right.unit)
    mixed = not same and is_currency(left.unit) and is_currency(right.unit)
    fault = f"It mixes units: {left.unit} and {right.unit}." if mixed else ""
    return replace(
        derived(dividend / divisor, left, right, fault=fault),
        scale="" if right.scale or (same and left.unit == right.unit) else left.scale,
        ratio=same,
        span=years_apart(right.period, left.period) or None,
    )


def power(base: Value, exponent: Value) -> Value:
    try:
        number = math.pow(*numbers(base, exponent))
    except (OverflowError, ValueError):
        raise Refused("That power is too large, or is not a real number.") from None
    is_annual = base.span and 0 < exponent.number < 1
    fault = span_fault(base.span, 1 / exponent.number) if is_annual else ""
    raised = derived(number, base, exponent, fault=fault)
    return replace(raised, ratio=base.ratio, span=base.span, hundreds=base.hundreds)


def span_fault(span: float | None, years: float) -> str:
    if span is None or abs(span - years) <= 0.5:
        return ""
    return f"It is for {years:g} years, but its data points are {span:.3g} years apart."


def in_order(*operands: Value) -> list[float]:
    """Numbers by which these sort. Dates are cut to the precision that they all have."""
    if not any(operand.kind == "date" for operand in operands):
        return numbers(*operands)
    parts = [date_parts(operand) for operand in operands]
    shared = min(map(len, parts))
    keys = [float(sum(n * 100 ** (2 - at) for at, n in enumerate(p[:shared]))) for p in parts]
    if len(set(keys)) < len({tuple(p) for p in parts}):
        raise Refused("The dates are not exact enough to be put in order.")
    return keys


def date_parts(value: Value) -> list[int]:
    """Year, month and day, as far as they are known. A whole number is a year."""
    if value.kind == "date":
        return [int(part) for part in value.text.split("-")]
    if value.kind != "number" or value.scale or not value.number.is_integer():
        raise Refused("That needs dates or years.")
    return [int(value.number)]


def comparison(holds: Callable[[float, float], bool]) -> Callable[[Value, Value], Value]:
    def compare(left: Value, right: Value) -> Value:
        truth = holds(*in_order(left, right))
        return Value(float(truth), "truth", faults=alike(0, left, right).faults)

    return compare


def _rescaled(number: float, amount: Value, factor: Value) -> Value:
    """A small count keeps the unit, as in a mean. Any other constant may convert it."""
    converts_scale = (
        amount.scale and factor.constant == "model" and factor.number in (1e3, 1e6, 1e9)
    )
    fault = "Code converts scales: leave that factor out." if converts_scale else ""
    keeps_unit = is_currency(amount.unit) or factor.number in range(-11, 12)
    return replace(
        derived(number, amount, factor, fault=fault),
        unit=amount.unit if keeps_unit else "",
        scale=amount.scale,
        period=amount.period,
        ratio=amount.ratio or (is_percent(amount.unit) and factor.number == 100),
        span=amount.span,
    )
