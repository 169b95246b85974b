"""The orchestrator: its reasoner plans, and its executor works through the plan without a model."""

from langgraph.types import Send

from agents.orchestrator.plan import plan
from agents.orchestrator.replan import replan
from nodes.run import Run, graph_node
from nodes.state import SearchOrder, State, Update
from research_core.document.agenda import (
    BARREN_ROUNDS,
    bookkeeping,
    has_duplicates,
    ready_calculations,
    ready_searches,
)
from research_core.document.queries import open_by_id
from research_core.document.questions import query_of
from research_core.document.records import Question
from research_core.errors import WrongCall
from research_core.limits import WRITERS_SHARE

MOST_AT_ONCE = 20
TOKENS_A_READ = 2_000


@graph_node
async def orchestrator_reasoner(run: Run) -> Update:
    """Ask the model for a plan, and ask again only when there is news."""
    turn = run.turn
    if run.must_stop():
        return run.step("The research has to stop here.")
    if not turn["planned"]:
        return await plan(run)
    if run.state["memory_queue"] or run.state["searches"]:
        return run.step("Memory still has work that was paid for.")
    searchable = {question["id"] for question in _searchable(run)}
    # Memory may since have closed a question, or found it a better query.
    stuck = open_by_id(run.document).keys() - searchable
    turn["news"] = {asked: news for asked, news in turn["news"].items() if asked in stuck}
    if turn["look_again"] and not searchable and not ready_calculations(run.document):
        turn["news"]["plan"] = "The plan's questions are done, and it asked for another look."
    if not turn["news"] and not run.settings.stepwise:
        return run.step("No news, so the plan stands.")
    if turn["barren_rounds"] >= BARREN_ROUNDS:
        turn.update({"news": {}, "look_again": False})
        return run.step("Two rounds found nothing new, so there will be no new plan.")
    return await replan(run)


@graph_node
async def orchestrator_executor(run: Run) -> Update:
    """Pick the next step that the plan allows."""
    stopping = run.must_stop()
    out_of_steps = run.turn["stop_reason"] in ("max_steps", "wrong_call")
    if (run.state["memory_queue"] and not out_of_steps) or (run.state["searches"] and not stopping):
        return run.step("Memory has edits to file.", route="file")
    if not stopping and (ready := await _affordable(run, _searchable(run))):
        names = ", ".join(question["id"] for question in ready)
        return run.step(f"Ready to search: {names}.", route="search", orders=_orders(run, ready))
    if run.must_stop():
        return run.step(f"Time to conclude ({run.turn['stop_reason']}).", route="conclude")
    if (edits := bookkeeping(run.document, giving_up=True)).operations:
        return run.step("A list has all the answers it will get.", route="file", **run.queue(edits))
    if ready_calculations(run.document):
        return run.step("The inputs of a calculation are in.", route="calculate")
    if _should_reflect(run):
        return run.step("Time to look over the findings.", route="reflect")
    return run.step("Nothing is left to research.", route="conclude")


def orchestrator_router(state: State) -> str | list[Send]:
    if state["route"] != "search":
        return state["route"]
    return [Send("search_node", order) for order in state["orders"]]


def _searchable(run: Run) -> list[Question]:
    return [q for q in ready_searches(run.document) if q["id"] not in run.turn["unserved"]]


def _should_reflect(run: Run) -> bool:
    if run.turn["reflection"] != "unasked":
        return run.turn["reflection"] == "wanted"
    return bool(run.turn["sections"] and run.document["findings"]) or has_duplicates(run.document)


async def _affordable(run: Run, ready: list[Question]) -> list[Question]:
    """As many of the searches as the limits can pay for, with their reading."""
    if not ready:
        return []
    left = run.allowance(WRITERS_SHARE)
    try:
        price = (await run.context.services.sources(run.settings)).cost_usd
    except WrongCall as error:  # the settings were edited in mid-run, or a folder has gone
        run.stop("fault")
        run.note_faults([str(error)], lasting=True)
        return []
    spent = run.state["usage"]
    if spent["cost_usd"] is None:  # the model has no known price, but searches do
        left.cost_usd -= spent["searches"] * price
    room = {
        "max_searches": run.limits.searches - spent["searches"],
        "max_seconds": MOST_AT_ONCE if left.seconds_left() > 0 else 0,
        "max_model_calls": left.model_calls,
        "max_tokens": left.tokens / TOKENS_A_READ,
        "max_cost": left.cost_usd / price if price else MOST_AT_ONCE,
    }
    tightest = min(room, key=room.__getitem__)
    if room[tightest] < 1:
        run.stop(tightest)
        return []
    return ready[: 1 if run.settings.stepwise else int(room[tightest])]


def _orders(run: Run, ready: list[Question]) -> list[SearchOrder]:
    return [
        SearchOrder(
            question=question["id"],
            query=query_of(question),
            settings=run.state["settings"],
            seconds=run.allowance(WRITERS_SHARE).seconds_left(),
        )
        for question in ready
    ]
