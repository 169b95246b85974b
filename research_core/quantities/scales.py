"""Reads the scale that a table's caption or header states for the figures below it."""

import re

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
