"""The orchestrator steps back to look for gaps, duplicates and questions already answered."""

from typing import Literal

from nodes.memory.closures import file_closure
from nodes.run import Run, graph_node
from nodes.state import State, Update
from nodes.turn import failed
from prompts.reflect import Review, ReviewRequest
from research_core.document.contents import active_findings, questions_by_id, twin_of
from research_core.document.edits import Edits
from research_core.document.plan import Proposal, file_plan
from research_core.document.records import QuestionKind


@graph_node
async def reflection_node(run: Run) -> Update:
    request = ReviewRequest(document=run.document, today=run.today, sections=run.turn["sections"])
    outcome = await run.model.ask(request, lambda review: _edits(run, review).objections())
    # A run that has to stop reflects when it is resumed.
    notes = failed(outcome.failure) | ({} if outcome.stop_reason else {"reflection": "done"})
    if not outcome.reply:
        return run.step("Could not reflect, so the research goes on as it stands.", notes)
    edits = _edits(run, outcome.reply)
    known = [finding["id"] for finding in active_findings(run.document)]
    note = edits.remark(outcome.reply.note, known, [*known, *questions_by_id(run.document)])
    return run.step(
        f"Reflected. Edits proposed: {len(edits.operations)}. {note}", notes, **run.queue(edits)
    )


def reflection_router(state: State) -> Literal["edits", "no edits"]:
    return "edits" if state["memory_queue"] else "no edits"


def _edits(run: Run, review: Review) -> Edits:
    edits = Edits(run.document, verdicts=run.model.verdicts)
    for closure in review.close:
        file_closure(edits, closure)
    for group in review.merge:
        edits.merge(group)
    sections = run.turn["sections"]
    kind: QuestionKind = "latest" if run.turn["about_now"] else "lookup"
    gaps = [
        Proposal("", gap.text, kind, gap.section if gap.section in sections else "")
        for gap in review.ask
        if not (twin := twin_of(edits.document, gap.text)) or twin.get("parked")
    ]
    file_plan(edits, gaps)
    return edits
