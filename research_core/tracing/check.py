"""The one check that model-written text holds no figure or address without a source."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cached_property

from research_core.quantities.figures import Figure, Meaning, figures_in
from research_core.quantities.number_words import DECLINE, MONTHS, ROUGHLY
from research_core.quantities.periods import dates_in
from research_core.quantities.scales import stated_powers
from research_core.quantities.units import agree, physical_unit, rate_after, word_after
from research_core.text.english import STOP_WORDS
from research_core.text.terms import terms
from research_core.tracing.addresses import stray_references
from research_core.tracing.counts import counted_otherwise, longest_list
from research_core.tracing.evidence import Evidence
from research_core.tracing.grounds import Ground, Grounds, as_seen, source_texts
from research_core.tracing.names import name_at, names_in

MAX_REASONS = 8
_LAST_DAY = 31
_HEDGE = re.compile(rf"(?<![a-z]){ROUGHLY} ?\Z", re.IGNORECASE)
_DECLINE = re.compile(rf"\b{DECLINE}", re.IGNORECASE)


def untraced(
    text: str, evidence: Sequence[Evidence], given: Sequence[str] = (), request: str = ""
) -> list[str]:
    """Why the text's figures and addresses do not come from the evidence, if they do not.

    `given` are texts whose figures it may repeat. The user's `request` lends only its names.
    """
    if any(text.strip() == finding["quote"].strip() for finding in evidence):
        return []
    text, given = as_seen(text), [as_seen(words) for words in given]
    if reasons := stray_references(
        text, source_texts(evidence, [*given, request]), [*given, request]
    ):
        return reasons
    if not figures_in(text):
        return []
    check = _Check(text, evidence, given, request)
    # "244 572" is one figure or two.
    ways = (None, True, False) if re.search(r"\d \d{3}", text) else (None,)
    found = [list(check.faults(figures_in(text, join_spaced=way))) for way in ways]
    return list(dict.fromkeys(found[0]))[:MAX_REASONS] if all(found) else []


class _Check:
    """One text against its grounds."""

    def __init__(
        self, text: str, evidence: Sequence[Evidence], given: Sequence[str], request: str
    ) -> None:
        self.text, self.grounds = text, Grounds(evidence, given)
        self.names = names_in(f"{self.grounds.text}\n{request}", self.grounds.titles)
        self.cited, self.request = len(evidence), request
        self.sizes = {figure.meanings[0].size for figure in figures_in(text)}
        self.own_powers = stated_powers(text)[:1]  # "Sales (in millions) were 793.4"
        self.speaks_of_decline = bool(_DECLINE.search(text))

    @cached_property
    def listed(self) -> int:
        return max(self.cited, longest_list([self.text, self.grounds.text, self.request]))

    def faults(self, figures: list[Figure]) -> Iterator[str]:
        """A date's month and day are traced together, and its year as any other figure."""
        dates, in_dates = list(dates_in(self.text)), set[int]()
        days = self.grounds.days() if dates else set()
        for date in dates if days else []:
            in_dates.update(range(date.start, date.end))
            said = {(date.month, date.day), (date.day, date.month) if date.ambiguous else ()}
            named = MONTHS[date.month - 1] in self.grounds.text or date.month in dict(days)
            if not (said & days if date.day else named):
                yield f'"{self.text[date.start : date.end]}" is not a date in the cited findings.'
        for figure in figures:
            is_traced = figure.start in in_dates and figure.bare and figure.value <= _LAST_DAY
            if not is_traced and (fault := self._fault(figure)):
                yield f'"{figure.written}" {fault}.'

    def _fault(self, figure: Figure) -> str:
        """What is wrong with the figure, as the rest of a sentence; empty if nothing is."""
        if name := name_at(self.text, figure):
            if name.key in self.names:
                return ""
            if name.is_sure:
                return "makes a name or id that the cited findings do not have"
        faults = [
            self._mismatch(figure, meaning, ground)
            for meaning in self._meanings(figure)
            for ground in self._near(figure, meaning.size)
        ]
        if "" in faults or self._is_a_count(figure):
            return ""
        if faults:
            return faults[0]
        sizes = (abs(figure.value).scaleb(power) for power in range(0, 13, 3))
        if figure.kind == "quantity" and (own := [s for s in sizes if self.grounds.between(s, s)]):
            return f"has another scale in the cited findings: {own[-1]:,f}"
        return "is not in the cited findings: use their figure, cite one that has it, or drop it"

    def _is_a_count(self, figure: Figure) -> bool:
        """Of things that are listed, where the source has no other figure for them.

        No quote can state that there is none, so 0 passes where the user offers it for that.
        """
        if figure.written == "0" and any(f.written == "0" for f in figures_in(self.request)):
            return word_after(self.text, figure) in {"", *STOP_WORDS}
        if not (figure.bare and figure.spelled):
            return False
        others = [ground for ground in self.grounds.figures if ground.size not in self.sizes]
        return figure.value <= self.listed and not counted_otherwise(self.text, figure, others)

    def _meanings(self, figure: Figure) -> Sequence[Meaning]:
        if figure.kind != "quantity" or figure.scale or figure.percent or not self.own_powers:
            return figure.meanings
        scaled = [Meaning(meaning.size.scaleb(self.own_powers[0])) for meaning in figure.meanings]
        return [*figure.meanings, *scaled]

    def _near(self, figure: Figure, size: Decimal) -> list[Ground]:
        """The grounds that equal the size, or that round to it at the precision shown."""
        if figure.kind != "quantity" or not size:
            return self.grounds.between(size, size)
        slack = _half_step(size)
        # The zeros of "about 3,100,000" show no precision, but the one in "about 3.0" does.
        before = self.text[max(0, figure.start - 32) : figure.start]
        if _half_step(figure.value) >= Decimal("0.5") and _HEDGE.search(before):
            slack = max(slack, min(_half_step(size.normalize()), size / 10))
        low = max(size - slack, size * Decimal("0.75"))  # 0.5 million is not "1 million"
        return self.grounds.between(low, size + slack)

    def _mismatch(self, figure: Figure, meaning: Meaning, ground: Ground) -> str:
        measures = word_after(self.text, figure)
        # "2000 staff" only looks like a year, as the word after it shows.
        is_amount = ground.kind == "quantity" or (
            measures not in STOP_WORDS and _counts(ground, measures)
        )
        if figure.kind == "quantity" and not is_amount:
            return "is a year, date or name in the cited findings, not an amount"
        if meaning.percent and not ground.percent:
            return "is not a percentage in the cited findings"
        if ground.percent and not meaning.percent and not figure.bare:
            return "is a percentage in the cited findings"
        if other := _other_unit(figure.currency, measures, ground):
            return f'is in "{other}" in the cited findings'
        rate = rate_after(self.text, figure)
        if rate and ground.rates and rate[0] not in ground.rates:
            return f"is per {ground.rates[0]} in the cited findings"
        if figure.currency and ground.lacks_scale:
            return "needs the scale that its table states, such as thousand or million"
        if figure.value < 0 and not (ground.negative or figure.bracketed):
            return "has no minus sign in the cited findings"
        if (
            figure.value > 0
            and ground.negative
            and not (ground.bracketed or self.speaks_of_decline)
        ):
            return "is negative in the cited findings: keep the minus sign"
        return ""


def _counts(ground: Ground, word: str) -> bool:
    """Whether the source puts this word after the figure, or over its cell."""
    if not word:
        return False
    return agree(word, ground.measures or "-") or bool(set(terms(word)) & set(terms(ground.label)))


def _other_unit(currency: str, word: str, ground: Ground) -> str:
    """What the source measures the figure in, if the text's currency or unit is not that."""
    said, stated = currency or word, ground.currency or ground.measures
    if word and not ground.currency and not agree(word, stated) and not physical_unit(stated):
        stated = next(filter(physical_unit, ground.phrase[:2]), stated)  # "30 business days"
    if currency.endswith("$") and stated.endswith("$"):
        return _other_dollar(currency, ground)
    if not said or agree(said, stated or "-"):
        return ""
    if ground.currency or physical_unit(stated):
        return stated if currency or physical_unit(word) else ""
    if not currency or any(agree(currency, named) for named in ground.currencies):
        return ""
    # A row often leaves its currency unsaid, but "5 million people" is not money.
    counted = "" if ground.label or stated in STOP_WORDS else stated
    return "".join(ground.currencies[:1]) or counted


def _other_dollar(said: str, ground: Ground) -> str:
    """A source's plain "$" is the dollar that it names elsewhere. A text's is taken for US$."""
    if ground.currency != "$":
        return "" if ground.currency in (said, f"US{said}") else ground.currency
    named = [sign for sign in ground.currencies if sign.endswith("$") and sign != "$"]
    return named[0] if named and said not in ("$", *named) else ""


def _half_step(size: Decimal) -> Decimal:
    return Decimal(5).scaleb(int(size.as_tuple().exponent) - 1)
