"""What an answer has to know about the user's files."""

import asyncio
from contextlib import suppress

from nodes.run import Run
from research_core.catalogue import Catalogue
from research_core.errors import ResearchError, StopReason
from research_services.sources.files.versions import files_version


async def catalogue_of(run: Run, stop_reason: StopReason) -> Catalogue:
    """Empty for a run without files, or one that failed on them and says so."""
    with suppress(ResearchError):
        if run.settings.docs and (files := (await run.sources()).files):
            is_cut_short = stop_reason in ("max_seconds", "wrong_call")
            return files.last_catalogue if is_cut_short else await files.catalogue()
    return Catalogue()


async def files_are_the_same(run: Run) -> bool:
    """As when the request came. If not, its answers hold neither for those files nor for these."""
    home = run.context.services.environment.home
    with suppress(ResearchError):  # a folder is gone
        return await asyncio.to_thread(files_version, run.settings.docs, home) == run.turn["files"]
    return False
