"""The calculator's state, and what a node may change in it."""

from typing import Literal

from langchain_core.messages import AIMessage
from langgraph.graph import MessagesState
from typing_extensions import TypedDict

from nodes.runtime.model_calls import Failure
from research_core.calculator.exact import Number
from research_core.calculator.expression import Instruction, Operator
from research_core.steps import Step

Route = Operator | Literal["answer"]


class Worksheet(TypedDict):
    """The work on one problem. A new problem gets a new sheet."""

    message_id: str | None
    steps: list[Instruction]
    results: list[Number]  # one for each step carried out
    unit: str  # of the answer, in the problem's own words
    failure: Failure | None


class CalculatorState(MessagesState):
    worksheet: Worksheet
    route: Route
    step: Step


class Update(TypedDict, total=False):
    """What a node returns. LangGraph appends the messages, and replaces the other fields."""

    messages: list[AIMessage]
    worksheet: Worksheet
    route: Route
    step: Step


def wrong_call(message: str) -> Failure:
    return Failure(stop_reason="wrong_call", message=message, lasting=True)
