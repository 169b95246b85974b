"""The analysis subagent: one model call writes the formulas, and code works through them."""

from typing import cast

from agents.analysis.queries import direct_queries
from agents.stepwise import chosen_first
from nodes.analysis.operations import pad_of
from nodes.run import Run, graph_node
from nodes.state import State, Update
from nodes.turn import failed
from prompts.analyse import Analysis, AnalysisRequest
from research_core.analysis.inputs import inputs_for
from research_core.analysis.pad import CONCLUDE, Formulas, PadStep, ScratchPad, faults_of
from research_core.analysis.planned import as_planned
from research_core.analysis.record import objections
from research_core.analysis.steps import finish, possible_steps, with_proposal
from research_core.document.contents import open_by_id


@graph_node
async def data_analysis_reasoner(run: Run) -> Update:
    """Queue the steps. A model is asked once, and only if the plan's formulas will not do."""
    pad = pad_of(run)
    if run.stop_reason:
        return run.step("The analysis has to stop here.")
    if "queries" in pad:
        return await direct_queries(run, pad)
    if pad["proposal"] is None and (planned := as_planned(pad, run.document)):
        line = "The plan's formulas fit the figures, so no model is needed."
        return run.step(line, workings=planned)
    if pad["proposal"] is None:
        return await _propose(run, pad)
    if pad["steps"] and run.settings.stepwise:
        steps, failure = await chosen_first(run, pad["steps"], possible_steps(pad), _named)
        return run.step("The model chose the next step.", failure, workings=pad | {"steps": steps})
    return run.step(f"The formulas stand. Steps still queued: {len(pad['steps'])}.", kind="routine")


@graph_node
async def data_analysis_executor(run: Run) -> Update:
    """Take one step off the queue."""
    pad = pad_of(run)
    if run.stop_reason or not pad["steps"]:
        line = "Next: conclude the analysis."
        return run.step(line, kind="routine", workings=pad | {"step": CONCLUDE})
    step, *rest = pad["steps"]
    line = f"Next: {_named(step)}."
    return run.step(line, kind="routine", workings=pad | {"step": step, "steps": rest})


def data_analysis_router(state: State) -> str:
    return state["workings"]["step"]["kind"] if state["workings"] else "conclude"


async def _propose(run: Run, pad: ScratchPad) -> Update:
    document = run.document
    request = AnalysisRequest(
        request=document["requests"][-1],
        questions=[open_by_id(document)[asked] for asked in pad["questions"]],
        inputs=inputs_for(document, pad["questions"]),
        language=run.turn["language"],
    )

    def planned(reply: Analysis) -> ScratchPad:
        return with_proposal(pad, cast(Formulas, reply.model_dump()))

    # A dry run of every step finds what the one repair should put right.
    outcome = await run.model.ask(
        request, lambda reply: objections(finish(planned(reply), document), document)
    )
    if outcome.reply is None:
        return run.step("Could not get formulas.", failed(outcome.failure))
    results, missing = len(outcome.reply.results), len(outcome.reply.missing)
    line = f"The model wrote formulas: {results}. Inputs missing: {missing}."
    if outcome.repaired:
        line += " Its first reply was sent back for repair."
    pad = planned(outcome.reply)
    return run.step(line, workings=pad | {"doomed": [*faults_of(finish(pad, document))]})


def _named(step: PadStep) -> str:
    return f"{step['kind']} {step['result']}".strip()
