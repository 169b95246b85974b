"""One budget for a whole batch. A row reserves a share before it runs, and returns the rest.

The graph keeps each run within the limits that it is given, and the shares never add up to more
than is left, so the total holds however many rows run at once.
"""

import asyncio
import time
from collections import Counter
from collections.abc import Mapping
from typing import Any

from research_core.limits import Limits, Usage, usage
from research_core.settings import Settings

# Whole numbers, under the names of the limits. Subtraction stops at zero.
Amounts = Counter[str]

DOLLAR = 10**9
NO_LIMIT = 10**12
# Enough for a question with a few look-ups. Rather than take less, a row waits for its turn.
SMALLEST_SHARE = {
    "max_searches": 5,
    "max_model_calls": 12,
    "max_tokens": 25_000,
    "max_cost": DOLLAR // 10,
}
LIMITS = {*SMALLEST_SHARE, "max_seconds"}


def amounts_of(used: Usage) -> Amounts:
    return Counter(
        max_searches=used["searches"],
        max_model_calls=used["model_calls"],
        max_tokens=used["input_tokens"] + used["output_tokens"],
        max_cost=round((used["cost_usd"] or 0) * DOLLAR),
        output_tokens=used["output_tokens"],
        unpriced=int(used["cost_usd"] is None),
    )


def usage_of(spent: Amounts) -> Usage:
    return usage(
        model_calls=spent["max_model_calls"],
        searches=spent["max_searches"],
        input_tokens=spent["max_tokens"] - spent["output_tokens"],
        output_tokens=spent["output_tokens"],
        cost_usd=None if spent["unpriced"] else spent["max_cost"] / DOLLAR,
    )


def as_choices(amounts: Mapping[str, int]) -> dict[str, Any]:
    return {name: n / DOLLAR if name == "max_cost" else n for name, n in amounts.items()}


class BudgetClosed(Exception):
    """No more rows may start."""


class Budget:
    def __init__(self, settings: Settings, spent: Amounts, at_once: int) -> None:
        """The limits in `settings` are the totals. `spent` is what earlier runs used of them."""
        usual = Limits.of(Settings(length=settings.length))
        self.spent = spent
        self.one_question = Counter(
            max_searches=usual.searches,
            max_model_calls=usual.model_calls,
            max_tokens=NO_LIMIT,
            max_cost=round(usual.cost_usd * DOLLAR),
        )
        self._totals = {
            name: round(min(total, NO_LIMIT) * (DOLLAR if name == "max_cost" else 1))
            for name in SMALLEST_SHARE
            if (total := getattr(settings, name)) is not None
        }
        self.has_deadline = settings.max_seconds is not None
        self._longest = settings.max_seconds or usual.seconds
        self._deadline = time.monotonic() + (settings.max_seconds or NO_LIMIT)
        self._at_once = at_once
        self._shares: dict[int, Amounts] = {}  # by the row's place in the queue
        self._waiting: set[int] = set()
        self._changed = asyncio.Condition()
        self.closed_by = ""  # a limit, or "fault": no row starts after that

    def seconds(self) -> float:
        """The time that a row may take if it starts now."""
        return max(0.001, min(self._longest, self._deadline - time.monotonic()))

    async def reserve(self, place: int, at_least: Amounts) -> Amounts:
        """Wait for a share. Earlier rows go first, so that begun work is finished first."""

        def may_go() -> bool:
            wanted = self._wanted(at_least)
            fits = all(wanted[name] <= self._free(name) for name in wanted)
            return place == min(self._waiting) and (fits or not self._shares)

        async with self._changed:
            self._waiting.add(place)
            try:
                await self._changed.wait_for(may_go)
            finally:
                self._waiting.remove(place)
                self._changed.notify_all()
            share = Counter({n: min(a, self._free(n)) for n, a in self._wanted(at_least).items()})
            empty = [name for name, amount in share.items() if amount <= 0]
            if time.monotonic() >= self._deadline:
                empty.append("max_seconds")
            if empty or self.closed_by:
                self.closed_by = self.closed_by or empty[0]
                raise BudgetClosed
            self._shares[place] = share
            return share

    async def release(self, place: int, used: Amounts, stopped_by: str) -> None:
        """A row that was stopped although its share was the whole rest ends the batch."""
        share = self._shares.pop(place)
        rest = self._totals.get(stopped_by, NO_LIMIT) - self.spent[stopped_by]
        if stopped_by == "max_seconds" or share[stopped_by] >= rest:
            self.closed_by = self.closed_by or stopped_by
        self.spent += used
        async with self._changed:
            self._changed.notify_all()

    def _wanted(self, at_least: Amounts) -> dict[str, int]:
        wanted = {}
        for name, total in self._totals.items():
            even = (total - self.spent[name]) // self._at_once
            enough = max(even, SMALLEST_SHARE[name], at_least[name])
            wanted[name] = min(enough, self.one_question[name])
        return wanted

    def _free(self, name: str) -> int:
        held = sum(share[name] for share in self._shares.values())
        return self._totals[name] - self.spent[name] - held
