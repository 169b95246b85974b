"""A page's tables are kept in memory only, so a plan or a query may have to open it first."""

import asyncio
from contextlib import suppress

from nodes.run import Run
from research_core.document.places import FILES
from research_core.document.queries import active_findings
from research_core.limits import WRITERS_SHARE
from research_core.pages import Citation
from research_core.pages.offers import PageOffer
from research_core.pages.tables import is_row
from research_core.text.addresses import addresses_in

MOST_PAGES = 5
MOST_SECONDS = 60


async def open_pages_with_tables(run: Run) -> list[str]:
    """Those that the request names, and those whose rows the thread quotes. Gives the addresses.

    One that cannot be read is left for a look-up to report.
    """
    sources = await run.sources()
    requests = run.document["requests"]
    typed = addresses_in("\n".join(requests))
    quoted = {
        source["address"]: source
        for finding in active_findings(run.document)
        if (source := finding["source"]) and source["origin"] != FILES and is_row(finding["quote"])
    }
    addresses = [*dict.fromkeys([*addresses_in(requests[-1]), *reversed(quoted)])][:MOST_PAGES]
    opening = [
        sources.addresses.typed(address, run.context.vouched)
        if address in typed
        else sources.addresses.offered(_again(quoted[address]))
        for address in addresses
        if address in typed or not sources.tables.has_page(address)
    ]
    with suppress(TimeoutError):
        async with asyncio.timeout(min(MOST_SECONDS, run.allowance(WRITERS_SHARE).seconds_left())):
            await asyncio.gather(*opening, return_exceptions=True)
    return addresses


def _again(source: Citation) -> PageOffer:
    return PageOffer(label="", address=source["address"], beside=source, is_link=False)
