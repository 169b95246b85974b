"""What can be done next, worked out from the document without a model."""

from collections import Counter
from itertools import islice

from research_core.document.contents import (
    active_findings,
    answers,
    asked_this_turn,
    current_turn,
    evidence_for,
    findings_about,
    missed_this_turn,
    questions_by_id,
    twin_of,
)
from research_core.document.edits import RESTS_ON_PARTIAL, Edits
from research_core.document.questions import (
    Answers,
    expand,
    for_each,
    method_of,
    references,
    repeats,
    same_wording_key,
    search_of,
    with_scope,
)
from research_core.document.records import Document, Item, Part, Question, UnhelpfulSearch
from research_core.text.terms import terms

MAX_REPEATS = 100
SHORT_LIST = 8
BARREN_ROUNDS = 2  # without a new finding or answer, after which nothing more is planned
CALCULATION_ATTEMPTS = 2
LONG_DOCUMENT = 100  # findings; about what an orchestrator's prompt holds


def pending(document: Document) -> list[Question]:
    """This turn's open questions, less those that were set aside."""
    turn = current_turn(document)
    return [q for q in document["open_questions"] if q["turn"] == turn and not q.get("parked")]


def misses(document: Document, question_id: str) -> list[UnhelpfulSearch]:
    return [s for s in missed_this_turn(document) if question_id in s["related_questions"]]


def was_searched(document: Document, question: Question) -> bool:
    """The same words in another order, or with other small words, are the same search."""
    tried = [
        set(terms(search.get("searched", search["query"])))
        for search in misses(document, question["id"])
    ]
    return bool(tried) and set(terms(search_of(question, answers(document)))) in tried


def ready_searches(document: Document) -> list[Question]:
    return [
        question
        for question in _with_known_inputs(document)
        if not repeats(question) and not was_searched(document, question)
    ]


def share_a_search(one: Question, other: Question) -> bool:
    """As the figures of one table do."""
    is_same_place = one["turn"] == other["turn"] and method_of(one) == method_of(other)
    return "figure_of" in one and is_same_place


def each_search_once(document: Document, ready: list[Question]) -> list[Question]:
    """One reader is asked for all figures of a place. Any that it leaves get a search each."""
    waiting = {question["id"] for question in ready if not misses(document, question["id"])}
    figures = [q for q in questions_by_id(document).values() if "figure_of" in q]
    tried = [figure for figure in figures if figure["id"] not in waiting]
    chosen: list[Question] = []
    for question in ready:
        is_served = any(share_a_search(question, other) for other in chosen)
        if not is_served or any(share_a_search(question, other) for other in tried):
            chosen.append(question)
    return chosen


def ready_calculations(document: Document) -> list[Question]:
    """Calculations whose inputs are each closed or given up on, and not all given up on."""
    closed = answers(document)
    return [
        question
        for question in pending(document)
        if question["kind"] == "calculation"
        and question.get("attempts", 0) < CALCULATION_ATTEMPTS
        and all(used in closed or misses(document, used) for used in question["depends_on"])
        and (not question["depends_on"] or any(used in closed for used in question["depends_on"]))
    ]


def blocked(document: Document) -> list[Question]:
    """Look-ups that wait for a value from a question that closed without one."""
    known = answers(document)
    return [
        question
        for question in pending(document)
        if question["kind"] != "calculation"
        and any(known.get(used) == [] for used in references(question["template"]))
    ]


def has_duplicates(document: Document) -> bool:
    """Whether a long document says again, in this turn, what it has already said."""
    findings = [f for f in active_findings(document) if not f.get("in_table")]
    if len(findings) < LONG_DOCUMENT:
        return False
    asked = {question["id"] for question in asked_this_turn(document)}
    said = Counter(same_wording_key(finding["content"]) for finding in findings)
    return any(said[same_wording_key(f["content"])] > 1 for f in findings_about(document, asked))


def bookkeeping(document: Document, *, giving_up: bool = False) -> Edits:
    """Edits that follow from the answers so far: opening a repeat's parts, and gathering them.

    With `giving_up`, a repeat no longer waits for the parts whose searches found nothing.
    """
    edits = Edits(document)
    for question in _with_known_inputs(document):
        if not repeats(question) and (over := _list_in(question, answers(document))):
            edits.revise(question | {"template": for_each(question["template"], over)})
        elif not repeats(question):
            _copy_twin(edits, question)
        elif "parts" not in question:
            _open_parts(edits, question)
        else:
            _gather(edits, question, giving_up)
    return edits


def _with_known_inputs(document: Document) -> list[Question]:
    known = answers(document)
    return [
        question
        for question in pending(document)
        if question["kind"] != "calculation"
        and all(known.get(used) for used in references(question["template"]))
    ]


def _list_in(question: Question, known: Answers) -> str | None:
    """A planner cannot know that an answer will be a list, and no search takes a list well."""
    named = [used for used in question["depends_on"] if f"{{{used}}}" in question["template"]]
    lists = [used for used in named if len(known[used]) > 1]
    short = len(lists) == 1 and len(known[lists[0]]) <= SHORT_LIST
    return lists[0] if short else None


def _copy_twin(edits: Edits, question: Question) -> None:
    """Filling in an answer can turn a question into one that is already answered."""
    if not question["depends_on"] or "reopened" in question or question["kind"] == "latest":
        return
    key = same_wording_key(with_scope(question["question"], question))
    for twin in edits.document["closed_questions_complete"]:
        is_recent = twin["turn"] >= edits.document.get("fresh_since", 0)
        if is_recent and same_wording_key(with_scope(twin["question"], twin)) == key:
            edits.close(question["id"], twin["items"], twin["evidence"])
            return


def _open_parts(edits: Edits, question: Question) -> None:
    parts: list[Part] = []
    method = method_of(question)
    if "phrases" in method:  # one that names the list would be filled with all of its items
        method["phrases"] = [phrase for phrase in method["phrases"] if not references(phrase)]
    for key, wording in islice(expand(question["template"], answers(edits.document)), MAX_REPEATS):
        draft = edits.draft_question(wording, question["kind"], question.get("section", ""), method)
        twin = twin_of(edits.document, wording, method)
        if twin:
            edits.take_up(twin, question["kind"])
        if asked := twin["id"] if twin else edits.ask(draft):
            parts.append(Part(key=key, id=asked))
    depends_on = list(dict.fromkeys([*question["depends_on"], *(part["id"] for part in parts)]))
    edits.revise(question | {"parts": parts, "depends_on": depends_on})


def _gather(edits: Edits, question: Question, giving_up: bool) -> None:
    document, parts = edits.document, question["parts"]
    known, questions = answers(document), questions_by_id(document)
    waiting = [questions[part["id"]] for part in parts if part["id"] not in known]
    hopeless = [part for part in waiting if part.get("parked") or was_searched(document, part)]
    if waiting and not (giving_up and waiting == hopeless):
        return
    items = [
        Item(key=part["key"], value=item["value"])
        for part in parts
        for item in known.get(part["id"], [])
    ]
    asked_for = sum(1 for _ in islice(expand(question["template"], known), MAX_REPEATS + 1))
    limitations = ["Not every item of the list was looked up."] if asked_for > len(parts) else []
    evidence = evidence_for(document, [part["id"] for part in parts])
    edits.close(
        question["id"], items, evidence, limitations or ([] if items else [RESTS_ON_PARTIAL])
    )
