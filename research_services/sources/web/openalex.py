"""OpenAlex: scholarly works, by their abstracts. A reader may open the full text of open ones."""

from typing import Any

from research_core.pages import Page
from research_core.settings import Settings
from research_core.text.plain import plain_text
from research_services.environment import Environment
from research_services.sources.web.endpoint import Endpoint, rows_in
from research_services.sources.web.filters import WebFilter
from research_services.sources.web.words import shortened, telling_words

RESULTS = 10
SEARCH_USD = 0.001
MAX_QUERY_CHARACTERS = 300
MAX_CREDIT_CHARACTERS = 400
NAMED_AUTHORS = 3  # in a reference
RETRACTED = "[Retracted]"
_FIELDS = (
    "id,doi,display_name,publication_year,publication_date,authorships,primary_location,"
    "best_oa_location,is_retracted,abstract_inverted_index"
)


class OpenAlex(Endpoint):
    name = "openalex"
    purpose = "scholarly papers; every word must match, so give few"

    def __init__(self, settings: Settings, environment: Environment) -> None:
        key = environment.header("OPENALEX_API_KEY")
        base = environment.get("OPENALEX_BASE_URL", "https://api.openalex.org").rstrip("/")
        self.cost_usd = SEARCH_USD if key else 0.0
        self._options = _options(WebFilter.of(settings))
        super().__init__(
            "OpenAlex",
            f"{base}/works",
            {"Authorization": f"Bearer {key}"} if key else {},
            environment,
            access_advice="" if key else "set OPENALEX_API_KEY, which is free",
        )

    async def search(self, query: str) -> list[Page]:
        words = " ".join(telling_words(shortened(query, MAX_QUERY_CHARACTERS)))
        if not words:
            return []
        return await self.ask("GET", _pages, params={"search": words} | self._options)


def _options(wanted: WebFilter) -> dict[str, Any]:
    days = {"from_publication_date": wanted.since, "to_publication_date": wanted.until}
    dates = ",".join(f"{name}:{day}" for name, day in days.items() if day)
    return {"per_page": RESULTS, "select": _FIELDS} | ({"filter": dates} if dates else {})


def _pages(reply: Any) -> list[Page]:
    return [_page(work) for work in rows_in(reply["results"]) if _text(work, "display_name")]


def _page(work: dict[str, Any]) -> Page:
    authors = [_text(row, "author", "display_name") for row in work.get("authorships") or []]
    authors = list(filter(None, authors))
    year = str(work.get("publication_year") or "")
    venue = _text(work, "primary_location", "source", "display_name")
    doi = _text(work, "doi")
    title = _text(work, "display_name")
    facts = {
        "Title": title,
        "Status": "retracted" if work.get("is_retracted") else "",
        "Authors": ", ".join(authors),
        "Published": ", ".join(filter(None, [venue, year])),
    }
    lines = "\n".join(f"- {name}: {value}" for name, value in facts.items() if value)
    named = ", ".join(authors[:NAMED_AUTHORS]) + (" et al." if len(authors) > NAMED_AUTHORS else "")
    credit = [named, year, venue, doi.replace("https://doi.org/", "doi:")]
    return Page(
        address=doi or _text(work, "id"),
        # In the title it reaches every reader's label and every kind of reference.
        title=f"{RETRACTED} {title}" if work.get("is_retracted") else title,
        text=f"{_abstract(work.get('abstract_inverted_index') or {})}\n\n{lines}",
        date=_text(work, "publication_date") or None,
        credit=plain_text(", ".join(filter(None, credit)))[:MAX_CREDIT_CHARACTERS],
        whole=_text(work, "best_oa_location", "pdf_url")
        or _text(work, "best_oa_location", "landing_page_url"),
    )


def _abstract(index: dict[str, list[int]]) -> str:
    """OpenAlex gives each word with its positions."""
    words = sorted((at, word) for word, positions in index.items() for at in positions)
    return " ".join(word for _, word in words)


def _text(record: Any, *path: str) -> str:
    """Any level may be null."""
    for name in path:
        record = record.get(name) if isinstance(record, dict) else None
    return record if isinstance(record, str) else ""
