"""What follows for other questions when one gains or loses its answer."""

from research_core.document.contents import (
    active_ids,
    answers,
    current_turn,
    evidence_by_question,
    open_by_id,
    questions_by_id,
)
from research_core.document.questions import fill, references, with_method
from research_core.document.records import Document, Question


def without_lost_evidence(document: Document, reason: str) -> Document:
    citable = active_ids(document)
    conflicts = [
        conflict | {"findings": [side for side in conflict["findings"] if side in citable]}
        for conflict in document["conflicts"]
    ]
    document = document | {"conflicts": [c for c in conflicts if len(c["findings"]) > 1]}
    evidence = evidence_by_question(document)
    return reopened(document, {q for q in evidence if not citable.issuperset(evidence[q])}, reason)


def reopened(document: Document, question_ids: set[str], reason: str) -> Document:
    questions = questions_by_id(document)
    affected = set(question_ids)
    while more := {
        q["id"]
        for q in questions.values()
        if q["id"] not in affected and affected.intersection(q["depends_on"])
    }:
        affected |= more
    again = {
        q["id"]: _asked_again(q, affected, current_turn(document), reason)
        for q in questions.values()
        if q["id"] in affected
    }
    document = document | {
        "open_questions": list((open_by_id(document) | again).values()),
        "closed_questions_complete": [
            q for q in document["closed_questions_complete"] if q["id"] not in affected
        ],
        "closed_questions_partial": [
            q for q in document["closed_questions_partial"] if q["id"] not in affected
        ],
    }
    uncertain = {q for q in affected if affected.intersection(references(questions[q]["template"]))}
    return refilled(_unlinked(document, uncertain), affected)


def _unlinked(document: Document, question_ids: set[str]) -> Document:
    """These questions have lost an input, so what they found may be about another subject."""
    return document | {
        "conflicts": [c for c in document["conflicts"] if c["question"] not in question_ids],
        "findings": [
            f | {"related_questions": [q for q in f["related_questions"] if q not in question_ids]}
            for f in document["findings"]
        ],
    }


def _asked_again(old: Question, affected: set[str], turn: int, reason: str) -> Question:
    inputs = references(old["template"])
    question = Question(
        id=old["id"],
        question=old["question"],
        template=old["template"],
        kind=old["kind"],
        depends_on=old["depends_on"] if old["kind"] == "calculation" else inputs,
        turn=turn,
        reopened=reason,
    )
    question = with_method(question, old)
    if "section" in old:
        question["section"] = old["section"]
    if "query" in old and affected.isdisjoint(inputs):
        question["query"] = old["query"]
    return question


def refilled(document: Document, changed: set[str]) -> Document:
    known = answers(document)
    return document | {
        "open_questions": [
            q | {"question": fill(q["template"], known, q["kind"])}
            if changed.intersection(q["depends_on"])
            else q
            for q in document["open_questions"]
        ]
    }
