"""Where a show looks: its folders and services, the files, and how much of each was read."""

from typing import Any

from research_core.catalogue import Catalogue, FileEntry
from research_core.document.conclusion import Result
from research_core.document.coverage import coverage_of
from research_core.settings import Settings
from research_core.text.plain import counted, plain_text

FILES_LISTED = 500
_SHEETS = ("csv", "tsv", "xlsx", "xls", "ods")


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


def _size(file: FileEntry) -> str:
    if file.pages:
        return counted(file.pages, "page")
    if file.tables and file.kind in _SHEETS:
        return counted(sum(table.rows for table in file.tables), "row")
    return counted(file.sections, "section")
