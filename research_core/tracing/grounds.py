"""Collects what cited findings and the user's words allow a text to say."""

import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from research_core.quantities.figures import SCALES, Figure, Kind, figures_in
from research_core.quantities.number_words import MONTHS, PERCENT
from research_core.quantities.numerals import notation_of
from research_core.quantities.scales import stated_powers
from research_core.tracing.evidence import Calculation, Evidence

MONTH = re.compile(r"\b(?:" + "|".join(f"{m[:3]}(?:{m[3:]})?" for m in MONTHS) + r"|Sept)\b")
_SAYS_PERCENT = re.compile(rf"(?<!\d)(?<!\d ){PERCENT}s?(?![a-z])(?<!pp)", re.IGNORECASE)
_PLURAL = re.compile(r" (?:[a-z]{3,20}s|people|men|staff)\b")
_FOOTNOTE = re.compile(r"\[\d{1,3}\]")
_HAS_EXCEPTIONS = re.compile(r"except|unless|\bper\b|price|average|\beps\b", re.IGNORECASE)


class Traits(NamedTuple):
    """All about a figure in the grounds but its size."""

    kind: Kind = "quantity"
    percent: bool = False
    currency: str = ""
    negative: bool = False
    bracketed: bool = False
    lacks_scale: bool = False  # a cell as written, though its table is in thousands or more


Ground = tuple[Traits, Decimal]


class Labels(NamedTuple):
    """What a caption and headers say about a figure."""

    powers: Sequence[int] = ()
    certain: bool = False  # that one of the powers applies
    percent: bool = False


class Grounds:
    """The figures that may be stated, sorted so that each look-up is a bisection."""

    def __init__(self, evidence: Sequence[Evidence], given: Sequence[str]) -> None:
        found = [ground for text in given for ground in _in_quote(text, "")]
        for finding in evidence:
            quote = _FOOTNOTE.sub(" ", finding["quote"])
            found += _in_quote(quote, _FOOTNOTE.sub(" ", finding["context"]))
            if finding["source"]:
                found += _in_quote(finding["source"]["date"] or "", "")
            if calculation := finding.get("calculation"):
                found += _in_calculation(calculation)
        self._sizes: dict[Traits, list[Decimal]] = defaultdict(list)
        for traits, size in sorted(found, key=lambda ground: ground[1]):
            self._sizes[traits].append(size)

    def between(self, low: Decimal, high: Decimal) -> Iterator[Traits]:
        """The traits of the figures whose size lies in this closed range."""
        for traits, sizes in self._sizes.items():
            index = bisect_left(sizes, low)
            if index < len(sizes) and sizes[index] <= high:
                yield traits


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
        texts += [as_seen(finding["quote"]), as_seen(finding["context"])]
        if calculation := finding.get("calculation"):
            texts += [str(calculation["value"]), calculation["shown"], calculation["period"]]
            texts += [point["period"] for point in calculation["points"]]
    return texts


def month_number(name: str) -> int:
    return [month[:3] for month in MONTHS].index(name[:3]) + 1


@lru_cache(maxsize=2048)
def _in_quote(quote: str, context: str) -> tuple[Ground, ...]:
    quote, context = as_seen(quote), as_seen(context)
    notation = notation_of(f"{context}\n{quote}")
    pieces = [(context, Labels()), *_labelled(quote, context)]
    found: set[Ground] = set()
    for text, labels in pieces:
        for join_spaced in (False, True) if re.search(r"\d \d{3}", text) else (False,):
            for figure in figures_in(text, notation, join_spaced=join_spaced):
                found.update(_in_figure(_as_count(figure, text), labels))
    return tuple(found)


def _as_count(figure: Figure, text: str) -> Figure:
    """What looks like an early year is a count in "1500 homes", or in a cell of its own."""
    is_early = figure.kind == "year" and figure.value < 1900
    if is_early and (text == figure.written or _PLURAL.match(text, figure.end)):
        return replace(figure, kind="quantity")
    return figure


def _in_figure(figure: Figure, labels: Labels) -> Iterator[Ground]:
    traits = Traits(
        figure.kind, figure.percent, figure.currency, figure.value < 0, figure.bracketed
    )
    takes_labels = traits.kind == "quantity" and not (figure.scale or figure.percent)
    likeliest = figure.meanings[0].size
    lacks_scale = takes_labels and labels.certain
    for size, percent, other_notation in figure.meanings:
        if not other_notation:  # or a source's "1,234" would also ground "1.2"
            yield traits._replace(percent=percent, lacks_scale=lacks_scale), size
    if takes_labels:
        yield from ((traits, likeliest.scaleb(power)) for power in labels.powers)
        if labels.percent and not figure.currency:
            yield traits._replace(percent=True), likeliest


def _labelled(quote: str, context: str) -> Iterator[tuple[str, Labels]]:
    """A sentence, or each cell of a row, with what its caption and headers say about it."""
    if not quote.startswith("|"):
        percent = bool(re.search(r"\((?:in )?(?:%|percent)\)", f"{context}\n{quote}"))
        yield quote, Labels(stated_powers(f"{context}\n{quote}")[:4], percent=percent)
        return
    cells = _cells(quote)
    caption, columns = _headers(context)
    row_powers, caption_powers = stated_powers(cells[0]), stated_powers(caption)
    all_powers = stated_powers(context)
    all_percent = bool(_SAYS_PERCENT.search(f"{caption}\n{cells[0]}"))
    exceptions = bool(_HAS_EXCEPTIONS.search(f"{context}\n{cells[0]}"))
    for index, cell in enumerate(cells):
        if index == 0 and re.search(r"[^\W\d]", cell):  # the row's label
            yield cell, Labels()
            continue
        column = columns.get(index, "")
        powers = row_powers or stated_powers(column) or caption_powers
        percent = all_percent or bool(_SAYS_PERCENT.search(column))
        yield cell, Labels((powers or all_powers)[:4], bool(powers) and not exceptions, percent)


def _cells(row: str) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", row.strip().removeprefix("|"))]


def _headers(context: str) -> tuple[str, dict[int, str]]:
    """The text that speaks of the whole table, and the text above each column."""
    caption: list[str] = []
    columns: dict[int, list[str]] = defaultdict(list)
    for line in context.splitlines():
        cells = _cells(line)
        if not line.startswith("|") or sum(map(bool, cells)) == 1:
            caption.append(line)
            continue
        caption.append(f"| {cells[0]} |")
        spanning = ""
        for index, cell in enumerate(cells[1:], 1):
            spanning = cell[:200] or spanning
            columns[index].append(f"| {spanning} |")
    return "\n".join(caption), {index: "\n".join(texts) for index, texts in columns.items()}


def _in_calculation(calculation: Calculation) -> Iterator[Ground]:
    for text in (calculation["shown"], calculation["period"]):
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
            yield Traits("quantity", figure.percent, figure.currency, negative, negative), size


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
    yield Traits("quantity", figure.percent, figure.currency, value < 0), size
