"""Runs the research graph on this machine, with every thread checkpointed in SQLite."""

import shlex
import uuid
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import HumanMessage
from langchain_core.runnables import RunnableConfig
from langgraph.graph.state import CompiledStateGraph
from langgraph.store.base import BaseStore
from langgraph.types import Command, StateSnapshot

import phase3_agent
from nodes.runtime.context import LOCAL_USER, Context
from research_app.events import Events, events_in
from research_app.first_question import (
    may_start,
    names_sources,
    no_such_thread,
    refuse_path_in,
    refuse_slips,
)
from research_app.langsmith.runs import Tracing
from research_app.protocols import Choices, refuse_stray_reply
from research_app.results import is_finished, result_of
from research_app.threads.history import checkpoint_of
from research_app.threads.sqlite import checkpointer, copy_checkpoints, library_store, savepoint
from research_app.threads.thread import Thread, ThreadInfo, Unfinished, all_threads
from research_core.document.conclusion import Result
from research_core.document.contents import empty_document
from research_core.document.questions import checked_question
from research_core.document.user_edits import RESUME, is_command
from research_core.errors import ResearchError, WrongCall
from research_core.settings import ONE_TURN_ONLY, Settings, checked_choices, layered
from research_services.environment import Environment
from research_services.factory import Services
from research_services.library import DamagedLibrary, Library

Graph = CompiledStateGraph[Any, Any, Any, Any]

# Stands in the saved settings of an imported thread that searched files, until sources are named.
AWAITS_SOURCES = "awaits_sources"


@dataclass(frozen=True)
class Driver:
    """One driver serves any number of runs at once, which then share its rate limits."""

    environment: Environment
    services: Services
    store: BaseStore
    tracing: Tracing
    typed_here: bool = False  # its questions come from the command line or from Python

    @classmethod
    @asynccontextmanager
    async def open(
        cls, environment: Environment, *, typed_here: bool = False
    ) -> AsyncIterator["Driver"]:
        environment.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        async with AsyncExitStack() as stack:
            services = await stack.enter_async_context(aclosing(Services(environment)))
            store = await stack.enter_async_context(library_store(environment.home))
            tracing = await stack.enter_async_context(aclosing(Tracing(environment)))
            yield cls(environment, services, store, tracing, typed_here)

    @property
    def user(self) -> str:
        return self.environment.get("RESEARCH_USER", LOCAL_USER)

    @property
    def library(self) -> Library:
        """For listing, notes and forgetting, which depend on no run's sources."""
        return Library(self.store, self.user, Settings())

    def thread(self, name: str) -> Thread:
        return Thread(self.environment.home, name)

    @asynccontextmanager
    async def graph(self, thread: Thread) -> AsyncIterator[Graph]:
        async with checkpointer(thread) as saver:
            yield phase3_agent.graph.copy({"checkpointer": saver, "store": self.store})

    async def state(self, thread: Thread, checkpoint: str | None = None) -> StateSnapshot:
        """The latest, unless a checkpoint is named."""
        config = config_of(thread)
        if checkpoint:
            config["configurable"]["checkpoint_id"] = checkpoint
        async with self.graph(thread) as graph:
            return await graph.aget_state(config)

    async def register(self, thread: Thread) -> None:
        """List a thread whose checkpoints no run has made: a fork or an import."""
        result = _result(thread, await self.state(thread))
        if result["stop_reason"] == "interrupted":
            thread.begin(result["question"], _order(None, None, {}))
        else:
            thread.finish(result)

    async def fork(self, source: Thread, step: int, copy: Thread) -> None:
        """Make `copy` what `source` was after this step, and any that ran in parallel with it."""
        checkpoint = await checkpoint_of(source, step)
        with copy.created():
            if await self.library.is_imported(source.name):
                await self.library.mark_imported(copy.name)
            await copy_checkpoints(source, copy, through=checkpoint)
            await self.register(copy)

    async def delete(self, thread: Thread) -> None:
        """Also what it put in the library. A damaged thread can be deleted too."""
        try:
            thread.summary()
        except ResearchError as error:
            if isinstance(error, WrongCall) and (thread.exists() or not thread.folder.exists()):
                raise
        with thread.locked():
            await self.library.forget_thread(thread.name)
            thread.delete()

    async def forget_all(self) -> None:
        try:
            await self.library.forget_all()
        except DamagedLibrary:
            for file in self.environment.home.glob("library.sqlite*"):
                file.unlink()

    async def result(self, name: str) -> Result:
        """A thread as it stands, also in mid-run or after a crash."""
        thread = self.thread(name)
        if saved := thread.saved_result():
            return saved
        result = _result(thread, await self.state(thread))
        return result | {"question": thread.summary()["question"]}

    def ask(self, name: str, message: str, choices: Choices, *, typed_name: bool = False) -> Events:
        """A question, a follow-up, or an edit such as `/reject F3`."""
        thread, message = self.thread(name), checked_question(message)
        if not thread.exists():
            if typed_name and not may_start(choices, self.environment):
                raise no_such_thread(name, (other.name for other in all_threads(thread.home)))
            refuse_slips(message, choices, self.environment)
        return self._run(thread, choices, message=message)

    def resume(self, name: str, choices: Choices, reply: str | None = None) -> Events:
        """Go on after a crash, a limit or an outage, or reply to a plan that waits for review."""
        self.thread(name).summary()  # refuses a thread that does not exist
        return self._run(self.thread(name), choices, reply=reply)

    async def _run(
        self, thread: Thread, choices: Choices, message: str | None = None, reply: str | None = None
    ) -> Events:
        with thread.locked():
            before = thread.summary() if thread.exists() else None
            if not before:  # a resume from another folder must not lose the sources of its .env
                choices = layered({s: self.environment.setting(s) for s in _SOURCES}, choices)
            order = _order(before.get("unfinished") if before else None, message, choices)
            roll_back = await savepoint(thread) if before else None
            thread.begin(_title(before, message), order | {"reply": reply} if reply else order)
            if self.typed_here and message:
                thread.vouch_for(message)
            try:
                async with aclosing(self._drive(thread, order, reply)) as events:
                    async for event in events:
                        if event["type"] != "result":
                            yield event
                        else:
                            thread.finish(result := event["result"])
            except WrongCall:  # a refused call leaves the thread as it was
                if roll_back:
                    await roll_back()
                thread.restore(before)
                raise
        yield {"type": "result", "result": result}

    async def _drive(self, thread: Thread, order: Unfinished, reply: str | None) -> Events:
        async with self.graph(thread) as graph:
            state = await graph.aget_state(config_of(thread))
            reply = _lost_reply(thread, state, order) if reply is None else reply
            given = _input(state, order, reply)
            _require_sources(thread, state, order, given)
            document = state.values.get("research_document") or empty_document()
            yield {"type": "opened", "thread": thread.name, "document": document}
            for withheld in self.environment.withheld_keys():
                yield {"type": "notice", "notice": withheld}
            if given is not _NOTHING:
                vouched = thread.vouched() if self.typed_here else frozenset()
                context = Context(order["choices"], self.services, self.user, vouched=vouched)
                stream = self.tracing.astream(
                    graph, given, config_of(thread), context=context, durability="sync"
                )
                async with aclosing(stream) as chunks:
                    async for mode, chunk in chunks:
                        for event in events_in(mode, chunk, graph.nodes):
                            yield event
                state = await graph.aget_state(config_of(thread))
        result = _result(thread, state)
        if result["stop_reason"] == "wrong_call":
            raise WrongCall(result["faults"][0])
        yield {"type": "result", "result": result}


def config_of(thread: Thread) -> RunnableConfig:
    return {"configurable": {"thread_id": thread.name}}


_NOTHING = object()
_SOURCES = ("docs", "search")


def _title(before: ThreadInfo | None, message: str | None) -> str:
    """The thread's latest question, which an edit or a resume does not change."""
    if before and (not message or is_command(message) or message.lower() == RESUME):
        return before["question"]
    return message or ""


def _order(cut_short: Unfinished | None, message: str | None, choices: Choices) -> Unfinished:
    """A run that was cut short may not have saved its choices in the graph, so they carry over."""
    carried = cut_short["choices"] if cut_short else {}
    if message is not None:
        carried = {name: carried[name] for name in carried.keys() - ONE_TURN_ONLY}
    chosen = checked_choices(carried, choices)
    if cut_short and message is None:
        return {**cut_short, "choices": chosen}
    return Unfinished(message=message, message_id=str(uuid.uuid4()), choices=chosen)


def _lost_reply(thread: Thread, state: StateSnapshot, order: Unfinished) -> str | None:
    """A run that was cut short took the user's reply, and the same plan still waits for it."""
    shown = thread.last_result() if state.interrupts else None
    still_waits = shown and shown.get("review") == state.interrupts[0].value
    return order.get("reply") if still_waits else None


def _input(state: StateSnapshot, order: Unfinished, reply: str | None) -> Any:
    """What to give the graph so that it repeats nothing and loses nothing."""
    heard = {message.id for message in state.values.get("messages", [])}
    if order["message"] is not None and order["message_id"] not in heard:
        return {"messages": [HumanMessage(order["message"], id=order["message_id"])]}
    if state.interrupts:
        plan = state.interrupts[0].value["plan"]
        return _NOTHING if reply is None else Command(resume={"reply": reply, "plan": plan})
    refuse_stray_reply(reply)
    if state.tasks:
        return None  # LangGraph's way to say: go on from the last checkpoint
    if is_finished(state.values):
        return _NOTHING
    return {"messages": []}


def _require_sources(thread: Thread, state: StateSnapshot, order: Unfinished, given: Any) -> None:
    """The default source is the web, where queries would reveal what the files said."""
    researches = isinstance(given, dict) and not is_command(order["message"] or "")
    saved = state.values.get("settings", {})
    if researches and not names_sources(order["choices"]) and saved.get(AWAITS_SOURCES):
        raise WrongCall(
            f"Thread {thread.name} searched files before it was imported; name its sources with "
            f"`research ask --thread {shlex.quote(thread.name)} --docs PATH` and a question "
            "or /resume."
        )
    if researches and saved:
        refuse_path_in(order["message"] or "", order["choices"], saved)


def _result(thread: Thread, state: StateSnapshot) -> Result:
    review = state.interrupts[0].value if state.interrupts else None
    return result_of(thread.name, state.values, review)
