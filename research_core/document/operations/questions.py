"""Opening a question, rewording it, and reopening it."""

from research_core.document.contents import (
    answers,
    open_by_id,
    questions_by_id,
    twin_of,
    with_ancestors,
)
from research_core.document.questions import query_of, references
from research_core.document.records import AddQuestion, Document, Question, Reopen, ReviseQuestion
from research_core.document.reopening import reopened
from research_core.document.rules import Kind, Reasons, not_open, unknown


class AddQuestionKind(Kind[AddQuestion]):
    route = "add question"

    def check(self, document: Document) -> Reasons:
        question = self.operation["question"]
        if question["id"] in questions_by_id(document):
            yield f"{question['id']} is taken."
        yield from _unaskable(document, question)

    def apply(self, document: Document) -> Document:
        return _with_open(document, self.operation["question"])

    def describe(self) -> str:
        question = self.operation["question"]
        verb = "Suggested" if question.get("parked") else "Opened"
        return f"{verb} {question['id']}: {question['question']}"


class ReviseQuestionKind(Kind[ReviseQuestion]):
    route = "add question"

    def check(self, document: Document) -> Reasons:
        yield from not_open(document, self.operation["question"]["id"])
        yield from _unaskable(document, self.operation["question"])

    def apply(self, document: Document) -> Document:
        return _with_open(document, self.operation["question"])

    def describe(self) -> str:
        question = self.operation["question"]
        if question.get("parked"):
            return f"Set {question['id']} aside, as it is no longer needed."
        if "parts" in question:
            parts = ", ".join(part["id"] for part in question["parts"])
            return f"{question['id']} now waits for {parts}."
        verb = "is now searched as" if "query" in question else "now asks"
        return f"{question['id']} {verb}: {query_of(question)}"


class ReopenKind(Kind[Reopen]):
    route = "add question"

    def check(self, document: Document) -> Reasons:
        asked = self.operation["id"]
        yield from unknown(document, [asked])
        if asked not in answers(document):
            yield f"{asked} is already open."
        if not self.operation["reason"].strip():
            yield "Reopening takes a reason."

    def apply(self, document: Document) -> Document:
        return reopened(document, {self.operation["id"]}, self.operation["reason"])

    def describe(self) -> str:
        return f"Reopened {self.operation['id']}: {self.operation['reason']}"


def _with_open(document: Document, question: Question) -> Document:
    questions = open_by_id(document) | {question["id"]: question}
    return document | {"open_questions": list(questions.values())}


def _unaskable(document: Document, question: Question) -> Reasons:
    if not question["template"].strip():
        yield "A question must ask something."
    yield from unknown(document, [*references(question["template"]), *question["depends_on"]])
    if question["id"] in with_ancestors(document, question["depends_on"]):
        yield f"{question['id']} would depend on itself."
    before = open_by_id(document).get(question["id"])
    if not before or before["template"] != question["template"]:
        twin = twin_of(document, question["question"], question)
        if twin and twin["id"] != question["id"]:
            yield f"{twin['id']} already asks that."
