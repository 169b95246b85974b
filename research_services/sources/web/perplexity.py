"""Perplexity's Search API. Its snippets are extracted text; its chat answers would not be."""

from typing import Any

from research_core.errors import WrongCall
from research_core.pages import Page
from research_core.settings import Settings
from research_services.environment import Environment
from research_services.sources.web.endpoint import Endpoint, pages_in
from research_services.sources.web.filters import WebFilter
from research_services.sources.web.words import shortened

RESULTS = 10
MAX_QUERY_CHARACTERS = 399
MOST_DOMAINS = 20


class Perplexity:
    name = "perplexity"
    purpose = "the open web"
    cost_usd = 0.005

    def __init__(self, settings: Settings, environment: Environment) -> None:
        key = environment.header("PERPLEXITY_API_KEY")
        if not key:
            raise WrongCall(
                "Set PERPLEXITY_API_KEY, or use --search wikipedia or tavily, which need no key."
            )
        base = environment.get("PERPLEXITY_BASE_URL", "https://api.perplexity.ai").rstrip("/")
        self._options = _options(WebFilter.of(settings))
        self._endpoint = Endpoint(
            "Perplexity", f"{base}/search", {"Authorization": f"Bearer {key}"}, environment
        )

    async def search(self, query: str) -> list[Page]:
        request = {"query": shortened(query, MAX_QUERY_CHARACTERS)} | self._options
        return await self._endpoint.ask("POST", _pages, json=request)

    async def aclose(self) -> None:
        await self._endpoint.aclose()


def _options(wanted: WebFilter) -> dict[str, Any]:
    options = {
        "max_results": RESULTS,
        # The service takes an allow list or a deny list, never both.
        "search_domain_filter": wanted.included_hosts(MOST_DOMAINS)
        or [f"-{host}" for host in wanted.excluded_hosts(MOST_DOMAINS)],
        "search_after_date_filter": wanted.since and f"{wanted.since:%m/%d/%Y}",
        "search_before_date_filter": wanted.until and f"{wanted.until:%m/%d/%Y}",
    }
    return {name: value for name, value in options.items() if value}


def _pages(reply: Any) -> list[Page]:
    return pages_in(reply["results"], excerpt="snippet")
