"""The analysis subagent's nodes. They work on the scratch pad, and none asks a model."""

from nodes.analysis import queries
from nodes.run import Run, graph_node
from nodes.state import Update
from research_core.analysis import steps
from research_core.analysis.pad import ScratchPad, faults_of, new_pad, upgraded
from research_core.analysis.record import file_results
from research_core.document.agenda import ready_calculations
from research_core.document.wording import working_of


def pad_of(run: Run) -> ScratchPad:
    pad = run.state["workings"]
    assert pad is not None  # data_analysis_node opens it, and only the last node clears it
    return upgraded(pad)


def saved(run: Run, pad: ScratchPad | None) -> Update:
    return {"workings": pad, "scratch_pad": pad and steps.as_shown(pad, run.document)}


@graph_node
async def data_analysis_node(run: Run) -> Update:
    """Open a scratch pad for every calculation whose inputs are in."""
    ready = ready_calculations(run.document)
    if selects := await queries.queries_among(run, ready):  # formulas may wait for their results
        pad = new_pad([*selects], run.today.isoformat())
        pad |= {"queries": selects, "steps": queries.steps_for(selects)}
        return run.step(f"Opened a scratch pad for {', '.join(selects)}.", **queries.kept(pad))
    asked = [question["id"] for question in ready]
    pad = new_pad(asked, run.today.isoformat())
    return run.step(f"Opened a scratch pad for {', '.join(asked)}.", **saved(run, pad))


@graph_node
async def gather_data_points_node(run: Run) -> Update:
    """Take each value that the model pointed at from its quote."""
    pad = steps.gather(pad_of(run), run.document)
    findings = {point["finding"] for point in pad["points"]}
    line = f"Data points gathered: {len(pad['points'])}. Findings they come from: {len(findings)}."
    return run.step(line, **saved(run, pad))


@graph_node
async def organize_data_node(run: Run) -> Update:
    """Lay the data points out by label and period."""
    pad = steps.organize(pad_of(run), run.document)
    header, *rows = pad["table"]
    line = f"Laid the data out. Subjects: {len(rows)}. Periods: {sum(map(bool, header))}."
    return run.step(line, **saved(run, pad))


@graph_node
async def calculate_formula_node(run: Run) -> Update:
    """Work out one formula, or run one query."""
    if "queries" in pad_of(run):
        return await queries.run_query(run, pad_of(run))
    name = pad_of(run)["step"]["result"]
    pad = steps.calculate(pad_of(run), run.document)
    shown = steps.as_shown(pad, run.document)
    if result := shown["results"].get(name):
        line = f"{name} = {working_of(result)} = {result['shown']}."
    else:
        line = f"{name} is in doubt. {faults_of(shown).get(name, '')}"
    return run.step(line, **saved(run, pad))


@graph_node
async def verify_results_node(run: Run) -> Update:
    """Check each result's units, scales, periods and wording."""
    if "queries" in pad_of(run):
        return queries.verify_queries(run, pad_of(run))
    pad = steps.verify(pad_of(run), run.document)
    faults = faults_of(steps.as_shown(pad, run.document))
    failed = [f"{name}: {why}" for name, why in faults.items() if name in pad["results"]]
    passed = len(pad["results"]) - len(failed)
    line = f"Results that passed their checks: {passed} of {len(pad['results'])}."
    return run.step(" ".join([line, *failed[:3]]), **saved(run, pad))


@graph_node
async def conclude_analysis_node(run: Run) -> Update:
    """Hand the results to the memory agent, and clear the scratch pad."""
    pad = pad_of(run)
    if "queries" in pad:
        return queries.conclude_queries(run, pad)
    if pad["proposal"] is None and run.stop_reason:
        return run.step("The calculation waits for a resume.", **saved(run, None))
    # A run that must stop skips to here. The steps it skipped cost nothing, and save a paid reply.
    edits = file_results(steps.finish(pad, run.document), run.document)
    kinds = [operation["op"] for operation in edits.operations]
    line = (
        f"Concluded the analysis. Findings to file: {kinds.count('add_finding')}. "
        f"Inputs to look up: {kinds.count('add_question')}."
    )
    return run.step(line, **saved(run, None) | run.queue(edits))
