"""Whether the figures of a ratio may be on different bases, as far as their sources show it."""

import re
from collections.abc import Mapping
from pathlib import PurePath
from typing import NamedTuple

from research_core.document.contents import lineage
from research_core.document.records import Finding
from research_core.document.wording import is_ratio
from research_core.pages import Table
from research_core.quantities.figures import figures_in
from research_core.text.terms import words

_MONTHS_IN = {"week": 12 / 52, "month": 1, "quarter": 3, "year": 12}
_SPAN = re.compile(rf"(?:(\w+)[- ])?({'|'.join(_MONTHS_IN)})s?\b(?![- ](?:end|to|over|on)\b)", re.I)


class _Cell(NamedTuple):
    row: tuple[str, str]  # its label, and the one over its run of rows
    table: frozenset[str]  # the words above it, so that a table for each year counts as one
    months: int | None  # that its column covers
    name: str


def mixed_bases(findings: Mapping[str, Finding], ratio: Finding) -> list[str]:
    """The files, or else the tables and columns, that differ. Empty if nothing suggests it."""
    if not ("calculation" in ratio and is_ratio(ratio["calculation"]["formula"])):
        return []
    under = lineage(findings, [ratio["id"]])
    sources = [source for finding in under if (source := finding["source"])]
    files = dict.fromkeys(source["address"] for source in sources if source["origin"] == "files")
    if len(files) > 1:
        return [PurePath(address).name for address in files]
    points = [p for f in under if "calculation" in f for p in f["calculation"]["points"]]
    quoted = [(findings[p["finding"]], p["written"]) for p in points if p["finding"] in findings]
    cells = [cell for finding, written in quoted if (cell := _cell(finding, written))]
    mixed = (one.name for one in cells if any(_differ(one, other) for other in cells))
    return list(dict.fromkeys(mixed))


def _differ(one: _Cell, other: _Cell) -> bool:
    """One measure out of two tables may have been recast in one of them."""
    is_other_span = bool(one.months and other.months and one.months != other.months)
    return is_other_span or (one.row == other.row and one.table != other.table)


def _cell(finding: Finding, written: str) -> _Cell | None:
    table, source = Table.quoted(finding["quote"], finding["context"]), finding["source"]
    if not (table and source):
        return None
    label, *values = table.rows[0]
    at = next((at for at, value in enumerate(values, 1) if written in value), 0)
    column = " ".join(table.over(at))
    above = frozenset(filter(str.isalpha, words(finding["context"])))
    where = ", ".join(filter(None, [column, source["locator"]]))
    months = _months(column) or _months(table.about)
    row = label.casefold(), " ".join(filter(str.isalpha, words(table.group)))
    return _Cell(row, above, months, f"{label} ({where})" if where else label)


def _months(heading: str) -> int | None:
    """The 3 of "Three months ended", if that is its only span."""
    spans = set()
    for before, unit in _SPAN.findall(heading):
        count = [figure.value for figure in figures_in(before) if figure.kind == "quantity"]
        spans.add(round(float(count[0] if count else 1) * _MONTHS_IN[unit.lower()]))
    return spans.pop() if len(spans) == 1 else None
