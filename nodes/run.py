"""What every node of the research graph is handed, and how it reports what it did."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from copy import deepcopy
from functools import cached_property
from typing import Any, Protocol

from langgraph.runtime import Runtime

from nodes.runtime.context import Context, context_of
from nodes.runtime.model_calls import Asker, Failure
from nodes.state import State, Step, Update, new_turn
from research_core.document.conclusion import DroppedClaim
from research_core.document.edits import Edits
from research_core.document.queries import empty_document
from research_core.limits import WRITERS_SHARE, Allowance, Limits, usage
from research_core.settings import Settings, layered, parse_settings
from research_core.text.plain import plain_text
from research_services.library import Library

STEPS_TO_CONCLUDE = 12
MOST_DROPPED = 100


class Run:
    def __init__(
        self, name: str, state: State, runtime: Runtime[Settings], context: Context
    ) -> None:
        self.name = name
        self.state = state
        self.context = context
        self.document = state.get("research_document") or empty_document()
        self.turn = deepcopy(state.get("turn")) or new_turn()  # edit freely: `step` saves it
        self.settings = parse_settings(layered(state.get("settings", {}), context.choices))
        self._runtime = runtime

    @property
    def thread(self) -> str:
        info = self._runtime.execution_info
        return (info and info.thread_id) or ""

    @property
    def limits(self) -> Limits:
        return Limits.of(self.settings)

    @property
    def library(self) -> Library | None:
        store = self._runtime.store
        if store is None or self.settings.demo:
            return None
        return Library(store, self.context.user, self.settings)

    @cached_property
    def model(self) -> Asker:
        """Asks within what is left of the limits, less the writer's share."""
        return Asker(self.context.services, self.settings, self.allowance(WRITERS_SHARE))

    def allowance(self, reserve: float) -> Allowance:
        started = max(self.turn["started"], self.context.started)
        return self.limits.left(self.state.get("usage") or usage(), started, reserve=reserve)

    async def notes(self) -> list[str]:
        """The user's standing notes."""
        return await self.library.notes() if self.library else []

    def must_stop(self) -> bool:
        if self.state["remaining_steps"] <= STEPS_TO_CONCLUDE:
            self.stop("max_steps")
        return bool(self.turn["stop_reason"])

    def stop(self, reason: str) -> None:
        self.turn["stop_reason"] = self.turn["stop_reason"] or reason

    def note_failure(self, failure: Failure | None) -> None:
        if failure:
            self.stop(failure["stop_reason"])
            if failure["stop_reason"] in ("", "fault"):
                self.note_faults([failure["message"]], lasting=failure["lasting"])

    def note_faults(self, faults: Iterable[str], *, lasting: bool) -> None:
        self.turn["lasting_fault"] |= lasting
        self.turn["faults"] = list(dict.fromkeys([*self.turn["faults"], *faults]))

    def drop(self, claims: Iterable[DroppedClaim]) -> None:
        dropped = self.turn["dropped"]
        dropped += [claim for claim in claims if claim not in dropped]
        del dropped[:-MOST_DROPPED]

    def queue(self, edits: Edits) -> Update:
        """Hand edits to the memory agent, ahead of any that are already waiting."""
        self.drop(edits.refused)
        return {"memory_queue": [*edits.operations, *self.state["memory_queue"]]}

    def step(self, line: str, **changes: Any) -> Update:
        """A node's update: its one plain line, what it spent, and its changes to the state."""
        spent = self.model.allowance.spent if "model" in vars(self) else usage()
        update: Update = {"step": Step(node=self.name, line=plain_text(line), spent=spent)}
        if spent != usage():
            update["usage"] = spent
        if self.turn != self.state.get("turn"):
            update["turn"] = self.turn
        return update | changes


class Node(Protocol):
    __name__: str

    def __call__(self, state: State, *, runtime: Runtime[Settings]) -> Awaitable[Update]: ...


def graph_node(work: Callable[[Run], Awaitable[Update]]) -> Node:
    """Give `work` the signature that LangGraph calls a node with."""

    async def node(state: State, *, runtime: Runtime[Settings]) -> Update:
        run = Run(work.__name__, state, runtime, await context_of(runtime))
        await asyncio.sleep(run.settings.pace)
        return await work(run)

    node.__name__ = node.__qualname__ = work.__name__
    node.__doc__ = work.__doc__
    return node
