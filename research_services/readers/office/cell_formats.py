"""A cell as its number format shows it, but not rounded, and with dates in one order."""

import datetime
import operator
import re
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

_SECTION = re.compile(r'(?:"[^"]*"|\\.|\[[^\]]*\]|[^;])*')
_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|(?i:general)|\.?[0#?][0#?,.]*(?:[eE][-+][0#]+)?|.')
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?\d+(?:\.\d+)?)\]")
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_COMPARISONS |= {"=": operator.eq, "<>": operator.ne}
_NOT_A_CODE = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]')


class _Pattern(NamedTuple):
    words: list[str]  # before, between and after the places for digits
    places: list[str]
    power: int  # of ten, by which the value is multiplied


def shown(value: object, number_format: str) -> str:
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        rest = f":{seconds:02}" if seconds or "s" in number_format.lower() else ""
        return f"{'-' if value.days < 0 else ''}{minutes // 60}:{minutes % 60:02}{rest}"
    if isinstance(value, datetime.datetime):
        codes = _NOT_A_CODE.sub("", number_format).lower()
        if "y" in codes and not set(codes) & set("dh"):
            return f"{value:%b %Y}" if "m" in codes else str(value.year)
        return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    number = Decimal(f"{value:.15g}").normalize()  # Excel's precision: 0.1 + 0.2 is 0.3
    return _written(number, _pattern(_section(number_format, number)))


def _section(number_format: str, number: Decimal) -> str:
    """A format has a part for positive, negative and zero values, or for each of its conditions."""
    sections = _sections(number_format)
    if _CONDITION.search(number_format):
        for section in sections:
            test = _CONDITION.search(section)
            if not test or _COMPARISONS[test[1]](number, Decimal(test[2])):
                return section
    place = 1 if number < 0 else 2 if number == 0 else 0
    own = sections[place] if place < len(sections) else sections[0]
    is_dash = number == 0 and not any(map(str.isalpha, "".join(_pattern(own).words)))
    return sections[0] if is_dash else own


@lru_cache(maxsize=1024)
def _sections(number_format: str) -> list[str]:
    return re.findall(f"({_SECTION.pattern});", f"{number_format};") or [""]


@lru_cache(maxsize=1024)
def _pattern(section: str) -> _Pattern:
    words, places, power = [""], [], 0
    for token in _TOKEN.findall(section):
        if (
            token.lstrip(".").startswith(("0", "#", "?"))
            or token.lower() == "general"
            or token == "@"
        ):
            places.append(token)
            words.append("")
            power -= 3 * (len(token) - len(token.rstrip(",")))  # "#,##0," shows thousands
        elif token.startswith("[$"):  # [$€-407] is a euro sign; [$-409] is no sign
            words[-1] += token[2:-1].partition("-")[0]
        elif token[0] not in "[_*":
            words[-1] += token.strip('"').removeprefix("\\")
            power += 2 * (token == "%")
    return _Pattern(words, places, power)


def _written(number: Decimal, pattern: _Pattern) -> str:
    words, places, power = pattern
    digits = f"{abs(number).scaleb(power):f}" if number else "0"
    if not places:
        return words[0].strip() or f"{number:f}"
    is_code = number >= 0 and digits.isdigit() and not "".join(places).strip("0#")
    if is_code and "/" not in "".join(words):  # a postcode, a phone number or an id
        digits = digits.zfill(len("".join(places).lstrip("#")))
        filled = ""
        for place, word in zip(places[:0:-1], words[:1:-1], strict=True):
            digits, filled = digits[: -len(place)], digits[-len(place) :] + word + filled
        return f"{words[0]}{digits}{words[1]}{filled}".strip()
    before, after = words[0], words[-1]
    if number < 0:  # a minus says what brackets or a colour did
        before, after = "-" + re.sub(r"[-−(]", "", before).lstrip(), after.rstrip(")- ")
    return f"{before}{digits}{after}".strip()
