"""Units and scales: what a source states, what a model says, and how a result is shown."""

import math
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import cache, lru_cache
from itertools import takewhile
from typing import Any

from research_core.quantities.figures import Figure, figures_in
from research_core.quantities.number_words import (
    CURRENCIES,
    CURRENCY,
    PERCENT,
    POWER,
    RATES,
    WORD_END,
    WORD_START,
)
from research_core.quantities.scales import SCALES, stated_scale
from research_core.text.english import STOP_WORDS

_CURRENCY = re.compile(rf"{WORD_START}{CURRENCY}(?:{WORD_END}|(?=(?:m|bn|k)\b))", re.IGNORECASE)
_SCALE = re.compile(
    rf"(?<!per )\b(?:in )?{POWER}\b(?: of\b)?|(?<=[$€£¥]) ?(?:[kmb]|['’]?000s?)\b|['’]000s?",
    re.IGNORECASE,
)
_NO_OTHER_PP = r"(?:(?!pp)|(?=(?-i:pp) ?[)|]))"  # "(pp)" is points; "PP&E" and "pp. 3" are not
SAYS_PERCENT = re.compile(
    rf"(?<!\d)(?<!\d ){WORD_START}{_NO_OTHER_PP}{PERCENT}s?{WORD_END}", re.IGNORECASE
)
_WORD_AFTER = re.compile(
    r"(?:(?<=\d)(?:st|nd|rd|th)\b)?+(?:(?: \(\d+)?\))?[ -]?"  # or "thirty (30) days"
    r"((?:(?:square|sq|cubic|nautical|metric|degrees) )?°?[^\W\d]+"
    r"(?:(?<=m)[23]\b|/\w+| (?:per|an?) (?:hour|second))?)"
)
# How people write what pint knows by another name. It would take "C" for coulombs.
_SPELLINGS = (
    (r"\A(?:(?i:degrees) )?(?:C|[Cc]elsius|[Cc]entigrade)\Z", "°C"),
    (r"\A(?:(?i:degrees) )?(?:F|[Ff]ahrenheit)\Z", "°F"),
    (r"m2\Z", "m²"),
    (r"m3\Z", "m³"),
    (r" an? ", " per "),
)
_REST_OF_RANGE = re.compile(r"(?: to |[-–])\d[\d,.]*(?<=\d)(?= )")
_PHRASE = re.compile(r"(?:[ -][^\W\d]+){1,3}")
_RATE = "|".join(
    rf"(?P<{span}>(?:/ ?|\b(?:per|an?|each|every) ){span}\b(?! (?:ago|earlier|later|before|of))"
    rf"|\b(?:{adverbs})\b)"
    for span, adverbs in RATES.items()
)
_RATE_AFTER = re.compile(rf"(?: [^\W\d]+)?? ?(?:{_RATE})", re.IGNORECASE)
_NAMES_ITS_UNIT = re.compile(r"(?:[(,]|\bin ).*")
_LONGEST_UNIT = 40
# pint reads "in", "at" and "as" as units, and "degrees" as an angle.
_NO_UNITS = STOP_WORDS - {"t"} | {"unit", "units", "point", "points", "degree", "degrees"}
MOST_DECIMALS = 10
_DECIMALS = re.compile(r"(\w+)[ -](?:decimal|d\.?p\b)", re.IGNORECASE)
_WHOLE = re.compile(r"nearest (?:whole|integer)|no decimal", re.IGNORECASE)
_NEAREST = re.compile(r"\bnearest (\w+(?: point)?)", re.IGNORECASE)


def currencies_in(text: str) -> list[str]:
    signs = (CURRENCIES.get(word.lower(), "") for word in _CURRENCY.findall(text))
    return list(dict.fromkeys(filter(None, signs)))


def as_measure(row: str, headings: str) -> str:
    """What a row's label says of its cells' currency.

    Under "In millions", "Sales (EUR)" are in euros, and "Euro notes" need not be.
    """
    if stated_scale(row) or not (stated_scale(headings) or currencies_in(headings)):
        return row
    measure = "".join(_NAMES_ITS_UNIT.findall(row))
    for amount in figures_in(row):
        if amount.currency and word_after(row, amount) != "per":
            measure = measure.replace(amount.written, "")  # "€750 million" names a bond
    return measure


def word_after(text: str, figure: Figure) -> str:
    """What a figure counts or is measured in, if anything: "people", "km/h", "square miles"."""
    if figure.bare and re.search(r"\dm\Z", figure.written):
        return "m"
    rest = _REST_OF_RANGE.match(text, figure.end) if figure.kind == "quantity" else None
    word = _WORD_AFTER.match(text, rest.end() if rest else figure.end)
    return word[1] if word else ""


def phrase_after(text: str, figure: Figure) -> tuple[str, ...]:
    """The "large shops" of "14 large shops in town"; of "one of them", the "of"."""
    phrase = _PHRASE.match(text, figure.end)
    words = re.findall(r"\w+", phrase[0]) if phrase else []
    return tuple([*takewhile(lambda word: word not in STOP_WORDS, words)] or words[:1])


def rate_after(text: str, figure: Figure) -> tuple[str, ...]:
    """The "month" of "$700 a month" or "12 visits monthly", if there is one."""
    rate = _RATE_AFTER.match(text, figure.end)
    return (rate.lastgroup or "",) if rate else ()


@lru_cache(maxsize=256)
def rates_in(text: str) -> tuple[str, ...]:
    return tuple({rate.lastgroup or "": 0 for rate in re.finditer(_RATE, text, re.IGNORECASE)})


def is_currency(unit: str) -> bool:
    return unit in CURRENCIES.values()


def is_percent(unit: str) -> bool:
    return bool(re.fullmatch(PERCENT, unit.lower()))


def read_unit(said: str) -> tuple[str, str]:
    """A model's "USD million" is the unit "$" and the scale "million": it says USD for any "$"."""
    said = " ".join(said.split())[:_LONGEST_UNIT]
    scale = next((stated_scale(f"(${word.strip()})") for word in _SCALE.findall(said)), "")
    unit = " ".join(_SCALE.sub("", said).replace("()", "").split())
    if unit.lower().startswith(("%", "percent", "per cent")):
        return "percentage points" if "point" in unit.lower() else "%", scale
    return CURRENCIES.get(unit.lower(), unit).replace("US$", "$"), scale


def agree(unit: str, other: str) -> bool:
    """A unit that nobody stated agrees with any, and a plain "$" may be any dollar."""
    if not unit or not other or (is_percent(unit) and is_percent(other)):
        return True
    if "$" in (unit, other):
        return unit.endswith("$") and other.endswith("$")
    if unit.removesuffix("s") == other.removesuffix("s"):
        return True
    return _standard(unit) == _standard(other)


def decimals_asked(text: str) -> int | None:
    """The 1 of "to one decimal place"."""
    counts = (figure.value for count in _DECIMALS.findall(text) for figure in figures_in(count))
    return next((min(int(n), MOST_DECIMALS) for n in counts), 0 if _WHOLE.search(text) else None)


def nearest_asked(text: str) -> tuple[str, str]:
    """The unit or the scale of "to the nearest dollar" or "nearest million"."""
    return read_unit(found[1]) if (found := _NEAREST.search(text)) else ("", "")


def shown(value: float, unit: str, scale: str, decimals: int | None = None) -> str:
    """Unless told, two decimals or three digits of a small value: "-$12.6 million", "0.0516"."""
    if unit == "year" and value in range(1000, 3000):
        return f"{value:.0f}"
    size = abs(value) / SCALES[scale]
    if scale and 0 < size < 0.01:
        size, scale = abs(value), ""
    usual = 2 if size >= 1 or size < 1e-12 else 2 - math.floor(math.log10(size))
    step = Decimal(1).scaleb(-(usual if decimals is None else decimals))
    # Through its shortest digits, so that 2.675 rounds up as it does on paper.
    rounded = Decimal(f"{size:.15g}").quantize(step, ROUND_HALF_UP, Context(prec=60))
    digits = f"{rounded:,f}" if decimals is not None else f"{rounded:,f}".rstrip("0").rstrip(".")
    sign, amount = "-" if value < 0 < rounded else "", f"{digits} {scale}".strip()
    currency, per, other = unit.partition(" per ")
    if is_currency(currency) and not currency.isalpha():
        return f"{sign}{currency}{amount}{per}{other}"
    return f"{sign}{amount}%" if unit == "%" else f"{sign}{amount} {unit}".strip()


def _standard(unit: str) -> str:
    return physical_unit("pound" if unit == "£" else unit) or unit.lower().removesuffix("s")


@lru_cache(maxsize=4096)
def physical_unit(written: str) -> str:
    """One size for "km" and "kilometres", two for "mW" and "MW", and none for "people"."""
    name = written.lower() if len(written) > 4 and written.istitle() else written
    for spelling, standard in _SPELLINGS:
        name = re.sub(spelling, standard, name)
    if not re.fullmatch(r"°?[^\W\d]+(?:[ /][^\W\d]+){0,3}", name) or name in _NO_UNITS:
        return ""
    try:
        return f"{_registry().Quantity(1.0, name).to_base_units():.6g}"
    except Exception:  # pint evaluates the text, and fails in as many ways as Python does
        return ""


@cache
def _registry() -> Any:
    from pint import UnitRegistry  # slow to load, and needed only where two units differ

    return UnitRegistry()
