"""What every calculator node is handed. Settings and limits stay here, out of the lesson."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import cached_property
from typing import Any, Self, Unpack

from langchain_core.messages import AIMessage
from langgraph.runtime import Runtime

from nodes.calculator.state import CalculatorState, Update
from nodes.runtime.base_run import BaseRun
from nodes.runtime.context import Context
from nodes.runtime.model_calls import Asker
from prompts.calculate import CalculateRequest
from research_core.errors import WrongCall
from research_core.limits import Limits, usage
from research_core.settings import Settings, parse_settings
from research_core.steps import StepKind

_NOTICE = "notice"


class Run(BaseRun[CalculatorState, Update]):
    def __init__(self, state: CalculatorState, runtime: Runtime[Any], context: Context) -> None:
        super().__init__(state, runtime, context)
        self._messages = [message for message in state["messages"] if message.name != _NOTICE]
        self.message_id = self._messages[-1].id if self._messages else None
        sheet = state.get("worksheet")
        self.has_new_problem = not sheet or sheet["message_id"] != self.message_id

    @property
    def settings(self) -> Settings:
        return parse_settings(self.context.services.settled({}, self.context.choices))

    @cached_property
    def model(self) -> Asker:
        allowance = Limits.of(self.settings).left(usage(), time.time())
        return Asker(self.context.services, self.settings, allowance)

    async def request(self) -> CalculateRequest:
        texts = [message.text for message in self._messages]
        typed = texts.pop() if texts and self._messages[-1].type == "human" else None
        problem = await self.context.services.request("phase1", typed)
        return CalculateRequest.of(problem or "", [] if self.context.services.notice else texts)

    def step(self, line: str, *, kind: StepKind = "news", **update: Unpack[Update]) -> Update:
        """A node's update, with its line for the log."""
        spent = self.model.allowance.spent if "model" in vars(self) else usage()
        return update | {"step": self._logged(line, spent, kind, {})}

    async def paced(self, work: Callable[[Self], Awaitable[Update]]) -> Update:
        update = await work(self)
        with suppress(WrongCall):  # the reasoner reports a bad setting or problem
            if self.has_new_problem and (notice := self.context.services.notice):
                problem = (await self.request()).problem
                update["messages"] = [AIMessage(f"{notice}\n\n{problem}", name=_NOTICE)]
            await asyncio.sleep(self.settings.pace)
        return update


graph_node = Run.node
