"""A count in words, as in "the three towns", whose evidence is the things themselves."""

import re
from collections.abc import Iterable, Sequence

from research_core.pages.tables import is_row, read_row
from research_core.quantities.figures import Figure
from research_core.quantities.units import phrase_after, physical_unit
from research_core.text.terms import terms
from research_core.tracing.grounds import Ground

_SENTENCE_END = re.compile(r"[.!?:](?:\s|\Z)|\n")
_COMMA = re.compile(r"[,;] (?!and\b|or\b)")
_JOINT = re.compile(r" (?:and|or|versus|vs) ")


def longest_list(texts: Iterable[str]) -> int:
    """The most things that one of the texts names in a row."""
    return max((_items(line) for text in texts for line in _SENTENCE_END.split(text)), default=0)


def _items(line: str) -> int:
    if is_row(line):
        return sum(map(bool, read_row(line)[1:]))
    joints = len(_JOINT.findall(line))
    return 1 + (joints + len(_COMMA.findall(line)) if joints or "; " in line else 0)


def counted_otherwise(text: str, count: Figure, others: Sequence[Ground]) -> bool:
    """Whether one of the source's `others` is its own figure for what the text counts."""
    rivals = [other for other in others if other.kind == count.kind]
    # One that ends its clause counts what leads up to it, and one that stands alone, anything.
    things = phrase_after(text, count) or re.findall(r"[^\W\d]+", text[: count.start])[-4:]
    if not (things and rivals):
        return bool(rivals)
    if physical_unit(things[0]) and any(physical_unit(rival.measures) for rival in rivals):
        return True
    counted = set(terms(" ".join(things)))
    return any(counted.intersection(terms(" ".join([*r.phrase, r.label]))) for r in rivals)
