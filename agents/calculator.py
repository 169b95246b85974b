"""The calculator: one reply queues every step, and the executor takes them off one at a time."""

import time
import uuid
from typing import Any, cast

from langchain_core.messages import AIMessage, AnyMessage
from langgraph.runtime import Runtime

from nodes.calculator import CalculatorState, Update, Worksheet, report, settings_of, wrong_call
from nodes.runtime.context import Context, context_of
from nodes.runtime.model_calls import Asker, Failure
from prompts.calculate import CalculateRequest, Working
from research_core.calculator.exact import is_operand
from research_core.calculator.expression import MOST_STEPS, Instruction
from research_core.document.questions import MAX_QUESTION_CHARACTERS
from research_core.errors import WrongCall
from research_core.limits import Limits, usage
from research_core.settings import Settings

EARLIER_MESSAGES = 4


async def calculator_reasoner(state: CalculatorState, runtime: Runtime[Any]) -> Update:
    """Asks the model only about a problem that it has not seen."""
    messages = state["messages"]
    newest = messages[-1].id if messages else None
    if (sheet := state.get("worksheet")) and sheet["message_id"] == newest:
        return await report(runtime, "calculator_reasoner", _progress(sheet))
    sheet = Worksheet(message_id=newest, steps=[], results=[], failure=None)
    context, spent, said = await context_of(runtime), None, []
    try:
        settings, request = await _assignment(context, messages)
        if notice := context.services.notice:
            sheet["message_id"] = str(uuid.uuid4())
            said = [AIMessage(f"{notice}\n\n{request.problem}", id=sheet["message_id"])]
        model = Asker(context.services, settings, Limits.of(settings).left(usage(), time.time()))
        outcome = await model.ask(request, _objections)
        spent = model.allowance.spent
        sheet["failure"] = _refusal(outcome.reply) if outcome.reply else outcome.failure
        if outcome.reply and not sheet["failure"]:
            sheet["steps"] = cast(list[Instruction], outcome.reply.model_dump()["steps"])
    except WrongCall as error:
        sheet["failure"] = wrong_call(str(error))
    changes = {"worksheet": sheet} | ({"messages": said} if said else {})
    return await report(runtime, "calculator_reasoner", _progress(sheet), spent, **changes)


async def calculator_executor(state: CalculatorState, runtime: Runtime[Any]) -> Update:
    waiting = _waiting(state["worksheet"])
    route = waiting[0]["operation"] if waiting else "answer"
    return await report(runtime, "calculator_executor", f"Next: {route}.", route=route)


def calculator_router(state: CalculatorState) -> str:
    return state["route"]


def _waiting(sheet: Worksheet) -> list[Instruction]:
    return [] if sheet["failure"] else sheet["steps"][len(sheet["results"]) :]


def _progress(sheet: Worksheet) -> str:
    if sheet["failure"]:
        return "The problem cannot be worked out."
    return f"Steps to go: {len(_waiting(sheet))} of {len(sheet['steps'])}."


async def _assignment(
    context: Context, messages: list[AnyMessage]
) -> tuple[Settings, CalculateRequest]:
    typed = messages[-1].text if messages else None
    if (problem := await context.services.request("phase1", typed)) and problem != typed:
        return settings_of(context), CalculateRequest(problem=problem)
    return settings_of(context), _request(messages)


def _request(messages: list[AnyMessage]) -> CalculateRequest:
    problem = messages[-1].text.strip() if messages and messages[-1].type == "human" else ""
    if not problem:
        raise WrongCall("The problem is empty; write one such as (3 + 4) * 2^5.")
    if len(problem) > MAX_QUESTION_CHARACTERS:
        raise WrongCall(f"Shorten the problem to {MAX_QUESTION_CHARACTERS:,} characters.")
    earlier = [message.text for message in messages[-EARLIER_MESSAGES - 1 : -1]]
    return CalculateRequest(problem=problem, earlier=earlier)


def _objections(working: Working) -> list[str]:
    if not (working.steps or working.why_not) or len(working.steps) > MOST_STEPS:
        return [f"A working has 1 to {MOST_STEPS} steps."]
    return [
        f"Step {before + 1}: '{text[:40]}' is neither a plain number nor an earlier step's #N."
        for before, step in enumerate(working.steps)
        for text in (step.left, step.right)
        if not is_operand(text, before)
    ]


def _refusal(working: Working) -> Failure | None:
    if _objections(working):
        message = "The model's steps were unusable, twice; reword the problem or change --model."
        return Failure(stop_reason="fault", message=message, lasting=False)
    return None if working.steps else wrong_call(working.why_not or "")
