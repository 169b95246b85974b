"""One search. The orchestrator starts one of these for each ready question, all at once."""

import asyncio
from typing import Any

from langgraph.runtime import Runtime

from nodes.runtime.context import context_of
from nodes.state import Search, SearchOrder, Update
from nodes.steps import Step
from research_core.errors import ResearchError, is_lasting
from research_core.limits import usage
from research_core.passages import best_passages
from research_core.text.plain import plain_text


async def search_node(state: SearchOrder, *, runtime: Runtime[Any]) -> Update:
    context = await context_of(runtime, state["settings"])
    settings = context.settings(state["settings"])
    search = Search(
        question=state["question"], batches=[], served_by="", faults=[], lasting_fault=False
    )
    spent = usage(searches=1)  # a failed one counts against the limit too
    await asyncio.sleep(settings.pace)
    try:
        async with asyncio.timeout(state["seconds"]):
            sources = await context.services.sources(settings)
            served = await sources.search(state["query"])
    except TimeoutError:
        outcome = "time ran out"
    except ResearchError as error:
        search.update({"faults": [str(error)], "lasting_fault": is_lasting(error)})
        outcome = "the search failed"
    else:
        batches = await asyncio.to_thread(best_passages, state["query"], served.pages)
        served_by = ", ".join(sources.names)
        search.update({"batches": batches, "served_by": served_by, "faults": served.faults})
        spent = usage(searches=1, cost_usd=served.cost_usd)
        outcome = f"{len(served.pages)} found" if served.pages else "nothing found"
    line = plain_text(f'Searched "{state["query"]}" for {state["question"]}: {outcome}.')
    data: dict[str, str | int] = {"query": plain_text(state["query"]), "outcome": outcome}
    step = Step(node="search_node", line=line, spent=spent, kind="searched", data=data)
    return {"searches": [search], "usage": spent, "step": step}
