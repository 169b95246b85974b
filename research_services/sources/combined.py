"""All of a run's sources behind one search."""

import asyncio
from dataclasses import dataclass
from typing import Any

import langsmith

from research_core.errors import Outage, ServiceError, WrongCall
from research_core.pages import Page
from research_core.settings import Settings
from research_core.text.plain import plain_text
from research_services.environment import Environment
from research_services.protocols import Source, close
from research_services.sources.files.source import FileSource
from research_services.sources.plugins import open_source
from research_services.sources.web.cache import PageCache
from research_services.sources.web.filters import WebFilter
from research_services.sources.web.pages import merged, quotable

TRACED_CHARACTERS = 1_000  # of each page


@dataclass(frozen=True)
class Served:
    pages: list[Page]
    cost_usd: float  # what was spent: nothing for a cached or a failed search
    faults: list[str]  # of the sources that failed while others served


def default_sources(environment: Environment) -> list[str]:
    """The first source with a key, else Wikipedia."""
    keyed = [
        name for name in ("perplexity", "tavily") if environment.get(f"{name.upper()}_API_KEY")
    ]
    return keyed[:1] or ["wikipedia"]


def _as_documents(served: Served | None) -> dict[str, Any]:
    if served is None:  # the search raised
        return {}
    documents = [
        {
            "type": "Document",
            "page_content": page.text[:TRACED_CHARACTERS],
            "metadata": page.citation(),
        }
        for page in served.pages
    ]
    return {"documents": documents, "faults": served.faults}


class Sources:
    """Building one blocks, so do it in a thread. Then use it on one event loop."""

    def __init__(self, settings: Settings, environment: Environment) -> None:
        if not settings.docs and not settings.search:
            raise WrongCall("Name something to search with --docs or --search.")
        self._environment = environment
        self._fresh = settings.fresh
        self._filter = WebFilter.of(settings)
        self._cache = PageCache(environment.home)
        names = dict.fromkeys(name.strip().lower() for name in settings.search)
        self._web = [open_source(name, settings, environment) for name in names]
        self.files = FileSource(settings.docs, environment) if settings.docs else None
        self._files: list[Source] = [self.files] if self.files else []
        self.names = [source.name for source in (*self._files, *self._web)]
        self.cost_usd = sum((source.cost_usd for source in self._web), 0.0)  # at most, a search

    @langsmith.traceable(run_type="retriever", process_outputs=_as_documents)
    async def search(self, query: str) -> Served:
        """Raises `ServiceError` when no source served: that is an outage, not a miss."""
        query = plain_text(query)
        outcomes = await asyncio.gather(
            *(self._search_files(source, query) for source in self._files),
            *(self._search_web(source, query) for source in self._web),
            return_exceptions=True,
        )
        errors = [outcome for outcome in outcomes if isinstance(outcome, BaseException)]
        for error in errors:
            if not isinstance(error, ServiceError) or len(outcomes) == 1:
                raise error
        faults = [str(error) for error in errors]
        served = [outcome for outcome in outcomes if isinstance(outcome, Served)]
        if not served:
            passing = any(isinstance(error, Outage) for error in errors)
            raise (Outage if passing else ServiceError)(" ".join(faults))
        pages = merged([each.pages for each in served])
        return Served(pages, sum(each.cost_usd for each in served), faults)

    async def aclose(self) -> None:
        for source in (*self._files, *self._web):
            await close(source)

    async def _search_files(self, source: Source, query: str) -> Served:
        return Served(await source.search(query), 0.0, [])

    async def _search_web(self, source: Source, query: str) -> Served:
        base_url = self._environment.get(f"{source.name.upper()}_BASE_URL")
        key = repr((source.name, base_url, query, self._filter))
        if not self._fresh and (pages := await asyncio.to_thread(self._cache.get, key)):
            return Served(pages, 0.0, [])
        found = await source.search(query)
        pages = await asyncio.to_thread(quotable, found, source.name, self._filter)
        if pages:  # an empty result may be a service's bad moment
            await asyncio.to_thread(self._cache.put, key, pages)
        return Served(pages, source.cost_usd, [])
