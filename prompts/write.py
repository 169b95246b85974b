"""The writer's requests. It sees findings, never pages, and returns claims that cite them."""

from collections.abc import Sequence
from datetime import date
from typing import Literal

from prompts.request import FindingId, R, Reply, Request
from prompts.views import Weighted, clip, finding_rows, fitting, question_rows, shown
from research_core.document.contents import complete_ids
from research_core.document.records import Document, Finding, Question
from research_core.limits import estimate_tokens
from research_core.tables.statement import is_select

CLAIM_RULES = """\
Each claim is one sentence with the ids of the findings that support it. Use only figures and \
dates that those findings state, not the request's, with their signs and units; compute \
nothing. Put no ids, links or references in the text."""

COVERED_RULE = """\
covered: ids of the partial or open questions whose gap other findings fill, or that the answer \
does not need."""

TABLE_RULE = """\
table: null, unless one is asked for or several things are compared on the same points. A row has \
a label, then a cell for each further column: a bare value with its findings, or "" for none."""

FROM_NOTES = """\
These are notes on all of the text, which the user has not read. Unless a length is asked for, \
give every point that bears on the request, with its reasons, a paragraph to a subject."""

DRAFT_RULES = f"""\
Write in the request's language, in the shape that it asks for, and say each thing once.
paragraphs: claims that read as connected prose, the main point first: the facts that lead to the \
answer, an explanation of why or how, or a summary. bullets: claims that are a list, if any.
{CLAIM_RULES}
{TABLE_RULE}
short_answer: the bare name, value or yes/no that was asked for, without hedges (code adds the \
limitations and names what is missing); "" if there is none, as for a summary. If the findings \
only point to it, copy the likeliest from them, and say partial.
parts: if the request asks several things, a few words as label and the bare answer for each, in \
place of short_answer; else empty.
verdict: answered; partial; unanswered (the findings do not answer it); false_premise (they \
contradict what the request takes for granted: say in the claims what they do show).
{COVERED_RULE}"""


class DraftClaim(Reply):
    text: str
    findings: list[FindingId]


class DraftRow(Reply):
    label: str
    cells: list[DraftClaim]


class DraftTable(Reply):
    columns: list[str]
    rows: list[DraftRow]


class DraftPart(Reply):
    label: str
    answer: str


class Prose(Reply):
    paragraphs: list[list[DraftClaim]]
    bullets: list[DraftClaim]
    table: DraftTable | None

    def statements(self) -> list[DraftClaim]:
        rows = [row.cells for row in self.table.rows] if self.table else []
        return [claim for run in (*self.paragraphs, self.bullets, *rows) for claim in run]


class Draft(Prose):
    short_answer: str
    parts: list[DraftPart]
    verdict: Literal["answered", "partial", "unanswered", "false_premise"]
    covered: list[str]


class SectionDraft(Prose):
    covered: list[str]


class WritingRequest(Request[R]):
    document: Document
    questions: Sequence[Question]
    findings: Sequence[Finding]
    language: str
    today: date
    notes: Sequence[str] = ()
    printed: Sequence[str] = ()  # the columns of tables that the answer has anyway

    def task(self) -> str:
        return f"Request: {self.document['requests'][-1]}"

    def body(self) -> str:
        return f"{shown(self._rows(), self._room_for_rows())}\n\n{self._asked()}"

    def omitted(self) -> int:
        """How many findings did not fit."""
        kept = fitting(self._rows(), self._room_for_rows())
        return len(self.findings) - sum(row.text.startswith("F") for row in kept)

    def _rows(self) -> list[Weighted]:
        focus = self.task()
        # Only findings can be cited, so they give way last.
        complete = complete_ids(self.document)
        telling = [q for q in self.questions if not (q["id"] in complete and _is_a_figure(q))]
        questions = question_rows(self.document, telling, focus)
        return [
            *(Weighted(row.text, row.weight - 10) for row in questions),
            *finding_rows(self.document, self.findings, focus),
        ]

    def _asked(self) -> str:
        earlier = self.document["requests"][-3:-1]
        rows = [f"Today: {self.today}"]
        rows += [f"Earlier request: {clip(request, 100)}" for request in earlier]
        rows += [f"The user always wants: {clip(note, 100)}" for note in self.notes]
        tables = self.document.get("field_tables", {})
        if any(tables[q["id"]]["kind"] == "notes" for q in self.questions if q["id"] in tables):
            rows.append(FROM_NOTES)
        rows += [f"Code prints this table in full; do not repeat it: {t}" for t in self.printed]
        return "\n".join([*rows, self.task(), f"Write in the request's language: {self.language}"])

    def _room_for_rows(self) -> int:
        return self.room - estimate_tokens(self._asked())


def _is_a_figure(question: Question) -> bool:
    """Its finding says as much as the question and its answer would."""
    formula = question.get("formula", "")
    return "figure_of" in question or (question["kind"] == "calculation" and not is_select(formula))


class WriteRequest(WritingRequest[Draft]):
    instructions = f"Answer the request from the findings (F1, F2...) alone.\n{DRAFT_RULES}"


class SectionRequest(WritingRequest[SectionDraft]):
    instructions = f"""\
Write one section of a report from the findings (F1, F2...) alone, as one to three paragraphs of \
claims that read as connected prose. Lead with what matters most to the request, say each thing \
once, and leave out what is beside the point or belongs to another section. Give the year of \
evidence that may be out of date. If no finding bears on the heading, write no paragraph. bullets: \
only for steps or a plain list.
{CLAIM_RULES}
{TABLE_RULE}
{COVERED_RULE}"""

    heading: str
    outline: Sequence[str]

    def task(self) -> str:
        return f"{super().task()}\nSections: {'; '.join(self.outline)}\nWrite: {self.heading}"


class ReportSummaryRequest(WriteRequest):
    instructions = f"""\
Write the summary that opens a report, from its findings (F1, F2...) alone: as bullets, the \
three to five claims that a busy reader most needs, in the request's language. {CLAIM_RULES}
table: the things that the report compares, side by side, if it compares any: a label for each \
row, then a bare value with its findings for each further column. Leave paragraphs and parts empty.
short_answer: one or two plain sentences that answer the request, and say so if an open question \
or the age of the evidence limits that answer.
verdict: answered; partial; unanswered; false_premise (the findings contradict what the request \
takes for granted).
{COVERED_RULE}"""
