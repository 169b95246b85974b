"""The memory agent's nodes. Only these edit what the research has found."""

from nodes.memory.reflection import rethink
from nodes.run import Run, graph_node
from nodes.state import Update
from nodes.turn import Turn
from research_core.document.agenda import pending
from research_core.document.operations import Operation, describe, refusal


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
    noted, edits, failure = await rethink(run, operation)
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
