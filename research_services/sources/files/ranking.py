"""The parts of some files that best match a question and its phrases."""

import heapq
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import median
from typing import NamedTuple

from research_core.named_files import as_in_paths
from research_core.text.ranking import query_weights, rarity, section_score
from research_services.sources.files.index import PARTS_A_FILE, Index, Stored

# The parts with most of the query are scored in full: a few always, and more if they come close.
FEWEST_CANDIDATES, MOST_CANDIDATES = 40, 300
_CLOSE = 0.7
_BEST_FEW = 5
_MATCHING = 0.5  # a part matches if it has this share of what the best few have


class Ranked(NamedTuple):
    best: list[tuple[Stored, int]]  # each part's file and number
    matching: list[Stored]  # the file of every part that matches, best first


def rank(
    index: Index,
    files: Sequence[Stored],
    question: str,
    phrases: Sequence[str],
    count: int,
    bodies: Mapping[int, str],
) -> Ranked:
    """Only these files sway the order. Ties go by path and position, whatever was indexed first.

    `bodies` are terms that stand in for those indexed, by a part's id.
    """
    question = as_in_paths(question, (file.entry.path for file in files))
    by_id = {file.id: file for file in files}
    parts = sum(file.entry.sections for file in files)
    mean_tokens = sum(file.entry.tokens for file in files) / max(parts, 1)
    weights, held = _weighed(index, files, question, phrases, bodies)

    def place(part: int) -> tuple[str, int]:
        return by_id[part // PARTS_A_FILE].entry.path, part

    def score(part: int) -> float:
        language = by_id[part // PARTS_A_FILE].entry.language
        label, heading, body = index.terms_of(part)
        return section_score(weights[language], label, heading, bodies.get(part, body), mean_tokens)

    close = _CLOSE * max(held.values(), default=0)
    wanted = min(sum(weight >= close for weight in held.values()), MOST_CANDIDATES)
    wanted = max(wanted, FEWEST_CANDIDATES, count)
    candidates = heapq.nsmallest(wanted, held, lambda part: (-held[part], place(part)))
    best = sorted(candidates, key=lambda part: (-score(part), place(part)))[: max(count, _BEST_FEW)]
    least = _MATCHING * median(held[part] for part in best[:_BEST_FEW]) if best else math.inf
    others = {part for part in held if held[part] >= least}.difference(best)
    matching = [*best, *sorted(others, key=lambda part: (-held[part], place(part)))]
    return Ranked(
        [(by_id[part // PARTS_A_FILE], part % PARTS_A_FILE) for part in best[:count]],
        [by_id[part // PARTS_A_FILE] for part in matching],
    )


def _weighed(
    index: Index,
    files: Sequence[Stored],
    question: str,
    phrases: Sequence[str],
    bodies: Mapping[int, str],
) -> tuple[dict[str, dict[str, float]], dict[int, float]]:
    """The query's weights for each language, and how much of them each part has."""
    parts = sum(file.entry.sections for file in files)
    weights: dict[str, dict[str, float]] = {}
    held: dict[int, float] = defaultdict(float)
    running = {part: f" {' '.join(body.split())} " for part, body in bodies.items()}
    for language in sorted({file.entry.language for file in files}):
        ids = {file.id for file in files if file.entry.language == language}
        weights[language] = {}
        for phrase, weight in query_weights(question, phrases, language).items():
            holding = {*index.holding(phrase, min(ids), max(ids))}
            holding |= {part for part, body in running.items() if f" {phrase} " in body}
            found = [part for part in holding if part // PARTS_A_FILE in ids]
            weights[language][phrase] = weight = weight * rarity(len(found), parts)
            for part in found:
                held[part] += weight
    return weights, held
