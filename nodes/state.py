"""The research graph's state.

A checkpoint rewrites every ordinary field at every step. So what grows (the document and the
messages) is kept in delta channels, which store only each change, and the rest stays small.
"""

import operator
from collections.abc import Sequence
from typing import Annotated, Any, Literal, NotRequired, cast

from langchain_core.messages import AnyMessage
from langgraph.channels.delta import DeltaChannel
from langgraph.channels.ephemeral_value import EphemeralValue
from langgraph.graph.message import add_messages
from langgraph.managed import RemainingSteps
from langgraph.types import Overwrite
from typing_extensions import TypedDict

from nodes.turn import Turn, update_turn
from research_core.analysis.pad import ScratchPad
from research_core.document.conclusion import Conclusion
from research_core.document.fold import reduce_document
from research_core.document.records import Document, Method, Operation
from research_core.limits import Usage, add_usage, usage
from research_core.pages import Passage
from research_core.pages.page import Offer
from research_core.steps import Step

Route = Literal["search", "file", "calculate", "reflect", "conclude"]


class SearchOrder(TypedDict):
    """What a `Send` carries. It is checkpointed, so it holds no more than the search needs."""

    question: str
    query: str
    settings: dict[str, Any]
    seconds: float
    method: NotRequired[Method]
    web_query: NotRequired[str]


class Search(TypedDict):
    """A finished search that memory has yet to read."""

    question: str
    batches: list[list[Passage]]
    served_by: str  # empty when the search failed
    faults: list[str]
    lasting_fault: bool
    is_all: NotRequired[bool]  # the batches are the whole scope, and are read at once
    matching: NotRequired[int]  # sections of the files, shown or not
    offers: NotRequired[list[Offer]]


def _add_messages(messages: list[AnyMessage], writes: Sequence[Any]) -> list[AnyMessage]:
    for write in writes:
        messages = cast(list[AnyMessage], add_messages(cast(Any, messages), write))
    return messages


def _add_usage(total: Usage, spent: Usage) -> Usage:
    return add_usage(total or usage(), spent)


def latest(_: Step, step: Step) -> Step:
    """Parallel searches each write a step, which a field without a reducer would refuse."""
    return step


class MessageChannel(DeltaChannel[list[AnyMessage]]):
    @property
    def UpdateType(self) -> Any:
        """A delta channel says only `list`, and Studio knows a chat by its messages' schema."""
        return list[AnyMessage]


Messages = Annotated[list[AnyMessage], MessageChannel(_add_messages, snapshot_frequency=2)]
ResearchDocument = Annotated[Document, DeltaChannel(reduce_document)]


class InputState(TypedDict):
    messages: Messages


class OutputState(InputState):
    research_document: ResearchDocument
    conclusion: Conclusion | None
    usage: Annotated[Usage, _add_usage]
    # Servers stream only what is output, and these two are what a watcher wants to see.
    step: Annotated[Step, latest]
    scratch_pad: ScratchPad | None


class State(OutputState):
    settings: dict[str, Any]  # the thread's choices; LangGraph does not save a run's context
    summaries: list[str]  # of old messages
    turn: Annotated[Turn, update_turn]
    route: Route
    orders: Annotated[list[SearchOrder], EphemeralValue]  # gone after one step
    searches: Annotated[list[Search], operator.add]
    memory_queue: list[Operation]
    operation: Operation | None  # taken off the queue, and not yet carried out
    workings: ScratchPad | None  # the scratch pad, with the model's unchecked proposal
    remaining_steps: RemainingSteps


class Update(TypedDict, total=False):
    """What a node returns: the fields that it changes, each in the form that its reducer takes."""

    messages: list[Any]
    research_document: list[Operation]
    conclusion: Conclusion | None
    usage: Usage | Overwrite
    step: Step
    scratch_pad: ScratchPad | None
    settings: dict[str, Any]
    summaries: list[str]
    turn: Turn | Overwrite
    route: Route
    orders: list[SearchOrder]
    searches: list[Search] | Overwrite
    memory_queue: list[Operation]
    operation: Operation | None
    workings: ScratchPad | None
