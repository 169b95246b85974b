"""What the page shows of the sources: the files, how much of each was read, and a cited place."""

from collections.abc import Sequence
from typing import Any

from research_app.ui.cards import cites_a_file, readable_quote, source_name
from research_core.catalogue import Catalogue, FileEntry
from research_core.document.conclusion import Result
from research_core.document.contents import findings_by_id, lineage
from research_core.document.coverage import coverage_of
from research_core.document.records import Document, Finding
from research_core.pages import Citation
from research_core.settings import Settings
from research_core.text.plain import counted, plain_text
from research_services.readers.parsed import Unreadable
from research_services.viewer import Highlight, Viewer

FILES_LISTED = 500
_SHEETS = ("csv", "tsv", "xlsx", "xls", "ods")
Cited = tuple[Citation, list[Finding]]


def places_of(settings: Settings) -> list[str]:
    return [plain_text(place) for place in (*settings.docs, *settings.search)]


def listing(catalogue: Catalogue, answer: Result | None) -> dict[str, Any]:
    """Files that were read come first, so that a large folder does not hide them."""
    read: dict[str, str] = {}
    if answer:
        covered = coverage_of(answer["research_document"], answer["questions"])
        read = dict.fromkeys(covered["part"], "in part") | dict.fromkeys(covered["whole"], "whole")
    files = sorted(catalogue.files, key=lambda file: file.path not in read)[:FILES_LISTED]
    unread = "no" if answer else ""
    return {
        "count": len(catalogue.files),
        "files": [[plain_text(f.path), _size(f), read.get(f.path, unread)] for f in files],
        "skipped": [
            [plain_text(each["path"]), plain_text(each["reason"])]
            for each in catalogue.skipped[:FILES_LISTED]
        ],
    }


def coverage_line(answer: Result) -> str:
    """Empty for an answer that no file was there for."""
    if not (coverage := answer.get("coverage")) or not (coverage["files"] or coverage["skipped"]):
        return ""
    counts = {"read whole": coverage["read_whole"], "read in part": coverage["read_in_part"]}
    skipped = f"; {len(coverage['skipped']):,} skipped" if coverage["skipped"] else ""
    said = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
    return f"{counted(coverage['files'], 'file')}: {said or 'none read'}{skipped}"


def places_behind(document: Document, finding_ids: Sequence[str]) -> list[Cited]:
    """Each page, sheet or section that these findings rest on. No other file can be seen."""
    findings = findings_by_id(document)
    places: dict[tuple[str, str, str], Cited] = {}
    for finding in lineage(findings, filter(findings.__contains__, finding_ids)):
        if (source := finding["source"]) and cites_a_file(finding):
            key = source["address"], source["locator"], source["version"]
            places.setdefault(key, (source, []))[1].append(finding)
    return list(places.values())


def named(place: Cited) -> dict[str, str]:
    source, findings = place
    return {
        "name": plain_text(source_name(source)),
        "locator": plain_text(source["locator"]),
        "findings": ",".join(finding["id"] for finding in findings),
    }


async def opened(viewer: Viewer, place: Cited, number: int | None) -> dict[str, Any]:
    source, findings = place
    quotes = [Highlight(finding["quote"], finding.get("row")) for finding in findings]
    said = {"quotes": [plain_text(readable_quote(f)) for f in findings if f["quote"]]}
    try:
        return {**said, **await viewer.view(source, quotes, number)}
    except Unreadable as why:
        return {**said, "problem": f"The file cannot be shown: {why}."}


def _size(file: FileEntry) -> str:
    if file.pages:
        return counted(file.pages, "page")
    if file.tables and file.kind in _SHEETS:
        return counted(sum(table.rows for table in file.tables), "row")
    return counted(file.sections, "section")
