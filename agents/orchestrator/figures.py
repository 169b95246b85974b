"""A plan names each figure of one place in its formula, as {Q1: sales in 2024}, to save words.

Each becomes a question of its own, so that no figure can be taken for another. They share a search.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from research_core.document.plan import Proposal

_NAMED = re.compile(r"\{\s*(Q\d+)\s*:\s*([^{}]+?)\s*\}", re.IGNORECASE)


def with_a_lookup_a_figure(
    lookups: Sequence[Proposal], sums: Sequence[Proposal], reply: Sequence[str]
) -> list[Proposal]:
    """A look-up that the reply or a writer needs is kept too, as it may ask more than figures."""
    places = {lookup.label.upper(): lookup for lookup in lookups}
    figures: dict[str, dict[str, Proposal]] = {}

    def placeholder(named: re.Match[str]) -> str:
        label, name = named[1].upper(), named[2]
        if label not in places:  # an earlier question, in whose findings a model will look
            return f"{{{label}}}"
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
