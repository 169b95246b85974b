"""The start of every run: a new request, an edit by the user, or a resume."""

import asyncio
import time
from typing import Any

from langchain_core.messages import HumanMessage, RemoveMessage
from langgraph.types import Overwrite

from nodes.run import Run, graph_node
from nodes.state import Update
from nodes.turn import Turn, halted, new_turn
from research_core.document.contents import active_findings, open_by_id, quoted_roots
from research_core.document.fold import fold
from research_core.document.questions import checked_question
from research_core.document.records import BeginTurn, Document, Finding, Operation, Withdraw
from research_core.document.user_edits import RESUME, is_command, steer
from research_core.errors import ResearchError, WrongCall
from research_core.limits import usage
from research_core.pages import Citation
from research_core.settings import ONE_TURN_ONLY, Settings, parse_settings
from research_services.sources.files.versions import files_version
from research_services.sources.files.walk import file_version
from research_services.sources.web.filters import WebFilter


@graph_node
async def initialization(run: Run) -> Update:
    services, saved = run.context.services, run.state.get("settings", {})
    try:
        typed = _new_message(run)
        message = await services.request(
            "phase3", typed, saved if run.document["requests"] else None
        )
        if message is None or message.strip().lower() == RESUME:
            update = await _resume(run)
        elif is_command(message):
            update = await _edit(run, message)
        else:
            update = await _begin(run, checked_question(message))
    except ResearchError as error:
        line = "Could not start, because of the message or the settings."
        update = run.step(line, turn=_taken_up(run, halted(str(error), "wrong_call")))
    cleared = Update(usage=Overwrite(usage()), operation=None, conclusion=None)
    return cleared | Update(memory_queue=_unfiled(run)) | update


def _taken_up(run: Run, notes: Turn) -> Overwrite:
    """The turn so far, less how its last run ended."""
    cleared = Turn(started=time.time(), unserved=[], stop_reason="", faults=[], lasting_fault=False)
    return Overwrite(run.turn | cleared | notes)


def _new_message(run: Run) -> str | None:
    messages = run.state["messages"]
    return messages[-1].text if messages and messages[-1].type == "human" else None


async def _begin(run: Run, request: str) -> Update:
    saved = run.state.get("settings", {})
    choices = await _settle(run, {name: saved[name] for name in saved.keys() - ONE_TURN_ONLY})
    settings = parse_settings(choices)
    sources = [*settings.search, *(["your files"] if settings.docs else [])]
    line = f"A new request, to be researched in {' and '.join(sources)}."
    home = run.context.services.environment.home
    files = await asyncio.to_thread(files_version, settings.docs, home)
    other_files = bool(files and run.document["requests"]) and files != run.turn["files"]
    outdated = await asyncio.to_thread(_outdated, run.document, settings, other_files)
    if outdated:
        line += f" Findings set aside as changed or ruled out: {len(outdated)}."
    had = [saved.get("docs") or [], saved.get("search") or []]
    has = [choices.get("docs") or [], choices.get("search") or []]
    fresh = settings.fresh or other_files or (any(had) and had != has)
    begin = BeginTurn(op="begin_turn", request=request, fresh=fresh)
    return run.step(
        line,
        # Withdrawals go first, so that their questions reopen in the old turn and wait there.
        research_document=[*outdated, begin],
        turn=Overwrite(new_turn() | {"files": files}),
        settings=choices,
        searches=Overwrite([]),
        memory_queue=[],
        scratch_pad=None,
    ) | _shown_as_asked(run, request)


def _shown_as_asked(run: Run, request: str) -> Update:
    """The services may have put a request of their own in place of what was typed."""
    if (_new_message(run) or "").strip() == request or run.document["requests"]:
        return {}
    *earlier, typed = run.state["messages"] or [HumanMessage("")]
    removed = [RemoveMessage(message.id) for message in earlier if message.id]
    return {"messages": [*removed, HumanMessage(request, id=typed.id)]}


def _outdated(document: Document, settings: Settings, other_files: bool) -> list[Withdraw]:
    """Findings from files that are no longer the same, or from a site or date since ruled out.

    A file that was not cited can overturn a finding, as an amendment does a contract.
    """
    sites = WebFilter.of(settings)

    def is_outdated(finding: Finding, source: Citation) -> bool:
        if finding.get("in_table"):  # a cell speaks of its own file alone
            return file_version(source["address"]) != source["version"]
        if source["version"]:
            return other_files or file_version(source["address"]) not in ("", source["version"])
        return source["origin"] != "user" and not sites.allows(source["address"], source["date"])

    # The cells of one file go together, so one of them stands for all.
    quoted = {
        (source["address"], source["version"]) if f.get("in_table") else f["id"]: (f, source)
        for f in active_findings(document)
        if (source := f["source"])
    }
    outdated = [finding for finding, source in quoted.values() if is_outdated(finding, source)]
    if other_files:  # the cells may stand, but not a count or a sum of them
        outdated += filter(_queries_cells, active_findings(document))
    return [Withdraw(op="withdraw", finding=finding["id"], outdated=True) for finding in outdated]


def _queries_cells(finding: Finding) -> bool:
    return "query" in finding and any("finding" not in use for use in finding["query"]["tables"])


async def _resume(run: Run) -> Update:
    if not run.document["requests"]:
        raise WrongCall("There is nothing to resume; ask a question first.")
    return run.step(
        "Going on with the unfinished request.",
        settings=await _settle(run, run.state["settings"]),
        turn=_taken_up(run, {"barren_rounds": 0, "draft": None}),
    )


async def _edit(run: Run, command: str) -> Update:
    if not run.document["requests"]:
        raise WrongCall("There is no research to edit yet; ask a question first.")
    waiting = _unfiled(run)
    edits = steer(fold(run.document, waiting), command)
    if library := run.library:
        rejected = [edit["finding"] for edit in edits.operations if edit["op"] == "withdraw"]
        for finding in run.document["findings"]:
            if finding["id"] in rejected and finding["kind"] != "calculated":
                for quoted in quoted_roots(run.document, [finding["id"]]):
                    await library.reject(quoted)
    update = run.step(
        "The user edits the document.",
        memory_queue=[*waiting, *edits.operations],
        turn=_taken_up(run, {"stop_reason": "edited", "draft": None}),
    )
    if run.context.choices.get("docs") or run.context.choices.get("search"):
        update["settings"] = await _settle(run, run.state["settings"])
    # An unread search is of no use to a question that has lost its subject.
    before, after = open_by_id(run.document), open_by_id(edits.document)
    unread = [
        search
        for search in run.state["searches"]
        if before.get(asked := search["question"]) == after.get(asked)
    ]
    return update | {"searches": Overwrite(unread)}


def _unfiled(run: Run) -> list[Operation]:
    """Work that a stopped run had paid for and not yet filed."""
    taken = run.state.get("operation")
    return [*([taken] if taken else []), *run.state.get("memory_queue", [])]


async def _settle(run: Run, saved: dict[str, Any]) -> dict[str, Any]:
    """This run's choices win over the thread's, and those over the environment's."""
    choices = run.context.services.settled(saved, run.context.choices)
    # A missing folder or key should cost no model call.
    await run.context.services.sources(parse_settings(choices))
    return choices
