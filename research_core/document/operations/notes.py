"""Noting a request, a search that did not help, and a reflection."""

from research_core.document.contents import current_turn
from research_core.document.records import (
    BeginTurn,
    Document,
    LogUnhelpful,
    Reflect,
)
from research_core.document.rules import Kind, Reasons, uncitable, unknown


class BeginTurnKind(Kind[BeginTurn]):
    route = "add question"

    def check(self, document: Document) -> Reasons:
        yield from ()

    def apply(self, document: Document) -> Document:
        document = document | {"requests": [*document["requests"], self.operation["request"]]}
        fresh = self.operation.get("fresh")
        return document | {"fresh_since": current_turn(document)} if fresh else document

    def describe(self) -> str:
        return f"Took the request: {self.operation['request']}"


class LogUnhelpfulKind(Kind[LogUnhelpful]):
    route = "log unhelpful"

    def check(self, document: Document) -> Reasons:
        return unknown(document, self.operation["search"]["related_questions"])

    def apply(self, document: Document) -> Document:
        searches = [*document["unhelpful_searches"], self.operation["search"]]
        return document | {"unhelpful_searches": searches}

    def describe(self) -> str:
        search = self.operation["search"]
        return f'Noted that "{search["query"]}" did not help: {search["reason"]}'


class ReflectKind(Kind[Reflect]):
    route = "reflect"

    def check(self, document: Document) -> Reasons:
        yield from unknown(document, self.operation["reflection"]["related_questions"])
        for conflict in self.operation["conflicts"]:
            yield from unknown(document, [conflict["question"]])
            yield from uncitable(document, conflict["findings"])

    def apply(self, document: Document) -> Document:
        return document | {
            "reflections": [*document["reflections"], self.operation["reflection"]],
            "conflicts": [*document["conflicts"], *self.operation["conflicts"]],
        }

    def describe(self) -> str:
        reflection = self.operation["reflection"]
        about = ", ".join(reflection["related_questions"]) or "the research"
        why = ", where sources disagree" if self.operation["conflicts"] else ""
        return f"Reflected on {about}{why}. {reflection['note']}"
