"""What a claim check must be told of a removal or an addition: no quote shows an absence."""

from research_core.document.contents import findings_by_id, lineage
from research_core.document.records import Document

REMOVED = "(Code compared the two versions: the new one has nothing in place of this.)"
ADDED = "(Code compared the two versions: the old one had nothing in place of this.)"


def absence(*, has_before: bool, has_after: bool) -> str:
    return "" if has_before == has_after else REMOVED if has_before else ADDED


def absences(document: Document) -> dict[str, str]:
    """By finding, for each that quotes the only side of a change."""
    tables = [t for t in document.get("field_tables", {}).values() if t["kind"] == "changes"]
    findings = findings_by_id(document) if tables else {}
    said: dict[str, str] = {}
    for row in (row for table in tables for file in table["files"] for row in file["rows"]):
        before, after = (
            side in row and bool(row[side]["findings"]) for side in ("before", "after")
        )
        if note := absence(has_before=before, has_after=after):
            cited = [finding for cell in row.values() for finding in cell["findings"]]
            said |= {finding["id"]: note for finding in lineage(findings, cited)}
    return said
