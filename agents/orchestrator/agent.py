"""The orchestrator: its reasoner plans, and its executor works through the plan without a model."""

from langgraph.types import Send

from agents.orchestrator.plan import plan
from agents.orchestrator.replan import replan
from nodes.run import Run, graph_node
from nodes.state import SearchOrder, State, Update
from nodes.turn import Turn, halted
from research_core.catalogue import Catalogue
from research_core.document.agenda import (
    BARREN_ROUNDS,
    bookkeeping,
    each_search_once,
    has_duplicates,
    ready_calculations,
    ready_searches,
)
from research_core.document.contents import answers, open_by_id
from research_core.document.places import services_of
from research_core.document.privacy import for_the_web
from research_core.document.questions import method_of, phrases_of, query_of
from research_core.document.records import Question
from research_core.errors import Limit, ResearchError, StopReason
from research_core.limits import WRITERS_SHARE
from research_core.named_files import path_words

MOST_AT_ONCE = 20
TOKENS_A_READ = 2_000


@graph_node
async def orchestrator_reasoner(run: Run) -> Update:
    """Ask the model for a plan, and ask again only when there is news."""
    turn = run.turn
    if run.stop_reason:
        return run.step("The research has to stop here.", kind="routine")
    if not turn["planned"]:
        return await plan(run)
    if run.state["memory_queue"] or run.state["searches"]:
        return run.step("Memory still has work that was paid for.", kind="routine")
    searchable = {question["id"] for question in _searchable(run)}
    # Memory may since have closed a question, or found it a better query.
    stuck = open_by_id(run.document).keys() - searchable
    news = {asked: text for asked, text in turn["news"].items() if asked in stuck}
    if turn["look_again"] and not searchable and not ready_calculations(run.document):
        news["plan"] = "The plan's questions are done, and it asked for another look."
    if not news and not run.settings.stepwise:
        return run.step("No news, so the plan stands.", {"news": {}}, kind="routine")
    if turn["barren_rounds"] >= BARREN_ROUNDS:
        line = "Two rounds found nothing new, so there will be no new plan."
        return run.step(line, {"news": {}, "look_again": False})
    return await replan(run, news)


@graph_node
async def orchestrator_executor(run: Run) -> Update:
    """Pick the next step that the plan allows."""
    may_file = not run.is_out_of_steps and run.stop_reason != "wrong_call"
    if (run.state["memory_queue"] and may_file) or (run.state["searches"] and not run.stop_reason):
        return run.step("Memory has edits to file.", kind="routine", route="file")
    if run.stop_reason:
        return _conclude(run, run.stop_reason)
    if ready := _searchable(run):
        return await _search(run, each_search_once(run.document, ready))
    if (edits := bookkeeping(run.document, giving_up=True)).operations:
        update = run.queue(edits) | {"route": "file"}
        return run.step("A list has all the answers it will get.", **update)
    if ready_calculations(run.document):
        return run.step("The inputs of a calculation are in.", kind="routine", route="calculate")
    if _should_reflect(run):
        return run.step("Time to look over the findings.", kind="routine", route="reflect")
    return run.step("Nothing is left to research.", kind="routine", route="conclude")


def orchestrator_router(state: State) -> str | list[Send]:
    if state["route"] != "search":
        return state["route"]
    return [Send("search_node", order) for order in state["orders"]]


def _searchable(run: Run) -> list[Question]:
    return [q for q in ready_searches(run.document) if q["id"] not in run.turn["unserved"]]


def _should_reflect(run: Run) -> bool:
    if run.turn["reflection"] != "unasked":
        return run.turn["reflection"] == "wanted"
    return bool(run.is_report and run.document["findings"]) or has_duplicates(run.document)


def _conclude(run: Run, why: StopReason, *notes: Turn) -> Update:
    return run.step(f"Time to conclude ({why}).", {"stop_reason": why}, *notes, route="conclude")


async def _search(run: Run, ready: list[Question]) -> Update:
    """Send out as many of the searches as the limits can pay for, with their reading."""
    try:
        sources = await run.sources()
        catalogue = await sources.catalogue()
    except ResearchError as error:  # the settings were edited in mid-run, or a folder has gone
        return _conclude(run, "fault", halted(str(error)))
    room = _searches_left(run, sources.cost_usd)
    tightest = min(room, key=room.__getitem__)
    if room[tightest] < 1:
        return _conclude(run, tightest)
    ready = ready[: 1 if run.settings.stepwise else int(room[tightest])]
    orders = [_order(run, question, catalogue, sources.services) for question in ready]
    line = f"Ready to search: {', '.join(question['id'] for question in ready)}."
    return run.step(line, kind="routine", route="search", orders=orders)


def _searches_left(run: Run, price: float) -> dict[Limit, float]:
    left = run.allowance(WRITERS_SHARE)
    spent = run.state["usage"]
    if spent["cost_usd"] is None:  # the model has no known price, but searches do
        left.cost_usd -= spent["searches"] * price
    return {
        "max_searches": run.limits.searches - spent["searches"],
        "max_seconds": MOST_AT_ONCE if left.seconds_left() > 0 else 0,
        "max_model_calls": left.model_calls,
        "max_tokens": left.tokens / TOKENS_A_READ,
        "max_cost": left.cost_usd / price if price else MOST_AT_ONCE,
    }


def _order(run: Run, question: Question, catalogue: Catalogue, offered: list[str]) -> SearchOrder:
    query, method = query_of(question), method_of(question)
    if "phrases" in method:
        method["phrases"] = phrases_of(question, answers(run.document))
    order = SearchOrder(
        question=question["id"],
        query=query,
        method=method,
        settings=run.state["settings"],
        seconds=run.allowance(WRITERS_SHARE).seconds_left(),
    )
    if services := services_of(method, offered):
        previews = [text for f in catalogue.files for text in (f.preview, path_words(f.path))]
        order["web_query"] = for_the_web(query, run.document, services, previews, run.today)
    return order
