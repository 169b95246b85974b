"""Text without the differences that no marker would count: accents, case, a date's spelling."""

import re
import string
import unicodedata

import regex
from dateutil import parser

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_DATE = re.compile(
    rf"\b(?:\d{{4}}-\d\d-\d\d|\d\d?/\d\d?/\d{{2,4}}"
    rf"|(?:{_MONTH} {_DAY}|{_DAY} (?:day )?(?:of )?{_MONTH}),? \d{{4}})\b"
)
_MARKS = regex.compile(rf"[\u0300-\u036f\p{{P}}{regex.escape(string.punctuation)}]")


def tokens(text):
    """SQuAD's normalisation (no case, punctuation or articles), and accents and dates folded."""
    words = _MARKS.sub("", _DATE.sub(_spelled, _plain(text))).split()
    return [word for word in words if word not in ("a", "an", "the")]


def dates_in(text):
    return [_spelled(match) for match in _DATE.finditer(_plain(text))]


def _plain(text):
    return " ".join(unicodedata.normalize("NFKD", text).casefold().split())


def _spelled(match):
    try:
        day = parser.parse(match[0], fuzzy=True)
    except ValueError:
        return match[0]
    return f"{day.day} {day:%B} {day.year}".lower()
