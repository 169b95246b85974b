"""A thread as one Markdown file: front matter, a part to read, and its state as a JSON block.

The research and the conversation travel. Sources, model and limits do not: a file must not decide
what is read, asked or spent.
"""

import hashlib
import json
from pathlib import Path
from typing import Any, Literal

import frontmatter
import yaml  # type: ignore[import-untyped]
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage
from langsmith import tracing_context
from pydantic import BaseModel, ValidationError

from nodes.state import Search
from nodes.turn import Turn, new_turn
from research_app.driver import AWAITS_SOURCES, Driver, config_of
from research_app.first_question import names_sources
from research_app.protocols import Choices
from research_app.threads import Thread
from research_app.threads.document_view import document_markdown
from research_core.answer.markdown import render_markdown
from research_core.answer.markdown_text import escape
from research_core.document.conclusion import Conclusion
from research_core.document.records import Document, Operation
from research_core.document.version import FORMAT_VERSION
from research_core.errors import WrongCall
from research_core.limits import Usage
from research_core.settings import layered, parse_settings
from research_core.text.plain import plain_text
from research_services.readers.decoding import decode

TRAVELLING_SETTINGS = {"length", "review", "include_sites", "exclude_sites", "since", "until"}
UNFINISHED = "The research was not finished."
FORMAT = "research-graph thread"
MAX_MEGABYTES = 100

_OPENING = "\n## Saved state\n\n```json\n"
_CLOSING = "\n```"


class Message(BaseModel):
    role: Literal["human", "ai"]
    text: str


class Saved(BaseModel):
    """The JSON block of an exported file."""

    searched_files: bool
    settings: dict[str, Any]
    messages: list[Message]
    summaries: list[str]
    research_document: Document
    conclusion: Conclusion | None
    usage: Usage
    turn: Turn
    searches: list[Search]  # paid for and not yet read
    memory_queue: list[Operation]  # read and not yet filed


async def export_thread(driver: Driver, thread: Thread) -> str:
    thread.summary()  # refuses a thread that does not exist
    state = (await driver.state(thread)).values
    if not state.get("research_document", {}).get("requests"):
        raise WrongCall(f"Thread {thread.name} holds no research yet; resume it first.")
    saved = _saved(state)
    document = saved.research_document
    title = f"# {escape(plain_text(document['requests'][-1]))}"
    readable = "\n\n".join(filter(None, [title, _answer(saved), document_markdown(document)]))
    block = json.dumps(saved.model_dump(mode="json"), ensure_ascii=False, indent=1)
    return export_text(thread.name, readable, block)


async def import_thread(driver: Driver, path: Path, name: str | None, sources: Choices) -> Thread:
    exported_name, saved = _read(path)
    thread = driver.thread(name or exported_name)
    settings = layered(_travelling(saved.settings), sources)
    if saved.searched_files and not names_sources(settings):
        settings[AWAITS_SOURCES] = True
    state = dict(saved) | {"messages": _messages(saved), "settings": settings}
    del state["searched_files"]
    with thread.created():
        await driver.library.mark_imported(thread.name)
        async with driver.graph(thread) as graph:
            # As the last node's update, so that nothing is left to run.
            with tracing_context(enabled=False):
                await graph.aupdate_state(config_of(thread), state, as_node="conclusion_node")
        await driver.register(thread)
    return thread


def _saved(state: dict[str, Any]) -> Saved:
    settings = state.get("settings", {})
    messages = [Message(role=message.type, text=message.text) for message in state["messages"]]
    while state.get("conclusion") and messages[-1].role == "human":
        messages.pop()  # a crash came before anything was done about it
    return Saved(
        searched_files=bool(settings.get("docs") or settings.get(AWAITS_SOURCES)),
        settings=_travelling(settings),
        messages=messages,
        summaries=state.get("summaries", []),
        research_document=state["research_document"],
        conclusion=state.get("conclusion"),
        usage=state["usage"],
        turn=state["turn"],
        searches=state["searches"],
        memory_queue=[*filter(None, [state.get("operation")]), *state["memory_queue"]],
    )


def _read(path: Path) -> tuple[str, Saved]:
    name, block = read_export(path)
    try:
        saved = Saved.model_validate(block | {"turn": new_turn() | block["turn"]})
        parse_settings(saved.settings)
        _answer(saved)  # fails if it cites a finding that is not there
    except (ValidationError, WrongCall, LookupError, TypeError):
        raise damaged(path, "its saved state is not a thread's") from None
    return name, saved


def _travelling(settings: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if name in TRAVELLING_SETTINGS}


def _answer(saved: Saved) -> str:
    if not saved.conclusion:
        return UNFINISHED
    return render_markdown(saved.conclusion, saved.research_document)


def _messages(saved: Saved) -> list[AnyMessage]:
    """They end in an answer made here: a last question would start its turn again."""
    earlier = saved.messages[:-1] if saved.conclusion else saved.messages
    kinds = {"human": HumanMessage, "ai": AIMessage}
    messages: list[Any] = [kinds[message.role](message.text) for message in earlier]
    return [*messages, AIMessage(_answer(saved))]


def export_text(thread: str, readable: str, state: str) -> str:
    """`state` is JSON, in which no line can be a code fence."""
    body = f"{readable}\n{_OPENING}{state}{_CLOSING}"
    post = frontmatter.Post(body, format=FORMAT, format_version=FORMAT_VERSION, thread=thread)
    post["checksum"] = _checksum(thread, body)
    return frontmatter.dumps(post, sort_keys=False) + "\n"


def read_export(path: Path) -> tuple[str, Any]:
    """The thread's name and its state, from a file that is whole."""
    if path.stat().st_size > MAX_MEGABYTES * 1e6:
        raise WrongCall(f"{path} is over {MAX_MEGABYTES} MB, too large for an exported thread.")
    try:
        front, body = frontmatter.parse(decode(path.read_bytes(), str(path)))
    except (yaml.YAMLError, ValueError, RecursionError):
        raise damaged(path, "its front matter cannot be read") from None
    if front.get("format") != FORMAT:
        raise WrongCall(f"{path} is not an exported thread; `research export` writes one.")
    version, thread = front.get("format_version"), front.get("thread")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise WrongCall(f"{path} has the newer format {version}; upgrade research-graph.")
    if version not in range(1, FORMAT_VERSION + 1) or not isinstance(thread, str):
        raise damaged(path, "its front matter was changed")
    if front.get("checksum") != _checksum(thread, body):
        raise damaged(path, "its checksum does not match")
    try:
        return thread, json.loads(_tidy(body).rpartition(_OPENING)[2].removesuffix(_CLOSING))
    except (ValueError, RecursionError):
        raise damaged(path, "its saved state cannot be read") from None


def damaged(path: Path, why: str) -> WrongCall:
    return WrongCall(f"{path} is damaged ({why}); export the thread again.")


def _checksum(thread: str, body: str) -> str:
    return "sha256:" + hashlib.sha256(f"{thread}\n{_tidy(body)}".encode()).hexdigest()


def _tidy(body: str) -> str:
    """Editors and mail add and drop spaces at the ends of lines, where they mean nothing."""
    return "\n".join(line.rstrip() for line in body.strip().split("\n"))
