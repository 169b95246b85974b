"""Memory's reflection on questions in trouble: search once more, or close with what there is."""

from nodes.memory.closures import file_closure
from nodes.run import Run
from nodes.turn import Turn, failed
from prompts.reflect import Rethink, RethinkRequest
from research_core.document.agenda import misses, pending, was_searched
from research_core.document.edits import UNSETTLED, Edits
from research_core.document.operations import Reflect, apply
from research_core.document.queries import conflict_on, findings_about, open_by_id
from research_core.document.questions import references
from research_core.document.records import Document

MOST_MISSES = 3


async def rethink(run: Run, operation: Reflect) -> tuple[Reflect, Edits, Turn]:
    """The reflection with its note, the edits that follow from it, and any failure."""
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
