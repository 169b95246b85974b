"""The calculator's state, and the nodes that its executor routes to."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from langchain_core.messages import AIMessage
from langgraph.graph import MessagesState
from langgraph.runtime import Runtime
from typing_extensions import TypedDict

from nodes.runtime.context import Context, context_of
from nodes.runtime.model_calls import Failure
from nodes.steps import Step
from research_core.calculator.exact import Number, operand, operate, written
from research_core.calculator.expression import SYMBOLS, Instruction, Operator
from research_core.errors import WrongCall
from research_core.limits import Usage, usage
from research_core.settings import Settings, parse_settings
from research_core.text.plain import plain_text

Update = dict[str, Any]


class Worksheet(TypedDict):
    """The work on one problem. A new problem gets a new sheet."""

    message_id: str | None
    steps: list[Instruction]
    results: list[Number]  # one for each step carried out
    failure: Failure | None


class CalculatorState(MessagesState):
    worksheet: Worksheet
    route: str
    step: Step


async def add_node(state: CalculatorState, runtime: Runtime[Any]) -> Update:
    return await report(runtime, "add_node", **_carry_out("add", state))


async def subtract_node(state: CalculatorState, runtime: Runtime[Any]) -> Update:
    return await report(runtime, "subtract_node", **_carry_out("subtract", state))


async def multiply_node(state: CalculatorState, runtime: Runtime[Any]) -> Update:
    return await report(runtime, "multiply_node", **_carry_out("multiply", state))


async def divide_node(state: CalculatorState, runtime: Runtime[Any]) -> Update:
    return await report(runtime, "divide_node", **_carry_out("divide", state))


async def power_node(state: CalculatorState, runtime: Runtime[Any]) -> Update:
    return await report(runtime, "power_node", **_carry_out("power", state))


async def answer_node(state: CalculatorState, runtime: Runtime[Any]) -> Update:
    sheet = state["worksheet"]
    if sheet["failure"]:
        line, answer = "There is no answer.", plain_text(sheet["failure"]["message"])
    else:
        value, whole = written(sheet["results"][-1])
        line = "The last result is the answer."
        answer = value if whole else f"≈ {value}"
    return await report(runtime, "answer_node", line, messages=[AIMessage(answer)])


def settings_of(context: Context) -> Settings:
    return parse_settings(context.services.settled({}, context.choices))


async def report(
    runtime: Runtime[Any], node: str, line: str, spent: Usage | None = None, **changes: Any
) -> Update:
    """A node's update: its one plain line, and its changes to the state."""
    with suppress(WrongCall):  # a bad setting is the reasoner's to report
        await asyncio.sleep(settings_of(await context_of(runtime)).pace)
    return {
        "step": Step(node=node, line=line, spent=spent or usage(), kind="news", data={}),
        **changes,
    }


def wrong_call(message: str) -> Failure:
    return Failure(stop_reason="wrong_call", message=message, lasting=True)


def _carry_out(operation: Operator, state: CalculatorState) -> Update:
    sheet = state["worksheet"]
    done = sheet["results"]
    step = sheet["steps"][len(done)]
    try:
        operands = operand(step["left"], done), operand(step["right"], done)
        result = operate(operation, *operands)
    except WrongCall as error:
        line = f"Could not carry out step {len(done) + 1}."
        return {"line": line, "worksheet": sheet | {"failure": wrong_call(str(error))}}
    line = _equation(operation, operands, result)
    return {"line": line, "worksheet": sheet | {"results": [*done, result]}}


def _equation(operation: Operator, operands: Sequence[Number], result: Number) -> str:
    texts, whole = zip(*map(written, (*operands, result)), strict=True)
    left, right = (f"({text})" if text.startswith("-") else text for text in texts[:2])
    return f"{left} {SYMBOLS[operation]} {right} {'=' if all(whole) else '≈'} {texts[2]}"
