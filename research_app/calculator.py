"""Runs the calculator, telling its watchers the same events as a research run."""

from collections.abc import Mapping
from contextlib import aclosing
from typing import Any

from langchain_core.messages import HumanMessage

from nodes.calculator.state import Worksheet
from nodes.runtime.context import Context
from phase1_agent import graph
from research_app.events import Events, events_in
from research_app.langsmith.runs import Tracing
from research_app.results import without_answer
from research_core.calculator.exact import written
from research_core.document.conclusion import Result
from research_core.document.contents import empty_document
from research_core.limits import add_usage, usage
from research_services.factory import Services


async def calculate(problem: str, choices: Mapping[str, Any], services: Services) -> Events:
    """`choices` are fields of `Settings`. Nothing is stored, so the thread has no name."""
    yield {"type": "opened", "thread": "", "document": empty_document()}
    problem = problem.encode(errors="replace").decode()
    state: dict[str, Any] = {}
    spent = usage()
    async with aclosing(Tracing(services.environment)) as tracing:
        given, context = {"messages": [HumanMessage(problem)]}, Context(dict(choices), services)
        stream = tracing.astream(graph, given, {}, context=context)
        async with aclosing(stream) as chunks:
            async for mode, chunk in chunks:
                for event in events_in(mode, chunk, graph.nodes):
                    if event["type"] == "step":
                        state |= chunk[event["node"]]
                        spent = add_usage(spent, event["spent"])
                    yield event
    result = _result(state["worksheet"], state["messages"][-1].text)
    yield {"type": "result", "result": result | {"question": problem, "usage": spent}}


def _result(sheet: Worksheet, answer: str) -> Result:
    if failure := sheet["failure"]:
        return without_answer("", "failed", failure["stop_reason"] or "fault", answer)
    value, _ = written(sheet["results"][-1])
    return without_answer("", "answered", "finished", answer) | {"short_answer": value}
