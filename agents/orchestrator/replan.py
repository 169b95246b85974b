"""A new plan, after news."""

from datetime import date

from nodes.run import Run
from nodes.state import Turn, Update
from prompts.replan import Replan, ReplanRequest
from research_core.document.agenda import pending, ready_calculations, ready_searches
from research_core.document.edits import Edits
from research_core.document.plan import file_plan, ids_of, in_its_section, proposals_in
from research_core.document.queries import open_by_id

MOST_NEWS = 20


async def replan(run: Run) -> Update:
    turn, news = run.turn, list(run.turn["news"].values()) or ["There is no news."]
    request = ReplanRequest(
        document=run.document,
        today=date.today(),
        notes=await run.notes(),
        messages=[f"User: {request}" for request in run.document["requests"][-3:-1]],
        feedback=[f"News: {' '.join(news[-MOST_NEWS:])}"],
        sections=turn["sections"],
    )
    outcome = await run.model.ask(request, lambda reply: _draft(run, reply)[0].objections())
    run.note_failure(outcome.failure)
    if not turn["stop_reason"]:  # else the news keeps for a resume
        turn.update({"news": {}, "look_again": False})
    if not (reply := outcome.reply):
        return run.step("Could not get a new plan, so the old one stands.")
    edits, ids = _draft(run, reply)
    turn["asked"] = list(dict.fromkeys([*turn["asked"], *ids.values()]))
    turn["reply"] = [] if turn["sections"] else ids_of(run.document, ids, reply.reply)
    _keep_decision(turn, reply, edits)
    decision = reply.next.replace("_", " ")
    return run.step(f"{' '.join(news[:3])} The model decided to {decision}.", **run.queue(edits))


def _keep_decision(turn: Turn, reply: Replan, edits: Edits) -> None:
    has_work = bool(ready_searches(edits.document) or ready_calculations(edits.document))
    turn["look_again"] = reply.next == "look_again" and has_work
    awaits_review = bool(turn["sections"]) and turn["reflection"] != "done"  # a report's gaps
    if reply.next == "conclude" and not awaits_review:
        turn["stop_reason"] = "finished"
        turn["draft"] = reply.conclusion.model_dump() if reply.conclusion else None
    elif reply.next == "reflect" and turn["reflection"] == "unasked":
        turn["reflection"] = "wanted"
    elif not has_work and (repeats := [e for e in edits.operations if e["op"] == "log_unhelpful"]):
        turn["barren_rounds"] += 1
        for repeat in repeats:
            (asked,) = repeat["search"]["related_questions"]
            turn["news"][asked] = f"{asked} was already searched in those words."


def _draft(run: Run, reply: Replan) -> tuple[Edits, dict[str, str]]:
    edits = Edits(run.document)
    proposals = proposals_in(reply.lookups, reply.calculations, about_now=run.turn["about_now"])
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
