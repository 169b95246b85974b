"""Reads dates, and the years that a period names."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

from research_core.quantities.figures import figures_in
from research_core.tracing.grounds import MONTH, month_number

_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<year>\d{3,4})(?![.,]?\d)"
_NAMED = rf"(?P<month>{MONTH.pattern})\.?"
_DATES = [
    re.compile(rf"(?<![\d.,]){pattern}")
    for pattern in (
        rf"{_DAY} (?:of )?{_NAMED},? {_YEAR}",
        rf"{_NAMED} {_DAY},? {_YEAR}",
        r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)(?!\d)",
        r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4})(?!\d)",
        rf"{_NAMED},? (?=\d{{4}}){_YEAR}",
    )
]
ISO_DATE = re.compile(r"\d{4}-\d\d(?:-\d\d)?")
_LENGTH = re.compile(r"[- ](?:years?|yrs?)\b", re.IGNORECASE)


def dates_in(text: str) -> Iterator[tuple[int, int, str]]:
    """The start, end and YYYY-MM-DD of each date; YYYY-MM for one without a day."""
    taken: set[int] = set()
    for match in (match for pattern in _DATES for match in pattern.finditer(text)):
        month, day = match["month"], match.groupdict().get("day")
        number = int(month) if month.isdecimal() else month_number(month)
        if match.end() not in taken:
            with suppress(ValueError):  # 31 February
                iso = date(int(match["year"]), number, int(day or 1)).isoformat()
                taken.add(match.end())
                yield match.start(), match.end(), iso if day else iso[:7]


def years_in(text: str) -> list[int]:
    """Also those of "FY19" and "2018/19"."""
    return [
        int(reading.size)
        for figure in figures_in(text)
        if figure.kind != "quantity"
        for reading in figure.readings[:2]
        if 1000 <= reading.size <= 2100
    ]


def years_apart(first: str, last: str) -> float | None:
    """From one period to another, by months if both name one. None if either has no year."""
    if not (years_in(first) and years_in(last)):
        return None
    months = [int(iso[5:7]) for text in (first, last) for *_, iso in [*dates_in(text)][-1:]]
    rest = (months[1] - months[0]) / 12 if len(months) == 2 else 0
    return max(years_in(last)) - max(years_in(first)) + rest


def lengths_in(text: str) -> list[float]:
    """The 5 of "5 years" or "five-year"."""
    return [
        float(figure.value)
        for figure in figures_in(text)
        if figure.kind == "quantity" and _LENGTH.match(text, figure.end)
    ]
