"""The memory agent: it reads searches, and edits the document one operation at a time."""

from typing import Literal

from langgraph.types import Overwrite

from agents.memory.every_file import fills_a_table, go_through
from agents.memory.read import read_searches
from agents.memory.record import file_reading
from agents.stepwise import chosen_first
from nodes.run import Run, graph_node
from nodes.state import Search, State, Update
from nodes.turn import Turn, failed, faulted, halted
from research_core.document.agenda import blocked, bookkeeping, misses, ready_searches
from research_core.document.contents import active_findings, findings_about, now, open_by_id
from research_core.document.edits import Edits
from research_core.document.library_entries import Entry
from research_core.document.operations import describe, refusal, route_of
from research_core.document.records import (
    Conflict,
    Document,
    Question,
    Reflect,
    Reflection,
)
from research_core.document.rules import MemoryRoute
from research_core.errors import ResearchError


@graph_node
async def memory_agent_reasoner(run: Run) -> Update:
    """Queue operations. Only unread searches need a model."""
    queue = run.state["memory_queue"]
    if queue and run.settings.stepwise and not run.stop_reason:
        allowed = [edit for edit in queue if not refusal(run.document, edit)] or queue[:1]
        queue, failure = await chosen_first(run, queue, allowed, describe)
        return run.step("The model chose the next operation.", failure, memory_queue=queue)
    if queue:
        line = f"Nothing new to read. Operations still queued: {len(queue)}."
        return run.step(line, kind="routine")
    if (searches := run.state["searches"]) and not run.stop_reason:
        for_tables = [search for search in searches if fills_a_table(run.document, search)]
        if for_tables == searches:
            return await go_through(run, *searches)
        return await _read(run, [s for s in searches if s not in for_tables], for_tables)
    if (edits := bookkeeping(run.document)).operations:
        return run.step("New answers let other questions move on.", **run.queue(edits))
    if not run.stop_reason and (edits := await _adopt_from_library(run)).operations:
        return run.step("The library has answers that save a search.", **run.queue(edits))
    return run.step("Nothing is left to read or to file.", kind="routine")


@graph_node
async def memory_agent_executor(run: Run) -> Update:
    """Take one operation off the queue."""
    queue = run.state["memory_queue"]
    if queue and run.is_out_of_steps:
        return run.step("The run is out of steps, so the rest of the queue waits for a resume.")
    if not queue:
        return run.step("The queue is empty, so memory hands back.", kind="routine")
    first, *rest = queue
    return run.step(f"Next: {route_of(first)}.", kind="routine", operation=first, memory_queue=rest)


def memory_operation_router(state: State) -> MemoryRoute | Literal["done"]:
    return route_of(state["operation"]) if state["operation"] else "done"


async def _read(run: Run, searches: list[Search], waiting: list[Search]) -> Update:
    notes = [faulted(search["faults"], lasting=search["lasting_fault"]) for search in searches]
    unserved = [search["question"] for search in searches if not search["served_by"]]
    served = [s for s in searches if s["served_by"] and s["question"] in open_by_id(run.document)]
    try:
        looks = await read_searches(run, served)
    except ResearchError as error:  # the files have gone since they were searched
        return run.step("Could not read the searches.", *notes, halted(str(error)))
    edits, disputes, unread = Edits(run.document, verdicts=run.model.verdicts), {}, []
    for look in looks:
        notes.append(failed(look.outcome.failure))
        if look.outcome.reply is None:
            unread.append(look.search | {"batches": [*filter(None, look.unread)]})
        elif sides := file_reading(edits, look, look.request, look.outcome.reply):
            disputes[look.search["question"]] = sides
    # When the run has to stop the passages stay, so that a resume need not search.
    if not any(look.outcome.stop_reason for look in looks):
        unserved, unread = unserved + [search["question"] for search in unread], []
    read = [look.search["question"] for look in looks if look.outcome.reply]
    notes += [{"unserved": run.turn["unserved"] + unserved}, _news(run, edits.document, read)]
    _reflect_on_troubles(edits, _missed(run.document, edits.document, read), disputes)
    count = len(served) - len(unread)
    line = f"Searches read: {count}. Operations queued: {len(edits.operations)}."
    if repairs := sum(look.repairs for look in looks):
        line += f" Refused replies sent back for repair: {repairs}."
    update = run.queue(edits) | {"searches": Overwrite([*unread, *waiting])}
    return run.step(line, *notes, kind="read", data={"searches": count}, **update)


def _missed(before: Document, after: Document, read: list[str]) -> list[str]:
    still_open = open_by_id(after)
    return [q for q in read if q in still_open and len(misses(after, q)) > len(misses(before, q))]


def _news(run: Run, after: Document, read: list[str]) -> Turn:
    """What the orchestrator should hear of these reads."""
    before = run.document
    was_open, was_blocked = open_by_id(before), blocked(before)
    news = {q: f"The search for {q} found no answer." for q in _missed(before, after, read)}
    news |= {q["id"]: f"{q['id']} lacks an input." for q in blocked(after) if q not in was_blocked}
    news |= {q: f"A reader suggests {q}." for q in open_by_id(after) if q not in was_open}
    found_more = len(after["findings"]) > len(before["findings"])
    barren_rounds = 0 if found_more else run.turn["barren_rounds"] + (1 if read else 0)
    return {"news": run.turn["news"] | news, "barren_rounds": barren_rounds}


def _reflect_on_troubles(edits: Edits, missed: list[str], disputes: dict[str, list[str]]) -> None:
    troubled = [*disputes, *(asked for asked in missed if _is_stubborn(edits.document, asked))]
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


async def _adopt_from_library(run: Run) -> Edits:
    """Take answers from the library instead of searching for them."""
    edits = Edits(run.document)
    if not (library := run.library):
        return edits
    for question in ready_searches(run.document):
        # Whoever reopens a question wants it looked up again.
        if "reopened" not in question and (entry := await library.answer_to(question)):
            attempt = _adopted(Edits(edits.document), question, entry)
            if not attempt.refused:
                edits = Edits(attempt.document, [*edits.operations, *attempt.operations])
    return edits


def _adopted(edits: Edits, question: Question, entry: Entry) -> Edits:
    known = {(f["quote"], str(f["source"])): f["id"] for f in active_findings(edits.document)}
    filed = [
        known.get((finding["quote"], str(finding["source"])))
        or edits.file(finding | {"related_questions": [question["id"]], "remembered": entry["day"]})
        for finding in entry["findings"]
    ]
    edits.close(question["id"], entry["items"], [finding for finding in filed if finding])
    return edits
