"""Made-up towns, and a scripted model that reads about them."""

import json
import random
from itertools import permutations

from benchmarks.tokens import count_tokens
from tests.lab import page

SYLLABLES = ["ka", "lor", "mi", "ven", "to", "sar", "du", "bel", "ni", "gro", "fa", "rel"]
SIGHTS = ["market", "harbour", "mill", "chapel", "school", "bridge", "orchard", "station"]
COUNTS = ["The census of", "The register of", "A survey of", "The yearbook of"]


def town(lab, number):
    """Teach the lab a town, whose page gives four findings, and return the question about it."""
    rng = random.Random(number)
    name = "".join(SYLLABLES[number // 12**place % 12] for place in range(3)).capitalize()
    people = f"{rng.randrange(10_000, 99_000):,}"
    sentences = [
        f"Visitors to {name} often walk from the {' to the '.join(rng.sample(SIGHTS, 3))}."
        for _ in range(60)
    ]
    at = rng.randrange(len(sentences))
    sentences[at:at] = [
        f"{count} {name} counted {people} people who live there." for count in COUNTS
    ]
    question = f"How many people live in {name}?"
    lab.knows(question, "", people)
    lab.pages[question] = [page(" ".join(sentences), name, f"https://towns.example/{name}")]
    return question


def near_misses(question):
    """Four more results, which share the question's words and do not answer it."""
    name, rng = question.split()[-1].rstrip("?"), random.Random(question)
    sentences = [
        f"Many people who live in {name} work between the {one} and the {other}."
        for one, other in rng.sample(list(permutations(SIGHTS, 2)), 48)
    ]
    return [
        page(" ".join(sentences[at::4]), f"Life in {name}", f"https://life{at}.example/{name}")
        for at in range(4)
    ]


def prompt_tokens(call):
    """Instructions, prompt and schema."""
    schema = json.dumps(call.body.get("response_format", ""), separators=(",", ":"))
    return count_tokens(call.system + call.prompt + schema)
