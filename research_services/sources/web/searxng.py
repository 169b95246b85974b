"""A SearXNG server: the web with no key. It gives snippets, and a reader may open their pages."""

from typing import Any

from research_core.errors import Outage, WrongCall
from research_core.pages import Page
from research_core.settings import Settings
from research_services.environment import Environment
from research_services.sources.web.endpoint import MAX_QUERY_CHARACTERS, Endpoint, pages_in, rows_in
from research_services.sources.web.filters import WebFilter
from research_services.sources.web.words import shortened

_MARKS = "!:<"  # a word that starts with one picks an engine, a language or a time limit


class Searxng(Endpoint):
    name = "searxng"
    purpose = "the open web"
    cost_usd = 0.0

    def __init__(self, settings: Settings, environment: Environment) -> None:
        base = environment.get("SEARXNG_BASE_URL").rstrip("/").removesuffix("/search")
        if not base:
            raise WrongCall("Set SEARXNG_BASE_URL to the address of your SearXNG server.")
        # There is no field for sites, but its engines know this operator.
        self._sites = [f"site:{host}" for host in WebFilter.of(settings).included_hosts(1)]
        super().__init__(
            "SearXNG",
            f"{base}/search",
            {},
            environment,
            at_once=4,
            access_advice="in its settings.yml add json to search.formats and turn the limiter off",
        )

    async def search(self, query: str) -> list[Page]:
        words = [word.lstrip(_MARKS) for word in shortened(query, MAX_QUERY_CHARACTERS).split()]
        if not any(words):
            return []
        request = {"q": " ".join(filter(None, words + self._sites)), "format": "json"}
        return await self.ask("GET", _pages, params=request)


def _pages(reply: Any) -> list[Page]:
    if reply["results"] == [] and reply.get("unresponsive_engines"):
        raise Outage("SearXNG's engines did not answer; try again later.")
    # A result without a snippet is still worth opening.
    rows = [
        row | {"content": row.get("content") or row.get("title")}
        for row in rows_in(reply["results"])
    ]
    return pages_in(rows, excerpt="content", date="publishedDate")
