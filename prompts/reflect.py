"""Stepping back: the orchestrator over the whole document, and memory over a stubborn question."""

from collections.abc import Sequence
from datetime import date

from prompts.request import Reply, Request
from prompts.views import document_view
from research_core.document.records import Document
from research_core.limits import estimate_tokens

CLOSURE_RULES = """\
A closure has the question's id, its answer (the shortest value, copied from the findings, or \
one entry an item), the findings that state it, and, if it is only an estimate or a part, \
its limitation and method. Use only figures that those findings state."""


class Closure(Reply):
    id: str
    answer: list[str]
    findings: list[str]
    limitation: str | None
    method: str | None


class GapQuestion(Reply):
    text: str
    section: str | None


class Review(Reply):
    note: str
    close: list[Closure]
    ask: list[GapQuestion]
    merge: list[list[str]]


class NewSearch(Reply):
    id: str
    query: str


class Rethink(Reply):
    note: str
    search: list[NewSearch]
    close: list[Closure]


class ReviewRequest(Request[Review]):
    instructions = f"""\
Review this research against the request.
note: one sentence on where it stands.
close: open questions that the findings already answer. {CLOSURE_RULES}
ask: up to five new search questions for gaps that matter, each with its report section or null.
merge: groups of findings that state the same fact."""

    document: Document
    today: date
    sections: Sequence[str] = ()

    def body(self) -> str:
        sections = f"\nReport sections: {'; '.join(self.sections)}" if self.sections else ""
        return _with_document(self.document, self.today, sections, self.room)


class RethinkRequest(Request[Rethink]):
    instructions = f"""\
Some research questions are in trouble. For each, either search once more or close it.
note: one sentence on what went wrong and what you decided.
search: a query with new key words, if one could work. Where sources disagree, always search, for \
a source that would settle it.
close: where searching has failed but the findings give an estimate or a part of the very value \
asked for. {CLOSURE_RULES}
Do neither where the findings are about something else, the question gets a detail wrong, or you \
could only guess: it is then reported as unanswered."""

    document: Document
    today: date
    troubles: Sequence[str]

    def body(self) -> str:
        troubles = "".join(f"\n{trouble}" for trouble in self.troubles)
        return _with_document(self.document, self.today, troubles, self.room)


def _with_document(document: Document, today: date, details: str, room: int) -> str:
    asked = f"Today: {today}\nRequest: {document['requests'][-1]}{details}"
    return f"{document_view(document, room - estimate_tokens(asked))}\n\n{asked}"
