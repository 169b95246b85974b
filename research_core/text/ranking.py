"""Score texts against a query with BM25."""

import math
from collections import Counter
from collections.abc import Sequence, Set
from itertools import chain

from research_core.text.terms import terms

_SATURATION = 1.2  # BM25's k1: how soon repeats of a term stop counting
_LENGTH_PENALTY = 0.5  # BM25's b


def relevance(query: str, texts: Sequence[str]) -> list[float]:
    """One score per text: higher is better, and 0 means that no term matches."""
    wanted = set(terms(query))
    documents = [terms(text) for text in texts]
    matches = [wanted.intersection(document) for document in documents]
    weights = rarities(matches)
    average = sum(map(len, documents)) / max(len(documents), 1)
    return [
        math.fsum(
            weights[term] * saturated(document.count(term), len(document) / average)
            for term in matched
        )
        for document, matched in zip(documents, matches, strict=True)
    ]


def rarities(matches: Sequence[Set[str]]) -> dict[str, float]:
    """The inverse document frequency of each term, given the terms found in each text."""
    counts = Counter(chain.from_iterable(matches))
    return {term: rarity(count, len(matches)) for term, count in counts.items()}


def rarity(holding: int, texts: int) -> float:
    return math.log((texts + 1) / (holding + 0.5))


def saturated(count: int, relative_length: float) -> float:
    """What `count` mentions are worth: 1 for a single one in a text of average length."""
    length = 1 - _LENGTH_PENALTY + _LENGTH_PENALTY * relative_length
    return count * (_SATURATION + 1) / (count + _SATURATION * length)
