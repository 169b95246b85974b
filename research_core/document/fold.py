"""The document is the fold of its operations. Nothing here changes its arguments."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from research_core.document.operations import CloseComplete, ClosePartial, Operation
from research_core.document.queries import (
    active_findings,
    answers,
    current_turn,
    empty_document,
    evidence_by_question,
    grounds,
    open_by_id,
    questions_by_id,
)
from research_core.document.questions import fill, references
from research_core.document.records import (
    CompleteQuestion,
    Document,
    Finding,
    PartialQuestion,
    Question,
)

_OPERATIONS = TypeAdapter(list[Annotated[Operation, Field(discriminator="op")]])
_DOCUMENT = TypeAdapter(Document)


def reduce_document(document: Document, writes: Sequence[Any]) -> Document:
    """The state's reducer. A write is a list of operations, or a whole document from Studio.

    A reducer that raises breaks its thread for good, so a malformed write is skipped.
    """
    document = document or empty_document()
    for write in writes:
        with suppress(ValueError, LookupError):
            if not isinstance(write, dict):
                document = fold(document, _OPERATIONS.validate_python(write))
            elif "findings" in write:
                edited = _DOCUMENT.validate_python(empty_document() | write)
                document = _without_lost_evidence(edited, "Its evidence was removed.")
    return document


def fold(document: Document, operations: Iterable[Operation]) -> Document:
    for operation in operations:
        document = apply(document, operation)
    return document


def apply(document: Document, edit: Operation) -> Document:
    """The document after one operation that the rules allow."""
    if edit["op"] == "begin_turn":
        document = document | {"requests": [*document["requests"], edit["request"]]}
        return document | {"fresh_since": current_turn(document)} if edit.get("fresh") else document
    if edit["op"] == "add_finding":
        return _add_finding(document, edit["finding"])
    if edit["op"] == "add_evidence":
        return _add_evidence(document, edit["id"], edit["finding"])
    if edit["op"] == "withdraw":
        return _withdraw(document, edit["finding"], edit.get("outdated", False))
    if edit["op"] == "add_question" or edit["op"] == "revise_question":
        questions = open_by_id(document) | {edit["question"]["id"]: edit["question"]}
        return document | {"open_questions": list(questions.values())}
    if edit["op"] == "reopen":
        return _reopen(document, {edit["id"]}, edit["reason"])
    if edit["op"] == "close_complete" or edit["op"] == "close_partial":
        return _close(document, edit)
    if edit["op"] == "log_unhelpful":
        return document | {"unhelpful_searches": [*document["unhelpful_searches"], edit["search"]]}
    return document | {
        "reflections": [*document["reflections"], edit["reflection"]],
        "conflicts": [*document["conflicts"], *edit["conflicts"]],
    }


def _add_finding(document: Document, added: Finding) -> Document:
    document = document | {"findings": [*document["findings"], added]}
    if added["kind"] != "merged":
        return document
    merged = set(added["inputs"])
    evidence = {
        asked: [added["id"] if finding in merged else finding for finding in cited]
        for asked, cited in evidence_by_question(document).items()
    }
    return _with_evidence(document, evidence) | {
        "findings": [
            f | {"status": "superseded"} if f["id"] in merged else f for f in document["findings"]
        ]
    }


def _add_evidence(document: Document, question_id: str, finding_id: str) -> Document:
    evidence = evidence_by_question(document)
    evidence[question_id] = [*evidence.get(question_id, []), finding_id]
    return _with_evidence(document, evidence) | {
        "findings": [
            f | {"related_questions": _unique([*f["related_questions"], question_id])}
            if f["id"] == finding_id
            else f
            for f in document["findings"]
        ]
    }


def _with_evidence(document: Document, evidence: dict[str, list[str]]) -> Document:
    return document | {
        "closed_questions_complete": [
            q | {"evidence": _unique(evidence[q["id"]])}
            for q in document["closed_questions_complete"]
        ],
        "closed_questions_partial": [
            q | {"available_evidence": _unique(evidence[q["id"]])}
            for q in document["closed_questions_partial"]
        ],
    }


def _withdraw(document: Document, finding_id: str, outdated: bool) -> Document:
    status: Literal["superseded", "withdrawn"] = "superseded" if outdated else "withdrawn"
    merged = grounds(document, [finding_id])
    quotes = [(f["quote"], f["source"]) for f in merged if f["quote"]]
    gone = {
        finding_id,
        *(f["id"] for f in document["findings"] if (f["quote"], f["source"]) in quotes),
    }
    for finding in document["findings"]:  # inputs always come before what rests on them
        if gone.intersection(finding["inputs"]):
            gone.add(finding["id"])
    findings = [
        f | {"status": status} if f["id"] in gone and f["status"] != "withdrawn" else f
        for f in document["findings"]
    ]
    return _without_lost_evidence(document | {"findings": findings}, f"{finding_id} was {status}.")


def _without_lost_evidence(document: Document, reason: str) -> Document:
    citable = {finding["id"] for finding in active_findings(document)}
    conflicts = [
        conflict | {"findings": [side for side in conflict["findings"] if side in citable]}
        for conflict in document["conflicts"]
    ]
    document = document | {"conflicts": [c for c in conflicts if len(c["findings"]) > 1]}
    evidence = evidence_by_question(document)
    return _reopen(document, {q for q in evidence if not citable.issuperset(evidence[q])}, reason)


def _reopen(document: Document, question_ids: set[str], reason: str) -> Document:
    questions = questions_by_id(document)
    affected = set(question_ids)
    while more := {
        q["id"]
        for q in questions.values()
        if q["id"] not in affected and affected.intersection(q["depends_on"])
    }:
        affected |= more
    reopened = {
        q["id"]: _asked_again(q, affected, current_turn(document), reason)
        for q in questions.values()
        if q["id"] in affected
    }
    document = document | {
        "open_questions": list((open_by_id(document) | reopened).values()),
        "closed_questions_complete": [
            q for q in document["closed_questions_complete"] if q["id"] not in affected
        ],
        "closed_questions_partial": [
            q for q in document["closed_questions_partial"] if q["id"] not in affected
        ],
    }
    uncertain = {q for q in affected if affected.intersection(references(questions[q]["template"]))}
    return _refill(_unlinked(document, uncertain), affected)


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
    if "section" in old:
        question["section"] = old["section"]
    if "query" in old and affected.isdisjoint(inputs):
        question["query"] = old["query"]
    return question


def _close(document: Document, closure: CloseComplete | ClosePartial) -> Document:
    still_open = open_by_id(document)
    question = still_open.pop(closure["id"])
    document = document | {"open_questions": list(still_open.values())}
    if closure["op"] == "close_complete":
        complete = CompleteQuestion(
            **question,
            answer=closure["answer"],
            items=closure["items"],
            evidence=closure["evidence"],
            confidence=closure["confidence"],
            timestamp=closure["timestamp"],
        )
        document["closed_questions_complete"] = [*document["closed_questions_complete"], complete]
    else:
        partial = PartialQuestion(
            **question,
            partial_answer=closure["answer"],
            items=closure["items"],
            limitations=closure["limitations"],
            available_evidence=closure["evidence"],
            approximation_method=closure["method"],
            confidence=closure["confidence"],
            timestamp=closure["timestamp"],
        )
        document["closed_questions_partial"] = [*document["closed_questions_partial"], partial]
    return _refill(document, {closure["id"]})


def _refill(document: Document, changed: set[str]) -> Document:
    known = answers(document)
    return document | {
        "open_questions": [
            q | {"question": fill(q["template"], known)}
            if changed.intersection(q["depends_on"])
            else q
            for q in document["open_questions"]
        ]
    }


def _unique(ids: list[str]) -> list[str]:
    return list(dict.fromkeys(ids))
