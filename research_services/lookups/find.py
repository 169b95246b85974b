"""`find`: the best few sections for a question, whole."""

import asyncio
from collections import Counter

from research_core.catalogue import FileEntry, cut_places
from research_core.document.places import FILES, looks_in_files, services_of
from research_core.pages import Page
from research_core.passages.excerpts import Place, best_sections
from research_services.lookups.excerpts import Excerpts, Wanted
from research_services.lookups.pages import typed_pages
from research_services.sources.combined import Aim, Served, Sources
from research_services.sources.files.source import FileSource

SHORT_FILE = 0.3  # the share of a read up to which a file is shown whole


async def find(sources: Sources, wanted: Wanted) -> Excerpts:
    method = wanted.method
    aim = Aim(
        phrases=method.get("phrases", []),
        paths=method.get("where", []) if looks_in_files(method) else None,
        services=services_of(method, sources.services),
        for_the_web=wanted.web_query,
        tokens=2 * wanted.tokens,
    )
    typed = await typed_pages(sources, wanted)
    is_aimed = aim.paths is not None or aim.services or not typed.pages
    served = await sources.search(wanted.question, aim) if is_aimed else Served([], [])
    others = [*typed.pages, *(page for page in served.pages if page.origin != FILES)]
    own = [page for page in served.pages if page.origin == FILES]
    in_parts: set[Place] = set()
    if sources.files and aim.paths is not None:
        scope = (await sources.catalogue()).within(aim.paths)
        own = await _with_short_files_whole(sources.files, scope, own, wanted.tokens)
        in_parts = await _sections_in_parts(sources.files, scope, own)
    batches = await asyncio.to_thread(
        best_sections,
        wanted.query(),
        wanted.tokens,
        ranked=own,
        unranked=others,
        in_parts=in_parts,
    )
    return Excerpts(
        batches,
        found=len(typed.pages) + len(served.pages),
        served_by=typed.by + served.by,
        matching=served.matching,
        cost_usd=served.cost_usd,
        faults=typed.faults + served.faults,
        pages=others,
    )


async def _with_short_files_whole(
    files: FileSource, scope: list[FileEntry], pages: list[Page], tokens: int
) -> list[Page]:
    """A clause may be undone by the next. A scope that fits one read is all shown."""
    whole = [file for file in scope if not file.is_cut]
    all_fits = whole == scope and sum(file.tokens for file in scope) <= tokens
    short = {file.address: file for file in whole if all_fits or file.tokens <= SHORT_FILE * tokens}
    shown: dict[Page, None] = {}
    for page in pages:
        if file := short.pop(page.address, None):
            shown |= dict.fromkeys(await files.read(file.path) if file.sections > 1 else [page])
        shown[page] = None
    for file in short.values() if all_fits else ():
        shown |= dict.fromkeys(await files.read(file.path))
    return list(shown)


async def _sections_in_parts(
    files: FileSource, scope: list[FileEntry], pages: list[Page]
) -> set[Place]:
    """The long sections of which these pages hold some parts, and not all."""
    held = Counter((page.address, page.locator) for page in pages)
    addresses = {page.address for page in pages}
    parts: Counter[Place] = Counter()
    for file in scope:
        if file.address in addresses and file.sections > 1:
            parts.update((file.address, entry.locator) for entry in await files.outline(file.path))
    cut = cut_places(scope)
    return {place for place, count in held.items() if count < parts[place] or place in cut}
