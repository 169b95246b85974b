"""Open an address: one that the user typed, a search returned or a page links to."""

from collections.abc import Sequence
from dataclasses import replace

from research_core.document.places import OWN_NETWORK, TYPED
from research_core.errors import Outage, Unopened
from research_core.pages import Page
from research_services.environment import Environment
from research_services.protocols import Source
from research_services.sources.web.caller import Recent
from research_services.sources.web.download import Downloader
from research_services.sources.web.filters import Chooser, WebFilter
from research_services.sources.web.reader import PageReader
from research_services.sources.web.wikipedia import Wikipedia

KEPT_SECONDS = 300


class Opener:
    """Building one blocks."""

    def __init__(
        self, sites: WebFilter, environment: Environment, sources: Sequence[Source] = ()
    ) -> None:
        self._sites = sites
        self._wikis = [source for source in sources if isinstance(source, Wikipedia)]
        self._downloader = Downloader(sites, environment)
        self._reader = PageReader()
        self._opened = Recent[list[Page]](KEPT_SECONDS, most=20)

    async def open(self, address: str, chooser: Chooser) -> list[Page]:
        """Its sections in order. Raises `Unopened`, or `Outage` if a later try may succeed."""
        try:
            # The chooser is in the key: what the operator opened is not thereby open to a link.
            key = address.partition("#")[0], chooser
            pages = await self._opened.get(key, lambda: self._fetch(address, chooser))
            if not self._sites.allows(pages[0].address, pages[0].date):
                raise Unopened("the site and date filters rule it out")
        except Unopened as error:
            raise Unopened(f"{address} was not read: {error}.") from None
        except Outage as error:
            raise Outage(f"{address} was not read: {error}") from None
        return pages

    async def aclose(self) -> None:
        await self._downloader.aclose()
        await self._reader.aclose()

    async def _fetch(self, address: str, chooser: Chooser) -> list[Page]:
        for wiki in self._wikis:
            if wiki.holds(address) and self._sites.allows(address, None):
                return [replace(await wiki.open(address), origin=TYPED)]
        download = await self._downloader.get(address, chooser)
        origin = TYPED if download.is_public else OWN_NETWORK
        return [replace(page, origin=origin) for page in await self._reader.read(download)]
