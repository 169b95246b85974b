"""Tavily's search, with a key or in its keyless mode."""

from typing import Any

from research_core.pages import Page
from research_core.settings import Settings
from research_services.environment import Environment
from research_services.sources.web.endpoint import Endpoint, pages_in
from research_services.sources.web.filters import WebFilter
from research_services.sources.web.words import shortened

RESULTS = 6
MAX_QUERY_CHARACTERS = 399
CREDIT_USD = 0.008


class Tavily:
    name = "tavily"
    purpose = "the open web"

    def __init__(self, settings: Settings, environment: Environment) -> None:
        key = environment.header("TAVILY_API_KEY")
        base = environment.get("TAVILY_BASE_URL", "https://api.tavily.com").rstrip("/")
        self.cost_usd = CREDIT_USD if key else 0.0
        self._options = _options(WebFilter.of(settings))
        self._endpoint = Endpoint(
            "Tavily",
            f"{base}/search",
            {"Authorization": f"Bearer {key}"} if key else {"X-Tavily-Access-Mode": "keyless"},
            environment,
            access_advice="" if key else "set TAVILY_API_KEY",
        )

    async def search(self, query: str) -> list[Page]:
        request = {"query": shortened(query, MAX_QUERY_CHARACTERS)} | self._options
        return await self._endpoint.ask("POST", _pages, json=request)

    async def aclose(self) -> None:
        await self._endpoint.aclose()


def _options(wanted: WebFilter) -> dict[str, Any]:
    options = {
        "search_depth": "basic",
        "max_results": RESULTS,
        "include_raw_content": "markdown",
        "include_published_date": True,
        "include_domains": wanted.included_hosts(300),
        "exclude_domains": wanted.excluded_hosts(150),
        "start_date": wanted.since and str(wanted.since),
        "end_date": wanted.until and str(wanted.until),
    }
    return {name: value for name, value in options.items() if value}


def _pages(reply: Any) -> list[Page]:
    # At this depth `content` is chunks of the page. `answer` is a model's, and never quoted.
    return pages_in(reply["results"], whole="raw_content", excerpt="content", date="published_date")
