"""`read`: all of a file or a page, or of one part of it, in windows that are read at once."""

import asyncio

from research_core.document.places import FILES, looks_in_files
from research_core.pages import Page
from research_core.passages.excerpts import whole_passages, windows
from research_services.lookups.excerpts import Excerpts, Wanted
from research_services.lookups.find import find
from research_services.lookups.pages import typed_pages
from research_services.sources.combined import Sources
from research_services.sources.files.index import PartLabel
from research_services.sources.files.places import numbers_of

MOST_WINDOWS = 75  # what the default limit on model calls can pay for


async def read(sources: Sources, wanted: Wanted) -> Excerpts:
    """A part that is not there, or more than can be read, is searched instead."""
    method, files = wanted.method, sources.files
    catalogue, part = await sources.catalogue(), method.get("part", "")
    scope = catalogue.within(method.get("where", [])) if looks_in_files(method) else []
    is_too_long = not part and sum(file.tokens for file in scope) > MOST_WINDOWS * wanted.tokens
    if is_too_long or any(file.is_cut for file in scope):
        return await find(sources, wanted)
    typed = await typed_pages(sources, wanted)
    own = [page for file in scope if files for page in await files.read(file.path, part)]
    pages = [*own, *_part_of(typed.pages, part)]
    batches = await asyncio.to_thread(lambda: windows(whole_passages(pages), wanted.tokens))
    if typed.faults or not 0 < len(batches) <= MOST_WINDOWS:
        return await find(sources, wanted)
    served_by = [FILES, *typed.by] if own else typed.by
    return Excerpts(batches, len(pages), served_by, is_all=True, pages=typed.pages)


def _part_of(pages: list[Page], part: str) -> list[Page]:
    places = [
        PartLabel(at, page.locator, list(page.sections[0].headings), "", 0)
        for at, page in enumerate(pages)
    ]
    return [pages[at] for at in numbers_of(part, places)]
