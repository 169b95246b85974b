"""Collects what cited findings allow a text to say: their figures, dates and names."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from pathlib import PurePath
from typing import NamedTuple

from research_core.pages import Table
from research_core.pages.tables import NIL
from research_core.quantities.figures import Figure, FigureKind, figures_in
from research_core.quantities.number_words import DECIMAL_COMMA_LANGUAGES, ENGLISH, FOREIGN_UNITS
from research_core.quantities.numerals import Notation, notation_of
from research_core.quantities.periods import dates_in
from research_core.quantities.scales import SCALES, Cover, covers, stated_powers
from research_core.quantities.units import (
    SAYS_PERCENT,
    as_measure,
    currencies_in,
    is_percent,
    phrase_after,
    rate_after,
    rates_in,
    word_after,
)
from research_core.tracing.evidence import Calculation, Evidence

_FOOTNOTE = re.compile(r"\[\d{1,3}\]")
_BRACKETED = re.compile(r"\((?![a-f]\))(?:in )?([^()]{1,20})\)")  # "(b)" marks a footnote


class Ground(NamedTuple):
    """A figure that a text may state, and how its source uses it."""

    size: Decimal
    kind: FigureKind = "quantity"
    percent: bool = False
    currency: str = ""
    negative: bool = False
    bracketed: bool = False
    measures: str = ""  # the word after it, or the unit in its column's header
    label: str = ""  # of a cell: its row and column
    currencies: tuple[str, ...] = ()  # all that its source names
    incomplete: bool = False  # as written, without the scale or percent sign of its header
    lacks_scale: bool = False  # and that scale is sure to apply
    phrase: tuple[str, ...] = ()  # all the words that say what it counts
    rates: tuple[str, ...] = ()  # "month", if it is an amount a month


class _Headers(NamedTuple):
    """What a caption and headers say about a figure."""

    powers: Sequence[int] = ()
    cover: Cover = Cover(applies=True, is_sure=False)
    percent: bool = False
    label: str = ""


class Grounds:
    """Figures are kept sorted, so that each look-up is a bisection."""

    def __init__(self, evidence: Sequence[Evidence], given: Sequence[str]) -> None:
        found = {ground for text in given for ground in _in_quote(text, "")}
        for finding in evidence:
            found.update(_in_quote(finding["quote"], finding["context"]))
            for label in _source_labels(finding):  # "page 12" or "2019_10K.pdf" is no amount
                found.update(g._replace(kind="name") for g in _in_quote(label, ""))
            if calculation := finding.get("calculation"):
                found.update(_in_calculation(calculation))
            if query := finding.get("query"):  # the period that it selects, but no amount
                found.update(g for g in _in_quote(query["statement"], "") if g.kind == "year")
        self.figures = sorted(found)
        self.text = "\n".join(source_texts(evidence, given))
        self.titles = "\n".join(label for each in evidence for label in _source_labels(each))

    def between(self, low: Decimal, high: Decimal) -> list[Ground]:
        first = bisect_left(self.figures, low, key=lambda ground: ground.size)
        return self.figures[first : bisect_right(self.figures, high, key=lambda g: g.size)]

    def days(self) -> set[tuple[int, int]]:
        """The month and day of each date."""
        dates = list(dates_in(self.text))
        return {(d.month, d.day) for d in dates} | {(d.day, d.month) for d in dates if d.ambiguous}


@lru_cache(maxsize=2048)
def as_seen(text: str) -> str:
    """Drop what a reader does not see, which could part a figure from its digits or scale."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text)
        text = "".join(char for char in text if unicodedata.category(char) != "Cf")
    return re.sub(r"`|\*\*|(?<![\d)])\*|\*(?![\d(])|(?<![^\W_])_|_(?![^\W_])", "", text)


def source_texts(evidence: Sequence[Evidence], given: Sequence[str]) -> list[str]:
    texts = list(given)
    for finding in evidence:
        texts += [as_seen(finding["quote"]), as_seen(finding["context"]), *_source_labels(finding)]
        if calculation := finding.get("calculation"):
            texts += [str(calculation["value"]), calculation["shown"], calculation["period"]]
            texts += [point["period"] for point in calculation["points"]]
    return texts


def _source_labels(finding: Evidence) -> list[str]:
    if not (source := finding["source"]):
        return []
    file_name = _name_of(source.get("address", "")) if source.get("origin") == "files" else ""
    return [source["date"] or "", source.get("title", ""), source.get("locator", ""), file_name]


@lru_cache(maxsize=2048)
def _name_of(path: str) -> str:
    return PurePath(path).name


@lru_cache(maxsize=2048)
def _in_quote(quote: str, context: str) -> frozenset[Ground]:
    quote, context = (as_seen(_FOOTNOTE.sub(" ", text)) for text in (quote, context))
    whole = f"{context}\n{quote}"
    row = table.rows[0][0] if (table := Table.quoted(quote, context)) else ""
    measured = whole.replace(row, as_measure(row, context))
    notation, currencies = notation_of(whole), tuple(currencies_in(measured))
    return frozenset(
        ground._replace(currencies=currencies)
        for text, headers in [(context, _Headers()), *_under_headers(quote, context)]
        for ground in _in_text(text, headers, notation)
    )


def _in_text(text: str, headers: _Headers, notation: Notation) -> Iterator[Ground]:
    dates = list(dates_in(text))
    in_dates = {at for date in dates for at in range(date.start, date.end)}
    yield from (Ground(Decimal(part), "date") for d in dates for part in (d.month, d.year) if part)
    yield from _in_foreign_words(text)
    unit = "".join(_BRACKETED.findall(headers.label)[-1:])
    for join_spaced in (False, True) if re.search(r"\d \d{3}", text) else (False,):
        for figure in figures_in(text, notation, join_spaced=join_spaced):
            kind = "date" if figure.start in in_dates and figure.kind != "year" else figure.kind
            if headers.label and text == figure.written and kind == "year":
                kind = "quantity"  # a cell of its own may hold either
            measures = word_after(text, figure) or unit
            rates = rate_after(text, figure) or rates_in(headers.label or text)
            phrase = phrase_after(text, figure)  # as in "two margin percentage points"
            own = headers._replace(percent=headers.percent or any(map(is_percent, phrase)))
            for ground in _in_figure(figure, kind, measures, own):
                yield ground._replace(rates=rates, phrase=phrase)


def _in_foreign_words(text: str) -> Iterator[Ground]:
    """The "drei" of a German sentence. In English, "due" is no number."""
    said = set(re.findall(r"\w+", text.lower()))
    if said & DECIMAL_COMMA_LANGUAGES and not said & ENGLISH:
        yield from (Ground(Decimal(FOREIGN_UNITS[word])) for word in said & FOREIGN_UNITS.keys())


def _in_figure(
    figure: Figure, kind: FigureKind, measures: str, headers: _Headers
) -> Iterator[Ground]:
    size, negative = figure.meanings[0].size, figure.value < 0
    ground = Ground(
        size, kind, False, figure.currency, negative, figure.bracketed, measures, headers.label
    )
    if kind != "quantity" or figure.scale or figure.percent:
        headers = _Headers()
    percent = headers.percent and not figure.currency
    applies, is_sure = headers.cover
    scaled = bool(headers.powers) and applies
    written = ground._replace(incomplete=scaled or percent, lacks_scale=scaled and is_sure)
    for meaning in figure.meanings:
        if not meaning.other_notation:  # or a source's "1,234" would also ground "1.2"
            yield written._replace(size=meaning.size, percent=meaning.percent)
    if applies or not is_sure:
        yield from (ground._replace(size=size.scaleb(power)) for power in headers.powers)
    if percent:
        yield ground._replace(percent=True)


def _under_headers(quote: str, context: str) -> Iterator[tuple[str, _Headers]]:
    """A sentence, or each cell of a row, with what its caption and headers say about it."""
    if not (table := Table.quoted(quote, context)):
        percent = bool(re.search(r"\((?:in )?(?:%|percent)\)", f"{context}\n{quote}"))
        yield quote, _Headers(stated_powers(f"{context}\n{quote}")[:4], percent=percent)
        return
    cells = table.rows[0]
    row = cells[0] if re.search(r"[^\W\d]", cells[0]) else ""
    row_powers, table_powers = stated_powers(row), stated_powers(table.about)
    any_powers = stated_powers(context)
    all_percent = bool(SAYS_PERCENT.search(f"{table.about}\n{row}"))
    yield row, _Headers()
    for index, cell in list(enumerate(cells))[bool(row) :]:
        column = f"| {' | '.join(table.over(index))} |"
        powers = row_powers or stated_powers(column) or table_powers
        percent = all_percent or bool(SAYS_PERCENT.search(column))
        label = f"{row} {column}"
        cover = covers(context, label, cell, table.group)
        if not powers:  # another column's scale may be meant for this one too
            powers, cover = any_powers, cover._replace(is_sure=False)
        if NIL.fullmatch(cell):
            cell, percent = "0", percent or "%" in cell
        yield cell, _Headers(powers[:4], cover, percent, label)


def _in_calculation(calculation: Calculation) -> Iterator[Ground]:
    for text in (calculation["shown"], calculation["period"], *calculation.get("given", [])):
        yield from _in_quote(text, "")
    yield from _in_result(calculation)
    for point in calculation["points"]:
        yield from _in_quote(point["period"], "")
        if isinstance(point["value"], str):
            yield from _in_quote(point["value"], "")
            continue
        for figure in figures_in(f"{Decimal(str(point['value'])):f} {point['unit']}", "point")[:1]:
            size = abs(figure.value) * SCALES.get(point["scale"], 1)
            # An input's minus may stand for brackets, as around an expense.
            negative = figure.value < 0
            yield Ground(size, "quantity", figure.percent, figure.currency, negative, negative)


def _in_result(calculation: Calculation) -> Iterator[Ground]:
    """The unrounded result, in the scale and unit in which it is shown."""
    if isinstance(calculation["value"], str):
        yield from _in_quote(calculation["value"], "")
        return
    value = Decimal(str(calculation["value"]))
    shown = figures_in(calculation["shown"], "point")
    if not (shown and value.is_finite()):
        return
    figure = shown[0]
    sizes = (
        abs(value) * factor for factor in (1, SCALES[figure.scale], 100 if figure.percent else 1)
    )
    size = min(sizes, key=lambda size: abs(size - figure.meanings[0].size))
    measures = word_after(calculation["shown"], figure)
    yield Ground(size, "quantity", figure.percent, figure.currency, value < 0, measures=measures)
