"""What every planner is told of the sources, and its questions with those names resolved."""

import asyncio
import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from nodes.analysis.queries import open_pages_with_tables
from nodes.run import Run
from prompts.plan import Lookup, Sum
from research_core.document.contents import id_number
from research_core.document.edits import Edits
from research_core.document.places import Places
from research_core.document.plan import Proposal
from research_core.document.records import Method, QuestionKind
from research_core.tables.binding import with_placeholders
from research_core.tables.statement import is_select, tidied
from research_core.text.addresses import addresses_in

MOST_PHRASES = 40
MOST_ADDRESSES = 100
OUT_OF_TIME = "Time ran out while the files were being indexed."
_NAMED = re.compile(r"\{\s*(Q\d+)\s*:\s*([^{}]+?)\s*\}", re.IGNORECASE)
_ONE_AMOUNT = re.compile(r"how (?:many|much) (?!.*\b(?:and|or|each|by)\b)[^,;]+", re.IGNORECASE)


async def known_places(run: Run) -> dict[str, Any]:
    """The fields of a planning request that say where it can look. Raises `TimeoutError`."""
    sources = await run.sources()
    typed = addresses_in("\n".join(run.document["requests"]))
    async with asyncio.timeout(run.model.allowance.seconds_left()):  # indexing may take long
        places = replace(await sources.places(), addresses=typed[-MOST_ADDRESSES:])
    best_files = await sources.best_files(run.document["requests"][-1], places.catalogue)
    pages = await open_pages_with_tables(run)
    offered = await sources.tables.for_planning(run.document["requests"][-1], pages)
    return {"places": places, "best_files": best_files, "tables": [t.entry for t in offered]}


def proposals_in(
    edits: Edits,
    places: Places,
    lookups: Sequence[Lookup],
    calculations: Sequence[Sum],
    *,
    about_now: bool,
    section: str = "",
    reply: Sequence[str] = (),
) -> list[Proposal]:
    """In the order of their ids. `edits` takes the refusal of a place that does not exist."""
    kind: QuestionKind = "latest" if about_now else "lookup"
    searches = [
        Proposal(each.id, each.ask.strip(), kind, section, _method(edits, places, each))
        for each in lookups
    ]
    looked_up = {(each.id, each.ask) for each in lookups}
    sums = [
        Proposal(each.id, each.ask.strip(), "calculation", section, _formula(each.formula or ""))
        for each in calculations
        if (each.id, each.ask) not in looked_up  # a weak model lists any "how many" as both
    ]
    asking = [
        proposal for proposal in _with_a_lookup_a_figure(searches, sums, reply) if proposal.text
    ]
    return sorted(
        asking, key=lambda proposal: id_number(proposal.label.partition("x")[0]) or math.inf
    )


def _formula(formula: str) -> Method:
    formula = with_placeholders(tidied(formula)) if is_select(formula) else formula
    return Method(formula=formula) if formula else Method()


def _method(edits: Edits, places: Places, lookup: Lookup) -> Method:
    method, unknown = places.resolve(lookup.where or places.typed_among(lookup.ask))
    for name in unknown:
        edits.refuse(name, "There is no such file or source: name one that is listed, or none.")
    if lookup.how != "find" and "addresses" in method:
        method["how"] = "read"  # the other kinds go through the catalogue of files
    elif lookup.how != "find" and places.catalogue.files:
        method["how"] = lookup.how
    if method.get("how") == "compare" and not _names_a_pair(places, method):
        edits.refuse(lookup.ask, "To compare, name two files in where, the older first.")
        del method["how"]
    if lookup.part and lookup.part.strip():
        method["part"] = lookup.part.strip()
    if phrases := [phrase.strip() for phrase in lookup.words if phrase.strip()]:
        method["phrases"] = phrases[:MOST_PHRASES]
    return method


def _names_a_pair(places: Places, method: Method) -> bool:
    where = method.get("where", [])
    return len(where) == 2 == len(places.catalogue.within(where))


def _with_a_lookup_a_figure(
    lookups: Sequence[Proposal], sums: Sequence[Proposal], reply: Sequence[str]
) -> list[Proposal]:
    """A formula names each figure of one place, as {Q1: sales in 2024}, to save words.

    Each becomes a question of its own, so that no figure can be taken for another. They share a
    search. A look-up that the reply or a writer needs is kept too, as it may ask more than figures.
    """
    places = {lookup.label.upper(): lookup for lookup in lookups}
    figures: dict[str, dict[str, Proposal]] = {}
    formulas = " ".join(each.method.get("formula", "") for each in sums)
    names = {(label.upper(), name.casefold()) for label, name in _NAMED.findall(formulas)}
    counts = Counter(label for label, _ in names)

    def placeholder(named: re.Match[str]) -> str:
        label, name = named[1].upper(), named[2]
        if label not in places:  # an earlier question, in whose findings a model will look
            return f"{{{label}}}"
        if counts[label] == 1 and _ONE_AMOUNT.fullmatch(places[label].text):
            return f"{{{label}}}"  # the look-up is that figure, and need not be made twice
        place, own = places[label], figures.setdefault(label, {})
        place = replace(place, method=place.method | {"figure_of": place.text})
        if not reply or place.label in reply:
            own.setdefault("", place)
        own_label = f"{label}x{len(own)}" if own else label
        figure = replace(place, label=own_label, text=f"{name} ({place.text})")
        return f"{{{own.setdefault(name.casefold(), figure).label}}}"

    for each in sums:
        if "formula" in each.method:
            each.method["formula"] = _NAMED.sub(placeholder, each.method["formula"])
    split = (figures.get(label, {"": place}).values() for label, place in places.items())
    return [*([lookup for own in split for lookup in own] if figures else lookups), *sums]
