"""Pick the lines that best answer a question, without a model."""

import math
import re
from dataclasses import dataclass
from itertools import pairwise

from research_core.pages import Line, Passage
from research_core.text.english import EVERYDAY_WORDS
from research_core.text.ranking import rarities
from research_core.text.terms import names, terms

_MOST_QUOTES = 3

# A batch is too small to show which terms are rare in the language, so their kind must tell.
_EVERYDAY_TERMS = frozenset(terms(EVERYDAY_WORDS))
_EVERYDAY_WEIGHT = 0.4
_NAME_WEIGHT = 1.3
_BASE_RARITY = 0.7  # keeps a term that is in every line from counting for nothing

# A line with all of the question's terms scores 1. The other cues add at most this much.
_IN_CONTEXT = 0.4
_ADJACENT = 0.5
_ANSWER_SHAPE = 0.4
_FIRST_PASSAGE = 0.25

_MONTH = "January|February|March|April|May|June|July|August|September|October|November|December"
_COUNT = "two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|dozen|hundred|thousand|million"
# What a question asks for, and what that looks like in a line.
_ANSWER_SHAPES = [
    (re.compile(question, re.IGNORECASE), re.compile(answer))
    for question, answer in [
        (
            r"\bwhen (?:did|do|does|was|were|is|will)\b|\b(?:what|which) (?:year|date|century)",
            rf"\b(?:1\d|20)\d\d|\b(?:{_MONTH}|century|BC|AD)\b",
        ),
        (
            r"\bhow (?:many|much|long|old|far|tall|high|large|big|fast|deep)|percent|population",
            rf"\d+|\b(?i:{_COUNT})",
        ),
        (r"\b(?:who|whom|whose|where)\b|\b(?:what|which) (?:city|country|company)", r" [A-Z]\w+"),
        (r"^why\b", r"\b(?i:because|due to|reason|so that)"),
    ]
]


@dataclass(frozen=True)
class _Match:
    """What one line shares with the question."""

    text: str
    rank: int  # of the line's passage in the batch
    in_line: set[str]
    in_context: set[str]  # and not in the line
    adjacent: float  # the share of neighbouring terms that are neighbours in the line too
    has_answer_shape: bool

    @property
    def found(self) -> set[str]:
        return self.in_line | self.in_context

    def replaces(self, other: "_Match") -> bool:
        """Whether `other` is a copy, or a row of the same table that is about something else."""
        same_table = self.rank == other.rank and self.text.startswith("|")
        return self.text == other.text or (same_table and self.found > other.found)


class _Question:
    def __init__(self, text: str) -> None:
        asked = terms(text)
        self.terms = set(asked)
        self.names = names(text) & self.terms
        self.pairs = _pairs(asked)
        years = {term for term in asked if re.fullmatch(r"[12]\d{3}", term)}
        self.years = years if len(years) == 1 else set()
        self.shape = next((shape for asks, shape in _ANSWER_SHAPES if asks.search(text)), None)
        self.weights = (
            dict.fromkeys(self.terms, 1.0)
            | dict.fromkeys(self.terms & _EVERYDAY_TERMS, _EVERYDAY_WEIGHT)
            | dict.fromkeys(self.names, _NAME_WEIGHT)
        )

    def match(self, line: Line, rank: int) -> _Match:
        present = terms(line["text"])
        words = [term for term in present if term in self.terms or not term.isdigit()]
        answers = self.shape.findall(line["text"]) if self.shape else []
        return _Match(
            text=line["text"],
            rank=rank,
            in_line=self.terms.intersection(present),
            in_context=self.terms.intersection(terms(line["context"])).difference(present),
            adjacent=len(self.pairs & _pairs(words)) / max(len(self.pairs), 1),
            has_answer_shape=any(set(terms(answer)) - self.terms for answer in answers),
        )

    def is_covered_by(self, passage: list[_Match]) -> bool:
        """Whether a passage is about this question, rather than sharing a word with it."""
        found = {term for match in passage for term in match.found}
        if self.names and 2 * len(self.names & found) <= len(self.names):
            return False
        telling = self.names | (self.terms - _EVERYDAY_TERMS)
        if not found or len(found) < min(2, len(telling)):
            return False
        # Half of the question must be there. Terms that are not near one line count half.
        together = max(_share(match.found, self.weights) for match in passage)
        return (together + _share(found, self.weights)) / 2 >= 0.5


def best_lines(question: str, batch: list[Passage]) -> list[int]:
    """Up to three indexes into the batch's lines, best first; none if it misses the question."""
    asked = _Question(question)
    passages = [
        [asked.match(line, rank) for line in passage["lines"]] for rank, passage in enumerate(batch)
    ]
    if not any(map(asked.is_covered_by, passages)):
        return []
    matches = [match for passage in passages for match in passage]
    rarity = rarities([match.found for match in matches])
    weights = {
        term: weight * (rarity.get(term, 0) + _BASE_RARITY)
        for term, weight in asked.weights.items()
    }
    chosen: list[int] = []
    for index in sorted(range(len(matches)), key=lambda index: -_score(matches[index], weights)):
        match = matches[index]
        # A table's row for another year is no near answer, but a wrong one.
        other_year = match.text.startswith("|") and not asked.years <= match.found
        if (
            match.found
            and not other_year
            and not any(matches[better].replaces(match) for better in chosen)
        ):
            chosen.append(index)
        if len(chosen) == _MOST_QUOTES:
            break
    return chosen


def _score(match: _Match, weights: dict[str, float]) -> float:
    return (
        _share(match.in_line, weights)
        + _IN_CONTEXT * _share(match.in_context, weights)
        + _ADJACENT * match.adjacent
        + _ANSWER_SHAPE * match.has_answer_shape
        + _FIRST_PASSAGE / (1 + match.rank)
    )


def _pairs(sequence: list[str]) -> set[frozenset[str]]:
    """Neighbours in either order: "who wrote Dune" and "Dune was written" have the same."""
    return set(map(frozenset, pairwise(sequence)))


def _share(found: set[str], weights: dict[str, float]) -> float:
    return math.fsum(weights[term] for term in found) / math.fsum(weights.values())
