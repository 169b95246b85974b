"""What a node of either graph is handed, and how LangGraph comes to call it with that."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from typing import Any, Generic, Self, TypeVar

from langgraph.config import get_config
from langgraph.runtime import Runtime

from nodes.runtime.context import Context, context_of
from research_core.limits import Usage
from research_core.steps import Step, StepKind
from research_core.text.plain import plain_text

S = TypeVar("S")  # a graph's state
U = TypeVar("U")  # what its nodes return


class BaseRun(ABC, Generic[S, U]):
    """A view of the state, to read. A node changes the state only by what it returns."""

    def __init__(self, state: S, runtime: Runtime[Any], context: Context) -> None:
        self.state, self._runtime, self.context = state, runtime, context

    @classmethod
    def node(cls, work: Callable[[Self], Awaitable[U]]) -> Callable[..., Awaitable[U]]:
        """Give `work` the signature that LangGraph calls a node with."""

        async def node(state: Any, *, runtime: Runtime[Any]) -> U:
            context = await context_of(runtime, state.get("settings"))
            return await cls(state, runtime, context).paced(work)

        node.__name__ = node.__qualname__ = work.__name__
        node.__doc__ = work.__doc__
        return node

    @abstractmethod
    async def paced(self, work: Callable[[Self], Awaitable[U]]) -> U:
        """Do a node's work, with the pause that lets a watcher follow."""

    def _logged(self, line: str, spent: Usage, kind: StepKind, data: dict[str, str | int]) -> Step:
        name = get_config()["metadata"]["langgraph_node"]
        return Step(node=name, line=plain_text(line), spent=spent, kind=kind, data=data)
