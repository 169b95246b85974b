"""Takes each question to a final state: reserve a share, ask or resume, settle, perhaps retry."""

import asyncio
import secrets
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from research_app.batch.budget import Amounts, Budget, BudgetClosed, amounts_of, as_choices
from research_app.batch.ledger import Account, Ledger, RowState
from research_app.batch.progress import Display
from research_app.events import Event, follow
from research_app.protocols import AnyDriver
from research_app.results import NOTHING_TO_RESUME, without_answer
from research_core.document.conclusion import Result
from research_core.errors import Outage, ResearchError, WrongCall, is_lasting

# Failed rows, one after another, that end a batch. One alone may be that question's own fault.
LASTING_FAULTS_TO_STOP = 3
FAILURES_TO_STOP = 10


@dataclass
class Runner:
    driver: AnyDriver
    ledger: Ledger
    budget: Budget
    progress: Display
    choices: dict[str, Any]  # without the limits
    retries: int
    pause: float  # seconds before the first retry
    fault: str = ""  # that ended the batch
    _failures: int = 0

    async def run(self, questions: Sequence[str], concurrency: int) -> None:
        queue = enumerate(questions)

        async def work() -> None:
            with suppress(BudgetClosed):
                for place, question in queue:
                    await self._finish(place, self.ledger.entry(question))

        try:
            async with asyncio.TaskGroup() as workers:
                for _ in range(concurrency):
                    workers.create_task(work())
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    async def _finish(self, place: int, entry: Account) -> None:
        failures, at_least = 0, entry.share  # a server may still be spending a killed batch's share
        while True:
            share = await self.budget.reserve(place, at_least)
            seconds, before = self.budget.seconds(), entry.spent.copy()
            result = await self._attempt(entry, share, seconds)
            state, reason = self._state(result, share), result["stop_reason"]
            failures += state == "failed"
            may_pass = state == "failed" and not result.get("lasting_fault")
            retry = may_pass and failures <= self.retries
            entry.state, entry.share = "pending" if retry else state, Counter()
            self.ledger.save(entry, result)
            if entry.state != "pending":
                self._note_ending(state, result)
            stopped_by = reason if state == "pending" else ""
            await self.budget.release(place, entry.spent - before, stopped_by)
            self.progress.moved(entry, result, self.budget.spent)
            if retry:
                await asyncio.sleep(self.pause * 2 ** min(failures - 1, 5))
            elif stopped_by:
                at_least = share + Counter({reason: share[reason]})  # twice as much of that
            else:
                return

    def _state(self, result: Result, share: Amounts) -> RowState:
        """A row that was stopped by its share, and not by a question's usual limit, can go on."""
        reason = result["stop_reason"]
        if result["status"] == "waiting":
            return "waiting"
        if result["status"] == "failed" or reason == "fault":
            return "failed"
        if reason == "max_seconds":
            return "pending" if self.budget.has_deadline else "done"
        cut_short = reason in share and share[reason] < self.budget.one_question[reason]
        return "pending" if cut_short else "done"

    def _note_ending(self, state: RowState, result: Result) -> None:
        self._failures = self._failures + 1 if state == "failed" else 0
        most = LASTING_FAULTS_TO_STOP if result.get("lasting_fault") else FAILURES_TO_STOP
        if self._failures >= most:
            self.fault = " ".join(result["faults"]) or result["answer"]
            self.budget.closed_by = "fault"

    async def _attempt(self, entry: Account, share: Amounts, seconds: float) -> Result:
        begun = bool(entry.thread)
        entry.thread = entry.thread or f"batch-{secrets.token_hex(6)}"
        entry.state, entry.share = "running", share
        self.ledger.save(entry)
        self.progress.moved(entry, None, self.budget.spent)
        try:
            return await self._ask_or_resume(entry, share, seconds, begun)
        except WrongCall:
            raise  # the questions were checked, so it is the settings, which all rows share
        except Exception as error:  # whatever one row meets, the others go on
            unknown = Outage(f"The run broke off ({type(error).__name__}); run the batch again.")
            fault = error if isinstance(error, ResearchError) else unknown
            result = without_answer(entry.thread, "failed", "fault", str(fault))
            return result | {"lasting_fault": is_lasting(fault)}

    async def _ask_or_resume(
        self, entry: Account, share: Amounts, seconds: float, begun: bool
    ) -> Result:
        choices = self.choices | {"max_seconds": seconds}
        standing = None
        if begun:
            with suppress(WrongCall):  # killed before the thread was made, or deleted since
                standing = await self.driver.result(entry.thread)
        if not standing:
            asking = self.driver.ask(entry.thread, entry.question, choices | as_choices(share))
            return await follow(asking, partial(self._hear, entry))
        missed = _catch_up(entry, standing)
        if standing["stop_reason"] in (*NOTHING_TO_RESUME, "review"):
            return standing
        # Every limit is named, or the thread would keep an earlier run's share.
        limits = Counter({**self.budget.one_question, **share})
        limits.subtract({name: min(missed[name], share[name]) for name in share})
        if standing["stop_reason"] == "interrupted":  # the thread goes on counting from there
            limits.update({name: entry.turn[name] for name in share})
        resuming = self.driver.resume(entry.thread, choices | as_choices(limits))
        return await follow(resuming, partial(self._hear, entry))

    def _hear(self, entry: Account, event: Event) -> None:
        if event["type"] == "step":
            if event["node"] == "initialization":
                entry.turn = Counter()
            if spent := +amounts_of(event["spent"]):
                entry.spent += spent
                entry.turn += spent
                self.ledger.save(entry)
        elif event["type"] == "notice":
            self.progress.notice(event)
        elif event["type"] == "result":
            _catch_up(entry, event["result"])


def _catch_up(entry: Account, result: Result) -> Amounts:
    """Count what the thread spent while nobody was following it."""
    missed = amounts_of(result["usage"]) - entry.turn
    entry.spent += missed
    entry.turn += missed
    return missed
