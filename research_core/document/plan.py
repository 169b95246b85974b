"""Turning a proposed plan into questions of the document. The planner's labels become real ids."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter

from research_core.document.agenda import misses, pending, was_searched
from research_core.document.contents import (
    answers,
    asked_this_turn,
    complete_ids,
    id_number,
    next_question_id,
    open_by_id,
    questions_by_id,
    twin_of,
    with_ancestors,
)
from research_core.document.edits import Edits
from research_core.document.questions import (
    fill,
    goes_through_files,
    references,
    relabel,
    same_wording_key,
    with_method,
)
from research_core.document.records import Document, Method, Question, QuestionKind
from research_core.text.ranking import relevance

MAX_QUESTIONS_A_PLAN = 100
PHRASES_A_QUERY = 2


@dataclass(frozen=True)
class Proposal:
    label: str
    text: str
    kind: QuestionKind = "lookup"
    section: str = ""
    method: Method = field(default_factory=Method)

    def inputs(self) -> list[str]:
        return references(f"{self.text} {self.method.get('formula', '')}")

    def relabelled(self, ids: dict[str, str]) -> "Proposal":
        method = self.method.copy()
        if "formula" in method:
            method["formula"] = relabel(method["formula"], ids)
        if "phrases" in method:
            method["phrases"] = [relabel(phrase, ids) for phrase in method["phrases"]]
        return replace(self, text=relabel(self.text, ids), method=method)


def in_its_section(proposal: Proposal, headings: Sequence[str]) -> Proposal:
    """A question added to a report may end with its [heading]."""
    text, _, named = proposal.text.removesuffix("]").rpartition("[")
    if not (headings and text and proposal.text.endswith("]")):
        return proposal
    return replace(proposal, text=text.strip(), section=named if named in headings else "")


def file_plan(
    edits: Edits, proposals: Sequence[Proposal], reply: Sequence[str] = ()
) -> dict[str, str]:
    """Add, reword or reuse a question for each proposal, and give the id of each label.

    `reply` may name earlier questions, which are then brought up to date as well.
    """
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
        if unknown := [used for used in proposal.inputs() if used not in known]:
            edits.refuse(proposal.text, f"There is no question {unknown[0]}.")
        elif filed := _file(edits, proposal.relabelled(ids), existing.get(label)):
            ids[label] = filed
    for needed in with_ancestors(
        edits.document, [*ids.values(), *ids_of(edits.document, ids, reply)]
    ):
        question = questions_by_id(edits.document)[needed]
        # A table may lack a file that has come since.
        if needed in open_by_id(edits.document) or goes_through_files(question):
            edits.take_up(question, question["kind"])
    return ids


def ids_of(document: Document, ids: dict[str, str], labels: Sequence[str]) -> list[str]:
    """The questions that these labels name; none at all if one of them is unknown."""
    known = {question_id: question_id for question_id in questions_by_id(document)} | ids
    named = [known.get(label.strip("{} ").upper(), "") for label in labels]
    return list(dict.fromkeys(named)) if all(named) else []


def _inputs_first(edits: Edits, by_label: dict[str, Proposal]) -> list[str]:
    inputs = {
        label: [used for used in proposal.inputs() if used in by_label]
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


def _file(edits: Edits, proposal: Proposal, named: Question | None) -> str | None:
    section = proposal.section or _nearest_section(edits.document, proposal.text)
    draft = edits.draft_question(proposal.text, proposal.kind, section, proposal.method)
    draft["depends_on"] = proposal.inputs()
    twin = twin_of(edits.document, draft["question"], draft)
    if missed := next(
        (q for q in (twin, named) if q and _has_missed(edits.document, q, draft)), None
    ):
        return _search_again(edits, missed, draft)
    if twin:
        edits.take_up(twin, proposal.kind)
        return twin["id"]
    complete = complete_ids(edits.document)
    if not named or named["turn"] != draft["turn"] or named["id"] in complete:
        return edits.ask(draft)
    if named["id"] not in open_by_id(edits.document):
        edits.add({"op": "reopen", "id": named["id"], "reason": "It is asked in other words."})
    reworded = draft | {"id": named["id"]}
    if "section" in named:
        reworded["section"] = named["section"]
    return named["id"] if edits.revise(reworded) else None


def _has_missed(document: Document, question: Question, draft: Question) -> bool:
    """A draft with other inputs, or one that calculates, is a change of plan and no rewording."""
    is_same = draft["kind"] != "calculation" and set(draft["depends_on"]) <= {
        *question["depends_on"]
    }
    return is_same and question in pending(document) and bool(misses(document, question["id"]))


def _search_again(edits: Edits, missed: Question, draft: Question) -> str | None:
    """Rewording changes the words and the place of a search, and never the question."""
    query = draft["question"]
    if same_wording_key(query) == same_wording_key(missed["question"]) and "phrases" in draft:
        # A search service is sent no phrases, and would return the same pages.
        query = fill(" ".join(draft["phrases"][:PHRASES_A_QUERY]), answers(edits.document))
    again = with_method(missed, draft) | {"query": query}
    if not edits.revise(again):
        return None
    if was_searched(edits.document, again):
        edits.log_unhelpful(again["id"], "", "It repeats an earlier search, so it was not sent.")
    return again["id"]


def _nearest_section(document: Document, text: str) -> str:
    """In a report, a question added later joins the section that it is most like."""
    placed = [question for question in asked_this_turn(document) if "section" in question]
    if not placed:
        return ""
    scores = relevance(text, [f"{q['section']} {q['question']}" for q in placed])
    return placed[scores.index(max(scores))]["section"]
