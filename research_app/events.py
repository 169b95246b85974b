"""What a run tells its watchers: the terminal, the live view and Python callers."""

from collections.abc import AsyncGenerator, Callable, Collection, Iterator, Mapping
from contextlib import aclosing
from typing import Any, Literal, NotRequired, cast

from typing_extensions import TypedDict

from research_core.document.conclusion import Result
from research_core.document.records import Document, Operation
from research_core.errors import Outage
from research_core.steps import Step
from research_services.notices import Notice


class Opened(TypedDict):
    type: Literal["opened"]
    thread: str
    document: Document  # as it stood before this run


class NodeStarted(TypedDict):
    type: Literal["node"]
    node: str


class StepTaken(Step):
    type: Literal["step"]
    operations: list[Operation]
    scratch_pad: NotRequired[Any]


class Noticed(Notice):
    type: Literal["notice"]


class Ended(TypedDict):
    type: Literal["result"]
    result: Result


Event = Opened | NodeStarted | StepTaken | Noticed | Ended
Events = AsyncGenerator[Event, None]


async def follow(run: Events, show: Callable[[Event], object]) -> Result:
    """Show each of a run's events, and give its result."""
    async with aclosing(run):
        async for event in run:
            show(event)
            if event["type"] == "result":
                return event["result"]
    raise Outage("The run ended without a result; run it again.")


def events_in(mode: str, chunk: Any, nodes: Collection[str] = ()) -> Iterator[Event]:
    """From one chunk of a graph's "tasks", "updates" or "custom" stream."""
    if mode == "custom":
        yield cast(Event, {"type": "notice", **chunk})
    elif mode == "tasks" and "input" in chunk and chunk["name"] in nodes:
        yield {"type": "node", "node": chunk["name"]}
    # On a resume LangGraph sends again, as cached, the parallel steps that had already finished.
    elif mode == "updates" and not chunk.get("__metadata__", {}).get("cached"):
        for update in chunk.values():
            if isinstance(update, dict) and "step" in update:  # tasks and interrupts have none
                yield step_taken(update)


def step_taken(update: Mapping[str, Any]) -> StepTaken:
    """From a node's update, whether streamed live or read back from the checkpoints."""
    step = {"kind": "news", "data": {}, **update["step"]}  # those of format 1 have neither
    event = cast(StepTaken, {"type": "step", **step})
    event["operations"] = update.get("research_document", [])
    if "scratch_pad" in update:
        event["scratch_pad"] = update["scratch_pad"]
    return event
