"""The functions that a formula may call."""

import math
import statistics
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial
from itertools import groupby

from research_core.analysis.values import (
    Refused,
    Value,
    alike,
    date_parts,
    derived,
    in_order,
    numbers,
    span_fault,
)
from research_core.quantities.periods import years_apart

BETWEEN_PLACES = "; "


def total(*values: Value) -> Value:
    return alike(math.fsum(numbers(*values)), *values)


def mean(*values: Value) -> Value:
    return alike(math.fsum(numbers(*values)) / len(values), *values)


def median(*values: Value) -> Value:
    return alike(statistics.median(numbers(*values)), *values)


def absolute(value: Value) -> Value:
    return replace(value, number=abs(numbers(value)[0]))


def count(*values: Value) -> Value:
    """How many there are, less the comparisons that are false."""
    if len({id(value) for value in values}) < len(values) or any(v.constant for v in values):
        raise Refused("count() takes each data point once, and no constants.")
    return derived(float(sum(v.kind != "truth" or bool(v) for v in values)), *values)


def growth(old: Value, new: Value) -> Value:
    before, after = numbers(old, new)
    if not before:
        raise Refused("It divides by zero.")
    percent = derived((after - before) / abs(before) * 100, alike(0, old, new))
    return replace(percent, unit="%", span=years_apart(old.period, new.period) or None)


def cagr(old: Value, new: Value, years: Value) -> Value:
    before, after, length = numbers(old, new, years)
    if before <= 0 or after < 0 or length <= 0:
        raise Refused("A CAGR needs positive values and years.")
    fault = span_fault(years_apart(old.period, new.period), length)
    rate = (math.pow(after / before, 1 / length) - 1) * 100
    return replace(derived(rate, alike(0, old, new), years, fault=fault), unit="%", span=length)


def days(start: Value, end: Value) -> Value:
    first, last = date_parts(start), date_parts(end)
    if len(first) + len(last) < 6:
        raise Refused("days() needs full dates.")
    return replace(derived(float((date(*last) - date(*first)).days), start, end), unit="days")


def years(start: Value, end: Value) -> Value:
    """Whole years, as an age is counted."""
    first, last = date_parts(start), date_parts(end)
    if last < first:
        return replace(backwards := years(end, start), number=-backwards.number)
    shared = min(len(first), len(last))
    whole = last[0] - first[0] - (last[1:shared] < first[1:shared]) - (first[0] < 0 < last[0])
    return replace(derived(float(whole), start, end), unit="years")


def extreme(*values: Value, pick: Callable[[list[float]], float]) -> Value:
    keys = in_order(*values)
    chosen = values[keys.index(pick(keys))]
    return replace(chosen, faults=alike(0, *values).faults, constant=derived(0, *values).constant)


def ranking(*values: Value, descending: bool, places: int | None = None) -> Value:
    """The labels in order. Those that tie share a place."""
    if len(values) < 2:
        raise Refused("A ranking needs two values or more.")
    named = zip(in_order(*values), _names(values), strict=True)
    ordered = sorted(named, key=lambda pair: pair[0], reverse=descending)
    tied = [" = ".join(name for _, name in tie) for _, tie in groupby(ordered, lambda p: p[0])]
    text = BETWEEN_PLACES.join(tied[:places])
    return Value(kind="text", text=text, faults=alike(0, *values).faults)


def _names(values: tuple[Value, ...]) -> list[str]:
    for names in (
        [value.label for value in values],
        [value.period for value in values],
        [f"{value.label} {value.period}".strip() for value in values],
    ):
        if all(names) and len(set(names)) == len(names):
            return [name.replace(BETWEEN_PLACES, ", ") for name in names]
    raise Refused("A ranking takes tags or result ids, each with a label of its own.")


FUNCTIONS: dict[str, Callable[..., Value]] = {
    "sum": total,
    "mean": mean,
    "median": median,
    "abs": absolute,
    "count": count,
    "growth": growth,
    "cagr": cagr,
    "days": days,
    "years": years,
    "min": partial(extreme, pick=min),
    "max": partial(extreme, pick=max),
    "largest": partial(ranking, descending=True, places=1),
    "latest": partial(ranking, descending=True, places=1),
    "smallest": partial(ranking, descending=False, places=1),
    "earliest": partial(ranking, descending=False, places=1),
    "descending": partial(ranking, descending=True),
    "ascending": partial(ranking, descending=False),
}
