"""One run of `research batch`, from the file of questions to the file of answers."""

import asyncio
import signal
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from research_app.batch.budget import LIMITS, Budget, usage_of
from research_app.batch.ledger import Ledger, RowState, open_ledger
from research_app.batch.output import Answered, answers_lost, check_output, write_output
from research_app.batch.progress import Display, say, tally
from research_app.batch.rows import InputRow, read_rows
from research_app.batch.runner import Runner
from research_app.connect import open_driver
from research_app.destination import Destination
from research_app.first_question import refuse_slips
from research_app.results import without_answer
from research_core.document.conclusion import Result
from research_core.errors import flag_of
from research_core.limits import usage
from research_core.settings import layered, parse_settings
from research_services.environment import Environment
from research_services.factory import uses_quotes
from research_services.sources.combined import default_sources
from research_services.sources.files.walk import resolve, walk

# Begun work first, and failed rows last, so that they cannot hold the others up.
_ORDER: list[RowState] = ["running", "waiting", "pending", "failed"]
_WHO_ANSWERS = ("OPENAI_BASE_URL", "RESEARCH_REPLAY", "RESEARCH_USER")
MOST_PROBLEMS_SHOWN = 20


@dataclass
class Batch:
    environment: Environment
    file: Path
    out: Destination
    flags: dict[str, Any]
    concurrency: int
    retries: int
    restart: bool

    def __post_init__(self) -> None:
        self._settings = parse_settings(layered(self.environment.defaults(), self.flags))
        self._choices = self._settings.model_dump(mode="json", exclude_unset=True, exclude=LIMITS)
        self._stop_reason = "interrupted"  # of the rows that are left over

    def run(self) -> int:
        """Returns the exit status."""
        rows = read_rows(self.file)
        check_output(self.out, self.file)
        for row in rows:  # before any is asked: the others are about the same files
            refuse_slips(row.question, self._choices, self.environment, row.others.values())
        for row in [row for row in rows if row.problem][:MOST_PROBLEMS_SHOWN]:
            say(f"Line {row.line}: {row.problem}")
        home, conditions = self.environment.home, self._conditions()
        with open_ledger(home, self.file, conditions, restart=self.restart) as (ledger, changed):
            if changed:
                say("The options or the documents have changed, so no earlier row is kept.")
            try:
                asyncio.run(self._research(rows, ledger))
            except (KeyboardInterrupt, asyncio.CancelledError):
                say("Stopped; run the same command to go on.")
            counts: Counter[RowState] = Counter()
            if lost := self._answers_lost(rows, ledger):
                say(
                    f"Left {self.out.path} as it is: this run has not finished, and lacks {lost:,} "
                    "of its answers. Run it again, give --out another name, or add --force."
                )
                return 1
            write_output(self.out, rows, self._outcomes(rows, ledger, counts))
            say(f"Wrote {self.out.path}: {tally(counts, ledger.spent())}.")
        return 1 if counts["failed"] or counts["pending"] else 3 if counts["waiting"] else 0

    async def _research(self, rows: Sequence[InputRow], ledger: Ledger) -> None:
        states = {row.question: ledger.entry(row.question).state for row in rows if not row.problem}
        to_do = [question for first in _ORDER for question in states if states[question] == first]
        # Their answers say to raise a limit, so naming that limit takes them further.
        if named := [name for name in LIMITS if getattr(self._settings, name) is not None]:
            to_do += [question for question in ledger.stopped_by(named) if question in states]
        if done := len(states) - len(to_do):
            say(f"Keeping {done:,} of {len(states):,} answers; --restart researches them anew.")
        if not to_do:
            return
        _stop_when_terminated()
        at_once = min(self.concurrency, len(to_do))
        budget = Budget(self._settings, ledger.spent(), at_once)
        shown = Display(done, len(to_do))
        pause = self.environment.retry_seconds / 45
        async with open_driver(self.environment) as driver:
            with shown.bar:
                runner = Runner(driver, ledger, budget, shown, self._choices, self.retries, pause)
                await runner.run(to_do, at_once)
        self._stop_reason = budget.closed_by
        if runner.fault:
            say(f"Stopped early, since one row after another failed. {runner.fault}")
        elif budget.closed_by:
            flag = flag_of(budget.closed_by)
            say(f"The batch has used up {flag}; raise it and run the command again.")

    def _answers_lost(self, rows: Sequence[InputRow], ledger: Ledger) -> int:
        """By writing an unfinished run over an earlier batch's output."""
        asked = {row.question for row in rows if not row.problem}
        done = {question for question in asked if ledger.entry(question).state == "done"}
        if self.out.force or done == asked:
            return 0
        self.out.check()  # only our own output can be read back
        return answers_lost(self.out.path, done)

    def _conditions(self) -> object:
        """All that decides an answer, apart from the question. Limits only decide how many."""
        environment, settings = self.environment, self._settings
        chosen = settings.model_dump(mode="json", exclude_defaults=True, exclude=LIMITS)
        if server := environment.get("RESEARCH_SERVER"):
            return chosen, server
        if not settings.docs:
            chosen["search"] = settings.search or default_sources(environment)
        services = [environment.get(name) for name in _WHO_ANSWERS]
        chosen.pop("docs", None)
        return chosen, uses_quotes(settings, environment), services, self._documents()

    def _documents(self) -> list[tuple[str, str]]:
        roots = [resolve(path) for path in self._settings.docs]
        own = [path.resolve() for path in (self.file, self.out.path, self.environment.home)]
        own = [path for path in own if not any(path in root.parents for root in roots)]
        files = walk(roots).files.values()
        return sorted(
            (file.path, file.version)
            for file in files
            if not any(map(Path(file.path).is_relative_to, own))
        )

    def _outcomes(
        self, rows: Sequence[InputRow], ledger: Ledger, counts: Counter[RowState]
    ) -> Iterator[Answered]:
        seen = set()
        for row in rows:
            state, result = self._outcome(row, ledger)
            if row.question in seen:  # researched and paid for once
                result["usage"] = usage()
            seen.add(row.question)
            counts[state] += 1
            yield row, state, result | {"question": row.question}

    def _outcome(self, row: InputRow, ledger: Ledger) -> tuple[RowState, Result]:
        if row.problem:
            return "failed", without_answer("", "failed", "wrong_call", row.problem)
        entry = ledger.entry(row.question)
        result = ledger.result(entry) or without_answer(
            entry.thread,
            "unanswered" if self._stop_reason in LIMITS else "failed",
            self._stop_reason,
            "The batch stopped before this question was answered; run it again.",
        )
        state = "pending" if entry.state == "running" else entry.state
        return state, result | {"usage": usage_of(entry.spent)}


def _stop_when_terminated() -> None:
    """As on Ctrl-C, so that a scheduler's SIGTERM still leaves the output written."""
    if task := asyncio.current_task():
        with suppress(NotImplementedError):  # on Windows
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
