"""Words a query's result: its headers, its cells, and what was left out of it."""

import datetime
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import TypedDict

from research_core.quantities.scales import covers, stated_scale
from research_core.quantities.units import is_currency
from research_core.tables.columns import ROW, TEXT, Column
from research_core.tables.statement import Node, arguments, literal, nodes
from research_core.tables.totals import OddRow, is_numeric
from research_core.text.plain import abridged, counted
from research_core.tracing.evidence import Query

_KEEPING_THE_UNIT = frozenset(
    ("sum", "avg", "mean", "min", "max", "median", "round", "abs", "first", "last", "any_value")
) | {"quantile_cont", "quantile_disc", "arg_max", "arg_min", "max_by", "min_by", "stddev"}
_OF_PERCENT = frozenset(("percent", "percentage", "pct", "share", "margin", "growth"))
_NOT_PERCENT = frozenset(("per", "point", "points", "pp", "index", "cents"))
_MOST_DECIMALS = 6  # a number with more was never rounded, and is shown with fewer
_LEFT_OUT = {
    "total": "Left out as a total",
    "header": "Left out as a header",
    "note": "Left out as a note",
    "wide": "Left out for having more cells than the header",
    "unsure": "Counted, as it looks like a total but its figures do not add up to one",
}


class Queried(TypedDict):
    """A result, with what speaks against filing it as it is."""

    query: Query
    doubts: list[str]  # texts that were sought and are in no cell, each with the column's values
    guesses_order: bool  # it reads dates whose order of day and month the table leaves open
    meets_empty_cells: bool


@dataclass(frozen=True)
class Loaded:
    """What is known of a table once all its cells have been typed."""

    columns: Sequence[Column]
    rows: int  # with the odd ones
    odd: Sequence[OddRow]
    empty: Mapping[str, int]  # cells of each typed column
    unread: Mapping[str, tuple[int, str]]  # how many are not of its type, and one of them
    caption: str = ""

    def named(self, names: set[str]) -> list[Column]:
        """The columns that a statement with these words may use."""
        return [c for c in self.columns if names & {c.name, c.name + TEXT, c.header.lower()}]


def sources_of(
    items: Sequence[Node], tree: Node, columns: Mapping[str, Column]
) -> list[Column | None]:
    """For each item of the result, the column whose unit it has."""
    # A name that the statement defines may hide the column of that name.
    renamed = {n["alias"].lower() for n in nodes(tree) if n.get("alias") and n not in items}
    known = {name: column for name, column in columns.items() if name not in renamed}
    return [_source_of(item, known) for item in items]


def _source_of(item: Node, columns: Mapping[str, Column]) -> Column | None:
    if item.get("class") == "COLUMN_REF":
        return columns.get(item["column_names"][-1].lower())
    name, inputs = item.get("function_name", "").lower(), arguments(item)
    if name in ("+", "-"):
        sources = [_source_of(side, columns) for side in inputs]
        units = {source and source.unit for source in sources}
        return sources[0] if len(units) == 1 and units.isdisjoint([None, "", "%"]) else None
    return _source_of(inputs[0], columns) if name in _KEEPING_THE_UNIT and inputs else None


def unit_of(item: Node, name: str, source: Column | None, tree: Node) -> str:
    """A hundred times something is in percent if its name agrees: it may be an index, or cents."""
    if source:
        return source.unit
    defined = {node["alias"].lower(): node for node in nodes(tree) if node.get("alias")}
    if item.get("class") == "COLUMN_REF":
        item = defined.get(item["column_names"][-1].lower(), item)
    words = set(re.split(r"[\W_]+", name.lower()))
    is_named_so = words & _OF_PERCENT and words.isdisjoint(_NOT_PERCENT)
    return "%" if is_named_so and _is_times_100(item) else ""


def _is_times_100(item: Node) -> bool:
    name, inputs = item.get("function_name", "").lower(), arguments(item)
    if name == "*":
        return any(literal(side, "INTEGER", "NUMERIC") in ("100", "100.0") for side in inputs)
    return name in {"/", *_KEEPING_THE_UNIT} and bool(inputs) and _is_times_100(inputs[0])


def scale_of(column: Column, table: Loaded) -> str:
    """What the caption states for a column of amounts, unless its header has a scale."""
    is_amount = is_numeric(column) and not is_label(column.name, column, True)
    if not is_amount or "%" in column.unit + column.header + table.caption:
        return ""
    is_covered = covers(table.caption, column.header, written=None).applies
    return stated_scale(table.caption) if is_covered and not stated_scale(column.header) else ""


def heading(name: str, source: Column | None, scales: Mapping[str, str]) -> str:
    words, scale = _heading(name, source), scales.get(source.name) if source else ""
    return f"{words} (in {scale}s)" if scale and scale != stated_scale(words) else words


def _heading(name: str, source: Column | None) -> str:
    """A column without a name is called by its expression, whose constants have no source."""
    if source and name.lower() == source.name:
        return source.header or name
    if not re.fullmatch(r"[\w %$€£/-]+", name):
        name = re.sub(r"'[^']*'|\b\d[\d.e]*", "", name).replace("count_star", "count")
        name = " ".join(re.findall(r"\w+", name))
    words = "Row" if name == ROW else name.replace("_", " ").strip()
    measure = re.search(r"\(.*\)|%", source.header) if source else None
    return f"{words} {measure[0]}" if measure else words


def is_label(name: str, source: Column | None, is_selected: bool) -> bool:
    """Whether whole numbers are years or ids, which take no commas and make no chart."""
    words = set(re.split(r"[\W_]+", name.lower()))
    is_named_so = not words.isdisjoint(("year", "month", "quarter", "id", "zip", "code", "row"))
    return is_named_so and (is_selected or not source) and not words & {"count", "total", "per"}


def is_plain(source: Column | None) -> bool:
    """Whether the table writes it whole and without commas, as it would an order's number."""
    return bool(source and all(f.is_plain and f.is_whole for f in source.numbers.values()))


def shown_column(values: Sequence[object], unit: str, ungrouped: bool) -> list[str]:
    """If one figure has cents, all have."""
    has_cents = any(re.search(r"\.\d\d$", shown(v)) for v in values if isinstance(v, float))
    return [shown(value, unit, ungrouped, has_cents) for value in values]


def shown(value: object, unit: str = "", ungrouped: bool = False, has_cents: bool = False) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float | Decimal):
        return _figure(value, unit, not ungrouped, has_cents) if math.isfinite(value) else ""
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    if isinstance(value, list | tuple):
        return "; ".join(shown(item, unit, ungrouped) for item in value)
    if isinstance(value, dict):
        return "; ".join(f"{shown(key)}: {shown(item)}" for key, item in value.items())
    return " ".join(str(value).split())


def amount(value: object, is_label: bool) -> float | None:
    if is_label or isinstance(value, bool) or not isinstance(value, int | float | Decimal):
        return None
    return float(value) if math.isfinite(value) else None


def _figure(value: int | float | Decimal, unit: str, grouped: bool, has_cents: bool) -> str:
    number = Decimal(f"{value:.15g}").normalize() if isinstance(value, float) else Decimal(value)
    is_money = is_currency(unit)
    decimals = max(0, -int(number.as_tuple().exponent))
    if decimals > _MOST_DECIMALS:
        is_brief = (is_money or unit == "%") and abs(number) >= 1
        decimals = 2 if is_brief else max(4, 3 - number.adjusted())
        number = Decimal(f"{number:.{decimals}f}").normalize()
        decimals = max(0, -int(number.as_tuple().exponent))
    decimals = max(2, decimals) if has_cents or (is_money and decimals) else decimals
    sign = "-" if number < 0 else ""
    digits = f"{number.copy_abs():{',' if grouped else ''}.{decimals}f}"
    if is_money and not unit.isalpha():
        return f"{sign}{unit}{digits}"
    return f"{sign}{digits}{unit if unit == '%' else f' {unit}'}".strip()


def notes_on(
    table: Loaded, used: Sequence[Column], odd: Sequence[OddRow], is_listed: bool
) -> Iterator[str]:
    """A result that lists every row shows its empty cells, and so leaves none out."""
    for reason, words in _LEFT_OUT.items():
        if rows := [row for row in odd if row.reason == reason]:
            named = [f"{r.number} ({abridged(r.label)})".removesuffix(" ()") for r in rows[:3]]
            more = f" and {len(rows) - 3:,} more" if len(rows) > 3 else ""
            yield f"{words}: {'rows' if len(rows) > 1 else 'row'} {', '.join(named)}{more}."
    for column in used:
        name = f"“{column.header or column.name}”"
        if column.doubt:
            yield f"{name} {column.doubt}."
        if column.remarked:
            yield f"In {name}, a cell such as “{abridged(column.remarked)}” counts as its number."
        count, example = table.unread.get(column.name, (0, ""))
        number = "single number" if re.search(r"\d", example) else "number"
        lacking = f"no {number if is_numeric(column) else 'date'}, such as “{abridged(example)}”"
        cells = [f"{counted(count, 'cell')} with {lacking}"] if count else []
        if (empty := table.empty.get(column.name)) and not is_listed:
            cells.append(counted(empty, "empty cell"))
        if cells:
            yield f"Left out of {name}: {', and '.join(cells)}."
