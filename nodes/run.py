"""What every node of the research graph is handed, and how it reports what it did."""

import asyncio
from collections.abc import Awaitable, Callable
from copy import copy
from dataclasses import replace
from datetime import date
from functools import cached_property, reduce
from typing import Any, Self, Unpack

from langgraph.runtime import Runtime

from nodes.runtime.base_run import BaseRun
from nodes.runtime.context import Context
from nodes.runtime.model_calls import Asker
from nodes.state import State, Update
from nodes.turn import Turn, new_turn, update_turn
from research_core.document.contents import empty_document
from research_core.document.edits import Edits
from research_core.document.fold import fold
from research_core.document.records import Operation
from research_core.errors import StopReason
from research_core.limits import WRITERS_SHARE, Allowance, Limits, usage
from research_core.steps import StepKind
from research_services.library import Library
from research_services.sources.combined import Sources

STEPS_TO_CONCLUDE = 10  # from the executor, by way of an analysis that is cut short


class Run(BaseRun[State, Update]):
    def __init__(self, state: State, runtime: Runtime[Any], context: Context) -> None:
        super().__init__(state, runtime, context)
        self.document = state.get("research_document") or empty_document()
        self.turn = new_turn() | state.get("turn", {})
        self.settings = context.settings(state.get("settings", {}))
        self.today = date.today()

    async def paced(self, work: Callable[[Self], Awaitable[Update]]) -> Update:
        await asyncio.sleep(self.settings.pace)
        return await work(self)

    @property
    def thread(self) -> str:
        info = self._runtime.execution_info
        return (info and info.thread_id) or ""

    @property
    def limits(self) -> Limits:
        limits = Limits.of(self.settings)
        if self.settings.max_model_calls is not None:
            return limits
        # The default is sized for searches. Going through files is bounded by dollars and time.
        return replace(limits, model_calls=limits.model_calls + 2 * self.turn["file_calls"])

    @property
    def library(self) -> Library | None:
        store = self._runtime.store
        if store is None or not self.context.services.remembers:
            return None
        return Library(store, self.context.user, self.settings)

    @property
    def is_report(self) -> bool:
        return bool(self.turn["sections"])

    @property
    def is_out_of_steps(self) -> bool:
        return self.state["remaining_steps"] <= STEPS_TO_CONCLUDE

    @property
    def stop_reason(self) -> StopReason:
        """Why the research has to stop, if it has."""
        return self.turn["stop_reason"] or ("max_steps" if self.is_out_of_steps else "")

    @cached_property
    def model(self) -> Asker:
        """Asks within what is left of the limits, less the writer's share."""
        return Asker(self.context.services, self.settings, self.allowance(WRITERS_SHARE))

    def allowance(self, reserve: float) -> Allowance:
        started = max(self.turn["started"], self.context.started)
        return self.limits.left(self.state.get("usage") or usage(), started, reserve=reserve)

    def seconds_left(self) -> float:
        """For research, which must leave the writer its share."""
        return self.allowance(WRITERS_SHARE).seconds_left()

    async def sources(self) -> Sources:
        return await self.context.services.sources(self.settings)

    async def notes(self) -> list[str]:
        """The user's standing notes."""
        return await self.library.notes() if self.library else []

    def after(self, operations: list[Operation]) -> "Run":
        """The same run, once these are filed."""
        later = copy(self)
        later.document = fold(self.document, operations)
        return later

    def queue(self, edits: Edits) -> Update:
        """The update that hands edits to the memory agent, ahead of any that are waiting."""
        queue = [*edits.operations, *self.state["memory_queue"]]
        said = [claim for claim in edits.refused if claim["text"]]  # the rest were code's own edits
        return {"memory_queue": queue, "turn": Turn(dropped=said)}

    def step(
        self,
        line: str,
        *notes: Turn,
        kind: StepKind = "news",
        data: dict[str, str | int] | None = None,
        **update: Unpack[Update],
    ) -> Update:
        """A node's update: its line for the log, what it spent, and its notes on the turn."""
        spent = self.model.allowance.spent
        if spent != usage():
            update.setdefault("usage", spent)
        if notes:
            turn = update.get("turn")
            update["turn"] = reduce(update_turn, notes, turn if isinstance(turn, dict) else Turn())
        return update | {"step": self._logged(line, spent, kind, data or {})}


graph_node = Run.node
