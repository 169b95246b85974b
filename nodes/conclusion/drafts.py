"""What the writer's model drafted, with every statement and cell held against its findings."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from nodes.run import Run
from nodes.runtime.model_calls import Failure
from prompts.check import LIKELIEST
from prompts.write import Draft, DraftClaim, DraftTable, Prose, SectionDraft, SectionRequest
from research_core.document.conclusion import (
    Claim,
    DroppedClaim,
    PartAnswer,
    labelled,
    objections_to,
)
from research_core.document.contents import (
    active_ids,
    complete_ids,
    conflict_on,
    findings_about,
    grounds,
)
from research_core.document.coverage import UNREAD
from research_core.document.edits import Edits
from research_core.document.records import Document
from research_core.document.tables import CitedTable, TableCell
from research_core.tracing.copying import copied

EMPTY = "–"


@dataclass
class Written:
    claims: list[Claim] = field(default_factory=list)
    short_answer: str = ""
    short_answer_findings: list[str] = field(default_factory=list)
    verdict: str = "answered"
    dropped: list[DroppedClaim] = field(default_factory=list)
    omitted: int = 0
    covered: list[str] = field(default_factory=list)  # gaps that other findings have since filled
    failures: list[Failure | None] = field(default_factory=list)
    is_missing: bool = False  # no model wrote it
    tables: list[CitedTable] = field(default_factory=list)
    parts: list[PartAnswer] = field(default_factory=list)

    def objections(self) -> list[str]:
        return objections_to(self.dropped)

    def cited(self) -> list[str]:
        cells = [cell for table in self.tables for row in table["rows"] for cell in row]
        return _unique(f for each in (self.claims, cells) for one in each for f in one["findings"])

    def add(self, section: "Written") -> None:
        self.claims += section.claims
        self.tables += section.tables
        self.dropped += section.dropped
        self.covered += section.covered

    def answer_in_parts(self, parts: list[PartAnswer]) -> None:
        self.parts, self.short_answer = parts, "; ".join(map(labelled, parts))


def checked_draft(run: Run, draft: Draft) -> Written:
    edits = Edits(run.document, verdicts=run.model.verdicts)
    written = _checked_prose(edits, draft)
    written.verdict, kept, has_lost = draft.verdict, written.cited(), bool(edits.refused)
    # Also those of a refused claim, so that one batch of verdicts serves both.
    active, request = active_ids(run.document), run.document["requests"][-1]
    cited = _unique(f for claim in draft.statements() for f in claim.findings if f in active)

    def answer(text: str, question: str) -> str:
        # A partial answer's best lead need not follow from the quotes, but is copied from them.
        if draft.verdict == "partial" and (lead := copied(text, grounds(run.document, kept))):
            return lead
        question += LIKELIEST if draft.verdict == "partial" else ""
        text = edits.claim(text, cited, question) if kept and text.strip() else ""
        return edits.traced(text, kept) if text and has_lost else text  # not on what was left out

    if len(draft.parts) > 1:
        parts = [
            PartAnswer(
                label=edits.remark(part.label, kept),
                answer=answer(part.answer, f"{request} (the part: {part.label})"),
            )
            for part in draft.parts
        ]
        written.answer_in_parts([part for part in parts if part["label"] and part["answer"]])
        is_whole = len(written.parts) == len(parts)
    else:
        said = draft.short_answer or "".join(part.answer for part in draft.parts)
        written.short_answer = answer(said, request)
        is_whole = bool(written.short_answer or (kept and not said))
    if draft.verdict == "answered" and not is_whole:
        written.verdict = "partial"
    written.covered = _covered(run.document, draft.covered, written)
    return written


def checked_section(run: Run, request: SectionRequest, draft: SectionDraft) -> Written:
    document = run.document
    written = _checked_prose(Edits(document, verdicts=run.model.verdicts), draft)
    for claim in written.claims:
        claim["section"] = request.heading
    for table in written.tables:
        table["section"] = request.heading
    own = [question["id"] for question in request.questions if question["id"] in draft.covered]
    written.covered = _covered(document, own, written)
    return written


def _covered(document: Document, named: list[str], written: Written) -> list[str]:
    """A writer can overrule a reader's note with other findings, but not what code knows."""
    cited = set(written.cited())
    standing = {*document.get("field_tables", {})}
    confirmed = {  # an estimate that another question has since borne out is none any more
        question["answer"]
        for question in document["closed_questions_complete"]
        if cited.intersection(question["evidence"])
    }
    standing |= complete_ids(document) | {
        question["id"]
        for question in document["closed_questions_partial"]
        if cited.intersection(question["available_evidence"])
        and (
            (question["approximation_method"] and question["partial_answer"] not in confirmed)
            or UNREAD.intersection(question["limitations"])
        )
    }
    return [
        asked
        for asked in named
        if asked not in standing
        and not conflict_on(document, asked)
        and cited - {finding["id"] for finding in findings_about(document, [asked])}
    ]


def _checked_prose(edits: Edits, draft: Prose) -> Written:
    claims = [
        claim | {"opens_paragraph": at == 0, "listed": False}
        for paragraph in draft.paragraphs
        for at, claim in enumerate(_claims(edits, paragraph))
    ]
    claims += [claim | {"listed": True} for claim in _claims(edits, draft.bullets)]
    table = _table(edits, draft.table) if draft.table else None
    return Written(claims, dropped=edits.refused, tables=[table] if table else [])


def _claims(edits: Edits, drafts: Sequence[DraftClaim]) -> list[Claim]:
    return [
        Claim(text=text, findings=_unique(draft.findings))
        for draft in drafts
        if (text := _claim(edits, draft.text, draft.findings))
    ]


def _claim(edits: Edits, text: str, cited: Sequence[str], answering: str = "") -> str:
    if not cited:
        edits.refuse(text, "It cites no finding.")
    return edits.claim(text, cited, answering) if cited else ""


def _table(edits: Edits, draft: DraftTable) -> CitedTable | None:
    """A cell is checked as the answer to its row and column, so a figure cannot change places."""
    rows = []
    for row in draft.rows:
        if len(row.cells) != len(draft.columns) - 1:
            edits.refuse(row.label, "Give a row one cell for each column after the first.")
            continue
        cells = []
        for column, cell in zip(draft.columns[1:], row.cells, strict=True):
            asked = f"{row.label}: {column}"
            text = _claim(edits, cell.text, cell.findings, asked) if cell.text.strip() else ""
            findings = _unique(cell.findings) if text else []
            cells.append(TableCell(text=text or EMPTY, findings=findings))
        cited = _unique(finding for cell in cells for finding in cell["findings"])
        if cited and edits.remark(row.label, cited):
            rows.append([TableCell(text=row.label, findings=[]), *cells])
    cited = _unique(finding for row in rows for cell in row for finding in cell["findings"])
    if not rows or not all(edits.remark(name, cited) for name in draft.columns if name.strip()):
        return None
    return CitedTable(title="", columns=draft.columns, rows=rows, findings=[])


def _unique(ids: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(ids))
