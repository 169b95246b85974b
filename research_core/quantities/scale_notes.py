"""Which figures a note such as "in millions, except per share" covers."""

import re
from typing import NamedTuple

from research_core.quantities.scales import stated_scale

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
