"""The research graph's state.

A checkpoint rewrites every ordinary field at every step. So what grows (the document and the
messages) is kept in delta channels, which store only each change, and the rest stays small.
"""

import operator
import time
from collections.abc import Sequence
from typing import Annotated, Any, Literal, cast

from langchain_core.messages import AnyMessage
from langgraph.channels.delta import DeltaChannel
from langgraph.channels.ephemeral_value import EphemeralValue
from langgraph.graph.message import add_messages
from langgraph.managed import RemainingSteps
from typing_extensions import TypedDict

from research_core.analysis.pad import ScratchPad
from research_core.document.conclusion import Conclusion, DroppedClaim
from research_core.document.fold import reduce_document
from research_core.document.operations import Operation
from research_core.document.records import Document
from research_core.limits import Usage, add_usage, usage
from research_core.pages import Passage

Update = dict[str, Any]
Route = Literal["search", "file", "calculate", "reflect", "conclude"]


class Step(TypedDict):
    """What a node did and why. Every node writes one, and together they are the decision log."""

    node: str
    line: str
    spent: Usage


class Turn(TypedDict):
    """The orchestrator's notes on the request in hand."""

    started: float
    planned: bool
    language: str
    about_now: bool
    assumption: str
    sections: list[str]  # a report's headings
    asked: list[str]  # ids of the plan's questions, some perhaps answered in an earlier turn
    reply: list[str]  # the questions whose answers are the whole reply
    news: dict[str, str]  # what the orchestrator's model has yet to hear, by question
    look_again: bool
    reflection: Literal["unasked", "wanted", "done"]
    barren_rounds: int
    unserved: list[str]  # questions whose search or read failed; a resume tries them again
    draft: dict[str, Any] | None  # a conclusion that came with a new plan
    stop_reason: str  # empty while research goes on
    faults: list[str]
    lasting_fault: bool
    dropped: list[DroppedClaim]


class SearchOrder(TypedDict):
    """What a `Send` carries. It is checkpointed, so it holds no more than the search needs."""

    question: str
    query: str
    settings: dict[str, Any]
    seconds: float


class Search(TypedDict):
    """A finished search that memory has yet to read."""

    question: str
    batches: list[list[Passage]]
    served_by: str  # empty when the search failed
    faults: list[str]
    lasting_fault: bool


def new_turn() -> Turn:
    return Turn(
        started=time.time(),
        planned=False,
        language="en",
        about_now=False,
        assumption="",
        sections=[],
        asked=[],
        reply=[],
        news={},
        look_again=False,
        reflection="unasked",
        barren_rounds=0,
        unserved=[],
        draft=None,
        stop_reason="",
        faults=[],
        lasting_fault=False,
        dropped=[],
    )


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
    turn: Turn
    route: Route
    orders: Annotated[list[SearchOrder], EphemeralValue]  # gone after one step
    searches: Annotated[list[Search], operator.add]
    memory_queue: list[Operation]
    operation: Operation | None  # taken off the queue, and not yet carried out
    workings: ScratchPad | None  # the scratch pad, with the model's unchecked proposal
    remaining_steps: RemainingSteps
