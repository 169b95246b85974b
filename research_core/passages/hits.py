"""Score each line of some pages by the query's terms in it and around it."""

import heapq
import math
import re
from collections.abc import Iterator
from functools import cache
from itertools import chain, repeat, starmap
from operator import attrgetter
from typing import NamedTuple

from research_core.pages.blocks import Block
from research_core.text.ranking import rarities
from research_core.text.terms import is_stop_term, terms

# What a term is worth by where it stands, when 1 is the line itself. Text rarely repeats its
# subject ("He married in 1794."), so labels count in full: the title, and a table's header.
_IN_A_LABEL = 1.2
_IN_LABEL_AND_LINE = 1.35
_IN_THE_HEADING = 0.7
_IN_A_NEIGHBOUR = 0.3
_IN_THE_PARAGRAPH = 0.15
_OPENING = 1.2  # a factor for the first line of a page, or of a section whose heading matches

_SPAN = re.compile(r"\b([12]\d{3}) ?(?:to|through|until|and|[-–]) ?([12]\d{3})\b")
_EACH_YEAR = re.compile(
    r"(?i)\b(?:each|every|per year|yearly|annual|years|total|sum|average|mean)\b"
)
_MOST_YEARS = 64
_MOST_HITS = 300  # more than two batches can hold

Terms = frozenset[str]
_NONE: Terms = frozenset()


class Hit(NamedTuple):
    block: Block
    position: int
    score: float
    matched: Terms = _NONE  # the query's terms that only the line itself has


class _Places(NamedTuple):
    """The query's terms in and around one line."""

    line: Terms
    label: Terms
    heading: Terms
    neighbours: Terms = _NONE
    paragraph: Terms = _NONE

    def worth(self) -> dict[str, float]:
        """Each term counts once, at its best place."""
        return (
            dict.fromkeys(self.paragraph, _IN_THE_PARAGRAPH)
            | dict.fromkeys(self.neighbours, _IN_A_NEIGHBOUR)
            | dict.fromkeys(self.heading, _IN_THE_HEADING)
            | dict.fromkeys(self.line, 1.0)
            | dict.fromkeys(self.label, _IN_A_LABEL)
            | dict.fromkeys(self.line & self.label, _IN_LABEL_AND_LINE)
        )


def best_hits(query: str, blocks: list[Block]) -> list[Hit]:
    """The lines that match, best first."""
    wanted = {language: _wanted(query, language) for language in {b.page.language for b in blocks}}

    @cache
    def found_in(text: str, language: str) -> Terms:
        return wanted[language].intersection(terms(text, language))

    matches = [[*map(found_in, b.lines, repeat(b.page.language))] for b in blocks]
    frames = {(text, b.page.language) for b in blocks for text in (b.title, b.heading, b.header)}
    weights = rarities([*chain.from_iterable(matches), *starmap(found_in, frames)])

    @cache  # the rows of a long table have few different matches
    def score(places: _Places) -> float:
        return math.fsum(weights[term] * worth for term, worth in places.worth().items())

    hits = []
    for number, (block, lines) in enumerate(zip(blocks, matches, strict=True)):
        language = block.page.language
        label = found_in(block.title, language) | found_in(block.header, language)
        heading = found_in(block.heading, language)
        above = blocks[number - 1]
        opens = number == 0 or above.page is not block.page
        opens = opens or (bool(heading) and above.heading != block.heading)
        for position, places in enumerate(_places(block, lines, label, heading)):
            opening = opens and position == 0
            if places.line or ((label or heading) and (opening or block.kind == "table")):
                value = score(places) * (_OPENING if opening else 1)
                hits.append(Hit(block, position, value, places.line - label - heading))
    return heapq.nlargest(_MOST_HITS, hits, key=attrgetter("score"))


def _wanted(query: str, language: str) -> Terms:
    telling = [term for term in terms(query, language) if not is_stop_term(term, language)]
    return frozenset([*telling, *_years_between(query)])


def _years_between(query: str) -> list[str]:
    """A question about each year of a span names only its ends."""
    span = _EACH_YEAR.search(query) and _SPAN.search(query)
    return [str(year) for year in range(int(span[1]), int(span[2]))][:_MOST_YEARS] if span else []


def _places(block: Block, lines: list[Terms], label: Terms, heading: Terms) -> Iterator[_Places]:
    if block.kind == "table":  # a row says nothing about the next one
        return (_Places(line, label, heading) for line in lines)
    paragraph = _NONE.union(*lines)
    return (
        _Places(line, label, heading, before | after, paragraph)
        for before, line, after in zip([_NONE, *lines], lines, [*lines[1:], _NONE], strict=False)
    )
