"""The shows that the server holds, and the runs behind them. A run outlives the page."""

import asyncio
from collections.abc import AsyncIterator, Coroutine
from typing import Any

from research_app.demos import play
from research_app.driver import Driver
from research_app.events import Event, Events, step_taken
from research_app.protocols import Choices
from research_app.results import result_of
from research_app.threads import Thread, history
from research_app.threads.thread import ThreadInfo
from research_app.ui.captions import ELSEWHERE, Caption
from research_app.ui.show import Show
from research_core.document.contents import empty_document
from research_core.document.fold import reduce_document
from research_core.document.user_edits import checked_command, is_command, steer
from research_core.errors import ResearchError, WrongCall
from research_core.limits import add_usage, usage
from research_core.settings import Settings
from research_services.demos import cases
from research_services.factory import settings_in_effect

MOST_RUNS = 4
THREADS_KEPT = 8  # in memory; the others are read from disk again


class Stage:
    def __init__(self, driver: Driver, choices: Choices) -> None:
        self.driver = driver
        self._choices = choices
        self._demos: dict[str, Show] = {}
        self._threads: dict[str, Show] = {}
        self._saved: dict[str, ThreadInfo | None] = {}  # as when its show was up to date
        self._runs: dict[Show, asyncio.Task[None]] = {}
        self._loading = asyncio.Lock()

    def demo(self, name: str) -> Show:
        """A demo runs once and is then replayed, so a kiosk can loop for days."""
        if name not in self._demos:
            case = next((case for case in cases() if case.name == name), None)
            if not case:
                raise WrongCall("There is no such demo; pick one from the list.")
            show = self._demos[name] = Show(case.graph, case.question)
            if case.graph == "phase1":  # it has no node that takes the question
                show.announce(Caption("The puzzle", case.question, icon="question"))
            self._start(show, show.follow(play(name, self.driver.environment)))
        return self._demos[name]

    async def thread(self, name: str) -> Show:
        async with self._loading:
            show = self._threads.get(name)
            if not show or (not show.running and self._saved[name] != await self._summary(name)):
                show = await self._load(name)
            self._keep(name, show)
            return show

    def ask_anew(self, name: str, question: str, review: bool) -> None:
        if is_command(question):
            checked_command(question)
            raise WrongCall("There is no research to edit yet; ask a question first.")
        show = Show("phase3", question)
        self._drive(
            name, show, self.driver.ask(name, question, {**self._choices, "review": review})
        )
        self._keep(name, show)

    async def ask(self, name: str, message: str, review: bool) -> None:
        show = await self.thread(name)
        if is_command(message) and not show.running:
            steer(show.document, message)  # a refused edit should leave no trace on the timeline
        choices = {**await self._later_choices(name), "review": review}
        self._drive(name, show, self.driver.ask(name, message, choices))

    async def resume(self, name: str, reply: str | None, plan: list[str] | None) -> None:
        """`plan` is the one on the screen of whoever replies."""
        show = await self.thread(name)
        if plan is not None and plan != (show.review["plan"] if show.review else None):
            raise ResearchError("That plan is no longer the one that waits. Look again.")
        self._drive(name, show, self.driver.resume(name, await self._later_choices(name), reply))

    async def played(self, name: str) -> Show:
        """A demo to its end. A page may outlive the server that first played it."""
        if run := self._runs.get(show := self.demo(name)):
            await asyncio.wait([run])
        return show

    async def stop(self, name: str) -> None:
        if run := self._runs.get(await self.thread(name)):
            await _cancel(run)

    async def settings(self, name: str | None) -> Settings:
        """A thread's own, or those that a new question would get."""
        saved = (await self.driver.state(self.driver.thread(name))).values if name else {}
        return settings_in_effect(self.driver.environment, saved.get("settings") or self._choices)

    async def aclose(self) -> None:
        for run in list(self._runs.values()):
            await _cancel(run)

    async def _later_choices(self, name: str) -> Choices:
        """A thread keeps its sources, but a view of files alone sends nothing to the web."""
        if not await self._summary(name):
            return self._choices
        saved = (await self.driver.state(self.driver.thread(name))).values.get("settings", {})
        own = settings_in_effect(self.driver.environment, self._choices)
        sources = {"docs": own.docs if saved.get("search") and not own.search else [], "search": []}
        return {**self._choices, **sources}

    def _drive(self, name: str, show: Show, events: Events) -> None:
        if show.running:
            raise WrongCall("This thread is still running; wait for it, or stop it.")
        if sum(other.running for other in self._threads.values()) >= MOST_RUNS:
            raise WrongCall(f"{MOST_RUNS} questions are being researched; stop one, or wait.")
        self._start(show, self._follow_thread(name, show, events))

    def _start(self, show: Show, work: Coroutine[Any, Any, None]) -> None:
        def finished(_: object) -> None:
            del self._runs[show]
            show.finish()

        show.begin()
        self._runs[show] = asyncio.create_task(work)
        self._runs[show].add_done_callback(finished)

    async def _follow_thread(self, name: str, show: Show, events: Events) -> None:
        try:
            await show.follow(events)
        except asyncio.CancelledError:
            if not show.result and await self._summary(name):
                show.take({"type": "result", "result": await self.driver.result(name)})
            raise
        finally:
            self._saved[name] = await self._summary(name)
        if not show.result and self._saved[name]:  # refused, so the thread stands as it did
            show.result = await self.driver.result(name)

    async def _load(self, name: str) -> Show:
        thread = self.driver.thread(name)
        summary = await asyncio.to_thread(thread.summary)
        show, result = Show("phase3", summary["question"]), await self.driver.result(name)
        async for event in past_events(self.driver, thread):
            show.take(event)
            await asyncio.sleep(0)  # a long thread must not hold up the runs
        if await asyncio.to_thread(thread.is_running):
            show.announce(ELSEWHERE)
            self._saved[name] = None  # so that it is read again next time
        else:
            show.take({"type": "result", "result": result})
            self._saved[name] = summary
        return show

    async def _summary(self, name: str) -> ThreadInfo | None:
        thread = self.driver.thread(name)
        return await asyncio.to_thread(lambda: thread.summary() if thread.exists() else None)

    def _keep(self, name: str, show: Show) -> None:
        self._threads.pop(name, None)
        self._threads[name] = show
        self._saved.setdefault(name, None)
        idle = [other for other, kept in self._threads.items() if not kept.running]
        for oldest in idle[:-THREADS_KEPT]:
            del self._threads[oldest], self._saved[oldest]


async def past_events(driver: Driver, thread: Thread) -> AsyncIterator[Event]:
    """A stored thread as the events that its runs gave, with the answer of every turn."""
    imported = (await driver.state(thread, await history.first_checkpoint(thread))).values
    document, spent = imported.get("research_document") or empty_document(), usage()
    if imported.get("conclusion"):
        yield {"type": "result", "result": result_of(thread.name, imported)}
    for _, update in await history.updates(thread):
        yield (step := step_taken(update))
        document = reduce_document(document, [step["operations"]])
        spent = add_usage(usage() if step["node"] == "initialization" else spent, step["spent"])
        if update.get("conclusion"):
            state = update | {"research_document": document, "usage": spent}
            yield {"type": "result", "result": result_of(thread.name, state)}


async def _cancel(run: asyncio.Task[None]) -> None:
    if not run.cancelling():  # a second cancellation would cut the first one's tidying short
        run.cancel()
    await asyncio.wait([run])
