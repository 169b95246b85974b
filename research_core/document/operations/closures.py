"""Closing a question, with a whole answer or with a part of one."""

from collections.abc import Sequence

from research_core.document.contents import evidence_for, open_by_id, with_ancestors
from research_core.document.records import (
    CloseComplete,
    ClosePartial,
    Closing,
    CompleteQuestion,
    Document,
    PartialQuestion,
    Question,
)
from research_core.document.reopening import refilled
from research_core.document.rules import Kind, Reasons, not_open, statement_faults, uncitable


class CloseCompleteKind(Kind[CloseComplete]):
    route = "close complete"

    def check(self, document: Document) -> Reasons:
        closure = self.operation
        yield from not_open(document, closure["id"])
        has_table = closure["id"] in document.get("field_tables", {})  # which may be all gaps
        if not ((closure["evidence"] or has_table) and closure["answer"]):
            yield "A complete answer needs a value and evidence."
        yield from _unsupported(document, closure)

    def apply(self, document: Document) -> Document:
        closure = self.operation
        closed = CompleteQuestion(
            **_closing(document, closure),
            answer=closure["answer"],
            items=closure["items"],
            evidence=closure["evidence"],
            confidence=closure["confidence"],
            timestamp=closure["timestamp"],
        )
        complete = [*document["closed_questions_complete"], closed]
        return _no_longer_open(document | {"closed_questions_complete": complete}, closure["id"])

    def describe(self) -> str:
        return f"Answered {self.operation['id']}: {self.operation['answer']}"


class ClosePartialKind(Kind[ClosePartial]):
    route = "close partial"

    def check(self, document: Document) -> Reasons:
        closure = self.operation
        yield from not_open(document, closure["id"])
        if not closure["limitations"]:
            yield "A partial answer needs its limitations."
        yield from _unsupported(document, closure, [*closure["limitations"], closure["method"]])

    def apply(self, document: Document) -> Document:
        closure = self.operation
        closed = PartialQuestion(
            **_closing(document, closure),
            partial_answer=closure["answer"],
            items=closure["items"],
            limitations=closure["limitations"],
            available_evidence=closure["evidence"],
            approximation_method=closure["method"],
            confidence=closure["confidence"],
            timestamp=closure["timestamp"],
        )
        partial = [*document["closed_questions_partial"], closed]
        return _no_longer_open(document | {"closed_questions_partial": partial}, closure["id"])

    def describe(self) -> str:
        closure = self.operation
        answer = f"{closure['answer'].removesuffix('.')}. " if closure["answer"] else ""
        return f"Answered {closure['id']} in part: {answer}{' '.join(closure['limitations'])}"


def _closing(document: Document, closure: Closing) -> Question:
    question = open_by_id(document)[closure["id"]]
    return question | {"coverage": closure["coverage"]} if "coverage" in closure else question


def _no_longer_open(document: Document, asked: str) -> Document:
    still_open = [question for question in document["open_questions"] if question["id"] != asked]
    return refilled(document | {"open_questions": still_open}, {asked})


def _unsupported(document: Document, closure: Closing, remarks: Sequence[str] = ()) -> Reasons:
    yield from uncitable(document, closure["evidence"])
    if closure["id"] in document.get("field_tables", {}):  # each value was traced as it was read
        return
    if closure["items"] and not closure["evidence"]:
        yield "An answer needs evidence."
    question = open_by_id(document)[closure["id"]]
    inherited = evidence_for(document, with_ancestors(document, question["depends_on"]))
    cited = [*closure["evidence"], *inherited]
    results = (f.get("query") for f in document["findings"] if f["id"] in closure["evidence"])
    cells = {cell for query in filter(None, results) for row in query["rows"] for cell in row}
    for value in dict.fromkeys(item["value"] for item in closure["items"]):
        if value not in cells:
            yield from statement_faults(document, value, closure["evidence"])
    for remark in remarks:
        yield from statement_faults(
            document, remark, cited, [question["question"], *document["requests"][-1:]]
        )
