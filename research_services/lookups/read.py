"""`read`: all of a file or a page, or of one part of it, in windows that are read at once."""

import asyncio
from itertools import groupby

from research_core.document.places import FILES, looks_in_files
from research_core.pages import Page
from research_core.passages.excerpts import whole_passages, windows
from research_services.lookups.excerpts import Excerpts, Wanted
from research_services.lookups.find import find
from research_services.lookups.pages import typed_pages
from research_services.sources.combined import Sources
from research_services.sources.files.index import PartLabel
from research_services.sources.files.places import numbers_of
from research_services.sources.files.printed_parts import under_printed_heading

MOST_WINDOWS = 75  # what the default limit on model calls can pay for


async def read(sources: Sources, wanted: Wanted) -> Excerpts:
    """A part that is not there, or more than can be read, is searched instead."""
    method, files = wanted.method, sources.files
    catalogue, part = await sources.catalogue(), method.get("part", "")
    scope = catalogue.within(method.get("where", [])) if looks_in_files(method) else []
    is_too_long = sum(file.tokens for file in scope) > MOST_WINDOWS * wanted.tokens
    if (is_too_long and not part) or any(file.is_cut for file in scope):
        return await find(sources, wanted)
    typed = await typed_pages(sources, wanted)
    own: list[Page] = []
    for file in scope:
        named = await files.read(file.path, part) if files else []
        if files and not named and file.kind == "pdf" and not is_too_long:
            named = await files.printed_part(file.path, part)
        own += named
    pages = [*own, *_part_of(typed.pages, part)]
    batches = await asyncio.to_thread(lambda: windows(whole_passages(pages), wanted.tokens))
    if typed.faults or not 0 < len(batches) <= MOST_WINDOWS:
        return await find(sources, wanted)
    served_by = [FILES, *typed.by] if own else typed.by
    return Excerpts(batches, len(pages), served_by, is_all=True, pages=typed.pages)


def _part_of(pages: list[Page], part: str) -> list[Page]:
    return [
        page
        for _, own in groupby(pages, lambda page: page.address)
        for page in _part_of_one(list(own), part)
    ]


def _part_of_one(pages: list[Page], part: str) -> list[Page]:
    # A printed page's headings may be just those on it, which do not tell where a part ends.
    is_printed = pages[0].locator.startswith("page ")
    places = [
        PartLabel(at, page.locator, [] if is_printed else [*page.sections[0].headings], "", 0)
        for at, page in enumerate(pages)
    ]
    named = [pages[at] for at in numbers_of(part, places)]
    return named or (under_printed_heading(part, pages) if is_printed else [])
