"""What the research document refuses, and why. The reasons are written for a model to act on."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date

from research_core.document.operations import CloseComplete, ClosePartial, Operation
from research_core.document.queries import (
    answers,
    evidence_for,
    findings_by_id,
    grounds,
    open_by_id,
    questions_by_id,
    twin_of,
    weakest_confidence,
    with_ancestors,
)
from research_core.document.questions import references
from research_core.document.records import Document, Finding, Question
from research_core.tracing import untraced, untraced_in_question

Reasons = Iterator[str]


def refusal(document: Document, operation: Operation) -> str | None:
    """The first rule that the operation breaks, or None."""
    return next(_broken_rules(document, operation), None)


def statement_faults(
    document: Document, text: str, cited: Sequence[str], given: Sequence[str] = ()
) -> list[str]:
    """The one check on what a model writes: its ids exist and its figures are in the evidence."""
    return [*_uncitable(document, cited)] or untraced(
        text, grounds(document, cited), [*document["requests"][-1:], *given]
    )


def question_faults(document: Document, text: str) -> list[str]:
    """A question asserts nothing, but is shown, so it may not carry an invented figure either."""
    year = date.today().year
    if not untraced_in_question(text, [], document["requests"], year):
        return []  # the usual case, without reading every finding
    return untraced_in_question(text, document["findings"], document["requests"], year)


def rejected_quotes(document: Document) -> set[tuple[str, str]]:
    """Each quote that the user rejected, with its address."""
    return {
        (finding["quote"], source["address"])
        for finding in document["findings"]
        if finding["status"] == "withdrawn" and (source := finding["source"])
    }


def _broken_rules(document: Document, edit: Operation) -> Reasons:
    if edit["op"] == "add_finding":
        yield from _finding_rules(document, edit["finding"])
    elif edit["op"] == "add_evidence":
        yield from _unknown(document, [edit["id"]])
        yield from _uncitable(document, [edit["finding"]])
    elif edit["op"] == "withdraw":
        if not (finding := findings_by_id(document).get(edit["finding"])):
            yield f"There is no finding {edit['finding']}."
        elif finding["status"] == "withdrawn":
            yield f"{edit['finding']} is already withdrawn."
    elif edit["op"] == "add_question":
        if edit["question"]["id"] in questions_by_id(document):
            yield f"{edit['question']['id']} is taken."
        yield from _question_rules(document, edit["question"])
    elif edit["op"] == "revise_question":
        yield from _not_open(document, edit["question"]["id"])
        yield from _question_rules(document, edit["question"])
    elif edit["op"] == "reopen":
        yield from _unknown(document, [edit["id"]])
        if edit["id"] not in answers(document):
            yield f"{edit['id']} is already open."
        if not edit["reason"].strip():
            yield "Reopening takes a reason."
    elif edit["op"] == "close_complete" or edit["op"] == "close_partial":
        yield from _closure_rules(document, edit)
    elif edit["op"] == "log_unhelpful":
        yield from _unknown(document, edit["search"]["related_questions"])
    elif edit["op"] == "reflect":
        yield from _unknown(document, edit["reflection"]["related_questions"])
        for conflict in edit["conflicts"]:
            yield from _unknown(document, [conflict["question"]])
            yield from _uncitable(document, conflict["findings"])


def _finding_rules(document: Document, finding: Finding) -> Reasons:
    if finding["id"] in findings_by_id(document):
        yield f"{finding['id']} is taken."
    if not finding["content"].strip():
        yield "A finding must say something."
    yield from _unknown(document, finding["related_questions"])
    yield from _uncitable(document, finding["inputs"])
    if finding["kind"] == "quoted":
        if not finding["quote"] or not finding["source"]:
            yield "A finding needs a quote and its source."
        elif (finding["quote"], finding["source"]["address"]) in rejected_quotes(document):
            yield "The user rejected that quote."
    elif not finding["inputs"]:
        yield f"A {finding['kind']} finding needs inputs."
    elif finding["confidence"] != weakest_confidence(document, finding["inputs"]):
        yield f"A {finding['kind']} finding takes its weakest input's confidence."
    if finding["kind"] != "merged":
        yield from untraced(finding["content"], [finding], document["requests"][-1:])
        return
    if len(set(finding["inputs"])) < 2:
        yield "Merging takes two findings or more."
    if any(set(c["findings"]) & set(finding["inputs"]) for c in document["conflicts"]):
        yield "A finding in a conflict cannot be merged."
    yield from statement_faults(document, finding["content"], finding["inputs"])


def _question_rules(document: Document, question: Question) -> Reasons:
    if not question["template"].strip():
        yield "A question must ask something."
    yield from _unknown(document, [*references(question["template"]), *question["depends_on"]])
    if question["id"] in with_ancestors(document, question["depends_on"]):
        yield f"{question['id']} would depend on itself."
    before = open_by_id(document).get(question["id"])
    if not before or before["template"] != question["template"]:
        twin = twin_of(document, question["question"])
        if twin and twin["id"] != question["id"]:
            yield f"{twin['id']} already asks that."
        if not question.get("by_user"):
            yield from question_faults(document, question["template"])
    yield from question_faults(document, question.get("query", ""))


def _closure_rules(document: Document, closure: CloseComplete | ClosePartial) -> Reasons:
    yield from _not_open(document, closure["id"])
    yield from _uncitable(document, closure["evidence"])
    question = open_by_id(document)[closure["id"]]
    if closure["op"] == "close_complete" and not (closure["evidence"] and closure["answer"]):
        yield "A complete answer needs a value and evidence."
    if closure["op"] == "close_partial" and not closure["limitations"]:
        yield "A partial answer needs its limitations."
    if closure["items"] and not closure["evidence"]:
        yield "An answer needs evidence."
    # Keys of a repeat come from earlier answers, whose evidence therefore counts too.
    inherited = evidence_for(document, with_ancestors(document, question["depends_on"]))
    cited = [*closure["evidence"], *inherited]
    for value in dict.fromkeys(item["value"] for item in closure["items"]):
        yield from statement_faults(document, value, closure["evidence"])
    yield from statement_faults(document, closure["answer"], cited)
    if closure["op"] == "close_partial":
        for remark in [*closure["limitations"], closure["method"]]:
            yield from statement_faults(document, remark, cited, [question["question"]])


def _unknown(document: Document, question_ids: Iterable[str]) -> Reasons:
    known = questions_by_id(document)
    return (f"There is no question {asked}." for asked in question_ids if asked not in known)


def _not_open(document: Document, question_id: str) -> Reasons:
    yield from _unknown(document, [question_id])
    if question_id not in open_by_id(document):
        yield f"{question_id} is not open."


def _uncitable(document: Document, finding_ids: Iterable[str]) -> Reasons:
    findings = findings_by_id(document)
    for cited in finding_ids:
        if cited not in findings:
            yield f"There is no finding {cited}."
        elif findings[cited]["status"] != "active":
            yield f"{cited} was {findings[cited]['status']} and cannot be cited."
