"""`read`: all of a file, or of one part of it, in windows that are read at once."""

import asyncio

from research_core.document.places import FILES
from research_core.passages.excerpts import whole_passages, windows
from research_services.lookups.excerpts import Excerpts, Wanted
from research_services.lookups.find import find
from research_services.sources.combined import Sources

MOST_WINDOWS = 75  # what the default limit on model calls can pay for


async def read(sources: Sources, wanted: Wanted) -> Excerpts:
    """A part that is not there, or more than can be read, is searched instead."""
    if not (files := sources.files):
        return await find(sources, wanted)
    scope = (await sources.catalogue()).within(wanted.method.get("where", []))
    part = wanted.method.get("part", "")
    if not part and sum(file.tokens for file in scope) > MOST_WINDOWS * wanted.tokens:
        return await find(sources, wanted)
    pages = [page for file in scope for page in await files.read(file.path, part)]
    batches = await asyncio.to_thread(lambda: windows(whole_passages(pages), wanted.tokens))
    if not 0 < len(batches) <= MOST_WINDOWS:
        return await find(sources, wanted)
    return Excerpts(batches, len(pages), [FILES], is_all=True)
