"""Make what a web source returned fit to quote, and merge what several returned."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import date
from email.utils import parsedate_to_datetime
from itertools import islice, zip_longest
from urllib.parse import parse_qsl, urldefrag, urljoin, urlsplit

from research_core.document.places import MCP
from research_core.pages import Page
from research_core.text.plain import plain_text
from research_core.text.sentences import pieces
from research_services.sources.web.filters import MAX_ADDRESS_CHARACTERS, WebFilter, site_of

MAX_PAGE_CHARACTERS = 300_000
MAX_PAGES = 20  # from one source for one query
MAX_LINKS = 1_000  # of one page or section
_MOST_PARAGRAPHS_COMPARED = 200  # each is sought in the whole of the other copy

_LABEL_AND_TARGET = r"""\[([^\[\]]*+)\]\(((?:[^()\s]|\([^()\s]*+\))*+)(?: "[^"\n]*+")?\)"""
_IMAGE = re.compile("!" + _LABEL_AND_TARGET)
_LINK = re.compile(_LABEL_AND_TARGET)
_FOOTNOTE_LINK = re.compile(r"\[(\\?\[[^\[\]]{1,20}\])\]\([^()\s]*+(?:\([^()\s]*+\)[^()\s]*+)?\)")
_BOLD = re.compile(r"(?<![\w*])\*\*([^*\n]++)\*\*")


def quotable(pages: list[Page], origin: str, wanted: WebFilter) -> list[Page]:
    """The pages that the run may use, as plain text of bounded size."""
    dated = (
        replace(page, address=page.address.strip().replace(" ", "%20"), date=_day(page.date))
        for page in pages
        if page.address and page.text
    )
    allowed = [
        page
        for page in dated
        if _is_citable(page.address, origin) and wanted.allows(page.address, page.date)
    ]
    cleaned = (
        replace(_bounded(page), title=_title(page), origin=origin, version="")
        for page in allowed[:MAX_PAGES]
    )
    return [page for page in cleaned if page.text]


def merged(rankings: list[list[Page]]) -> list[Page]:
    """Every source's best page first, and each web address once."""
    pages: dict[object, Page] = {}
    for row in zip_longest(*rankings):
        for page in filter(None, row):
            key = _identity(page)
            pages[key] = _joined(pages[key], page) if key in pages else page
    return list(pages.values())


def absolute(links: Iterable[tuple[str, str]], base: str) -> tuple[tuple[str, str], ...]:
    """Each link's words with its whole address, less the part that names a place on the page."""
    joined = []
    for words, target in islice(links, MAX_LINKS):
        with suppress(ValueError):
            joined.append((plain_text(words), urldefrag(urljoin(base, target)).url))
    return tuple(joined)


def _is_citable(address: str, origin: str) -> bool:
    """Only the user's own systems may have addresses that are not the web's."""
    if origin.startswith(MCP):
        return address.isprintable() and len(address) <= MAX_ADDRESS_CHARACTERS
    return site_of(address) is not None


def _bounded(page: Page) -> Page:
    """A page that our readers made is clean already. Other text is a service's Markdown."""
    if page.sections and len(page.text) <= MAX_PAGE_CHARACTERS:
        return page
    is_cut = len(page.text) > MAX_PAGE_CHARACTERS and site_of(page.address)
    whole = page.whole or (page.address if is_cut else "")
    marked = _LINK.findall(_IMAGE.sub("", page.text[: 4 * MAX_PAGE_CHARACTERS]))
    links = absolute(page.links or marked, page.address)
    return replace(page, text=_plain(page.text), sections=(), whole=whole, links=links)


def _identity(page: Page) -> object:
    site = site_of(page.address)
    if site is None:  # a part of a file
        return page
    query = parse_qsl(urlsplit(page.address).query, keep_blank_values=True)
    return site, page.locator, frozenset(pair for pair in query if not pair[0].startswith("utm_"))


def _joined(first: Page, second: Page) -> Page:
    """The fuller copy, after any paragraphs that only the other has."""
    fuller, other = sorted((first, second), key=lambda page: -len(page.text))
    parts = other.text.split("\n\n")[:_MOST_PARAGRAPHS_COMPARED]
    extra = [part for part in parts if part not in fuller.text]
    if extra and not fuller.sections:  # with sections it is the whole page
        fuller = replace(fuller, text=_cut("\n\n".join([*extra, fuller.text])))
    return replace(fuller, date=fuller.date or other.date)


def _title(page: Page) -> str:
    return plain_text((page.title or "")[:300]) or page.address


def _plain(markdown: str) -> str:
    # Link targets can be most of a page, so the limit applies to what is left without them.
    text = "\n".join(map(plain_text, _cut(markdown, 4 * MAX_PAGE_CHARACTERS).splitlines()))
    text = _FOOTNOTE_LINK.sub("", _IMAGE.sub("", text))
    return _cut(_BOLD.sub(r"\1", _LINK.sub(r"\1", text))).strip()


def _cut(text: str, limit: int = MAX_PAGE_CHARACTERS) -> str:
    """Cut after a line or sentence if one ends nearby: half of one could misstate a figure."""
    return next(pieces(text, limit - 5_000, limit, [r"\n|\. |。"]))


def _day(stated: str | None) -> str | None:
    """Services write ISO dates, or "Tue, 02 Jan 2024 10:00:00 GMT"."""
    with suppress(ValueError):
        return date.fromisoformat(str(stated)[:10]).isoformat()
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(str(stated)).date().isoformat()
    return None
