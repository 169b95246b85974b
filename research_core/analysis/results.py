"""From a formula and its data points to a calculation, and what may be wrong with one."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import permutations

from research_core.analysis.formulas import evaluate, names_in, nudged
from research_core.analysis.pad import Formula
from research_core.analysis.points import LONGEST_LABEL
from research_core.analysis.values import FAR_SMALLER, Refused, Value, span_fault, value_of
from research_core.document.records import Finding
from research_core.document.wording import is_ratio
from research_core.quantities.figures import figures_in
from research_core.quantities.periods import lengths_in, years_in
from research_core.quantities.scales import SCALES, stated_scale
from research_core.quantities.units import (
    agree,
    currencies_in,
    decimals_asked,
    is_currency,
    is_percent,
    nearest_asked,
    read_unit,
    shown,
)
from research_core.tracing import untraced
from research_core.tracing.evidence import Calculation, DataPoint

RESCALING = re.compile(r"/\s*1(?:e[369]|(?:000)+)\s*\Z")
# `Value.hundreds` cannot tell: in 100 * a / b it is 0 if only b is known to be a percentage.
_TIMES_100 = re.compile(r"\b100(?:00)? ?\*|\* ?100(?:00)?\b")
_COUNTS_OR_DATES = re.compile(r"\b(?:count|days|years)\s*\(")


@dataclass(frozen=True)
class Evaluation:
    """One formula with all that it may draw on."""

    asked: Formula
    points: list[DataPoint]
    requests: Sequence[str]
    today: str
    question: str  # the wording of the one that it answers; empty for a step on the way

    @classmethod
    def of(
        cls,
        asked: Formula,
        known: Mapping[str, DataPoint],
        requests: Sequence[str],
        today: str,
        question: str,
    ) -> "Evaluation":
        names = [name for name in names_in(asked["formula"]) if name != "today"]
        if unknown := [name for name in names if name not in known]:
            raise Refused(f"{unknown[0]} is not a usable tag or an earlier result.")
        if not names:
            raise Refused("A formula must use a data point.")
        return cls(asked, [known[name] for name in names], requests, today, question)

    def calculation(self) -> Calculation:
        value, formula = self._evaluate(self._values()), " ".join(self.asked["formula"].split())
        constants = {float(number) for number in re.findall(r"(?<![\w.])\d*\.?\d+", formula)}
        result: float | str
        is_fraction = value.ratio and not (value.hundreds or _TIMES_100.search(formula))
        if value.kind == "number":
            unit, result = self._unit(value), value.number
            if is_fraction and (parts := _parts_of_one(unit)):
                result, formula = result * parts, f"({formula}) * {parts}"
            text = self._shown(result, unit, value.scale)
        else:
            unit, text = "", value.text or ("yes" if value else "no")
            result = text
        calculation = Calculation(
            label=_tidy(self.asked["label"]),
            formula=re.sub(r"\btoday\b", self.today, formula),
            points=self.points,
            value=result,
            shown=text,
            unit=unit,
            series=_tidy(self.asked["series"]),
            period=_tidy(self.asked["period"]),
            given=[written for size, written in self._given().items() if size in constants],
        )
        return calculation | {"is_fraction": True} if is_fraction and not unit else calculation

    def faults(self, calculation: Calculation, evidence: Sequence[Finding]) -> Iterator[str]:
        """`evidence` is what the data points were taken from."""
        value = self._evaluate(self._values())
        yield from value.faults
        yield from self._unit_faults(value, calculation)
        if is_percent(calculation["unit"]):
            yield from self._share_faults()
        if stated_scale(self._asking) and RESCALING.search(self.asked["formula"]):
            yield "Code converts scales: leave that factor out."
        yield from self._period_faults(value, calculation)
        if value.kind == "number" and self._ignores_its_data(value):
            yield "Its value does not depend on its data points."
        if not calculation["label"]:
            yield "It needs a label."
        periods = [point["period"] for point in self.points]
        given = [
            *self.requests,
            self.question,
            *periods,
            *(f"{length:g}" for length in self._lengths()),
        ]
        if "today" in names_in(self.asked["formula"]):
            given.append(self.today)
        for field in (calculation["label"], calculation["series"], calculation["period"]):
            yield from untraced(field, evidence, given)
        yield from untraced(calculation["unit"], evidence, [*self.requests, self.asked["formula"]])

    @property
    def _asking(self) -> str:
        return f"{self.question}\n{self.requests[-1]}" if self.question else ""

    def _shown(self, number: float, unit: str, scale: str) -> str:
        """An answer is shown as its question, or else the user, asks: "in USD billions"."""
        to_unit, to_scale = nearest_asked(self._asking)
        if is_percent(unit):
            scale = ""
        elif scale or is_currency(unit):
            scale = stated_scale(self._asking) or to_scale or scale
        is_whole = scale == to_scale if scale else unit and to_unit and agree(unit, to_unit)
        return shown(number, unit, scale, 0 if is_whole else decimals_asked(self._asking))

    def _values(self) -> dict[str, Value]:
        return {point["name"]: value_of(point) for point in self.points}

    def _given(self) -> dict[float, str]:
        """The user's figures, by each number that may stand for them."""
        return {
            size: figure.written
            for figure in figures_in("\n".join(self.requests))
            for size in (float(figure.meanings[0].size), *figure.factors)
        }

    def _evaluate(self, values: Mapping[str, Value]) -> Value:
        names = {"today": Value(kind="date", text=self.today), **values}
        formula = self.asked["formula"].replace("^", "**")
        return evaluate(formula, names, self._given(), [len(self.points), *self._lengths()])

    def _years(self) -> list[int]:
        return [year for point in self.points for year in years_in(point["period"])]

    def _lengths(self) -> list[int]:
        """2021 to 2024 is three years of growth, and four of figures."""
        years = self._years()
        return [max(years) - min(years) + extra for extra in (0, 1)] if years else []

    def _unit(self, value: Value) -> str:
        said = read_unit(self.asked["unit"])[0]
        if value.unit:
            return said if is_percent(said) and is_percent(value.unit) else value.unit
        makes_percent = value.ratio or re.search(r"\b100\b", self.asked["formula"])
        if is_percent(said) and not (makes_percent or any(p["unit"] == "%" for p in self.points)):
            return ""
        return said or self._implied_unit()

    def _implied_unit(self) -> str:
        """Dollars over acres are dollars per acre, and a share of dollars is dollars."""
        units, formula = [point["unit"] for point in self.points], self.asked["formula"]
        if re.fullmatch(r"\s*\w+\s*/\s*\w+\s*", formula) and len(units) == 2 and all(units):
            is_rate = not (agree(*units) or "%" in units)
            return f"{units[0]} per {units[1].removesuffix('s')}" if is_rate else ""
        money = [unit for unit in units if is_currency(unit)]
        return money[0] if len(money) == 1 and not is_ratio(formula) else ""

    def _unit_faults(self, value: Value, calculation: Calculation) -> Iterator[str]:
        said = read_unit(self.asked["unit"])[0]
        stated = [point["unit"] for point in self.points if is_currency(point["unit"])]
        for currency in currencies_in(said)[:1]:
            inherited = stated if len(self.points) == 1 else []
            own = [value.unit] if is_currency(value.unit) else inherited
            if own and not agree(currency, own[0]):
                yield f"It comes out in {own[0]}, not in {currency}."
        if is_percent(said) and (value.unit or value.scale) and not is_percent(value.unit):
            yield f"It comes out in {value.unit or value.scale + 's'}, not as a percentage."
        has_percentage = any(is_percent(point["unit"]) for point in self.points)
        if has_percentage and value.hundreds not in (0, is_percent(calculation["unit"])):
            yield "5% is 5: divide a percentage by 100 to apply it, or give the result the unit %."
        # Whatever the unit's words, what is shown must read back as the value.
        for figure in figures_in(calculation["shown"], "point")[: value.kind == "number"]:
            size = float(figure.meanings[0].size)
            last_digit = 10.0 ** int(figure.meanings[0].size.as_tuple().exponent)
            if abs(size - abs(float(calculation["value"]))) > max(last_digit, size / 100):
                yield "Its unit changes how its value reads."

    def _share_faults(self) -> Iterator[str]:
        """A part and its whole have one scale, though the source of only one may state it."""
        sizes = [(p, abs(p["value"])) for p in self.points if not isinstance(p["value"], str)]
        for (scaled, size), (bare, other) in permutations(sizes) if len(sizes) == 2 else ():
            of_money = is_currency(scaled["unit"]) and bare["unit"] in ("", "%")
            is_tiny = 0 < FAR_SMALLER * other < size * SCALES[scaled["scale"]]
            if of_money and is_tiny and scaled["scale"] and not bare["scale"]:
                yield (
                    f"It mixes scales: {scaled['name']} is in {scaled['scale']}s, "
                    f"and the source of {bare['name']} states no scale."
                )

    def _period_faults(self, value: Value, calculation: Calculation) -> Iterator[str]:
        if not value.span:
            return
        named = f"{calculation['label']}, {calculation['period']}"
        lengths = lengths_in(named)
        # "Over the three years 2017 to 2019" is a fair name for a change, but not for a rate.
        is_rate = bool(re.search(r"cagr|\*\*|\^", self.asked["formula"]))
        spans = [abs(value.span), *([] if is_rate else [abs(value.span) + 1])]
        if lengths and all(span_fault(span, length) for span in spans for length in lengths):
            yield span_fault(spans[0], lengths[0])
        stray = set(years_in(calculation["period"])) - set(self._years())
        if stray and all(years_in(point["period"]) for point in self.points):
            yield f"Its period names {min(stray)}, which none of its data points is for."

    def _ignores_its_data(self, value: Value) -> bool:
        with suppress(Refused):
            if not _COUNTS_OR_DATES.search(self.asked["formula"]):
                other = self._evaluate(nudged(self._values()))
                return math.isclose(other.number, value.number, abs_tol=1e-12)
        return False


def _parts_of_one(unit: str) -> int | None:
    return 100 if is_percent(unit) else 10_000 if unit.lower().startswith("basis point") else None


def _tidy(text: str) -> str:
    return " ".join(text.split())[:LONGEST_LABEL]
