"""Fetched bytes to pages, by the readers that files go through, in their capped process."""

import asyncio
from contextlib import suppress
from email.message import Message
from pathlib import PurePosixPath

from research_core.errors import Unopened
from research_core.pages import Page
from research_services.notices import notify_once
from research_services.readers.formats import FORMAT_NAMES, SUFFIXES, read
from research_services.readers.parsed import ParsedFile, Unreadable, label
from research_services.readers.workers import Pool
from research_services.sources.web.download import Download
from research_services.sources.web.pages import absolute

_OFFICE = "application/vnd.openxmlformats-officedocument"
_SUFFIX_OF = {
    "text/html": ".html",
    "application/xhtml+xml": ".html",
    "application/pdf": ".pdf",
    "text/csv": ".csv",
    "text/tab-separated-values": ".tsv",
    "text/markdown": ".md",
    f"{_OFFICE}.wordprocessingml.document": ".docx",
    f"{_OFFICE}.spreadsheetml.sheet": ".xlsx",
    f"{_OFFICE}.presentationml.presentation": ".pptx",
}
# Servers state these by default, whatever they send.
_DEFAULT_CHARSETS = (None, "utf-8", "iso-8859-1", "us-ascii")


class PageReader:
    """Reads one thing at a time. Raises `Unopened` for what cannot be read."""

    def __init__(self) -> None:
        self._pool = Pool()
        self._turn = asyncio.Lock()

    async def read(self, download: Download) -> list[Page]:
        """A page for each section."""
        name = _file_name(download)
        parsed = await self._parse(_in_utf8(download), name)
        if parsed.gap:
            notify_once(f"Part of {download.url} was not read: {parsed.gap}.")
        return _pages(parsed, str(download.url), name)

    async def read_html(self, html: str, address: str) -> list[Page]:
        parsed = await self._parse(html.encode(errors="replace"), "page.html")
        return _pages(parsed, address, address)

    async def aclose(self) -> None:
        await self._pool.aclose()

    async def _parse(self, data: bytes, name: str) -> ParsedFile:
        try:
            async with self._turn:
                return await self._pool.do(lambda job: job.run(read, data, name))
        except Unreadable as error:
            raise Unopened(str(error)) from None


def one_page(pages: list[Page]) -> Page:
    """The sections of one address together, as a search result is."""
    first = pages[0]
    sections = [section for page in pages for section in page.sections]
    links = tuple(link for page in pages for link in page.links)
    return Page.of(sections, address=first.address, title=first.title, date=first.date, links=links)


def _pages(parsed: ParsedFile, address: str, name: str) -> list[Page]:
    title = parsed.title or label(name)
    about = {"address": address, "title": title, "date": parsed.date}
    return [
        Page.of([section], locator=section.locator, links=absolute(section.links, address), **about)
        for section in parsed.sections
    ]


def _file_name(download: Download) -> str:
    """The stated type picks the reader. Where it says only "text" or "bytes", the name does."""
    stated = Message()
    for header in ("content-type", "content-disposition"):
        stated[header] = download.headers.get(header, "")
    named = PurePosixPath(stated.get_filename() or download.url.path)
    kind = stated.get_content_type()
    suffix = ".pdf" if download.body.startswith(b"%PDF-") else _SUFFIX_OF.get(kind)
    if not suffix and named.suffix.lower() in SUFFIXES:
        suffix = named.suffix
    if not suffix and not kind.startswith("text/") and not kind.endswith("json"):
        raise Unopened(f"it is not {FORMAT_NAMES}")
    return (named.stem or download.url.host) + (suffix or ".txt")


def _in_utf8(download: Download) -> bytes:
    """Unlike a file, a page may come with its encoding, which beats the readers' guess."""
    if download.charset not in _DEFAULT_CHARSETS:
        with suppress(LookupError, ValueError):
            return download.body.decode(str(download.charset)).encode("utf-8-sig")
    return download.body
