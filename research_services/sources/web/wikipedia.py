"""Wikipedia, or any MediaWiki with TextExtracts: introductions of all hits, the best ones whole.

Everything is read from HTML. Plain extracts turn 10²⁴ into 1024, and have no tables.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar
from urllib.parse import unquote, urlsplit

from research_core.errors import Outage, RateLimited, ServiceError, Unopened
from research_core.pages import Page
from research_core.settings import Settings
from research_services.environment import Environment
from research_services.retries import gate
from research_services.sources.web.caller import Recent, take_turn
from research_services.sources.web.endpoint import Endpoint
from research_services.sources.web.filters import WebFilter
from research_services.sources.web.network import USER_AGENT
from research_services.sources.web.reader import PageReader, one_page
from research_services.sources.web.words import shortened, telling_words

T = TypeVar("T")

HITS = 6
MAX_QUERY_CHARACTERS = 300
SHORTEST_WAIT = 5  # seconds, as Wikimedia asks
# Requests a minute that Wikimedia allows, without and with a contact.
ANONYMOUS_RATE, KNOWN_RATE = 10, 200
_SET_CONTACT = "set WIKIPEDIA_CONTACT to your own email or web address"

_JSON = {"format": "json", "formatversion": 2}
_SEARCH = _JSON | {
    "action": "query",
    "generator": "search",
    "gsrlimit": HITS,
    # By default a page must hold every word. This profile lets long queries miss some.
    "gsrqdprofile": "perfield_builder_relaxed",
    "prop": "extracts|info",
    "inprop": "url",
    "exintro": 1,
}
_PARSE = _JSON | {"action": "parse", "prop": "text", "redirects": 1, "disableeditsection": 1}


class Wikipedia:
    name = "wikipedia"
    purpose = "an encyclopedia: settled facts, not news"
    cost_usd = 0.0

    def __init__(self, settings: Settings, environment: Environment) -> None:
        base = environment.get("WIKIPEDIA_BASE_URL", "https://en.wikipedia.org").rstrip("/")
        contact = environment.header("WIKIPEDIA_CONTACT")
        self._endpoint = Endpoint(
            "Wikipedia",
            base if base.endswith("/api.php") else f"{base.removesuffix('/w')}/w/api.php",
            {"User-Agent": f"{USER_AGENT} ({contact})"} if contact else {},
            environment,
            at_once=1,
            access_advice="" if contact else _SET_CONTACT,
        )
        self.advice = "" if contact else f"For {KNOWN_RATE} requests a minute, {_SET_CONTACT}."
        scheme, self._host = urlsplit(base)[:2]
        self._articles_at = f"{scheme}://{self._host}/wiki/"
        self._rate = KNOWN_RATE if contact else ANONYMOUS_RATE
        self._whole_articles = 2 if contact else 1  # each takes a request of its own
        self._sites = WebFilter.of(settings)
        self._reader = PageReader()
        self._articles = Recent[Page](seconds=600, most=50)

    async def search(self, query: str) -> list[Page]:
        # Look-ups queue here, so each ends before the next begins and waiting uses up no retries.
        async with gate("Wikipedia's look-ups", 1):
            for words in _wordings(query):
                if hits := await self._ask(_hits, _SEARCH | {"gsrsearch": words}):
                    wanted = [hit for hit in hits if self._sites.allows(hit["fullurl"], None)]
                    pages = [
                        await self._page(hit, whole=place < self._whole_articles)
                        for place, hit in enumerate(wanted)
                    ]
                    return [page for page in pages if page]
        return []

    def holds(self, address: str) -> bool:
        return address.startswith(self._articles_at)

    async def open(self, address: str) -> Page:
        """One of its articles comes through the API, and so at its pace."""
        address = address.partition("#")[0]
        async with gate("Wikipedia's look-ups", 1):
            title = unquote(address.removeprefix(self._articles_at))
            return await self._article(address, {"page": title})

    async def aclose(self) -> None:
        await self._endpoint.aclose()
        await self._reader.aclose()

    async def _page(self, hit: dict[str, Any], *, whole: bool) -> Page | None:
        address, title = hit["fullurl"], hit.get("title", "")
        if whole:
            with suppress(Unopened):  # deleted since the search
                return replace(await self._article(address, {"pageid": hit["pageid"]}), title=title)
        with suppress(Unopened):  # a list has no introduction
            page = one_page(await self._reader.read_html(hit.get("extract") or "", address))
            return replace(page, title=title, whole=address)
        return None

    async def _article(self, address: str, which: dict[str, Any]) -> Page:
        async def fetch() -> Page:
            title, html = await self._ask(_parsed, _PARSE | which)
            return replace(one_page(await self._reader.read_html(html, address)), title=title)

        return await self._articles.get(address, fetch)

    async def _ask(self, read: Callable[[Any], T], request: dict[str, Any]) -> T:
        if self._host.endswith(".wikipedia.org"):  # another wiki says 429 if it has a limit
            await take_turn("Wikipedia", self._rate, self.advice)
        return await self._endpoint.ask("GET", read, params=request)


def _wordings(question: str) -> list[str]:
    """The question's telling words; failing that, just its names."""
    telling = telling_words(shortened(question, MAX_QUERY_CHARACTERS))
    names = [word for word in telling if word[0].isupper()]
    return [wording for wording in dict.fromkeys(map(" ".join, (telling, names))) if wording]


def _hits(reply: Any) -> list[dict[str, Any]]:
    _raise_any_error(reply)
    if "query" not in reply and "batchcomplete" in reply:
        return []
    pages = [page for page in reply["query"]["pages"] if "pageid" in page and page.get("fullurl")]
    return sorted(pages, key=lambda page: page.get("index", 0))


def _parsed(reply: Any) -> tuple[str, str]:
    _raise_any_error(reply)
    return reply["parse"].get("title", ""), reply["parse"]["text"].strip()


def _raise_any_error(reply: Any) -> None:
    """These arrive as HTTP 200."""
    if "error" not in reply:
        return
    code = re.sub(r"[^\w-]", "", reply["error"]["code"])[:60]
    if code in ("nosuchpageid", "missingtitle", "invalidtitle", "pagecannotexist"):
        raise Unopened("there is no such article")
    if code in ("maxlag", "ratelimited"):
        raise RateLimited(f"Wikipedia is limiting requests ({code}); try later.", SHORTEST_WAIT)
    if code.startswith(("internal_api_error", "cirrussearch-too-busy", "cirrussearch-backend")):
        raise Outage(f"Wikipedia is not serving searches ({code}); try again later.")
    raise ServiceError(f"Wikipedia did not take the search ({code}); check WIKIPEDIA_BASE_URL.")
