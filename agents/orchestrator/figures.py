"""A plan names each figure of one place in its formula, as {Q1: sales in 2024}, to save words.

Each becomes a question of its own, so that no figure can be taken for another.
"""

import re
from collections.abc import Sequence

from prompts.plan import Lookup, Sum

_NAMED = re.compile(r"\{\s*(Q\d+)\s*:\s*([^{}]+?)\s*\}", re.IGNORECASE)


def with_a_lookup_a_figure(
    lookups: Sequence[Lookup], calculations: Sequence[Sum]
) -> tuple[list[Lookup], list[Sum]]:
    places = {lookup.id.upper(): lookup for lookup in lookups}
    figures: dict[str, dict[str, Lookup]] = {}

    def placeholder(named: re.Match[str]) -> str:
        label, name = named[1].upper(), named[2]
        if label not in places:  # an earlier question, in whose findings a model will look
            return f"{{{label}}}"
        place, own = places[label], figures.setdefault(label, {})
        # The first keeps the id, which `reply` may name.
        fields = {"id": f"{label}x{len(own)}" if own else label, "ask": f"{name} ({place.ask})"}
        return f"{{{own.setdefault(name.casefold(), place.model_copy(update=fields)).id}}}"

    sums = [
        each.model_copy(update={"formula": _NAMED.sub(placeholder, each.formula or "") or None})
        for each in calculations
    ]
    split = (figures.get(label, {"": place}).values() for label, place in places.items())
    return [lookup for own in split for lookup in own] if figures else list(lookups), sums
