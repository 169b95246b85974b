"""Turns digits with separators, or English number words, into numbers."""

import re
import unicodedata
from decimal import Decimal
from typing import Literal

from research_core.quantities import number_words as words

Notation = Literal["point", "comma", "unknown"]  # the decimal mark that a text uses

_GROUPED = {
    mark: re.compile(
        rf"(?!0)(?:\d{{1,3}}(?:[{mark}]\d{{3}})+|\d\d?(?:[{mark}]\d\d)+[{mark}]\d{{3}})"
    )
    for mark in ".,"
}
_SHOWS_POINT = re.compile(
    r"\d,\d{3}[,.]\d|(?<![\d.,])\d{1,3}\.\d\d?(?![.,]?\d)"
    r"|(?<!\w)[$£][1-9]\d{0,2},\d{3}(?!\d)"  # thousands in any language, as in Mexico's Spanish
)
_SHOWS_COMMA = re.compile(r"\d\.\d{3}(?:\.\d{3}|,\d)|(?<![\d.,])\d{1,3},\d\d?(?![.,]?\d)")

_UNIT, _TEN, _ORDINAL = map(words.any_of, (words.UNITS, words.TENS, words.ORDINALS))
_SMALL = rf"(?:{_TEN}(?:[- ](?:{_ORDINAL}|{_UNIT})\b)?|{_ORDINAL}|{_UNIT})\b"
_BIG = r"(?:dozen|hundred|thousand|million|billion|trillion)\b"
_BELOW_1000 = (
    rf"(?:{_SMALL}|(?:half |a quarter of )?a(?= {_BIG}))"
    rf"(?: hundred\b(?:(?: and)? {_SMALL})?| dozen\b)?"
)
_LEADING_GROUP = (
    rf"{_BELOW_1000} (?:thousand|million|billion) (?:and (?!{_BELOW_1000} {_BIG}))?(?={_SMALL})"
)
# A closing "million" is left out: it is read as a scale, just as after digits.
SPELLED = (
    rf"\b(?=[aefhnostz])(?:{_LEADING_GROUP}){{0,3}}{_BELOW_1000}"
    rf"(?: and a half| point(?: {_UNIT}\b){{1,3}})?"
    rf"|{words.WORD_START}{words.any_of(words.FOREIGN_UNITS)}(?= ?{words.POWER}{words.WORD_END})"
)
_LONGEST_PARTICLE = 5
_WORD_VALUES: dict[str, int | Decimal] = {
    **words.UNITS,
    **words.TENS,
    **words.ORDINALS,
    **words.FOREIGN_UNITS,
    "a": 1,
    "quarter": Decimal("0.25"),
    "half": Decimal("0.5"),
}


def notation_of(text: str) -> Notation:
    """Judge by the numbers that can be read in one way only, and by the language."""
    shown = len(_SHOWS_POINT.findall(text)) - len(_SHOWS_COMMA.findall(text))
    used = set(re.findall(r"\w+", text))
    # A short word with a capital is as likely a name or a code: "Los Angeles", "EST-1008".
    foreign = {word.lower() for word in used if word.islower() or len(word) > _LONGEST_PARTICLE}
    spoken = len(words.ENGLISH.intersection(map(str.lower, used)))
    spoken -= len(foreign & words.DECIMAL_COMMA_LANGUAGES)
    # Three decimals are rare, so one sign does not make them of "5,000": neither a "30,3" in
    # English, which is a reference or a list, nor the "de" of a name or a delivery "van".
    is_one_sign = (shown == -1 and spoken > 0) or (shown == 0 and spoken == -1)
    if is_one_sign and re.search(r"\d,\d{3}\b", text):
        return "point"
    lead = shown or spoken
    return "point" if lead > 0 else "comma" if lead < 0 else "unknown"


def read_digits(numeral: str, notation: Notation) -> list[Decimal]:
    """Each number that a numeral may mean, the likeliest first. None for "3.11.4" or "1,2,3"."""
    numeral = re.sub(r"[\s']", "", numeral)
    if not numeral[-1].isdecimal():
        part = Decimal(str(round(unicodedata.numeric(numeral[-1]), 3)))
        return [Decimal(numeral[:-1] or 0) + part]
    if numeral.isdecimal():
        return [Decimal(numeral)]
    with_point, with_comma = _read(numeral, ".", ","), _read(numeral, ",", ".")
    if notation == "comma":
        return with_comma + with_point
    if re.fullmatch(r"\d{4},\d{3,}", numeral):  # "2018,2019" is a list
        return []
    return (with_point or with_comma) if notation == "point" else with_point + with_comma


def _read(numeral: str, decimal_mark: str, group_mark: str) -> list[Decimal]:
    whole, _, fraction = numeral.partition(decimal_mark)
    if fraction and not fraction.isdecimal():
        return []
    if group_mark in whole and not _GROUPED[group_mark].fullmatch(whole):
        return []
    return [Decimal(f"{whole.replace(group_mark, '')}.{fraction}")]


def read_words(spelled: str) -> Decimal:
    """The number that a match of SPELLED means."""
    spelled, _, decimals = spelled.casefold().partition(" point ")
    total, group = Decimal(0), Decimal(0)
    for word in re.split(
        r"[- ]", re.sub(r"(?:\ba )?(half|quarter)(?: of)?(?: a\b)?", r"\1", spelled)
    ):
        if word in ("hundred", "dozen"):
            group *= 100 if word == "hundred" else 12
        elif word in words.POWERS:
            total, group = total + group * 10 ** words.POWERS[word], Decimal(0)
        else:
            group += _WORD_VALUES.get(word, 0)
    digits = "".join(str(words.UNITS.get(word, "")) for word in decimals.split())
    return total + group + Decimal(f"0.{digits}")
