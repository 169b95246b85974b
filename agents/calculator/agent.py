"""The reasoner has a model queue every step, and the executor takes them off one at a time."""

from nodes.calculator.run import Run, graph_node
from nodes.calculator.state import CalculatorState, Route, Update, Worksheet, wrong_call
from nodes.runtime.model_calls import Failure
from prompts.calculate import Working
from research_core.calculator.expression import Instruction
from research_core.errors import WrongCall

UNUSABLE = "The model's steps were unusable, twice; reword the problem or change --model."


@graph_node
async def calculator_reasoner(run: Run) -> Update:
    """Asks the model only about a problem that it has not seen."""
    sheet = await _new_worksheet(run) if run.has_new_problem else run.state["worksheet"]
    if sheet["failure"]:
        return run.step("The problem cannot be worked out.", worksheet=sheet)
    line = f"Steps to go: {len(_waiting(sheet))} of {len(sheet['steps'])}."
    return run.step(line, kind="news" if run.has_new_problem else "routine", worksheet=sheet)


@graph_node
async def calculator_executor(run: Run) -> Update:
    waiting = _waiting(run.state["worksheet"])
    route: Route = waiting[0]["operation"] if waiting else "answer"
    return run.step(f"Next: {route}.", kind="routine", route=route)


def calculator_router(state: CalculatorState) -> Route:
    """A router only reads. The wiring maps what it returns to the next node."""
    return state["route"]


def _waiting(sheet: Worksheet) -> list[Instruction]:
    return [] if sheet["failure"] else sheet["steps"][len(sheet["results"]) :]


async def _new_worksheet(run: Run) -> Worksheet:
    """The model proposes and code decides: a reply with objections goes back once.

    All that follows the call is the ways in which it can fail; skip them on a first read.
    """
    sheet = Worksheet(message_id=run.message_id, steps=[], results=[], unit="", failure=None)
    try:
        request = await run.request()
        outcome = await run.model.ask(request, Working.objections)
    except WrongCall as error:
        return sheet | {"failure": wrong_call(str(error))}
    if not (working := outcome.reply):
        return sheet | {"failure": outcome.failure}
    if working.objections():
        return sheet | {"failure": Failure(stop_reason="fault", message=UNUSABLE, lasting=False)}
    if not working.steps:
        return sheet | {"failure": wrong_call(working.why_not or "")}
    sheet["steps"] = working.model_dump()["steps"]
    unit = (working.unit or "").strip()
    return sheet | {"unit": unit} if unit in request.problem else sheet
