"""A new plan, after news."""

from agents.orchestrator.proposals import OUT_OF_TIME, known_places, proposals_in
from nodes.run import Run
from nodes.state import Update
from nodes.turn import Turn, failed, halted
from prompts.replan import Replan, ReplanRequest
from research_core.document.agenda import pending, ready_calculations, ready_searches
from research_core.document.contents import open_by_id
from research_core.document.edits import Edits
from research_core.document.places import Places
from research_core.document.plan import file_plan, ids_of, in_its_section
from research_core.errors import ResearchError

MOST_NEWS = 20


async def replan(run: Run, heard: dict[str, str]) -> Update:
    turn, news = run.turn, list(heard.values()) or ["There is no news."]
    try:
        places = await known_places(run)
    except TimeoutError:
        return run.step(OUT_OF_TIME, Turn(stop_reason="max_seconds", news=heard))
    except ResearchError as error:
        return run.step("Could not read the sources.", halted(str(error)))
    request = ReplanRequest(
        **places,
        document=run.document,
        today=run.today,
        notes=await run.notes(),
        messages=[f"User: {request}" for request in run.document["requests"][-3:-1]],
        feedback=[f"News: {' '.join(news[-MOST_NEWS:])}"],
        sections=turn["sections"],
    )
    outcome = await run.model.ask(
        request, lambda reply: _draft(run, request.places, reply)[0].objections()
    )
    # A run that has to stop keeps the news for a resume.
    told = Turn(news=heard) if outcome.stop_reason else Turn(news={}, look_again=False)
    if not (reply := outcome.reply):
        line = "Could not get a new plan, so the old one stands."
        return run.step(line, told, failed(outcome.failure))
    edits, ids = _draft(run, request.places, reply)
    planned = Turn(
        asked=list(dict.fromkeys([*turn["asked"], *ids.values()])),
        reply=[] if run.is_report else ids_of(run.document, ids, reply.reply),
    )
    line = f"{' '.join(news[:3])} The model decided to {reply.next.replace('_', ' ')}."
    return run.step(line, told, planned, _decision(run, reply, edits), **run.queue(edits))


def _decision(run: Run, reply: Replan, edits: Edits) -> Turn:
    has_work = bool(ready_searches(edits.document) or ready_calculations(edits.document))
    decided = Turn(look_again=reply.next == "look_again" and has_work)
    awaits_reflection = run.is_report and run.turn["reflection"] != "done"  # a report's gaps
    if reply.next == "conclude" and not awaits_reflection:
        draft = reply.conclusion.model_dump() if reply.conclusion else None
        return decided | Turn(stop_reason="finished", draft=draft)
    if reply.next == "reflect" and run.turn["reflection"] == "unasked":
        return decided | {"reflection": "wanted"}
    repeated = {
        asked: f"{asked} was already searched in those words."
        for edit in edits.operations
        if edit["op"] == "log_unhelpful"
        for asked in edit["search"]["related_questions"]
    }
    if repeated and not has_work:
        return decided | {"news": repeated, "barren_rounds": run.turn["barren_rounds"] + 1}
    return decided


def _draft(run: Run, places: Places, reply: Replan) -> tuple[Edits, dict[str, str]]:
    edits = Edits(run.document)
    about_now = run.turn["about_now"]
    proposals = proposals_in(
        edits, places, reply.lookups, reply.calculations, about_now=about_now, reply=reply.reply
    )
    proposals = [in_its_section(proposal, run.turn["sections"]) for proposal in proposals]
    ids = file_plan(edits, [] if reply.next == "conclude" else proposals)
    kept = [question for question in pending(edits.document) if question["id"] not in reply.drop]
    needed = {*ids.values(), *(used for question in kept for used in question["depends_on"])}
    # A question that others replace is set aside. One that is just given up on is a gap to report.
    if ids or reply.reply:
        for dropped in sorted(set(reply.drop) - needed):
            if question := open_by_id(edits.document).get(dropped):
                edits.revise(question | {"parked": True})
    return edits, ids
