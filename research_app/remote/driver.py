"""Starts, joins and resumes runs on a server, as `Driver` does on this machine."""

import shlex
import uuid
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any, cast

from langgraph_sdk.schema import Run

from research_app.events import Events, events_in
from research_app.first_question import may_start, no_such_thread, refuse_path_in, refuse_slips
from research_app.protocols import Choices, refuse_stray_reply
from research_app.remote.server_api import ACTIVE, ServerApi
from research_app.results import is_finished, result_of
from research_core.document.conclusion import Result
from research_core.document.contents import empty_document
from research_core.document.questions import checked_question
from research_core.errors import ResearchError, WrongCall
from research_core.settings import ONE_TURN_ONLY, checked_choices
from research_services.environment import Environment


@dataclass(frozen=True)
class _Thread:
    """A thread as the server had it a moment ago."""

    name: str
    id: str
    last_run: Run | None = None
    values: Mapping[str, Any] = field(default_factory=dict)
    tasks: list[Any] = field(default_factory=list)

    @property
    def running(self) -> bool:
        return self.last_run is not None and self.last_run["status"] in ACTIVE

    @property
    def interrupt(self) -> Any:
        """The review that the thread waits at, if no later run has overtaken it."""
        if self.running or self.unheard:
            return None
        return next((each for task in self.tasks for each in task["interrupts"]), None)

    @property
    def order(self) -> Mapping[str, Any]:
        """The `input` and `context` of the last run. Aegra and LangGraph Server differ on where."""
        run = cast(Mapping[str, Any], self.last_run or {})
        return cast(Mapping[str, Any], run.get("kwargs", run))

    @property
    def sent(self) -> list[dict[str, str]]:
        return list((self.order.get("input") or {}).get("messages", []))

    @property
    def unheard(self) -> list[dict[str, str]]:
        """What the last run was sent, if it has not come to its first checkpoint."""
        heard = {message["id"] for message in self.values.get("messages", [])}
        return [message for message in self.sent if "id" in message and message["id"] not in heard]


@dataclass(frozen=True)
class RemoteDriver:
    environment: Environment
    api: ServerApi

    @classmethod
    @asynccontextmanager
    async def open(cls, environment: Environment) -> AsyncIterator["RemoteDriver"]:
        if environment.get("RESEARCH_RECORD") or environment.get("RESEARCH_REPLAY"):
            raise WrongCall("Leave out --record and --replay: a server uses its own model.")
        async with aclosing(ServerApi(environment)) as api:
            yield cls(environment, api)

    async def result(self, name: str) -> Result:
        return _result(await self._existing(name), self.api.address)

    async def ask(
        self, name: str, message: str, choices: Choices, *, typed_name: bool = False
    ) -> Events:
        message = checked_question(message)
        checked_choices(choices)  # a wrong flag leaves no thread behind
        found = await self.api.find_thread(name)
        thread = await self._read(name, found) if found else None
        if not (thread and thread.last_run):
            if typed_name and not may_start(choices, self.environment):
                raise no_such_thread(name, await self.api.thread_names())
            refuse_slips(message, choices, self.environment)
        thread = thread or _Thread(name, await self.api.create_thread(name))
        if thread.running and [sent["content"] for sent in thread.sent] != [message]:
            raise ResearchError(
                f"Thread {name} is still running; wait for it with `research resume`."
            )
        defaults = self.environment.defaults()
        # A first run that was cut short may not have saved its sources in the graph.
        saved = thread.values.get("settings") or thread.order.get("context") or {}
        if saved:
            refuse_path_in(message, choices, saved)
        kept = {field: saved[field] for field in saved.keys() - ONE_TURN_ONLY}
        order = {"input": {"messages": [_human(message)]}}
        async with aclosing(self._run(thread, order, defaults, kept, choices)) as events:
            async for event in events:
                yield event

    async def resume(self, name: str, choices: Choices, reply: str | None = None) -> Events:
        """Join a run that is still going, or go on after a failure, a limit or a review."""
        thread = await self._existing(name)
        # A run that was cut short may not have saved its choices in the graph.
        carried = thread.order.get("context") or {} if thread.unheard or thread.tasks else {}
        order = _how_to_go_on(thread, reply)
        async with aclosing(self._run(thread, order, carried, choices)) as events:
            async for event in events:
                yield event

    async def _run(
        self, thread: _Thread, order: dict[str, Any] | None, *choices: Choices
    ) -> Events:
        context = checked_choices(*choices)
        run = thread.last_run if thread.running else None
        if order and not run:
            run = await self.api.start_run(thread.id, thread.last_run, context=context, **order)
        document = thread.values.get("research_document") or empty_document()
        yield {"type": "opened", "thread": thread.name, "document": document}
        if thread.running:
            yield {"type": "notice", "notice": "Waiting for the run that is going on the server."}
        if run:
            async with aclosing(self.api.follow(run)) as parts:
                async for part in parts:
                    # A joined run's stream repeats steps that `document` already holds.
                    for event in () if thread.running else events_in(part.event, part.data):
                        yield event
        ended = await self._read(thread.name, thread.id) if run else thread
        result = _result(ended, self.api.address)
        if result["stop_reason"] == "wrong_call":
            if not thread.last_run:
                await self.api.delete_thread(thread.id)
            raise WrongCall(result["faults"][0])
        yield {"type": "result", "result": result}

    async def _existing(self, name: str) -> _Thread:
        found = await self.api.find_thread(name)
        if found and (thread := await self._read(name, found)).last_run:
            return thread
        raise WrongCall(f"You have no thread {name} on this server; start one with `research ask`.")

    async def _read(self, name: str, thread_id: str) -> _Thread:
        # In this order: the state of a run that has ended is final.
        last_run = await self.api.last_run(thread_id)
        state = await self.api.state(thread_id)
        values = cast(Mapping[str, Any], state["values"] or {})
        return _Thread(name, thread_id, last_run, values, list(state["tasks"]))


def _human(text: str) -> dict[str, str]:
    return {"role": "user", "content": text, "id": str(uuid.uuid4())}


def _how_to_go_on(thread: _Thread, reply: str | None) -> dict[str, Any] | None:
    if thread.interrupt:
        # By id, so that a worker which takes the run over cannot answer a later review with it.
        said = {"reply": reply, "plan": thread.interrupt["value"]["plan"]}
        return None if reply is None else {"command": {"resume": {thread.interrupt["id"]: said}}}
    refuse_stray_reply(reply)
    if thread.unheard:
        return {"input": {"messages": thread.unheard}}
    if thread.tasks:
        return {"checkpoint": {"checkpoint_ns": ""}}  # no input: go on from the last checkpoint
    if is_finished(thread.values):
        return None
    return {"input": {"messages": []}}


def _result(thread: _Thread, server: str) -> Result:
    values = dict(thread.values)
    values["messages"] = [SimpleNamespace(text=m["content"]) for m in values.get("messages", [])]
    if thread.running or thread.unheard:
        values["conclusion"] = None  # it would be that of the turn before
    result = result_of(thread.name, values, thread.interrupt and thread.interrupt["value"])
    if result["stop_reason"] == "interrupted":
        state = "is still going on the server" if thread.running else "was cut short"
        resume = shlex.join(["research", "resume", thread.name, "--server", server])
        result["answer"] = f"The run {state}; go on with `{resume}`."
        result["faults"] = [result["answer"]]
    if thread.unheard:
        result["question"] = thread.unheard[-1]["content"]
    return result
