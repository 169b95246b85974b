"""The scale that a caption or header states, and which of the figures below it that covers."""

import re
from typing import NamedTuple

from research_core.quantities import number_words as words
from research_core.quantities.number_words import CURRENCY, POWER, SHORT_POWER, WORD_END, WORD_START

SCALES = {"": 1, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}

_MONEY_OR_UNIT = rf"(?:(?:\w+\.? ){{0,2}}{CURRENCY}|pounds|shares|units|tonn?e?s)"
_STATED = re.compile(
    # "in millions", but not "in millions of homes"
    rf"\b(?:in|en|em) ?(?:{CURRENCY} ?)?(?P<a>{POWER}){WORD_END}(?! of (?!{_MONEY_OR_UNIT}))"
    # "€m", "USD million", "$000"
    rf"|{WORD_START}{CURRENCY} ?['‘]?(?P<b>{POWER}|{SHORT_POWER}|000s?)(?![\w-]|[.,]\d)"
    # "(millions)", "(in thousands of people)", "| Mio. € |", "(百万元)"
    rf"|(?:[(\[|:] ?(?:in )?|(?<!\d), )(?P<c>{POWER})\.?"
    rf"(?= ?[)\]|]| ?{CURRENCY}|[元人]|(?: of)? [^()|\n]{{1,30}}\))"
    # "Millions of dollars", "(Millions, except per share)", "Figures are millions"
    rf"|(?:^|[(:,]|\bare|\bas) ?(?P<f>{POWER})(?<=s)(?=[,)]|\.?$| of {_MONEY_OR_UNIT})"
    # "'000", "(000s)", "kEUR", "M€"
    rf"|(?<![\d])['‘(](?P<d>000)(?![\d,.])|(?<![\w.,])(?<!\d )(?P<e>[kmt])(?:€|\$|eur\b|usd\b)",
    re.IGNORECASE | re.MULTILINE,
)
_SHARES = re.compile(r"(?:average (?:\w+ ){0,3}|number of )shares\b|shares used", re.IGNORECASE)
# In "Dividends ($4.44 per share)" the amount per share is the label's own, and not the row's.
_ASIDES = re.compile(r"except[^|)]*|(?:[$€£][\d.,]+|¢) per\b", re.IGNORECASE)
_EXCEPTS = re.compile(r"except|unless", re.IGNORECASE)
_EXCEPTS_SHARES = re.compile(r"except (?:for |number of )?shares?\b", re.IGNORECASE)
_UNSCALED = re.compile(
    r"\bper (?!annum|year|month)|/ ?share|\beps\b|\bratio\b|\(years\)|\bin years\b"
    r"|\b(?:exercise|share|stock|average) price|average.{1,20}fair value",
    re.IGNORECASE,
)
COUNTS = re.compile(r"\b(?:how many|number of|(?:head)?count|employees|staff)\b", re.IGNORECASE)
_MAY_BE_UNSCALED = re.compile(rf"price|average|{COUNTS.pattern}", re.IGNORECASE)


def stated_powers(context: str) -> list[int]:
    """The powers of ten that captions or headers state, in order."""
    known = words.POWERS | words.SHORT_POWERS | {"000": 3, "000s": 3}
    return [
        3 if match["e"] in ("t", "T") else known.get(match[match.lastgroup or 0].lower(), 0)
        for match in _STATED.finditer(context.translate(words.PLAIN_SIGNS))
    ]


def stated_scale(context: str) -> str:
    """The first scale that a caption or header states ("in millions", "$'000"), or ""."""
    names = {multiplier: name for name, multiplier in SCALES.items()}
    return next((names[10**power] for power in stated_powers(context) if 10**power in names), "")


class Cover(NamedTuple):
    """Arithmetic goes by `applies`. Tracing allows the other reading too, unless it `is_sure`."""

    applies: bool
    is_sure: bool


def covers(notes: str, labels: str, written: str | None, group: str = "") -> Cover:
    """`labels` name the figure's row and column, and `group` its run of rows.

    A whole column has no `written` figure, and may hold any of the exceptions.
    """
    if stated_scale(labels) and not _EXCEPTS.search(labels):
        return Cover(applies=True, is_sure=not _UNSCALED.search(labels))
    has_exceptions = bool(_EXCEPTS.search(f"{notes}\n{labels}"))
    has_cents = written is None or bool(re.search(r"\.\d\d", written))
    if _SHARES.search(f"{group} {labels}") and not has_cents:
        return Cover(applies=not _EXCEPTS_SHARES.search(notes), is_sure=False)
    if _UNSCALED.search(_ASIDES.sub("", labels)):
        return Cover(applies=False, is_sure=has_cents)
    if has_exceptions or _UNSCALED.search(group):
        return Cover(applies=not has_cents, is_sure=False)
    return Cover(applies=True, is_sure=not _MAY_BE_UNSCALED.search(labels))
