"""Reads dates, and the years that a period names."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple

from research_core.quantities.figures import figures_in
from research_core.quantities.number_words import MONTH

_LANGUAGES = ("en", "de", "fr", "es", "pt", "it", "nl", "pl", "ru", "tr", "id", "zh", "ja")
_NAMES = f"{MONTH}|Sept"
_MONTH = rf"\b(?:{_NAMES}|{_NAMES.upper()})\b\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|er)?"
# Only where a date may stand. Whether it is one, and which, is for dateparser to say.
_CANDIDATE = re.compile(
    rf"(?<![\d.,])(?:{_DAY}\.?[ -](?:(?:day )?of |de )?[^\W\d]{{3,12}}\.?,?[ -](?:de )?\d{{4}}"
    rf"|{_MONTH} {_DAY},? \d{{4}}|\d{{4}}[-/年]\d\d?[-/月]\d\d?日?|\d\d?\.\d\d?\.\d{{4}}"
    r"|(?P<either_order>\d\d?[-/]\d\d?[-/]\d{4}|\d\d?/\d\d?/\d\d|\d\d-\d\d-\d\d(?!-))"
    rf"|\d\d?-{_MONTH}-\d\d|\d\d\.\d\d\.\d\d"
    rf"|(?P<no_day>{_MONTH},? \d{{4}})|(?P<no_year>{_MONTH} {_DAY}|{_DAY} (?:of )?{_MONTH}(?! \d))"
    r")(?![.,]?\d)"
)
ISO_DATE = re.compile(r"\d{4}-\d\d(?:-\d\d)?")
_LENGTH = re.compile(r"[- ](?:years?|yrs?)\b", re.IGNORECASE)


class Date(NamedTuple):
    """A part that the text leaves out is 0."""

    start: int
    end: int
    year: int
    month: int
    day: int
    ambiguous: bool = False  # 03/04/2021: the day and the month may be the other way round

    @property
    def iso(self) -> str:
        return f"{self.year:04}-{self.month:02}-{self.day:02}".removesuffix("-00")


def dates_in(text: str) -> Iterator[Date]:
    for match in _CANDIDATE.finditer(text):
        missing = "1 " if match["no_day"] else ""
        whole = missing + match[0].replace(" day ", " ") + (" 2000" if match["no_year"] else "")
        if found := _parsed(whole, _order(match)):
            year, month, day = found
            ambiguous = bool(match["either_order"]) and month != day <= 12
            yield Date(
                *match.span(), year * (not match["no_year"]), month, day * (not missing), ambiguous
            )


def _order(match: re.Match[str]) -> str:
    """Told the wrong one, dateparser would make 04/18/01 a day in 2018."""
    if match["either_order"] and int(re.split("[-/]", match[0])[1]) > 12:
        return "MDY"
    return "YMD" if match[0][:4].isdecimal() else "DMY"


@lru_cache(maxsize=4096)
def _parsed(written: str, order: str) -> tuple[int, int, int] | None:
    found = _parser(order).get_date_data(written).date_obj
    return (found.year, found.month, found.day) if found else None


@cache
def _parser(order: str) -> Any:
    # Slow to import, and many runs meet no date.
    from dateparser import DateDataParser  # type: ignore[import-untyped]

    settings = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"], "DATE_ORDER": order}
    # Finding the local zone reads files, which LangGraph's server forbids in a node.
    return DateDataParser(languages=_LANGUAGES, settings=settings | {"TIMEZONE": "UTC"})


def years_in(text: str) -> list[int]:
    """Also those of "FY19" and "2018/19"."""
    return [
        int(meaning.size)
        for figure in figures_in(text)
        if figure.kind != "quantity"
        for meaning in figure.meanings[:2]
        if 1000 <= meaning.size <= 2100
    ]


def years_apart(first: str, last: str) -> float | None:
    """From one period to another, by months if both name one. None if either has no year."""
    if not (years_in(first) and years_in(last)):
        return None
    months = [date.month for text in (first, last) for date in [*dates_in(text)][-1:]]
    rest = (months[1] - months[0]) / 12 if len(months) == 2 else 0
    return max(years_in(last)) - max(years_in(first)) + rest


def lengths_in(text: str) -> list[float]:
    """The 5 of "5 years" or "five-year"."""
    return [
        float(figure.value)
        for figure in figures_in(text)
        if figure.kind == "quantity" and _LENGTH.match(text, figure.end)
    ]
