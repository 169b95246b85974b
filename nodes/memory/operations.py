"""The memory agent's nodes. Only these edit what the research has found."""

from nodes.memory.closures import file_closure
from nodes.run import Run, graph_node
from nodes.state import Update
from nodes.turn import Turn, failed
from prompts.reflect import Rethink, RethinkRequest
from research_core.document.agenda import misses, pending, was_searched
from research_core.document.contents import conflict_on, findings_about, open_by_id
from research_core.document.edits import UNSETTLED, Edits
from research_core.document.operations import apply, describe, refusal
from research_core.document.questions import references
from research_core.document.records import Document, Operation, Reflect

MOST_MISSES = 3


@graph_node
async def operation_node(run: Run) -> Update:
    """File the operation in hand, which knows its own check and effect."""
    return _carry_out(run)


@graph_node
async def memory_reflection_node(run: Run) -> Update:
    """Rethink questions that met a conflict or a second unhelpful search, or withdraw a finding."""
    operation = run.state["operation"]
    if not operation or operation["op"] != "reflect" or operation["reflection"]["note"]:
        return _carry_out(run)
    noted, edits, failure = await _rethink(run, operation)
    update = _carry_out(run, noted, failure, {"dropped": edits.refused})
    if "research_document" in update:  # else the reflection was refused, and its edits with it
        update["memory_queue"] = run.queue(edits)["memory_queue"]
    return update


@graph_node
async def conclude_memory_processing_node(run: Run) -> Update:
    """Hand back to the orchestrator, once for each batch of searches."""
    document = run.document
    closed = len(document["closed_questions_complete"]) + len(document["closed_questions_partial"])
    return run.step(
        f"The document is up to date. Findings: {len(document['findings'])}, "
        f"open questions: {len(pending(document))}, closed: {closed}.",
        kind="routine",
    )


def _carry_out(run: Run, operation: Operation | None = None, *notes: Turn) -> Update:
    operation = operation or run.state["operation"]
    assert operation is not None
    if reason := refusal(run.document, operation):
        return run.step(f"Refused: {reason}", *notes, kind="refused", operation=None)
    return run.step(describe(operation), *notes, research_document=[operation], operation=None)


async def _rethink(run: Run, operation: Reflect) -> tuple[Reflect, Edits, Turn]:
    """Search once more, or close with what there is. Gives the note, the edits and any failure."""
    document = apply(run.document, operation)

    def drafted(reply: Rethink) -> tuple[Reflect, Edits]:
        return _rethought(Edits(document, verdicts=run.model.verdicts), operation, reply)

    reply, failure = None, None
    if not run.stop_reason:
        troubles = [_trouble(document, q) for q in operation["reflection"]["related_questions"]]
        request = RethinkRequest(document=document, today=run.today, troubles=troubles)
        outcome = await run.model.ask(request, lambda reply: drafted(reply)[1].objections())
        reply, failure = outcome.reply, outcome.failure
    return *drafted(reply or Rethink(note="", search=[], close=[])), failed(failure)


def _trouble(document: Document, asked: str) -> str:
    if conflict_on(document, asked):
        return f"{asked}: {UNSETTLED}"
    trouble = "Two searches failed."
    if not _may_search(document, asked):
        trouble = "Searches failed, and no more are allowed."
    if any(
        asked in references(q["question"]) for q in pending(document) if q["kind"] != "calculation"
    ):
        # Following a lead is safe here: all that rests on a partial answer is reported as partial.
        trouble += " Other look-ups wait for it, so close it with the best lead, if there is any."
    return f"{asked}: {trouble}"


def _may_search(document: Document, asked: str) -> bool:
    return len(misses(document, asked)) < MOST_MISSES


def _rethought(edits: Edits, operation: Reflect, reply: Rethink) -> tuple[Reflect, Edits]:
    troubled = operation["reflection"]["related_questions"]
    disputed = {conflict["question"] for conflict in operation["conflicts"]}
    questions = open_by_id(edits.document)
    known = [finding["id"] for finding in findings_about(edits.document, troubled)]
    wordings = [
        f"{asked} {questions[asked]['question']}" for asked in troubled if asked in questions
    ]
    note = edits.remark(reply.note, known, [*known, *wordings])
    retried = set()
    for search in reply.search:
        wanted = search.id in troubled and search.id in questions and search.query.strip()
        if wanted and _may_search(edits.document, search.id):
            reworded = questions[search.id] | {"query": search.query}
            if not was_searched(edits.document, reworded) and edits.revise(reworded):
                retried.add(search.id)
    for closure in reply.close:
        if closure.id in set(troubled) - disputed - retried:
            file_closure(edits, closure)
    for conflict in operation["conflicts"]:
        if conflict["question"] not in retried:
            edits.close(conflict["question"], [], conflict["findings"], [UNSETTLED])
    return operation | {"reflection": operation["reflection"] | {"note": note}}, edits
