"""A batch's progress on standard error: a bar in a terminal, and plain lines in a pipe."""

import sys
from collections import Counter
from collections.abc import Mapping

import click
from rich import progress as bars
from rich.console import Console

from research_app.batch.budget import Amounts, usage_of
from research_app.batch.ledger import Account, RowState
from research_app.events import Noticed
from research_core.document.conclusion import Result
from research_core.text.plain import plain_text

MOST_NOTICES = 20


def say(line: str) -> None:
    click.echo(plain_text(line), err=True)


def tally(counts: Mapping[RowState, int], spent: Amounts) -> str:
    states: tuple[RowState, ...] = ("done", "running", "waiting", "failed", "pending")
    used = usage_of(spent)
    cost = "cost unknown" if used["cost_usd"] is None else f"${used['cost_usd']:.4f}"
    rows = ", ".join(f"{counts[state]:,} {state}" for state in states if counts.get(state))
    return f"{rows}; {used['searches']:,} searches, {spent['max_tokens']:,} tokens, {cost}"


class Display:
    """Counts distinct questions."""

    def __init__(self, done: int, to_do: int) -> None:
        self._total = done + to_do
        self._counts: Counter[RowState] = Counter({"done": done, "pending": to_do})
        self._noticed: set[str] = set()
        self.bar = bars.Progress(
            bars.BarColumn(bar_width=20),
            bars.MofNCompleteColumn(),
            bars.TimeRemainingColumn(),
            bars.TextColumn("{task.description}", markup=False),
            console=Console(stderr=True),
            transient=True,
            disable=not sys.stderr.isatty(),
        )
        self._task = self.bar.add_task("", total=self._total, completed=done)

    def moved(self, entry: Account, result: Result | None, spent: Amounts) -> None:
        """A question starts to run, or has stopped with this result."""
        self._counts["running" if result else "pending"] -= 1
        self._counts[entry.state] += 1
        ended = self._total - self._counts["pending"] - self._counts["running"]
        self.bar.update(self._task, completed=ended, description=tally(self._counts, spent))
        if not result or entry.state == "pending":
            return
        if self.bar.disable or entry.state != "done":
            outcome = {
                "failed": " ".join(result["faults"]),
                "waiting": f"see `research resume {entry.thread}`",
            }.get(entry.state, result["status"])
            self._say(f"[{ended}/{self._total}] {entry.state}: {entry.question[:80]} ({outcome})")

    def notice(self, event: Noticed) -> None:
        """Every row would say the same, so each notice is shown once."""
        text, is_final = event["notice"], event.get("done") == event.get("total")
        if is_final and text not in self._noticed and len(self._noticed) < MOST_NOTICES:
            self._noticed.add(text)
            self._say(text)

    def _say(self, line: str) -> None:
        if self.bar.disable:
            say(line)
        else:
            self.bar.console.out(plain_text(line), highlight=False)
