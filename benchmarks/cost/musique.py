"""MuSiQue's questions with their gold plans. Each search returns the gold paragraph among five."""

import random
import re

from benchmarks.cost.jobs import (
    REFERENCE,
    RESULTS_A_SEARCH,
    TOKENS_A_RESULT,
    Job,
    Lookup,
    filled,
)
from benchmarks.cost.prose import SENTENCE_END, records
from research_core.text.ranking import relevance

MUSIQUE = "musique_train"


def musique_jobs(data, results, prose, most):
    corpus = {
        record["id"]: record | {"text": " ".join(record["text"].split())}
        for record in records(data / MUSIQUE / "corpus.jsonl")
    }
    questions = records(data / MUSIQUE / "questions.jsonl")
    stated = [
        question
        for question in questions
        if all(step["answer"] in corpus[step["doc_id"]]["text"] for step in question["steps"])
    ]
    return [_job(question, corpus, results, prose) for question in stated[:most]]


def _job(question, corpus, size, prose):
    chance = random.Random(question["id"])
    distractors = [corpus[key] for key in question["context"] if key not in question["support"]]
    lookups = []
    for step in question["steps"]:
        template = re.sub(r"#(\d+)", r"{Q\1}", step["question"])
        needs = tuple(lookups[int(number) - 1] for number in REFERENCE.findall(template))
        gold = corpus[step["doc_id"]]
        paragraphs = [gold, *_nearest(filled(template, needs), distractors)]
        chance.shuffle(paragraphs)
        tokens = TOKENS_A_RESULT[size] if size == "pages" else 0  # a paragraph is a snippet as is
        lookup = Lookup(
            number=len(lookups) + 1,
            template=template,
            needs=needs,
            answer=step["answer"],
            evidence=gold["text"],
            claim=next(
                (part for part in SENTENCE_END.split(gold["text"]) if step["answer"] in part),
                gold["text"],
            ),
            results=tuple(
                prose.result(chance, one["title"], one["title"], [one["text"]], tokens)
                for one in paragraphs
            ),
        )
        lookups.append(lookup)
    return Job(MUSIQUE, size, question["question"], tuple(lookups))


def _nearest(query, paragraphs):
    scores = relevance(query, [f"{one['title']} {one['text']}" for one in paragraphs])
    ranked = sorted(range(len(paragraphs)), key=lambda at: -scores[at])
    return [paragraphs[at] for at in ranked[: RESULTS_A_SEARCH - 1]]
