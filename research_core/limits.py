"""What a turn has spent and may still spend. Limits are checked before spending."""

import math
import re
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TypeVar

from typing_extensions import TypedDict

from research_core.errors import Limit, LimitReached
from research_core.settings import Settings

N = TypeVar("N", int, float)
T = TypeVar("T")

WRITERS_SHARE = 0.15  # of each limit, kept back so that research cannot starve the answer

SHORTEST_USEFUL_REPLY = 100  # tokens
LONGEST_READ = 4_400  # by the estimate below, which counts high
_INSTRUCTIONS = 700  # tokens, with the schema
_TOKEN = re.compile(r"[A-Za-z]{1,6}|\d{1,2}|[\u0370-\u052f]{1,2}|\S")


class Usage(TypedDict):
    model_calls: int
    searches: int
    input_tokens: int
    output_tokens: int
    cost_usd: float | None  # None once anything with an unknown price was used


def usage(
    *,
    model_calls: int = 0,
    searches: int = 0,
    input_tokens: int = 0,
    output_tokens: int = 0,
    cost_usd: float | None = 0.0,
) -> Usage:
    return Usage(
        model_calls=model_calls,
        searches=searches,
        input_tokens=input_tokens,
        output_tokens=output_tokens,
        cost_usd=cost_usd,
    )


def add_usage(left: Usage, right: Usage) -> Usage:
    costs = left["cost_usd"], right["cost_usd"]
    return Usage(
        model_calls=left["model_calls"] + right["model_calls"],
        searches=left["searches"] + right["searches"],
        input_tokens=left["input_tokens"] + right["input_tokens"],
        output_tokens=left["output_tokens"] + right["output_tokens"],
        cost_usd=None if costs[0] is None or costs[1] is None else round(costs[0] + costs[1], 9),
    )


def estimate_tokens(text: str) -> int:
    """Count high, in any script, without a tokenizer: those need a download."""
    return len(_TOKEN.findall(text))


def prompt_room(settings: Settings) -> int:
    """Tokens for the part of a prompt that changes. A third of the window is for the reply."""
    return settings.context_tokens * 2 // 3 - _INSTRUCTIONS


def read_tokens(settings: Settings) -> int:
    """How much text one read is shown. The rest of its room is for the question and the offers."""
    return min(LONGEST_READ, prompt_room(settings) * 5 // 6)


def packed(
    items: Iterable[T], size: Callable[[T], int], room: int, most: float = math.inf
) -> list[list[T]]:
    """In order, in runs that each fill the room. One that is too large gets a run of its own."""
    runs: list[list[T]] = []
    left = 0
    for item in items:
        if (own := size(item)) > left or len(runs[-1]) == most:
            runs.append([])
            left = room
        runs[-1].append(item)
        left -= own
    return runs


@dataclass(frozen=True)
class Price:
    """Dollars for one token, at the dearest rate that can apply."""

    input: float
    output: float


@dataclass
class Allowance:
    """The share of a turn's limits that one branch of work may use."""

    model_calls: float = math.inf
    tokens: float = math.inf
    cost_usd: float = math.inf
    deadline: float = math.inf  # as time.time()
    spent: Usage = field(default_factory=usage)

    def seconds_left(self) -> float:
        return self.deadline - time.time()

    def output_cap(self, prompt_tokens: int, wanted: int, price: Price | None) -> int:
        """The longest reply that one more call can afford. Raises if it can afford none."""
        if self.seconds_left() <= 0:
            raise LimitReached("max_seconds")
        if self.model_calls < 1:
            raise LimitReached("max_model_calls")
        caps: dict[Limit, float] = {"max_tokens": self.tokens - prompt_tokens}
        if price and price.output:
            caps["max_cost"] = (self.cost_usd - prompt_tokens * price.input) / price.output
        for limit, cap in caps.items():
            if cap < SHORTEST_USEFUL_REPLY:
                raise LimitReached(limit)
        return int(min(wanted, *caps.values()))

    def spend(self, used: Usage) -> None:
        self.model_calls -= used["model_calls"]
        self.tokens -= used["input_tokens"] + used["output_tokens"]
        self.cost_usd -= used["cost_usd"] or 0.0
        self.spent = add_usage(self.spent, used)

    def share(self, branches: int = 1) -> "Allowance":
        """An equal part for each of several parallel branches, so together they cannot overrun."""
        return Allowance(
            self.model_calls / branches,
            self.tokens / branches,
            self.cost_usd / branches,
            self.deadline,
        )


@dataclass(frozen=True)
class Limits:
    searches: int
    model_calls: int
    tokens: float
    cost_usd: float
    seconds: float

    @classmethod
    def of(cls, settings: Settings) -> "Limits":
        report = settings.length == "report"
        searches = _chosen(settings.max_searches, 60 if report else 30)
        return cls(
            searches=searches,
            model_calls=_chosen(settings.max_model_calls, max(100, 3 * searches + 10)),
            tokens=_chosen(settings.max_tokens, math.inf),
            cost_usd=_chosen(settings.max_cost, 3.0 if report else 1.0),
            seconds=_chosen(settings.max_seconds, 1200.0 if report else 600.0),
        )

    def left(self, spent: Usage, started: float, *, reserve: float = 0) -> Allowance:
        """What may still be used, after setting a part of each limit aside."""
        usable = 1 - reserve
        return Allowance(
            model_calls=math.floor(self.model_calls * usable) - spent["model_calls"],
            tokens=self.tokens * usable - spent["input_tokens"] - spent["output_tokens"],
            cost_usd=self.cost_usd * usable - (spent["cost_usd"] or 0.0),
            deadline=started + self.seconds * usable,
        )


def _chosen(value: N | None, default: N) -> N:
    return default if value is None else value
