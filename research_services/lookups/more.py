"""What else a reader may ask to see. It asks by the handles of these offers, never by a name."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from research_core.catalogue import FileEntry
from research_core.document.places import FILES, looks_in_files
from research_core.pages import Page, Passage
from research_core.pages.page import Offer, SectionOffer
from research_core.passages.excerpts import best_sections, whole_passages
from research_services.lookups.excerpts import Wanted
from research_services.lookups.find import find
from research_services.lookups.pages import taken_pages
from research_services.sources.combined import Sources

BEST_SECTIONS = 3  # whose neighbours are offered
LONGEST_OUTLINE = 40


async def offers_beside(sources: Sources, shown: Sequence[Passage]) -> list[Offer]:
    """The best sections' neighbours, and the rest of the best file if its outline is short."""
    if not (files := sources.files):
        return []
    catalogue = await sources.catalogue()
    seen = list(
        dict.fromkeys((p["source"]["address"], p["number"]) for p in shown if "number" in p)
    )
    wanted: dict[FileEntry, set[int]] = {}
    for address, number in seen[:BEST_SECTIONS]:
        if (file := catalogue.at(address)) and file.sections > 1:
            is_short = not wanted and file.sections <= LONGEST_OUTLINE
            numbers = range(1, file.sections + 1) if is_short else (number - 1, number + 1)
            wanted.setdefault(file, set()).update(numbers)
    return [
        SectionOffer(
            label=" | ".join(
                dict.fromkeys(filter(None, [file.path, entry.locator, entry.heading]))
            ),
            path=file.path,
            number=entry.number,
        )
        for file, numbers in wanted.items()
        for entry in await files.outline(file.path)
        if entry.number in numbers and (file.address, entry.number) not in seen
    ]


async def more(
    sources: Sources, wanted: Wanted, offers: Sequence[Offer], words: Sequence[str]
) -> tuple[list[Passage], list[Page]]:
    """The offers that a reader took, then what its words find. Those go to no search service.

    Also gives the web pages that it opened.
    """
    opened = await taken_pages(sources, wanted, [o for o in offers if "address" in o])
    query = wanted.query(words)
    batches = await asyncio.to_thread(best_sections, query, wanted.tokens, unranked=opened)
    if (files := sources.files) and looks_in_files(wanted.method):
        sections = [(o["path"], [o["number"]]) for o in offers if "path" in o]
        pages = [page for place in sections for page in await files.sections(*place)]
        batches.insert(0, await asyncio.to_thread(whole_passages, pages))
        if words:
            method = wanted.method | {"phrases": list(words), "sources": [FILES]}
            batches += (await find(sources, replace(wanted, method=method))).batches
    return [passage for batch in batches for passage in batch], opened
