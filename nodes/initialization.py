"""The start of every run: a new request, an edit by the user, or a resume."""

import asyncio
import time
from typing import Any

from langchain_core.messages import HumanMessage, RemoveMessage
from langgraph.types import Overwrite

from nodes.run import Run, graph_node
from nodes.state import Update, new_turn
from research_core.document.fold import fold
from research_core.document.operations import BeginTurn, Operation, Withdraw
from research_core.document.queries import active_findings, open_by_id, quoted_roots
from research_core.document.questions import checked_question
from research_core.document.records import Document
from research_core.document.user_edits import RESUME, is_command, steer
from research_core.errors import ResearchError, WrongCall
from research_core.limits import usage
from research_core.pages import Citation
from research_core.settings import ONE_TURN_ONLY, Settings, layered, parse_settings
from research_services.demos import case_named
from research_services.sources.combined import default_sources
from research_services.sources.files.walk import file_version
from research_services.sources.web.filters import WebFilter

NEEDS_A_NEW_THREAD = "This thread already holds research; start a new thread to play a demo."


@graph_node
async def initialization(run: Run) -> Update:
    message = _new_message(run)
    run.turn.update({"started": time.time(), "stop_reason": "", "unserved": []})
    run.turn.update({"faults": [], "lasting_fault": False})
    try:
        demo = run.context.services.demo_in(run.context.choices)
        if demo and not run.document["requests"]:
            update = await _begin_demo(run, demo)
        elif demo and demo != run.state.get("settings", {}).get("demo"):
            raise WrongCall(NEEDS_A_NEW_THREAD)
        elif message is None or message.strip().lower() == RESUME:
            update = await _resume(run)
        elif is_command(message):
            update = await _edit(run, message)
        else:
            update = await _begin(run, checked_question(message))
    except ResearchError as error:
        run.stop("wrong_call")
        run.note_faults([str(error)], lasting=True)
        update = run.step("Could not start, because of the message or the settings.")
    cleared = {"usage": Overwrite(usage()), "operation": None, "conclusion": None}
    return {"memory_queue": _unfiled(run)} | cleared | update


def _new_message(run: Run) -> str | None:
    messages = run.state["messages"]
    return messages[-1].text if messages and messages[-1].type == "human" else None


async def _begin(run: Run, request: str) -> Update:
    saved = run.state.get("settings", {})
    if saved.get("demo"):  # else samples would pass for findings, or the web would be searched
        raise WrongCall(
            "This thread holds a demo with sample pages; start a new thread, "
            "and for a question of your own clear the demo setting."
        )
    choices = await _settle(run, {name: saved[name] for name in saved.keys() - ONE_TURN_ONLY})
    sources = [*run.settings.search, *(["your files"] if run.settings.docs else [])]
    line = f"A new request, to be researched in {' and '.join(sources)}."
    outdated = await asyncio.to_thread(_outdated, run.document, run.settings)
    if outdated:
        line += f" Findings set aside as changed or ruled out: {len(outdated)}."
    had, has = (
        [chosen.get(name) or [] for name in ("docs", "search")] for chosen in (saved, choices)
    )
    fresh = run.settings.fresh or (any(had) and had != has)
    begin = BeginTurn(op="begin_turn", request=request, fresh=fresh)
    # They go first, so that their questions reopen in the old turn and wait to be asked again.
    return _new_turn(run, line, [*outdated, begin], choices)


def _outdated(document: Document, settings: Settings) -> list[Withdraw]:
    """Findings whose file has changed, or whose site or date the user has since ruled out."""
    sites = WebFilter.of(settings)

    def is_outdated(source: Citation) -> bool:
        if source["version"]:
            return file_version(source["address"]) not in ("", source["version"])
        return source["origin"] != "user" and not sites.allows(source["address"], source["date"])

    return [
        Withdraw(op="withdraw", finding=finding["id"], outdated=True)
        for finding in active_findings(document)
        if finding["source"] and is_outdated(finding["source"])
    ]


async def _begin_demo(run: Run, name: str) -> Update:
    """The case's own question takes the place of whatever was typed."""
    case = await asyncio.to_thread(case_named, name, "phase3")
    line = "A demo begins, with recorded replies and sample pages."
    update = _new_turn(
        run,
        line,
        [BeginTurn(op="begin_turn", request=case.question)],
        case.choices(run.context.choices),
    )
    *earlier, typed = run.state["messages"] or [HumanMessage("")]
    removed = [RemoveMessage(message.id) for message in earlier if message.id]
    return update | {"messages": [*removed, HumanMessage(case.question, id=typed.id)]}


def _new_turn(run: Run, line: str, opening: list[Operation], choices: dict[str, Any]) -> Update:
    run.turn = new_turn()
    return run.step(
        line,
        research_document=opening,
        settings=choices,
        searches=Overwrite([]),
        memory_queue=[],
        scratch_pad=None,
    )


async def _resume(run: Run) -> Update:
    if not run.document["requests"]:
        raise WrongCall("There is nothing to resume; ask a question first.")
    saved = run.state["settings"]
    choices = saved if saved.get("demo") else await _settle(run, saved)
    run.turn.update({"barren_rounds": 0, "draft": None})
    return run.step("Going on with the unfinished request.", settings=choices)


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
    run.stop("edited")
    run.turn["draft"] = None
    update = run.step("The user edits the document.", memory_queue=[*waiting, *edits.operations])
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
    services = run.context.services
    defaults = services.environment.defaults()
    fallback = {"search": default_sources(services.environment)}
    run.settings = parse_settings(layered(fallback, defaults, saved, run.context.choices))
    await services.sources(run.settings)  # so that a missing folder or key costs no model call
    return run.settings.model_dump(mode="json", exclude_unset=True)
