"""Numbers that are part of a name, as in 10-K, PEP 584 or 3M, and so state no amount."""

import re
from typing import NamedTuple

from research_core.quantities.figures import Figure
from research_core.quantities.number_words import MONTHS

_SUBSCRIPTS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")
_DIGITS = r"\d++(?:[.,]\d++)*+"
_LETTERS_FIRST = re.compile(rf"(?<![a-z])([a-z]++)[-_ ]?(?:0(?=\d))*({_DIGITS})")
_DIGITS_FIRST = re.compile(r"(?<!\d)(\d++)[-(]?([a-z])(?![a-z])")
# Any word that opens a sentence has a capital, so there it takes two to make a name.
_STEM = re.compile(
    r"(?:\b([A-Z][A-Za-z]*)-?|(?:(?<=[^\s.!?] )|(?<=&))([A-Z][A-Za-z]*) |\b([A-Z]{2,}) )\Z"
)
_ENDING = re.compile(r"-([A-Z])s?\b|\(([a-z])\)")
_OWNER = re.compile(r"(\w+)['’]s\b")
_PERIODS = ("Q", "H", "T", "FY")  # these have other wordings: "Q3" is "the third quarter"


class Name(NamedTuple):
    key: str  # the same however it is spaced or capitalised
    is_sure: bool  # that it is no amount, as its letters and digits touch


def names_in(text: str, titles: str = "") -> set[str]:
    """The key of whatever may be a name. A word of a source's title is one, as is an owner."""
    plain = text.lower().translate(_SUBSCRIPTS)
    forms = (_LETTERS_FIRST, _DIGITS_FIRST)
    keys = {"".join(parts) for form in forms for parts in form.findall(plain)}
    return keys | {*re.findall(r"[^\W_]+", titles), *_OWNER.findall(text)}


def name_at(text: str, figure: Figure) -> Name | None:
    """The name that the text uses this figure in, if any."""
    digits = re.match(_DIGITS, text[figure.start : figure.end + 16])
    if re.fullmatch(r"\d+[A-Z]", figure.written):  # its capital keeps it apart from other keys
        return Name(figure.written, is_sure=False)
    if not digits or not figure.bare or figure.kind == "year":
        return None
    if ending := _ENDING.match(text, figure.end):
        return Name(digits[0] + (ending[1] or ending[2]).lower(), is_sure=False)
    if not (stem := _STEM.search(text[max(0, figure.start - 32) : figure.start])):
        return None
    letters = stem[stem.lastindex or 0]
    if any(month.startswith(letters.title()) for month in MONTHS if len(letters) > 2):
        return None  # a date is asserted, so the user's words cannot lend it
    key = letters.lower() + re.sub(r"\A0+(?=\d)", "", digits[0])
    return Name(key, is_sure=bool(stem[1]) and letters not in _PERIODS)
