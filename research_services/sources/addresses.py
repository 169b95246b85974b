"""The pages that a run may open by their address."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from research_core.document.places import MCP, OWN_NETWORK, TYPED
from research_core.errors import Unopened
from research_core.pages import Page
from research_core.pages.page import PageOffer
from research_services.environment import Environment
from research_services.protocols import Source, close
from research_services.sources.tables import Tables
from research_services.sources.web.filters import Chooser, WebFilter, site_of

if TYPE_CHECKING:
    from research_services.sources.web.opener import Opener


class Addresses:
    def __init__(
        self, sites: WebFilter, environment: Environment, web: Sequence[Source], tables: Tables
    ) -> None:
        self._tables = tables
        self._sites = sites
        self._environment = environment
        self._web = [source for source in web if not source.name.startswith(MCP)]
        self._opener: Opener | None = None
        self._building = asyncio.Lock()

    def may_follow(self, address: str) -> bool:
        """A run that searches only the user's own files and systems fetches only what was typed."""
        return bool(self._web and site_of(address)) and self._sites.allows(address, None)

    async def typed(self, address: str, vouched: Collection[str]) -> list[Page]:
        """`vouched` were typed on this machine. It is cited as typed, wherever it redirects."""
        chooser = Chooser.OPERATOR if address in vouched else Chooser.VISITOR
        return self._cited_with(await self._open(address, chooser), address=address)

    async def offered(self, offer: PageOffer) -> list[Page]:
        if not self.may_follow(offer["address"]):
            raise Unopened(f"{offer['address']} was not read: this run may not follow it.")
        beside = offer["beside"]
        origin = TYPED if beside["origin"] == OWN_NETWORK else beside["origin"]
        pages = await self._open(offer["address"], Chooser.MODEL)
        if offer["is_link"]:
            return self._cited_with(pages, origin=origin)
        title, credit, date = beside["title"], beside.get("credit", ""), beside["date"]
        return self._cited_with(
            pages, origin=origin, title=title, credit=credit, date=date or pages[0].date
        )

    async def aclose(self) -> None:
        await close(self._opener)

    def _cited_with(self, pages: list[Page], **fields: Any) -> list[Page]:
        pages = [replace(page, **fields) for page in pages]
        self._tables.note(pages)
        return pages

    async def _open(self, address: str, chooser: Chooser) -> list[Page]:
        async with self._building:
            self._opener = self._opener or await asyncio.to_thread(self._build)
        return await self._opener.open(address, chooser)

    def _build(self) -> "Opener":
        from research_services.sources.web.opener import Opener  # files alone need no web client

        return Opener(self._sites, self._environment, self._web)
