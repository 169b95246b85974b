"""The one check that model-written text holds no figure or address without a source."""

import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal

from research_core.quantities.figures import Figure, Meaning, figures_in
from research_core.quantities.number_words import ROUGHLY
from research_core.quantities.scales import stated_powers
from research_core.tracing.addresses import stray_references
from research_core.tracing.evidence import Evidence
from research_core.tracing.grounds import (
    MONTH,
    Grounds,
    Traits,
    as_seen,
    month_number,
    source_texts,
)

MAX_REASONS = 8
_SMALL_NUMBER = 100
_YEARS_AHEAD = 50

_HEDGE = re.compile(rf"(?<![a-z]){ROUGHLY} ?\Z", re.IGNORECASE)
_RISE = re.compile(
    r"(?:\b(?:rose|risen|grew|grown|increased|gained|climbed|up)(?: by)?"
    rf"|\b(?:rise|growth|increase|gain) of)(?: {ROUGHLY})? \Z|\+\Z",
    re.IGNORECASE,
)
_LOSS = re.compile(r"\b(?:loss|deficit|expense|cost|outflow|liabilit)", re.IGNORECASE)
_COUNTING = re.compile(r"\b(?:the|all|these|those) \Z", re.IGNORECASE)
_NAME = re.compile(r"(?<![a-z])([a-z]++)[- ]?(\d++)")
_SUBSCRIPTS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")
# The letters of a name such as A380. "Q3", "H1" and "FY19" are periods, which have other wordings.
_STEM = re.compile(r"(?<![A-Za-z])(?!(?:[QHT]|FY)\Z)([A-Z][A-Za-z]*)-?\Z")
_DATED_MONTH = re.compile(rf"(?<=\d ){MONTH.pattern}|{MONTH.pattern}(?=\.? \d)")


def untraced(text: str, evidence: Sequence[Evidence], given: Sequence[str] = ()) -> list[str]:
    """Why the text does not follow from the cited findings and the user's words, if it does not."""
    return _reasons(text, evidence, given, lambda figure: False)


def untraced_in_question(
    text: str, evidence: Sequence[Evidence], given: Sequence[str], this_year: int
) -> list[str]:
    """The same for a sub-question or heading, which may name a year or "the top 10" freely."""

    def asserts_nothing(figure: Figure) -> bool:
        if figure.kind == "year":
            return figure.value <= this_year + _YEARS_AHEAD
        is_small = figure.value in range(_SMALL_NUMBER + 1)
        return figure.bare and (figure.kind == "name" or is_small)

    return _reasons(text, evidence, given, asserts_nothing, check_months=False)


def _reasons(
    text: str,
    evidence: Sequence[Evidence],
    given: Sequence[str],
    is_free: Callable[[Figure], bool],
    check_months: bool = True,
) -> list[str]:
    if any(text.strip() == finding["quote"].strip() for finding in evidence):
        return []
    text, given = as_seen(text), [as_seen(words) for words in given]
    sources = source_texts(evidence, given)
    if reasons := stray_references(text, sources, given):
        return reasons
    if not figures_in(text):
        return []
    check = _Check(text, evidence, given)
    reasons = check.figures(figures_in(text), is_free)
    if reasons and re.search(r"\d \d{3}", text):  # "244 572" is one figure or two
        for join_spaced in (True, False):
            if not check.figures(figures_in(text, join_spaced=join_spaced), is_free):
                reasons = []
    if check_months:
        reasons += check.months()
    return list(dict.fromkeys(reasons))[:MAX_REASONS]


class _Check:
    """One text against its grounds."""

    def __init__(self, text: str, evidence: Sequence[Evidence], given: Sequence[str]) -> None:
        self.text = text
        self.grounds = Grounds(evidence, given)
        self.cited = len(evidence)
        sources = "\n".join(source_texts(evidence, given))
        self.named_months = {month_number(name) for name in MONTH.findall(sources)}
        self.own_powers = stated_powers(text)[:1]  # "Sales (in millions) were 793.4"
        self.names = set(_NAME.findall(sources.lower().translate(_SUBSCRIPTS)))
        self.speaks_of_loss = bool(_LOSS.search(text))

    def figures(self, figures: list[Figure], is_free: Callable[[Figure], bool]) -> list[str]:
        checked = (f for f in figures if not (is_free(f) or self._is_prose(f)))
        return [f'"{f.written}" {fault}.' for f in checked if (fault := self._fault(f))]

    def months(self) -> list[str]:
        """A month beside a day or year is checked wherever the grounds name months in English."""
        return [
            f'"{name}" is not a month that the cited findings give.'
            for name in _DATED_MONTH.findall(self.text)
            if self.named_months and not self._has_month(Decimal(month_number(name)))
        ]

    def _has_month(self, number: Decimal) -> bool:
        in_digits = any(traits.kind == "date" for traits in self.grounds.between(number, number))
        return in_digits or number in self.named_months

    def _before(self, figure: Figure) -> str:
        return self.text[max(0, figure.start - 32) : figure.start]

    def _is_prose(self, figure: Figure) -> bool:
        """As in "one of the first", or "all three" of three cited findings."""
        if not (figure.spelled and figure.bare):
            return False
        if figure.value <= (3 if figure.kind == "ordinal" else 2):
            return True
        return figure.value <= self.cited and bool(_COUNTING.search(self._before(figure)))

    def _fault(self, figure: Figure) -> str:
        """What is wrong with the figure, as the rest of a sentence; empty if nothing is."""
        if figure.kind == "date" and figure.value in self.named_months:
            return ""
        digits = re.match(r"\d+", figure.written) if figure.kind == "name" else None
        if digits and (stem := _STEM.search(self._before(figure))):
            if (stem[1].lower(), digits[0]) not in self.names:
                return f'after "{stem[1]}" makes a name that the cited findings do not have'
            if figure.written == digits[0]:
                return ""
        faults = [
            self._mismatch(figure, meaning, traits)
            for meaning in self._meanings(figure)
            for traits in self._near(figure, meaning.size)
        ]
        if faults:
            return min(faults)  # the empty one, if any ground fits
        sizes = (abs(figure.value).scaleb(power) for power in range(0, 13, 3))
        if figure.kind == "quantity" and any(any(self.grounds.between(s, s)) for s in sizes):
            return "has another scale in the cited findings: keep theirs"
        return "is not in the cited findings: use their figure, cite one that has it, or drop it"

    def _meanings(self, figure: Figure) -> Sequence[Meaning]:
        if figure.kind != "quantity" or figure.scale or figure.percent or not self.own_powers:
            return figure.meanings
        scaled = [Meaning(meaning.size.scaleb(self.own_powers[0])) for meaning in figure.meanings]
        return [*figure.meanings, *scaled]

    def _near(self, figure: Figure, size: Decimal) -> Iterator[Traits]:
        """The grounds that equal the size, or that round to it at the precision shown."""
        yield from self.grounds.between(size, size)
        if figure.kind != "quantity":
            return
        slack = _half_step(size)
        # The zeros of "about 3,100,000" show no precision, but the one in "about 3.0" does.
        if _half_step(figure.value) >= Decimal("0.5") and _HEDGE.search(self._before(figure)):
            slack = max(slack, min(_half_step(size.normalize()), size / 10))
        low = max(size - slack, size * Decimal("0.75"))  # 0.5 million is not "1 million"
        if size:
            yield from (t for t in self.grounds.between(low, size + slack) if t.kind == "quantity")

    def _mismatch(self, figure: Figure, meaning: Meaning, ground: Traits) -> str:
        if ground.kind != "quantity" and not self._may_be_label(figure, meaning, ground):
            return "is a date or part of a name in the cited findings, not an amount"
        if meaning.percent and not ground.percent:
            return "is not a percentage in the cited findings"
        if ground.percent and not meaning.percent and not figure.bare:
            return "is a percentage in the cited findings"
        if figure.currency and ground.currency and not _same(figure.currency, ground.currency):
            return f"is in {ground.currency} in the cited findings"
        if figure.currency and ground.lacks_scale:
            return "needs the scale that its table states, such as thousand or million"
        if figure.value < 0 and not (ground.negative or figure.bracketed):
            return "has no minus sign in the cited findings"
        fell = ground.negative and not (ground.bracketed or self.speaks_of_loss)
        if fell and figure.value > 0 and _RISE.search(self._before(figure)):
            return "is negative in the cited findings, not a rise"
        return ""

    def _may_be_label(self, figure: Figure, meaning: Meaning, ground: Traits) -> bool:
        """Whether a year, a day or the digits of a name can ground this figure."""
        if meaning.size != abs(figure.value) and figure.scale:
            return False
        if ground.kind == "year":  # or a count that looks like one: "2000 staff"
            return True
        if ground.kind == "name" and figure.kind == "quantity":  # "Covid 19", or "quarter 3" for Q3
            stem = "".join(self._before(figure).lower().split()[-1:])
            return (stem, figure.written) in self.names or figure.written in ("1", "2", "3", "4")
        return not (meaning.percent or figure.currency)


def _half_step(size: Decimal) -> Decimal:
    return Decimal(5).scaleb(int(size.as_tuple().exponent) - 1)


def _same(currency: str, other: str) -> bool:
    """A plain "$" may be any dollar."""
    return currency.endswith(other) or other.endswith(currency)
