"""Score texts against a query with BM25, and sections by the phrases that a source would print."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence, Set
from itertools import chain, pairwise

from research_core.text.terms import is_stop_term, terms

_SATURATION = 1.2  # BM25's k1: how soon repeats of a term stop counting
_LENGTH_PENALTY = 0.5  # BM25's b
_BESIDE_PHRASES = 0.3  # a term of the question, when there are phrases
_STOP_TERM = 0.2
_WHOLE_PHRASE = 1.5
# What a term adds by where it stands, when one mention in the text adds about 1.
_IN_THE_LABEL = 1.5
_IN_A_HEADING = 0.7
_IN_THE_BEST_LINE = 0.7
_AS_A_LINE = 2.0  # a phrase that is a title or a row's label, rather than a mention
_AS_A_ROW = 1.0
_AS_THE_TITLE = 1.5  # more, if it is among the first lines
_TITLE_LINES = 6
_FIGURES = re.compile(r" \d[\d.]*(?= |$)")
_AS_A_CLAUSE = 3.0  # "6.2" where it opens a line, rather than where it is referred to
_NUMBERED = re.compile(r"\D+ \d{1,3}")
_TERM_CHARACTERS_A_TOKEN = 3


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


def query_weights(question: str, phrases: Sequence[str], language: str) -> dict[str, float]:
    """The weight of each term, and of each phrase as its terms with spaces between."""
    runs = [run for phrase in phrases if (run := terms(phrase, language))]
    asked = terms(question, language)
    weights = dict.fromkeys(asked, _BESIDE_PHRASES if runs else 1.0)
    weights |= dict.fromkeys((term for run in runs for term in run), 1.0)
    weights |= {t: w * _STOP_TERM for t, w in weights.items() if is_stop_term(t, language)}
    # The 8 of "unit 8" is in many places, and means something only beside its word.
    runs = runs or [list(pair) for pair in pairwise(asked) if _NUMBERED.fullmatch(" ".join(pair))]
    return weights | {" ".join(run): _WHOLE_PHRASE for run in runs if len(run) > 1}


def section_score(
    weights: Mapping[str, float], label: str, heading: str, body: str, mean_tokens: float
) -> float:
    """BM25, and more for terms in its file's label, in its headings, or together in one line.

    The texts are terms with spaces between, and the body has a line for each of its own.
    """
    label, heading, running = (f" {' '.join(text.split())} " for text in (label, heading, body))
    length = len(running) / max(_TERM_CHARACTERS_A_TOKEN * mean_tokens, 1)
    lines = {line: _FIGURES.sub("", line) for line in body.splitlines()}
    own_lines, top = set(lines.values()), [*lines.values()][:_TITLE_LINES]
    clauses = {first for line in lines if "." in (first := line.partition(" ")[0])}
    score = math.fsum(
        weight
        * (
            saturated(running.count(f" {phrase} "), length)
            + _IN_THE_LABEL * (f" {phrase} " in label)
            + _IN_A_HEADING * (f" {phrase} " in heading)
            + (_AS_A_LINE if " " in phrase else _AS_A_ROW) * (phrase in own_lines)
            + _AS_THE_TITLE * (" " in phrase and phrase in top)
            + _AS_A_CLAUSE * (phrase in clauses)
        )
        for phrase, weight in weights.items()
    )
    return score + max((_line_score(weights, *line) for line in lines.items()), default=0)


def _line_score(weights: Mapping[str, float], line: str, without_figures: str) -> float:
    """A line with figures and no words but the query's is what was asked for."""
    found = weights.keys() & line.split()
    is_asked = line != without_figures and found.issuperset(without_figures.split())
    return (_IN_THE_BEST_LINE + _AS_A_ROW * is_asked) * math.fsum(weights[t] for t in found)
