"""Reads the figures in a text: their digits, sign, scale, currency and percent sign."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from research_core.quantities import number_words as words
from research_core.quantities.number_words import (
    CURRENCY,
    LETTER,
    PERCENT,
    POWER,
    SHORT_POWER,
    WORD_END,
    WORD_START,
)
from research_core.quantities.numerals import (
    SPELLED,
    Notation,
    notation_of,
    read_digits,
    read_words,
)
from research_core.quantities.scales import SCALES

# Only a "quantity" can be rounded. A "date" is the day or month of a date written in digits.
FigureKind = Literal["quantity", "year", "date", "ordinal", "name"]


class Meaning(NamedTuple):
    """One thing that a figure may mean."""

    size: Decimal  # unsigned and scaled; its exponent is the precision shown
    percent: bool = False
    other_notation: bool = False  # "1,234" read with the decimal mark that is less likely


@dataclass(frozen=True, kw_only=True)
class Figure:
    written: str
    start: int
    end: int
    value: Decimal  # signed, before the scale
    meanings: tuple[Meaning, ...]  # the likeliest first
    scale: str = ""
    percent: bool = False
    currency: str = ""  # one sign for each: "$" also stands for "USD" and "dollars"
    kind: FigureKind = "quantity"
    bracketed: bool = False  # negative by an accountant's brackets
    spelled: bool = False

    @property
    def bare(self) -> bool:
        return not (self.scale or self.percent or self.currency)

    @property
    def factors(self) -> list[float]:
        """A formula may write 5% as 0.05, 1.05 or 0.95."""
        rate = self.value / 100
        return [*map(float, (rate, 1 + rate, 1 - rate))] if self.percent else []


_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")


@cache
def _numerals(join_spaced: bool) -> re.Pattern[str]:
    # "244 572" is one number, or two cells of a table that lost its lines. "8 336 817" is one.
    spaced = r"\d\d?(?: \d{3}){2,6}|\d{1,3} 0\d\d(?: \d{3}){0,5}"
    if join_spaced:
        spaced = r"\d{1,3}(?: \d{3}){1,6}"
    # Every repeat is bounded, so that time is linear and no number is too long for Decimal.
    return re.compile(
        r"(?P<date>(?<!\d)(?:\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3\d{4})(?!\d))"
        r"|(?P<digits>\d{0,6}[¼-¾⅐-⅞]"
        rf"|(?:{spaced}|\d{{1,3}}(?:[\xa0']\d{{3}}){{1,6}})(?!\d)(?:[.,]\d{{1,12}})?"
        r"|\d{1,24}(?:[.,]\d{1,24}){0,7}|(?<![^\s(|$€£-])\.\d{1,24})"
        rf"|(?P<spelled>{SPELLED})",
        re.IGNORECASE,
    )


_BEFORE = re.compile(
    r"(?:(?P<minus>(?<![^\s(\[|:=~≈,\u3000-\u9fff])[-–]|\b(?:minus|negative) )|(?P<open>\( ?))?"
    rf"(?:(?P<currency>{WORD_START}{CURRENCY})\s{{0,3}}"
    r"(?:(?P<inner_minus>-)|(?P<inner_open>\( ?))?"
    r"|(?P<percent>百分之|%))?\Z",
    re.IGNORECASE,
)
_AFTER = re.compile(
    r"(?:(?P<exponent>e[-+]?\d\d?(?!\w))"
    r"|(?: ?[×x] ?10|(?<=(?<!\d)10))(?P<raised>\^-?\d\d?|⁻?[⁰¹²³⁴-⁹]{1,2}))?"
    r"(?P<close> ?\))?"
    rf"(?:(?:\s{{0,8}}|-)(?P<powers>{POWER}{WORD_END}(?: ?{POWER}{WORD_END})?)"
    rf"|(?P<gap>\s?)(?P<short>{SHORT_POWER})(?![^\W\u3000-\u9fff]))?"
    rf"(?:(?:\s{{0,3}}|-)(?P<percent>{PERCENT}){WORD_END}"
    rf"|(?:(?<=[^\W\d])\.)?\s?(?:de |d')?(?P<currency>{CURRENCY}){WORD_END}"
    rf"(?!\s{{0,3}}[-('‘]?\d|{LETTER}))?"
    r"(?P<late_close>\))?",
    re.IGNORECASE,
)
_ORDINAL_ENDING = re.compile(r"(?:st|nd|rd|th|er|e|ème)\b|[ºª]")
_AFTER_YEAR = re.compile(r"\d{4} [-–]\Z")  # "2018 -2019" is a range
_NAME_BEFORE = re.compile(rf"{LETTER}-?\Z")
_CELL_START, _CELL_END = re.compile(r"(?:\A|[|\t\n]) *\Z"), re.compile(r" {0,8}(?:\Z|[|\t\n])")
_RANGE_DASH = re.compile(r" ?[-–—~] ?")
_RANGE_WORD = re.compile(r",? (?:to|and|or|bis|und|à|et|a|y|e|đến|và) |[至到]")
_LONGEST_COMPOUND = 32  # characters
_REACH = 16  # the characters before a numeral that may hold its sign and currency


def figures_in(
    text: str, notation: Notation | None = None, *, join_spaced: bool | None = None
) -> list[Figure]:
    """The figures in order. The text's own numbers and language settle what is left as None."""
    return list(_figures_in(text, notation, join_spaced))


@lru_cache(maxsize=2048)
def _figures_in(
    text: str, notation: Notation | None, join_spaced: bool | None
) -> tuple[Figure, ...]:
    plain = text.translate(words.PLAIN_SIGNS)
    notation = notation or notation_of(plain)
    numerals = _numerals(notation == "comma" if join_spaced is None else join_spaced)
    figures: list[Figure] = []
    position = 0
    while match := numerals.search(plain, position):
        for figure in _read(match, notation, position):
            figures.append(figure)
            if len(figures) > 1:
                figures[-2:] = _in_sequence(figures[-2], figure, plain)
        position = figures[-1].end
    for index in reversed(range(len(figures) - 1)):
        figures[index] = _as_range_start(figures[index], figures[index + 1], plain)
    return tuple(replace(figure, written=text[figure.start : figure.end]) for figure in figures)


def _read(match: re.Match[str], notation: Notation, floor: int) -> Iterator[Figure]:
    if match["spelled"]:
        yield _with_affixes(match, [read_words(match[0])], floor)
    elif match["digits"] and (numbers := read_digits(match[0], notation)):
        yield _with_affixes(match, numbers, floor)
    else:  # a date, a list without spaces, or a version such as 3.11.4
        kind: FigureKind = "date" if match["date"] else "quantity" if "," in match[0] else "name"
        for part in re.finditer(r"\d+(?:\.\d+)?" if kind == "quantity" else r"\d+", match[0]):
            number = Decimal(part[0])
            yield Figure(
                written=part[0],
                start=match.start() + part.start(),
                end=match.start() + part.end(),
                value=number,
                meanings=(Meaning(number),),
                kind="year" if _is_year(part[0]) else kind,
            )


def _with_affixes(match: re.Match[str], numbers: list[Decimal], floor: int) -> Figure:
    text = match.string
    before, after, bracketed = _affixes(match, floor)
    currency = words.CURRENCIES.get((before["currency"] or after["currency"] or "").lower(), "")
    powers = _powers(after, bool(currency))
    start, end = before.start(), after.end()
    if not bracketed:
        start = before.end("open") if before["open"] else start
        end = match.end() + len(after[0].rstrip(" )"))
    if after["short"] and powers == [0]:
        end = after.start("gap")
    numbers = [_raised(number, after) for number in numbers]
    negative = bracketed or bool(before["minus"] or before["inner_minus"])
    if _is_year(match[0]) and _AFTER_YEAR.search(text, max(0, match.start() - 6), match.start()):
        negative, start = False, match.start()
    value, scale = _in_named_scale(numbers[0], powers[0])
    percent = bool(before["percent"] or after["percent"])
    meanings = [Meaning(n.scaleb(p), percent, n != numbers[0]) for p in powers for n in numbers]
    figure = Figure(
        written=text[start:end],
        start=start,
        end=end,
        value=-value if negative else value,
        meanings=tuple(meanings),
        scale=scale,
        percent=percent,
        currency=currency,
        bracketed=bracketed,
        spelled=bool(match["spelled"]),
    )
    return _with_kind(figure, text) if figure.bare and not negative else figure


def _affixes(match: re.Match[str], floor: int) -> tuple[re.Match[str], re.Match[str], bool]:
    """What stands before and after a numeral, and whether its brackets mean a minus."""
    text = match.string
    before = _BEFORE.search(text, max(floor, match.start() - _REACH), match.start())
    after = _AFTER.match(text, match.end())
    assert before and after  # both patterns match an empty text
    if before["open"] or before["inner_open"]:
        return before, after, _is_accounting(before, after) and not _is_year(match[0])
    if after["close"]:  # "(see note 5) million": the rest is not this figure's
        after = _AFTER.match(text, match.end(), after.start("close")) or after
    return before, after, False


def _raised(number: Decimal, after: re.Match[str]) -> Decimal:
    """Apply the exponent of "3e8", "3 × 10⁸" or "10^8"."""
    exponent = after["exponent"] or after["raised"] or "0"
    factor = Decimal(1) if after.start("raised") == after.start() else number
    return factor.scaleb(int(exponent.translate(_SUPERSCRIPTS).lstrip("eE^")))


def _is_accounting(before: re.Match[str], after: re.Match[str]) -> bool:
    """Brackets mean a minus in "$(5)", "(5)%" and a cell of their own, but not in prose."""
    if not (after["close"] or after["late_close"]):
        return False
    if before["inner_open"] or (after["close"] and (after["powers"] or after["percent"])):
        return True
    text, start = before.string, before.start()
    starts_cell = _CELL_START.search(text, max(0, start - _REACH), start)
    return bool(starts_cell and _CELL_END.match(text, after.end()))


def _powers(after: re.Match[str], is_money: bool) -> list[int]:
    """The powers of ten that may follow a numeral, the likeliest first."""
    if after["powers"]:
        named = re.findall(POWER, after["powers"].lower())
        return [sum(words.POWERS[word] for word in named)]
    short = after["short"] or ""
    power = words.SHORT_POWERS.get(short.lower(), 0)
    if is_money or not short:
        return [power]
    if after["gap"] or short.lower() in ("mm", "t"):
        return [0]
    return [0, power] if short in ("m", "b") else [power]


def _in_named_scale(number: Decimal, power: int) -> tuple[Decimal, str]:
    """3 crore is 30 million."""
    step = min(power // 3, len(SCALES) - 1)
    return number.scaleb(power - 3 * step), list(SCALES)[step]


def _is_year(numeral: str) -> bool:
    return len(numeral) == 4 and numeral.isdecimal() and 1000 <= int(numeral) <= 2100


def _with_kind(figure: Figure, text: str) -> Figure:
    before = text[max(0, figure.start - _REACH) : figure.start]
    if figure.spelled:
        last_word = re.split(r"[- ]", figure.written.lower())[-1]
        return replace(figure, kind="ordinal") if last_word in words.ORDINALS else figure
    if _is_year(figure.written):
        return replace(figure, kind="year")
    if len(figure.written) == 2 and re.search(r"(?:\bFY ?|FY'|\s')\Z", before):
        years = (Meaning(figure.value + 2000), Meaning(figure.value + 1900))
        return replace(figure, kind="name", meanings=figure.meanings + years)
    if _NAME_BEFORE.search(before):
        return replace(figure, kind="name")
    if before.lower().endswith(("tháng ", "ngày ")) or text.startswith(
        tuple("月월日일"), figure.end
    ):
        return replace(figure, kind="date")
    return replace(figure, kind="ordinal") if _ORDINAL_ENDING.match(text, figure.end) else figure


def _in_sequence(first: Figure, second: Figure, text: str) -> list[Figure]:
    """Read the 07 of "1806–07" as a year, and "1亿2000万" as one figure."""
    between = text[first.end : second.start]
    size, rest = first.meanings[0].size, second.meanings[0].size
    if (
        first.kind == "year"
        and between in ("-", "–", "/")
        and re.fullmatch(r"\d\d", second.written)
    ):
        year = size - size % 100 + rest + (100 if rest <= size % 100 else 0)
        if year - size < 50:
            meanings = (*second.meanings, Meaning(year))
            return [first, replace(second, kind="date", meanings=meanings)]
    continues = not between and text[first.end - 1] in words.POWERS and not second.spelled
    if continues and 0 < rest < size and second.end - first.start < _LONGEST_COMPOUND:
        total = size + rest
        whole = replace(second, start=first.start, value=total.copy_sign(first.value), scale="")
        return [replace(whole, kind="quantity", meanings=(Meaning(total),))]
    return [first, second]


def _as_range_start(first: Figure, last: Figure, text: str) -> Figure:
    """In "3–5 million" the 3 is in millions too."""
    if first.kind != "quantity" or first.scale or first.percent or last.bare:
        return first
    between = text[first.end : last.start]
    dash = _RANGE_DASH.fullmatch(between)
    in_list = between == ", " and last.written[-1].isdecimal() and (last.scale or last.percent)
    if not (dash or in_list or _RANGE_WORD.fullmatch(between)):
        return first
    if first.currency and last.percent:
        return first
    if last.scale and abs(first.value) > 20 * abs(last.value):  # "from 900 to 2 million"
        return first
    power = len(str(SCALES[last.scale])) - 1 + _unnamed_power(last)
    shared = tuple(
        r._replace(size=r.size.scaleb(power), percent=last.percent) for r in first.meanings
    )
    return replace(
        first,
        value=first.value.scaleb(_unnamed_power(last)),
        scale=last.scale,
        percent=last.percent,
        currency=first.currency or last.currency,
        # After a word the figure may also stand alone: "rose by 3 to 5 million".
        meanings=shared if dash else shared + first.meanings,
    )


def _unnamed_power(figure: Figure) -> int:
    """What a scale such as crore has moved into the value."""
    named = re.findall(rf"{WORD_START}{POWER}{WORD_END}", figure.written.lower())
    return sum(words.POWERS[word] for word in named) % 3 if figure.scale else 0
