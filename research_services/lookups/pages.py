"""Look-ups in pages: those that the user typed, and those that a reader is offered."""

import asyncio
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from research_core.document.places import FILES, MCP, TYPED
from research_core.errors import ResearchError
from research_core.limits import estimate_tokens
from research_core.pages import Page, Passage
from research_core.pages.page import PageOffer
from research_core.passages import passage_tokens
from research_core.text.plain import plain_text
from research_core.text.ranking import relevance
from research_services.lookups.excerpts import Wanted
from research_services.notices import notify_once
from research_services.readers.formats import READERS
from research_services.sources.combined import Served, Sources

MOST_PAGES = 6  # offered whole
MOST_LINKS = 10
MOST_TAKEN = 3  # at one asking


async def typed_pages(sources: Sources, wanted: Wanted) -> Served:
    """Raises if there are addresses and none can be read."""
    addresses = wanted.method.get("addresses", [])
    outcomes = await asyncio.gather(*(_typed(sources, wanted, each) for each in addresses))
    errors = [outcome for outcome in outcomes if isinstance(outcome, ResearchError)]
    pages = [page for outcome in outcomes if isinstance(outcome, list) for page in outcome]
    if errors and not pages:
        raise ResearchError(" ".join(map(str, errors)))
    return Served(pages, [TYPED] if pages else [], faults=[str(error) for error in errors])


async def taken_pages(sources: Sources, wanted: Wanted, offers: Sequence[PageOffer]) -> list[Page]:
    """One that cannot be opened costs a notice, and the reader's answer so far stands."""

    async def take(offer: PageOffer) -> list[Page]:
        try:
            if offer["address"] in wanted.method.get("addresses", []):
                return await sources.addresses.typed(offer["address"], wanted.vouched)
            return await sources.addresses.offered(offer)
        except ResearchError as error:
            notify_once(plain_text(str(error)))
            return []

    opened = await asyncio.gather(*map(take, offers[:MOST_TAKEN]))
    return [page for pages in opened for page in pages]


def page_offers(
    sources: Sources, wanted: Wanted, pages: Sequence[Page], shown: Sequence[Passage]
) -> list[PageOffer]:
    """The rest of each page that is shown in part, then the links that promise most."""
    seen: dict[str, int] = {}
    for passage in shown:
        address = passage["source"]["address"]
        seen[address] = seen.get(address, 0) + passage_tokens(passage)
    on_the_web = [p for p in pages if p.address in seen and not p.origin.startswith((FILES, MCP))]
    rests = (_rest([p for p in on_the_web if p.address == a], tokens) for a, tokens in seen.items())
    typed = wanted.method.get("addresses", [])
    may_follow = sources.addresses.may_follow
    offers = [o for o in rests if o and (o["address"] in typed or may_follow(o["address"]))]
    links = (o for o in _links(on_the_web) if o["address"] not in seen and may_follow(o["address"]))
    return [*offers[:MOST_PAGES], *_most_promising(wanted, links)]


async def _typed(sources: Sources, wanted: Wanted, address: str) -> list[Page] | ResearchError:
    try:
        return await sources.addresses.typed(address, wanted.vouched)
    except ResearchError as error:
        return error


def _rest(parts: list[Page], tokens_shown: int) -> PageOffer | None:
    if not parts:
        return None
    page = parts[0]
    if not page.whole and sum(estimate_tokens(part.text) for part in parts) <= tokens_shown:
        return None
    label = f"{'the full text' if page.whole else 'more'} of {page.title}"
    address = page.whole or page.address
    return PageOffer(label=label, address=address, beside=page.citation(), is_link=False)


def _links(pages: Iterable[Page]) -> Iterable[PageOffer]:
    found: dict[str, PageOffer] = {}
    for page in pages:
        for words, address in page.links:
            place = urlsplit(address)
            name = unquote(PurePosixPath(place.path).name) or place.hostname
            label = plain_text(f"link: {words[:80]} ({name})")
            offer = PageOffer(label=label, address=address, beside=page.citation(), is_link=True)
            if words or address not in found:  # a picture's link has no words
                found[address] = offer
    return found.values()


def _most_promising(wanted: Wanted, links: Iterable[PageOffer]) -> list[PageOffer]:
    """A document may be labelled just "Download", so half the places go to documents first."""
    offers = list(links)
    scores = relevance(wanted.query(), [offer["label"] for offer in offers])
    ranked = sorted(range(len(offers)), key=lambda at: -scores[at])
    documents = [at for at in ranked if _is_document(offers[at]["address"])]
    chosen = dict.fromkeys([*documents[: MOST_LINKS // 2], *ranked])
    return [offers[at] for at in chosen][:MOST_LINKS]


def _is_document(address: str) -> bool:
    return READERS.get(PurePosixPath(urlsplit(address).path).suffix.lower(), "html") != "html"
