"""Wikipedia, or any MediaWiki with TextExtracts: introductions of all hits, the best ones whole."""

import re
from dataclasses import replace
from typing import Any

from research_core.errors import Outage, RateLimited, ServiceError
from research_core.pages import Page
from research_core.settings import Settings
from research_core.text.english import STOP_WORDS
from research_services.environment import Environment
from research_services.sources.web.endpoint import Endpoint, pages_in

HITS = 6
WHOLE_ARTICLES = 2  # each takes a request of its own
MAX_QUERY_CHARACTERS = 300
SHORTEST_WAIT = 5  # seconds, as Wikimedia asks

_EXTRACTS = {"action": "query", "format": "json", "formatversion": 2, "explaintext": 1}
_SEARCH = _EXTRACTS | {
    "generator": "search",
    "gsrlimit": HITS,
    # By default a page must hold every word. This profile lets long queries miss some.
    "gsrqdprofile": "perfield_builder_relaxed",
    "prop": "extracts|info",
    "inprop": "url",
    "exintro": 1,
}
_HEADING = re.compile(r"^(={2,6}) (.+) \1$", re.MULTILINE)
# Quotes, wildcards, negation and prefixes such as insource: are search operators.
_NOT_A_WORD = re.compile(r"""['’]s\b|(?<!\w)[-.']+|\.(?!\w)|[\s"“”?¿？*~!:,;()\[\]{}|\\/<>]""")


class Wikipedia:
    name = "wikipedia"
    cost_usd = 0.0

    def __init__(self, settings: Settings, environment: Environment) -> None:
        base = environment.get("WIKIPEDIA_BASE_URL", "https://en.wikipedia.org").rstrip("/")
        contact = environment.header("WIKIPEDIA_CONTACT")
        self._endpoint = Endpoint(
            "Wikipedia",
            base if base.endswith("/api.php") else f"{base.removesuffix('/w')}/w/api.php",
            {"User-Agent": "research-graph/0.1" + (f" ({contact})" if contact else "")},
            environment,
            at_once=1,
            access_advice="set WIKIPEDIA_CONTACT to your own email or web address",
        )

    async def search(self, query: str) -> list[Page]:
        for words in _wordings(query):
            hits = await self._endpoint.ask("GET", _hits, params=_SEARCH | {"gsrsearch": words})
            if hits:
                whole = [await self._whole(hit) for hit in hits[:WHOLE_ARTICLES]]
                pages = pages_in(whole + hits[WHOLE_ARTICLES:], address="fullurl", text="extract")
                return [replace(page, text=_HEADING.sub(_marked, page.text)) for page in pages]
        return []

    async def aclose(self) -> None:
        await self._endpoint.aclose()

    async def _whole(self, hit: dict[str, Any]) -> dict[str, Any]:
        request = _EXTRACTS | {"prop": "extracts", "pageids": hit["pageid"]}
        articles = await self._endpoint.ask("GET", _hits, params=request)
        # An article deleted since the search comes back without an extract.
        texts = (page.get("extract") for page in articles if page["pageid"] == hit["pageid"])
        return hit | {"extract": next(texts, None) or hit.get("extract")}


def _wordings(question: str) -> list[str]:
    """The question's own words without those that only ask; failing that, just its names."""
    words = _NOT_A_WORD.sub(" ", question).split()
    # A capital inside the question marks a name, as in "The Who". AND, OR and NOT are operators.
    telling = [
        word
        for place, word in enumerate(words)
        if word not in ("AND", "OR", "NOT") and (word if place else word.lower()) not in STOP_WORDS
    ]
    names = [word for word in telling if word[0].isupper()]
    wordings = (" ".join(chosen)[:MAX_QUERY_CHARACTERS] for chosen in (telling, names))
    return [wording for wording in dict.fromkeys(wordings) if wording]


def _hits(reply: Any) -> list[dict[str, Any]]:
    if "error" in reply:  # these arrive as HTTP 200
        raise _failure(re.sub(r"[^\w-]", "", reply["error"]["code"])[:60])
    if "query" not in reply and "batchcomplete" in reply:
        return []
    pages = [page for page in reply["query"]["pages"] if "pageid" in page]
    return sorted(pages, key=lambda page: page.get("index", 0))


def _failure(code: str) -> ServiceError:
    if code in ("maxlag", "ratelimited"):
        return RateLimited(f"Wikipedia is limiting requests ({code}); try later.", SHORTEST_WAIT)
    if code.startswith(("internal_api_error", "cirrussearch-too-busy", "cirrussearch-backend")):
        return Outage(f"Wikipedia is not serving searches ({code}); try again later.")
    return ServiceError(f"Wikipedia did not take the search ({code}); check WIKIPEDIA_BASE_URL.")


def _marked(heading: re.Match[str]) -> str:
    return f"{'#' * len(heading[1])} {heading[2]}"
