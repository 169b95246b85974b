"""Pick the lines that best answer a question, without a model."""

import math
import re
from dataclasses import dataclass
from itertools import pairwise

from research_core.named_files import as_in_paths
from research_core.pages import Line, Passage
from research_core.pages.tables import is_row, read_row
from research_core.text.english import EVERYDAY_WORDS, MONTHS
from research_core.text.languages import ENGLISH, language_of
from research_core.text.ranking import rarities
from research_core.text.terms import is_stop_term, names, terms

_MOST_QUOTES = 3

# A batch is too small to show which terms are rare in the language, so their kind must tell.
_EVERYDAY_TERMS = frozenset(terms(EVERYDAY_WORDS))
_EVERYDAY_WEIGHT = 0.4
_STOP_WEIGHT = 0.1
_NAME_WEIGHT = 1.3
_BASE_RARITY = 0.2  # keeps a term that is in every line from counting for nothing

# A line with all of the question's terms scores 1. The other cues add at most this much.
_IN_CONTEXT = 0.4
_ADJACENT = 0.5
_ANSWER_SHAPE = 0.4
_IN_PASSAGE = 0.4
_FIRST_SECTION = 0.2
_SHORTEST_STEM = 5
_ROW_LABEL = 0.8

# How much of the question a passage must have. Pairs of Thai letters match by chance, and in
# most languages a stem joins fewer of a word's forms than in English.
_ENOUGH = {ENGLISH: 0.5, "th": 0.5}
_ENOUGH_ELSEWHERE = 0.4

_EXCEPTION_WITHIN = 12  # lines after its rule
_EXCEPTION = re.compile(
    r"\b(?:none of (?:this|these|that|the above)|(?:not|n['’]t|never) apply|(?:is|are) exempt"
    r"|notwithstanding the (?:above|foregoing)|(?:only|sole) exception)",
    re.IGNORECASE,
)

_YEAR_APART = re.compile(r"\b[A-Z]{2}(?=[12]\d{3}\b)")  # "FY2021", "AD1066"
_COUNT = "two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|dozen|hundred|thousand|million"
# What a question asks for, and what that looks like in a line.
_ANSWER_SHAPES = [
    (re.compile(question, re.IGNORECASE), re.compile(answer))
    for question, answer in [
        (
            r"\bwhen (?:did|do|does|was|were|is|will)\b|\b(?:what|which) (?:year|date|century)",
            rf"\b(?:1\d|20)\d\d|\b(?:{MONTHS}|century|BC|AD)\b",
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
    label_share: float  # how much of a table row's first cell the question has
    in_title: set[str]

    @property
    def found(self) -> set[str]:
        return self.in_line | self.in_context

    def replaces(self, other: "_Match") -> bool:
        """Whether `other` is a copy, or a row or a file that is about something else."""
        same_table = self.rank == other.rank and is_row(self.text)
        other_file = self.in_title > other.in_title and not self.in_title <= other.found
        return self.text == other.text or (self.found > other.found and (same_table or other_file))


class _Question:
    def __init__(self, text: str, language: str) -> None:
        self.language = language
        asked = terms(_YEAR_APART.sub(" ", text), language)
        self.terms = set(asked)
        self.stop_terms = stop_terms = {term for term in asked if is_stop_term(term, language)}
        self.common = self.terms & _EVERYDAY_TERMS if language == ENGLISH else stop_terms
        self.names = names(text, language) & self.terms - stop_terms
        self.pairs = _pairs(asked)
        years = {term for term in asked if re.fullmatch(r"[12]\d{3}", term)}
        self.years = years if len(years) == 1 else set()
        self.shape = next((shape for asks, shape in _ANSWER_SHAPES if asks.search(text)), None)
        self.weights = (
            dict.fromkeys(self.terms, 1.0)
            | dict.fromkeys(self.common, _EVERYDAY_WEIGHT if language == ENGLISH else _STOP_WEIGHT)
            | dict.fromkeys(self.names, _NAME_WEIGHT)
        )

    def match(self, line: Line, rank: int, title: str) -> _Match:
        present, around = (self._terms(text) for text in (line["text"], line["context"]))
        words = [term for term in present if term in self.terms or not term.isdigit()]
        answers = self.shape.findall(line["text"]) if self.shape else []
        return _Match(
            text=line["text"],
            rank=rank,
            in_line=self.terms.intersection(present),
            in_context=self.terms.intersection(around).difference(present),
            adjacent=len(self.pairs & _pairs(words)) / max(len(self.pairs), 1),
            has_answer_shape=any(set(terms(answer)) - self.terms for answer in answers),
            label_share=self._label_share(line["text"]),
            in_title=self.terms.intersection(terms(title, self.language)),
        )

    def _terms(self, text: str) -> list[str]:
        found = terms(text, self.language)
        return found if self.language == ENGLISH else [self._as_asked(term) for term in found]

    def _as_asked(self, term: str) -> str:
        """The question's term of which this is another form, or a compound, or a part."""
        if term in self.terms or len(term) < _SHORTEST_STEM or not term.isalpha():
            return term
        alike = (
            own
            for own in sorted(self.terms - self.common)
            if len(own) >= _SHORTEST_STEM
            and (own in term or term in own or own[:_SHORTEST_STEM] == term[:_SHORTEST_STEM])
        )
        return next(alike, term)

    def _label_share(self, text: str) -> float:
        """ "Total assets" answers a question about them, and "Total other assets" does not."""
        label, *cells = read_row(text) if is_row(text) else ("",)
        own = set(terms(re.sub(r"\([^()]*\)", " ", label), self.language))
        return len(own & self.terms) / len(own) if own and any(cells) else 0

    def is_covered_by(self, passage: list[_Match]) -> bool:
        """Whether a passage is about this question, rather than sharing a word with it."""
        found = {term for match in passage for term in match.found}
        is_english = self.language == ENGLISH
        if is_english and self.names and 2 * len(self.names & found) <= len(self.names):
            return False
        telling = self.names | (self.terms - self.common)
        if not found or len(found) < min(2, len(telling)):
            return False
        # Terms that are not near one line count half.
        together = max(_share(match.found, self.weights) for match in passage)
        enough = _ENOUGH.get(self.language, _ENOUGH_ELSEWHERE)
        return (together + _share(found, self.weights)) / 2 >= enough


def best_lines(question: str, batch: list[Passage]) -> list[int]:
    """Up to three indexes into the batch's lines, best first; none if it misses the question."""
    best = [
        passage
        for passage in batch
        if passage["source"]["address"] == batch[0]["source"]["address"]
    ]
    text = "\n".join(line["text"] for passage in best for line in passage["lines"])
    question = as_in_paths(question, (passage["source"]["title"] for passage in batch))
    asked = _Question(question, language_of(f"{question}\n{text}"))
    passages = [
        [asked.match(line, rank, passage["source"]["title"]) for line in passage["lines"]]
        for rank, passage in enumerate(batch)
    ]
    if not any(map(asked.is_covered_by, passages)):
        return []
    matches = [match for passage in passages for match in passage]
    rarity = rarities([match.found for match in matches])
    weights = {
        term: weight * (rarity.get(term, 0) + _BASE_RARITY)
        for term, weight in asked.weights.items()
    }
    places = [(passage["source"]["address"], passage["source"]["locator"]) for passage in batch]
    order = list(dict.fromkeys(places))
    around = [
        _IN_PASSAGE * _share({term for match in passage for term in match.found}, weights)
        + _FIRST_SECTION / (1 + order.index(place))
        for passage, place in zip(passages, places, strict=True)
    ]
    scores = [_score(match, weights) + around[match.rank] for match in matches]
    chosen: list[int] = []
    for index in sorted(range(len(matches)), key=lambda index: -scores[index]):
        match = matches[index]
        # A table's row for another year is no near answer, but a wrong one.
        other_year = is_row(match.text) and not asked.years <= match.found
        if (
            match.found - asked.stop_terms
            and not other_year
            and not any(matches[better].replaces(match) for better in chosen)
        ):
            chosen.append(index)
        if len(chosen) == _MOST_QUOTES:
            break
    lines = [line["text"] for passage in batch for line in passage["lines"]]
    return _with_exception(chosen, lines, [places[match.rank] for match in matches])


def _with_exception(
    chosen: list[int], lines: list[str], places: list[tuple[str, str]]
) -> list[int]:
    """A rule's exception points back at it, so it seldom shares a word with the question."""
    for best in chosen[:1]:
        for at in range(best + 1, min(best + _EXCEPTION_WITHIN, len(lines))):
            if places[at] == places[best] and _EXCEPTION.search(lines[at]):
                return list(dict.fromkeys([best, at, *chosen]))[:_MOST_QUOTES]
    return chosen


def _score(match: _Match, weights: dict[str, float]) -> float:
    return (
        _share(match.in_line, weights)
        + _IN_CONTEXT * _share(match.in_context, weights)
        + _ADJACENT * match.adjacent
        + _ANSWER_SHAPE * match.has_answer_shape
        + _ROW_LABEL * match.label_share**2 * _share(match.found, weights)
    )


def _pairs(sequence: list[str]) -> set[frozenset[str]]:
    """Neighbours in either order: "who wrote Dune" and "Dune was written" have the same."""
    return set(map(frozenset, pairwise(sequence)))


def _share(found: set[str], weights: dict[str, float]) -> float:
    return math.fsum(weights[term] for term in found) / math.fsum(weights.values())
