"""Runs one system in a process of its own: an order a line in, an outcome a line out.

Peers run this file in their own environment, so each system imports what it needs itself.
"""

import asyncio
import json
import os
import sys
import tempfile
import time
from contextlib import redirect_stdout
from functools import partial

MOST_STEPS = 1_000  # no limit of a peer's may end a run early
MOST_SEARCHES = 100
PEERS_MODEL = "gpt-4.1"  # a window of a million tokens, so that no history is cut


async def research_graph(order, stepwise=False):
    from research_app.driver import Driver
    from research_services.environment import Environment

    source = "tavily" if order["results"] == "pages" else "perplexity"
    choices = {"search": [source], "max_searches": MOST_SEARCHES, "stepwise": stepwise}
    with tempfile.TemporaryDirectory() as home:
        async with Driver.open(Environment({**os.environ, "RESEARCH_HOME": home})) as driver:
            events = [event async for event in driver.ask("cost", order["request"], choices)]
    result = events[-1]["result"]
    if result["status"] == "failed":
        raise RuntimeError(result["answer"])
    return "\n".join([result["short_answer"], *(claim["text"] for claim in result["claims"])])


async def react(order):
    from langchain.agents import create_agent

    return await _ask_agent(create_agent, order)


async def deepagents(order):
    from deepagents import create_deep_agent

    return await _ask_agent(create_deep_agent, order)


async def _ask_agent(create, order):
    import httpx
    from langchain_openai import ChatOpenAI

    async with httpx.AsyncClient(base_url=os.environ["TAVILY_BASE_URL"], timeout=60) as client:

        async def search(query: str) -> str:
            """Search the web."""
            found = (await client.post("/search", json={"query": query})).json()["results"]
            return "\n\n".join(
                f"{one['title']}\n{one['url']}\n{one.get('raw_content') or one['content']}"
                for one in found
            )

        agent = create(ChatOpenAI(model=PEERS_MODEL), [search], system_prompt="Cite your sources.")
        return await _last_message(agent, order, {})


async def open_deep_research(order):
    from open_deep_research import utils
    from open_deep_research.deep_researcher import deep_researcher
    from tavily import AsyncTavilyClient

    # It has no setting for the address of its search service.
    utils.AsyncTavilyClient = partial(AsyncTavilyClient, api_base_url=os.environ["TAVILY_BASE_URL"])
    settings = {"allow_clarification": False, "max_react_tool_calls": MOST_STEPS}
    return await _last_message(deep_researcher, order, settings)


async def _last_message(graph, order, settings):
    config = {"recursion_limit": MOST_STEPS, "configurable": settings}
    state = await graph.ainvoke({"messages": [("user", order["request"])]}, config)
    return state["messages"][-1].text


RUNNERS = {
    "research-graph": research_graph,
    "stepwise": partial(research_graph, stepwise=True),
    "react": react,
    "react-filtered": react,  # the search engine does the filtering
    "deepagents": deepagents,
    "open-deep-research": open_deep_research,
}


async def _outcome(system, order):
    os.environ.update(order["environment"])
    started = time.perf_counter()
    try:
        answer = await RUNNERS[system](order)
    except Exception as error:
        return {"fault": repr(error)}
    return {"answer": answer, "seconds": time.perf_counter() - started}


def main(system):
    with asyncio.Runner() as runner:
        for line in sys.stdin:
            with redirect_stdout(sys.stderr):
                outcome = runner.run(_outcome(system, json.loads(line)))
            print(json.dumps(outcome), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
