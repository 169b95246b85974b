"""What the library holds, and what of a turn's research is worth holding."""

from collections.abc import Mapping
from typing import Literal, NotRequired

from typing_extensions import TypedDict

from research_core.document.contents import findings_by_id, lineage
from research_core.document.questions import goes_through_files, with_scope
from research_core.document.records import Confidence, Document, Finding, Item

EntryKind = Literal["answer", "field", "unhelpful", "note"]


class Cell(TypedDict):
    """What one file says for a field."""

    path: str
    version: str
    text: str  # empty if it is not stated
    quotes: list[str]  # among the entry's findings


class Entry(TypedDict):
    id: str
    kind: EntryKind
    question: str  # an unhelpful search's query; a field's wording; a note's text
    answer: str  # why a search did not help; a few of a field's values; empty for a note
    items: list[Item]
    findings: list[Finding]  # all quoted, with their old thread's ids
    confidence: Confidence
    day: str  # YYYY-MM-DD; for an answer, that of its oldest finding
    thread: str
    cells: NotRequired[list[Cell]]  # of a field


def worth_keeping(document: Document, turn: int, thread: str) -> list[Entry]:
    """The turn's looked-up answers and unhelpful searches. The library gives them their ids."""
    findings = findings_by_id(document)
    entries = []
    for closed in document["closed_questions_complete"]:
        if closed["turn"] != turn or closed["kind"] == "calculation" or closed.get("parts"):
            continue
        if goes_through_files(closed):  # its table is kept field by field
            continue
        quotes = quotes_under(closed["evidence"], findings)
        # Keeping what was only remembered would let it outlive its source's seven days.
        if all("remembered" in quote for quote in quotes):
            continue
        if closed["kind"] == "latest" and any(map(is_from_web, quotes)):
            continue
        dated: list[Finding] = [
            {**quote, "status": "active", "remembered": day_found(quote)} for quote in quotes
        ]
        entry = bare_entry(
            "answer", with_scope(closed["question"], closed), min(map(day_found, quotes)), thread
        )
        entry["answer"], entry["items"] = closed["answer"], closed["items"]
        entry["findings"], entry["confidence"] = dated, closed["confidence"]
        entries.append(entry)
    for search in document["unhelpful_searches"]:
        if search["turn"] == turn:
            entry = bare_entry(
                "unhelpful",
                search.get("searched", search["query"]),
                search["timestamp"][:10],
                thread,
            )
            entries.append({**entry, "answer": search["reason"]})
    return entries


def bare_entry(kind: EntryKind, question: str, day: str, thread: str = "") -> Entry:
    return Entry(
        id="",
        kind=kind,
        question=question,
        answer="",
        items=[],
        findings=[],
        confidence="low",
        day=day,
        thread=thread,
    )


def day_found(finding: Finding) -> str:
    return finding.get("remembered") or finding["timestamp"][:10]


def is_from_web(finding: Finding) -> bool:
    return not finding["source"] or finding["source"]["origin"] != "files"


def quotes_under(evidence: list[str], findings: Mapping[str, Finding]) -> list[Finding]:
    """The quotes behind the evidence; none if any of it was calculated or withdrawn."""
    reached = lineage(findings, evidence)
    if any(f["kind"] == "calculated" or f["status"] == "withdrawn" for f in reached):
        return []
    return [finding for finding in reached if finding["kind"] == "quoted"]
