"""What a citation opens. A request names findings, so only a file that they cite can be seen."""

from collections.abc import Sequence
from typing import Any

from research_app.ui.cards import cites_a_file, readable_quote, source_name
from research_core.document.queries import findings_by_id, lineage
from research_core.document.records import Document, Finding
from research_core.pages import Citation
from research_core.text.plain import plain_text
from research_services.readers.parsed import Unreadable
from research_services.viewer import Quoted, Viewer

Place = tuple[Citation, list[Finding]]


def places_behind(document: Document, finding_ids: Sequence[str]) -> list[Place]:
    """Each page, sheet or section of a file that these findings rest on."""
    findings = findings_by_id(document)
    places: dict[tuple[str, str, str], Place] = {}
    for finding in lineage(findings, filter(findings.__contains__, finding_ids)):
        if (source := finding["source"]) and cites_a_file(finding):
            key = source["address"], source["locator"], source["version"]
            places.setdefault(key, (source, []))[1].append(finding)
    return list(places.values())


def named(place: Place) -> dict[str, str]:
    source, findings = place
    return {
        "name": plain_text(source_name(source)),
        "locator": plain_text(source["locator"]),
        "findings": ",".join(finding["id"] for finding in findings),
    }


async def opened(viewer: Viewer, place: Place, number: int | None) -> dict[str, Any]:
    source, findings = place
    quotes = [Quoted(finding["quote"], finding.get("row")) for finding in findings]
    said = {"quotes": [plain_text(readable_quote(f)) for f in findings if f["quote"]]}
    try:
        return {**said, **await viewer.view(source, quotes, number)}
    except Unreadable as why:
        return {**said, "problem": f"The file cannot be shown: {why}."}
