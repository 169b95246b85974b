"""The end of every run: an answer whose claims are traced, and an honest status."""

import asyncio
from contextlib import suppress
from dataclasses import replace

from langchain_core.messages import AIMessage
from langgraph.types import Overwrite

from nodes.conclusion.drafts import Written
from nodes.conclusion.write import findings_behind, write_brief, write_by_code, write_report
from nodes.run import Run, graph_node
from nodes.state import Update
from nodes.turn import Turn, failed, update_turn
from research_core.answer.markdown import render_markdown
from research_core.answer.tables import tables_for, without_copies
from research_core.catalogue import Catalogue
from research_core.document.agenda import BARREN_ROUNDS, pending
from research_core.document.conclusion import Conclusion, Coverage, Status
from research_core.document.contents import (
    asked_this_turn,
    complete_ids,
    current_turn,
    missed_this_turn,
    questions_by_id,
    with_ancestors,
)
from research_core.document.coverage import coverage_of, joined
from research_core.document.records import Document
from research_core.document.tables import CitedTable, FieldTable
from research_core.each.tables import table_coverage
from research_core.errors import ResearchError, StopReason
from research_services.sources.files.versions import files_version


@graph_node
async def conclusion_node(run: Run) -> Update:
    """A run that is out of steps still files what memory has read."""
    if run.turn["stop_reason"] != "max_steps" or not (unfiled := run.state["memory_queue"]):
        return await _conclude(run)
    update = await _conclude(run.after(unfiled))
    return update | {"research_document": unfiled, "memory_queue": []}


async def _conclude(run: Run) -> Update:
    run.model.allowance = run.allowance(reserve=0)  # the writer's share was kept for this
    asked = [] if run.turn["stop_reason"] == "wrong_call" else _questions_asked(run)
    tables = tables_for(run.document, asked, run.turn["language"])
    written = await _write(run, asked, tables)
    written.tables += tables
    read = joined([coverage_of(run.document, asked), *map(table_coverage, _tables(run, asked))])
    asked = [question_id for question_id in asked if question_id not in written.covered]
    notes = update_turn(failed(*written.failures), {"dropped": written.dropped})
    turn = update_turn(run.turn, notes)
    stop_reason = _stop_reason(run, turn)
    catalogue = await _catalogue(run, stop_reason)
    conclusion = Conclusion(
        question=run.document["requests"][-1] if run.document["requests"] else "",
        status=_status(run.document, stop_reason, asked, written),
        stop_reason=stop_reason,
        short_answer=written.short_answer,
        short_answer_findings=written.short_answer_findings,
        claims=written.claims,
        dropped_claims=turn["dropped"],
        language=run.turn["language"],
        questions=asked,
        assumption=run.turn["assumption"] if asked else "",
        premise_unsupported=written.verdict == "false_premise",
        omitted_findings=written.omitted,
        faults=turn["faults"],
        lasting_fault=turn["lasting_fault"],
        cited_tables=written.tables,
        parts=written.parts,
        coverage=Coverage(
            files=len(catalogue.files),
            read_whole=len(read["whole"]),
            read_in_part=len(read["part"]),
            skipped=list(catalogue.skipped),
        ),
    )
    if (notice := run.context.services.notice) and stop_reason != "wrong_call":
        conclusion["notice"] = notice
    if (library := run.library) and await _files_are_the_same(run):
        await library.keep(run.document, current_turn(run.document), run.thread)
    return run.step(
        _concluded(conclusion["status"], written),
        kind="concluded",
        data={"status": conclusion["status"]},
        turn=Overwrite(turn | {"stop_reason": stop_reason}),
        conclusion=conclusion,
        messages=[AIMessage(render_markdown(conclusion, run.document))],
    )


def _concluded(status: Status, written: Written) -> str:
    """A count of 0 would read as a failure, though an answer may be all tables or all prose."""
    counts = {"Traced claims": len(written.claims), "Tables": len(without_copies(written.tables))}
    return " ".join(
        [f"Concluded: {status}.", *(f"{name}: {n}." for name, n in counts.items() if n)]
    )


def _stop_reason(run: Run, turn: Turn) -> StopReason:
    if turn["unserved"] and turn["stop_reason"] in ("", "finished"):  # so that it can be resumed
        return "fault" if turn["faults"] else "max_seconds"
    if turn["stop_reason"] == "max_steps" and _reply_is_complete(run):
        return "finished"
    stuck = turn["barren_rounds"] >= BARREN_ROUNDS and pending(run.document)
    return turn["stop_reason"] or ("no_progress" if stuck else "finished")


def _questions_asked(run: Run) -> list[str]:
    questions = questions_by_id(run.document)
    own = [question["id"] for question in asked_this_turn(run.document)]
    asked = with_ancestors(run.document, [*run.turn["asked"], *run.turn["reply"], *own])
    return [question_id for question_id in asked if not questions[question_id].get("parked")]


async def _write(run: Run, asked: list[str], tables: list[CitedTable]) -> Written:
    """Code writes when the plan's reply is already complete, or when no model can."""
    turn = run.turn
    if turn["stop_reason"] == "wrong_call" or not turn["planned"]:
        return Written()
    has_evidence = bool(findings_behind(run.document, asked)) or not asked
    model_is_usable = turn["stop_reason"] not in ("fault", "edited")
    if not has_evidence or not model_is_usable or _needs_no_writer(run, asked):
        return write_by_code(run, asked)
    written = await (write_report if run.is_report else write_brief)(run, asked, tables)
    declines = written.verdict in ("unanswered", "false_premise") and not written.dropped
    if not written.is_missing and (written.cited() or declines):
        return written
    return replace(write_by_code(run, asked), dropped=written.dropped, failures=written.failures)


def _tables(run: Run, asked: list[str]) -> list[FieldTable]:
    return [*filter(None, map(run.document.get("field_tables", {}).get, asked))]


def _needs_no_writer(run: Run, asked: list[str]) -> bool:
    """A table of fields speaks for itself, whole or not. Notes and changes have to be worded."""
    tables, questions = _tables(run, asked), questions_by_id(run.document)
    if any(table["kind"] != "fields" for table in tables):
        return False
    if (
        run.turn["reply"]
        and len(tables) == sum(questions[q]["kind"] != "calculation" for q in asked) > 0
    ):
        return True
    return _reply_is_complete(run) and not run.turn["draft"]


def _reply_is_complete(run: Run) -> bool:
    complete = complete_ids(run.document)
    # A question with a partial ancestor is itself partial, so its ancestors need no check.
    return bool(run.turn["reply"]) and complete.issuperset(run.turn["reply"])


def _status(
    document: Document, stop_reason: StopReason, asked: list[str], written: Written
) -> Status:
    if not (written.claims or written.tables or written.short_answer):
        nothing_served = not missed_this_turn(document)
        failed = stop_reason == "wrong_call" or (stop_reason == "fault" and nothing_served)
        return "failed" if failed else "unanswered"
    if written.verdict == "unanswered":
        return "unanswered"
    complete = complete_ids(document)
    whole = complete.issuperset(asked) and written.verdict != "partial"
    return "answered" if whole else "partial"


async def _catalogue(run: Run, stop_reason: StopReason) -> Catalogue:
    """Empty for a run without files, or one that failed on them and says so."""
    with suppress(ResearchError):
        if run.settings.docs and (files := (await run.sources()).files):
            is_cut_short = stop_reason in ("max_seconds", "wrong_call")
            return files.last_catalogue if is_cut_short else await files.catalogue()
    return Catalogue()


async def _files_are_the_same(run: Run) -> bool:
    """As when the request came. If not, its answers hold neither for those files nor for these."""
    home = run.context.services.environment.home
    with suppress(ResearchError):  # a folder is gone
        return await asyncio.to_thread(files_version, run.settings.docs, home) == run.turn["files"]
    return False
