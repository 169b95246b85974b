"""Turning a proposed plan into questions of the document. The planner's labels become real ids."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter

from research_core.document.agenda import pending, was_searched
from research_core.document.edits import Edits
from research_core.document.queries import (
    current_turn,
    id_number,
    next_question_id,
    open_by_id,
    questions_by_id,
    twin_of,
    with_ancestors,
)
from research_core.document.questions import references, relabel
from research_core.document.records import Document, Question, QuestionKind
from research_core.text.ranking import relevance

MAX_QUESTIONS_A_PLAN = 100
_LABELLED = re.compile(
    r"\s*(?:(?P<label>[Qq]\d{1,6}[a-z]?)[:.)]?(?:\s+|$))?(?P<text>.*)", re.DOTALL
)


@dataclass(frozen=True)
class Proposal:
    label: str
    text: str
    kind: QuestionKind = "lookup"
    section: str = ""


def proposals_in(
    lookups: Sequence[str], calculations: Sequence[str], *, about_now: bool, section: str = ""
) -> list[Proposal]:
    """From a planner's lines, such as "Q2 Where was {Q1} born?"."""
    kinds: list[tuple[QuestionKind, Sequence[str]]] = [
        ("latest" if about_now else "lookup", lookups),
        ("calculation", calculations),
    ]
    proposals = [
        Proposal(match["label"] or "", match["text"].strip(), kind, section)
        for kind, lines in kinds
        for line in lines
        if (match := _LABELLED.match(line)) and match["text"].strip()
    ]
    return sorted(proposals, key=lambda proposal: id_number(proposal.label) or math.inf)


def in_its_section(proposal: Proposal, headings: Sequence[str]) -> Proposal:
    """A question added to a report may end with its [heading]."""
    text, _, named = proposal.text.removesuffix("]").rpartition("[")
    if not (headings and text and proposal.text.endswith("]")):
        return proposal
    return replace(proposal, text=text.strip(), section=named if named in headings else "")


def file_plan(edits: Edits, proposals: Sequence[Proposal]) -> dict[str, str]:
    """Add, reword or reuse a question for each proposal, and give the id of each label."""
    by_label: dict[str, Proposal] = {}
    first_free = id_number(next_question_id(edits.document))
    for number, proposal in enumerate(proposals, first_free):
        if len(by_label) == MAX_QUESTIONS_A_PLAN:
            edits.refuse(proposal.text, f"A plan takes at most {MAX_QUESTIONS_A_PLAN} questions.")
            break
        if by_label.setdefault(proposal.label.upper() or f"Q{number}", proposal) is not proposal:
            edits.refuse(proposal.text, "Give each question an id of its own.")
    existing = questions_by_id(edits.document)
    ids: dict[str, str] = {}
    for label in _inputs_first(edits, by_label):
        proposal = by_label[label]
        known = ids.keys() | (existing.keys() - by_label.keys())
        if unknown := [used for used in references(proposal.text) if used not in known]:
            edits.refuse(proposal.text, f"There is no question {unknown[0]}.")
        elif filed := _file(edits, proposal, relabel(proposal.text, ids), existing.get(label)):
            ids[label] = filed
    for needed in with_ancestors(edits.document, ids.values()):
        if unanswered := open_by_id(edits.document).get(needed):
            edits.take_up(unanswered, unanswered["kind"])
    return ids


def ids_of(document: Document, ids: dict[str, str], labels: Sequence[str]) -> list[str]:
    """The questions that these labels name; none at all if one of them is unknown."""
    known = {question_id: question_id for question_id in questions_by_id(document)} | ids
    named = [known.get(label.strip("{} ").upper(), "") for label in labels]
    return list(dict.fromkeys(named)) if all(named) else []


def _inputs_first(edits: Edits, by_label: dict[str, Proposal]) -> list[str]:
    inputs = {
        label: [used for used in references(proposal.text) if used in by_label]
        for label, proposal in by_label.items()
    }
    labels = list(by_label)
    if all(used in labels[:at] for at, label in enumerate(labels) for used in inputs[label]):
        return labels  # so that ids match labels wherever they can
    try:
        return list(TopologicalSorter(inputs).static_order())
    except CycleError as cycle:
        edits.refuse(" > ".join(cycle.args[1]), "These questions depend on each other.")
        return labels


def _file(edits: Edits, proposal: Proposal, template: str, named: Question | None) -> str | None:
    section = proposal.section or _nearest_section(edits.document, template)
    draft = edits.draft_question(template, proposal.kind, section)
    if twin := twin_of(edits.document, draft["question"]):
        if twin in pending(edits.document):
            _log_if_repeated(edits, twin)
        edits.take_up(twin, proposal.kind)
        return twin["id"]
    complete = {question["id"] for question in edits.document["closed_questions_complete"]}
    if not named or named["turn"] != draft["turn"] or named["id"] in complete:
        return edits.ask(draft)
    if named["id"] not in open_by_id(edits.document):
        edits.add({"op": "reopen", "id": named["id"], "reason": "It is asked in other words."})
    reworded = draft | {"id": named["id"]}
    if "section" in named:
        reworded["section"] = named["section"]
    if not edits.revise(reworded):
        return None
    _log_if_repeated(edits, reworded)
    return named["id"]


def _log_if_repeated(edits: Edits, question: Question) -> None:
    if was_searched(edits.document, question):
        edits.log_unhelpful(question["id"], "", "It repeats an earlier search, so it was not sent.")


def _nearest_section(document: Document, text: str) -> str:
    """In a report, a question added later joins the section that it is most like."""
    turn = current_turn(document)
    placed = [q for q in questions_by_id(document).values() if q["turn"] == turn and "section" in q]
    if not placed:
        return ""
    scores = relevance(text, [f"{q['section']} {q['question']}" for q in placed])
    return placed[scores.index(max(scores))]["section"]
