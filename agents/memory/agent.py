"""The memory agent: it reads searches, and edits the document one operation at a time."""

from langgraph.types import Overwrite

from agents.memory.read import read_searches
from agents.memory.recall import adopt_from_library
from agents.memory.record import file_reading
from agents.stepwise import choose
from nodes.run import STEPS_TO_CONCLUDE, Run, graph_node
from nodes.state import Search, State, Update
from research_core.document.agenda import blocked, bookkeeping, misses
from research_core.document.edits import Edits
from research_core.document.names import describe
from research_core.document.operations import Operation, Reflect
from research_core.document.queries import findings_about, now, open_by_id
from research_core.document.records import Conflict, Document, Reflection
from research_core.document.rules import refusal

NODE_FOR = {
    "add_finding": "add finding",
    "add_evidence": "add finding",
    "add_question": "add question",
    "revise_question": "add question",
    "reopen": "add question",
    "close_complete": "close complete",
    "close_partial": "close partial",
    "log_unhelpful": "log unhelpful",
    "reflect": "reflect",
    "withdraw": "reflect",
}


@graph_node
async def memory_agent_reasoner(run: Run) -> Update:
    """Queue operations. Only unread searches need a model."""
    queue = run.state["memory_queue"]
    if queue and run.settings.stepwise and not run.must_stop():
        return await _choose_next(run, queue)
    if queue:
        return run.step(f"Nothing new to read. Operations still queued: {len(queue)}.")
    if run.state["searches"] and not run.must_stop():
        return await _read(run, run.state["searches"])
    if (edits := bookkeeping(run.document)).operations:
        return run.step("New answers let other questions move on.", **run.queue(edits))
    if not run.must_stop() and (edits := await adopt_from_library(run)).operations:
        return run.step("The library has answers that save a search.", **run.queue(edits))
    return run.step("Nothing is left to read or to file.")


@graph_node
async def memory_agent_executor(run: Run) -> Update:
    """Take one operation off the queue."""
    queue = run.state["memory_queue"]
    if queue and run.state["remaining_steps"] <= STEPS_TO_CONCLUDE:
        run.stop("max_steps")
        return run.step("The run is out of steps, so the rest of the queue waits for a resume.")
    if not queue:
        return run.step("The queue is empty, so memory hands back.")
    return run.step(
        f"Next: {NODE_FOR[queue[0]['op']]}.", operation=queue[0], memory_queue=queue[1:]
    )


def memory_operation_router(state: State) -> str:
    return NODE_FOR[state["operation"]["op"]] if state["operation"] else "done"


async def _read(run: Run, searches: list[Search]) -> Update:
    for search in searches:
        run.note_faults(search["faults"], lasting=search["lasting_fault"])
    run.turn["unserved"] += [search["question"] for search in searches if not search["served_by"]]
    served = [s for s in searches if s["served_by"] and s["question"] in open_by_id(run.document)]
    reads = await read_searches(run, served)
    edits, disputes, unread = Edits(run.document), {}, []
    for search, (request, outcome, batch) in zip(served, reads, strict=True):
        run.note_failure(outcome.failure)
        if outcome.reply is None:
            unread.append(search | {"batches": search["batches"][batch:]})
        elif sides := file_reading(edits, request, outcome.reply, search["served_by"]):
            disputes[search["question"]] = sides
    if not run.turn["stop_reason"]:  # else the passages stay, so that a resume need not search
        run.turn["unserved"] += [search["question"] for search in unread]
        unread = []
    _take_stock(
        run, edits, [read.request.question["id"] for read in reads if read.outcome.reply], disputes
    )
    repairs = sum(outcome.repaired for _, outcome, _ in reads)
    line = (
        f"Searches read: {len(served) - len(unread)}. Operations queued: {len(edits.operations)}."
    )
    if repairs:
        line += f" Refused replies sent back for repair: {repairs}."
    return run.step(line, searches=Overwrite(unread), **run.queue(edits))


def _take_stock(run: Run, edits: Edits, read: list[str], disputes: dict[str, list[str]]) -> None:
    """Work out the news for the orchestrator, and whether memory should reflect."""
    before, after = run.document, edits.document
    still_open = open_by_id(after)
    missed = [q for q in read if q in still_open and len(misses(after, q)) > len(misses(before, q))]
    was_open, was_blocked = open_by_id(before), blocked(before)
    newly_blocked = [q["id"] for q in blocked(after) if q not in was_blocked]
    news = run.turn["news"]
    news |= {asked: f"The search for {asked} found no answer." for asked in missed}
    news |= {asked: f"{asked} lacks an input." for asked in newly_blocked}
    news |= {q: f"A reader suggests {q}." for q in still_open if q not in was_open}
    found_more = len(after["findings"]) > len(before["findings"])
    run.turn["barren_rounds"] = 0 if found_more else run.turn["barren_rounds"] + bool(read)
    troubled = [*disputes, *(asked for asked in missed if _is_stubborn(after, asked))]
    if troubled:
        conflicts = [
            Conflict(question=asked, findings=sides, timestamp=now())
            for asked, sides in disputes.items()
        ]
        reflection = Reflection(note="", related_questions=troubled, timestamp=now())
        edits.add(Reflect(op="reflect", reflection=reflection, conflicts=conflicts))


def _is_stubborn(document: Document, asked: str) -> bool:
    """A second miss is worth a rethink; a later one only if there are hints to close it with."""
    failed = len(misses(document, asked))
    return failed == 2 or (failed > 2 and bool(findings_about(document, [asked])))


async def _choose_next(run: Run, queue: list[Operation]) -> Update:
    """With --stepwise the model picks each operation, among those that the rules allow now."""
    allowed = [edit for edit in queue if not refusal(run.document, edit)] or queue[:1]
    at = queue.index(allowed[await choose(run, [describe(edit) for edit in allowed])])
    reordered = [queue[at], *queue[:at], *queue[at + 1 :]]
    return run.step("The model chose the next operation.", memory_queue=reordered)
