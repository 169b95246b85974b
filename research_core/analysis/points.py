"""Turns a tagged figure into a data point. The source's word counts over the model's."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from research_core.analysis.inputs import Mention
from research_core.analysis.pad import Description
from research_core.analysis.values import Refused
from research_core.document.records import Finding
from research_core.pages import Table
from research_core.pages.sections import has_bare_amounts
from research_core.pages.tables import is_wide, write_row
from research_core.quantities.figures import figures_in
from research_core.quantities.periods import years_in
from research_core.quantities.scales import SCALES, covers, stated_scale
from research_core.quantities.units import (
    SAYS_PERCENT,
    agree,
    as_measure,
    currencies_in,
    is_percent,
    physical_unit,
    read_unit,
    word_after,
)
from research_core.tracing import untraced
from research_core.tracing.evidence import Calculation, DataPoint

LONGEST_LABEL = 120
_NAMES_A_PERIOD = re.compile(r"(?:fiscal )?year|date|period", re.IGNORECASE)
_YEAR_BEFORE = re.compile(r"\b(?:prior|previous|preceding|last|earlier|before|ago)\b")


class _Headings(NamedTuple):
    row: str
    column: list[str]  # the header cells right above
    spanning: str  # and those that reach over from the left
    caption: str
    when: str = ""  # the row's cell in a column of years or dates
    group: str = ""  # the label over a run of rows


def data_point(mention: Mention, said: Description | None, requests: Sequence[str]) -> DataPoint:
    finding = mention.finding
    if (calculation := finding.get("calculation")) and mention.value == "":
        return result_as_point(mention.tag, finding["id"], calculation)
    said = said or Description(tag=mention.tag, label="", period="", unit="")
    headings = _headings(mention)
    label = " ".join(said["label"].split())[:LONGEST_LABEL]
    unit, scale = _measure(mention, headings, said["unit"])
    if faults := untraced(f"{label} ({unit})", [finding], requests):
        raise Refused(" ".join(faults))
    return DataPoint(
        name=mention.tag,
        label=label or _own_label(mention, headings),
        finding=finding["id"],
        written=mention.written,
        value=mention.value,
        period=_period(finding, headings, said["period"].strip()[:LONGEST_LABEL], requests),
        unit=unit,
        scale=scale,
    )


def result_as_point(name: str, finding_id: str, calculation: Calculation) -> DataPoint:
    value, scale = calculation["value"], ""
    if not isinstance(value, str):
        scale = next((figure.scale for figure in figures_in(calculation["shown"], "point")), "")
        value /= SCALES[scale]
    point = DataPoint(
        name=name,
        label=calculation["series"] or calculation["label"],
        finding=finding_id,
        written=calculation["shown"],
        value=value,
        period=calculation["period"],
        unit=calculation["unit"],
        scale=scale,
    )
    return point | {"is_fraction": True} if calculation.get("is_fraction") else point


def _headings(mention: Mention) -> _Headings:
    context, quote, at = mention.finding["context"], mention.finding["quote"], mention.column
    table = Table.quoted(quote, context)
    if at is None or not table:
        return _Headings("", [], "", f"{context}\n{quote}")
    cells, header = table.rows[0], [*filter(is_wide, table.header)]
    when = [
        cell
        for row in header
        for place, (name, cell) in enumerate(zip(row, cells, strict=True))
        if place != at and _NAMES_A_PERIOD.fullmatch(name)
    ]
    column = [row[at] for row in header if row[at]]
    row, spanning = cells[0] if at else "", write_row(table.over(at))
    return _Headings(row, column, spanning, table.about, "".join(when[-1:]), table.group)


def _own_label(mention: Mention, headings: _Headings) -> str:
    if mention.column is None:
        return "" if mention.value != mention.written else mention.written
    names = [*filter(_is_name, (headings.group.rstrip(":"), headings.row, *headings.column[-1:]))]
    return ", ".join(names)[:LONGEST_LABEL] or headings.row[:LONGEST_LABEL]


def _is_name(heading: str) -> bool:
    is_period = bool(years_in(heading)) and len(heading) < 20
    return len(heading) > 1 and not is_period and not (stated_scale(heading) and len(heading) < 8)


def _period(finding: Finding, headings: _Headings, said: str, requests: Sequence[str]) -> str:
    dated = [
        text for text in (headings.when, *headings.column[::-1], headings.row) if years_in(text)
    ]
    if not said:
        heading = "".join(dated[:1])
        is_plain = len(heading) < 20 and not stated_scale(heading)
        return heading if is_plain else "–".join(map(str, dict.fromkeys(years_in(heading))))
    years = [year for text in dated for year in years_in(text)]
    if not years:
        years = years_in(f"{finding['context']}\n{finding['quote']}")
        if _YEAR_BEFORE.search(finding["quote"]):  # "up from $4 million a year earlier"
            years += [year - 1 for year in years]
    if years and years_in(said) and set(years).isdisjoint(years_in(said)):
        stated = ", ".join(map(str, dict.fromkeys(years)))
        raise Refused(f"Its source gives it for {stated}, not for {said}.")
    return "" if untraced(said, [finding], [*requests, *map(str, years)]) else said


def _measure(mention: Mention, headings: _Headings, said: str) -> tuple[str, str]:
    """The unit and the scale. A model can name a unit, but only a source can give a scale."""
    figure, finding = mention.figure, mention.finding
    if isinstance(mention.value, str):
        return "", ""
    unit, said_scale = read_unit(said)
    written = word_after(finding["quote"], replace(figure, end=mention.end)) if figure else ""
    if (
        written
        and physical_unit(written)
        and not ((figure and figure.currency) or currencies_in(unit))
    ):
        if physical_unit(unit) and not agree(unit, written):
            raise Refused(f"Its source gives it in {written}, not in {unit}.")
        unit = unit or written
    near = f"| {headings.row} | {' | '.join(headings.column)} |"
    source = f"{finding['context']}\n{finding['quote']}"
    if not figure or figure.bare:
        if is_percent(unit):
            return unit if "%" in source or SAYS_PERCENT.search(source) else "", ""
        if not unit and SAYS_PERCENT.search(near) and not stated_scale(headings.spanning):
            return "%", ""
    elif figure.percent:
        return "%", ""
    elif is_percent(unit):
        raise Refused("It is not a percentage in its source.")
    measured = as_measure(headings.row, finding["context"])
    named = currencies_in(near.replace(headings.row, measured, 1))
    own = [figure.currency] if figure and figure.currency else named
    stated = own or currencies_in(source.replace(headings.row, measured))
    for currency in currencies_in(unit)[:1]:
        if stated and not any(agree(currency, other) for other in stated):
            raise Refused(f"Its source gives it in {stated[0]}, not in {currency}.")
    scale = _scale(mention, headings, near, unit)
    if said_scale and scale and said_scale != scale:
        raise Refused(f"Its source gives it in {scale}s, not in {said_scale}s.")
    if not unit and not own and scale and not (figure and figure.scale):
        own = _currency_of_scale(headings.caption)
    return own[0] if len(own) == 1 else unit, scale


def _scale(mention: Mention, headings: _Headings, near: str, unit: str) -> str:
    figure = mention.figure
    if figure and (figure.scale or figure.kind == "ordinal"):
        return figure.scale
    names_a_year = figure and figure.kind == "year" and not mention.column
    if names_a_year or mention.column == 0 or unit.lower() in ("year", "years"):
        return ""
    if (scale := stated_scale(near)) and "except" not in near.lower():
        return scale
    counts_things = (
        unit and not currencies_in(unit) and unit.lower() not in headings.caption.lower()
    )
    quote, is_money = mention.finding["quote"], figure and figure.currency
    if mention.column is None and not is_money and has_bare_amounts(quote):
        return stated_scale(quote)  # a note on the dollars beside it is not on aircraft
    notes = f"{headings.spanning}\n{headings.caption}"
    cover = covers(notes, f"{near} {unit}", mention.written, headings.group)
    if not cover.applies or (counts_things and _currency_of_scale(headings.caption)):
        return ""
    return scale or stated_scale(notes)


def _currency_of_scale(caption: str) -> list[str]:
    """The "$" of "in millions of dollars"."""
    return currencies_in("\n".join(filter(stated_scale, caption.splitlines())))
