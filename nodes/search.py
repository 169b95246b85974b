"""One look-up. The orchestrator starts one of these for each ready question, all at once."""

import asyncio
from typing import Any

from langgraph.runtime import Runtime

from nodes.runtime.context import context_of
from nodes.state import Search, SearchOrder, Update
from research_core.document.places import FILES
from research_core.each.scope import subjects_of
from research_core.errors import ResearchError, WrongCall, is_lasting
from research_core.limits import read_tokens, usage
from research_core.pages.page import Offer
from research_core.steps import Step
from research_core.text.plain import plain_text
from research_services.lookups.excerpts import Excerpts, Wanted
from research_services.lookups.find import find
from research_services.lookups.more import offers_beside
from research_services.lookups.pages import page_offers
from research_services.lookups.read import read
from research_services.sources.combined import Sources


async def search_node(state: SearchOrder, *, runtime: Runtime[Any]) -> Update:
    """A `Send` gives it an order in place of the state, so it takes no `Run`."""
    context = await context_of(runtime, state["settings"])
    settings, query = context.settings(state["settings"]), state["query"]
    method, web_query = state.get("method", {}), state.get("web_query", query)
    wanted = Wanted(query, method, web_query, read_tokens(settings), context.vouched)
    search = Search(
        question=state["question"], batches=[], served_by="", faults=[], lasting_fault=False
    )
    spent = usage(searches=1)  # a failed one counts against the limit too
    await asyncio.sleep(settings.pace)
    try:
        async with asyncio.timeout(state["seconds"]):
            sources = await context.services.sources(settings)
            excerpts = (await _look_up(sources, wanted)).with_cuts(await sources.catalogue())
            offers = await _offers(sources, wanted, excerpts)
    except TimeoutError:
        outcome = "time ran out"
    except ResearchError as error:
        search.update({"faults": [str(error)], "lasting_fault": is_lasting(error)})
        outcome = "the search failed"
    else:
        search.update(
            {
                "batches": excerpts.batches,
                "served_by": ", ".join(excerpts.served_by),
                "faults": excerpts.faults,
                "is_all": excerpts.is_all,
                "matching": excerpts.matching,
                "offers": offers,
            }
        )
        spent = usage(searches=1, cost_usd=excerpts.cost_usd)
        outcome = f"{excerpts.found} found" if excerpts.found else "nothing found"
    if web_query != query:
        outcome += f'; the web was sent only "{web_query}"'
    line = plain_text(f'Searched "{query}" for {state["question"]}: {outcome}.')
    data: dict[str, str | int] = {"query": plain_text(query), "outcome": outcome}
    step = Step(node="search_node", line=line, spent=spent, kind="searched", data=data)
    return {"searches": [search], "usage": spent, "step": step}


async def _offers(sources: Sources, wanted: Wanted, excerpts: Excerpts) -> list[Offer]:
    """What the reader may ask for, besides what it is shown first."""
    batches = excerpts.batches if excerpts.is_all else excerpts.batches[:1]
    shown = [passage for batch in batches for passage in batch]
    sections = [] if excerpts.is_all else await offers_beside(sources, shown)
    return [
        *sections,
        *await asyncio.to_thread(page_offers, sources, wanted, excerpts.pages, shown),
    ]


async def _look_up(sources: Sources, wanted: Wanted) -> Excerpts:
    match wanted.method.get("how", "find"):
        case "read":
            return await read(sources, wanted)
        case "each" | "compare":
            return await _count_files(sources, wanted)
        case _:
            return await find(sources, wanted)


async def _count_files(sources: Sources, wanted: Wanted) -> Excerpts:
    """Memory opens them later, so that no checkpoint holds their text."""
    if not (subjects := subjects_of(wanted.method, await sources.catalogue())):
        raise WrongCall("The files that the plan names are not there; give them with --docs.")
    return Excerpts([], sum(len(subject.files) for subject in subjects.values()), [FILES])
