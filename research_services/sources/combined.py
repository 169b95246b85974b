"""All of a run's sources behind one search."""

import asyncio
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import langsmith

from prompts.catalogue import ALL_FILES
from research_core.catalogue import Catalogue
from research_core.document.places import Places
from research_core.errors import Outage, ServiceError, WrongCall
from research_core.pages import Page
from research_core.settings import Settings
from research_core.text.plain import plain_text
from research_services.environment import Environment
from research_services.protocols import Source, close
from research_services.sources.addresses import Addresses
from research_services.sources.files.source import FileSource
from research_services.sources.plugins import open_source
from research_services.sources.tables import Tables
from research_services.sources.web.cache import PageCache
from research_services.sources.web.filters import WebFilter
from research_services.sources.web.pages import merged, quotable

TRACED_CHARACTERS = 1_000  # of each page
SECTIONS = 24  # of the files: enough for two reads of short ones


@dataclass(frozen=True)
class Aim:
    """Where a query goes, and with what. By default it goes everywhere as it is."""

    phrases: Sequence[str] = ()
    paths: Sequence[str] | None = ()  # of the files to search: all if empty, and none if None
    services: Sequence[str] | None = None  # all if None
    for_the_web: str | None = None  # in place of the query
    tokens: float = math.inf  # of the files' text that can be shown


@dataclass(frozen=True)
class Served:
    pages: list[Page]
    by: list[str]
    cost_usd: float = 0.0  # what was spent: nothing for a cached or a failed search
    faults: list[str] = field(default_factory=list)  # of sources that failed while others served
    matching: int = 0  # sections of the files, here or not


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
        self.tables = Tables(environment.home, self.files)
        self.addresses = Addresses(self._filter, environment, self._web, self.tables)
        self.advice = " ".join(getattr(source, "advice", "") for source in self._web).strip()
        self.services = [source.name for source in self._web]
        self.cost_usd = sum((source.cost_usd for source in self._web), 0.0)  # at most, a search

    async def catalogue(self) -> Catalogue:
        """As the files were when this process last looked at them."""
        if not self.files:
            return Catalogue()
        known = self.files.last_catalogue
        return known if known.files else await self.files.catalogue()

    async def places(self) -> Places:
        """As they are now."""
        purposes = {source.name: getattr(source, "purpose", "the web") for source in self._web}
        return Places(await self.files.catalogue() if self.files else Catalogue(), purposes)

    async def best_files(self, request: str, catalogue: Catalogue) -> list[str]:
        """For a planner, when there are too many to list."""
        if not self.files or len(catalogue.files) <= ALL_FILES:
            return []
        return (await self.files.find(request, count=0)).paths

    @langsmith.traceable(
        run_type="retriever",
        process_inputs=lambda inputs: {"query": inputs["query"]},
        process_outputs=_as_documents,
    )
    async def search(self, query: str, aim: Aim | None = None) -> Served:
        """Raises `ServiceError` when no source served: that is an outage, not a miss."""
        aim = aim or Aim()
        public = plain_text(query if aim.for_the_web is None else aim.for_the_web)
        searches = [
            self._search_web(source, public)
            for source in self._web
            if public and (aim.services is None or source.name in aim.services)
        ]
        if self.files and aim.paths is not None:
            searches.insert(0, _search_files(self.files, query, aim, aim.paths))
        if not searches:
            return Served([], ["no source"])
        outcomes = await asyncio.gather(*searches, return_exceptions=True)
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
        self.tables.note(pages)
        return Served(
            pages=pages,
            by=[name for each in served for name in each.by],
            cost_usd=sum(each.cost_usd for each in served),
            faults=faults,
            matching=sum(each.matching for each in served),
        )

    async def aclose(self) -> None:
        for source in (self.files, self.addresses, *self._web):
            await close(source)

    async def _search_web(self, source: Source, query: str) -> Served:
        base_url = self._environment.get(f"{source.name.upper()}_BASE_URL")
        key = repr((source.name, base_url, query, self._filter))
        if not self._fresh and (pages := await asyncio.to_thread(self._cache.get, key)):
            return Served(pages, [source.name])
        found = await source.search(query)
        pages = await asyncio.to_thread(quotable, found, source.name, self._filter)
        if pages:  # an empty result may be a service's bad moment
            await asyncio.to_thread(self._cache.put, key, pages)
        return Served(pages, [source.name], source.cost_usd)


async def _search_files(files: FileSource, query: str, aim: Aim, paths: Sequence[str]) -> Served:
    found = await files.find(plain_text(query), aim.phrases, paths, SECTIONS, aim.tokens)
    return Served(found.pages, [files.name], matching=found.sections)
