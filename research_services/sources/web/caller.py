"""How a web source is called: a few at a time, at its pace, and not twice for the same thing."""

import asyncio
import time
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable, Hashable
from typing import Generic, TypeVar

from research_core.errors import Outage, WrongCall
from research_services.environment import Environment
from research_services.notices import notify
from research_services.retries import gate, with_retries

T = TypeVar("T")

MINUTE = 61.0  # a second more, as the service counts by its own clock

# When each service was last asked, by all the runs of this process.
_sent: defaultdict[str, deque[float]] = defaultdict(deque)


class Caller:
    """Gives each request a limited time, and retries."""

    def __init__(self, service: str, environment: Environment, at_once: int = 20) -> None:
        self._service = service
        self._environment = environment
        self._at_once = at_once
        self._timeout = environment.number("RESEARCH_SEARCH_TIMEOUT", 40)
        if not self._timeout > 0:
            raise WrongCall("Set RESEARCH_SEARCH_TIMEOUT to a number of seconds above zero.")

    async def call(self, request: Callable[[], Awaitable[T]]) -> T:
        return await with_retries(lambda: self._attempt(request), self._environment)

    async def _attempt(self, request: Callable[[], Awaitable[T]]) -> T:
        try:
            # One clock for the whole exchange: a read timeout never ends a reply that trickles.
            async with gate(self._service, self._at_once), asyncio.timeout(self._timeout):
                return await request()
        except TimeoutError:
            raise Outage(
                f"{self._service} did not answer in {self._timeout:g} s; "
                "try again later or raise RESEARCH_SEARCH_TIMEOUT."
            ) from None


async def take_turn(service: str, a_minute: int, advice: str) -> None:
    """Returns when one more request fits the limit, and counts it."""
    sent = _sent[service]
    while len(sent) >= a_minute:
        wait = sent[0] + MINUTE - time.monotonic()
        if wait <= 0:
            sent.popleft()
            continue
        if wait >= MINUTE / 30:  # a line for every short wait would bury the steps
            reason = f"{service} takes {a_minute} requests a minute"
            notify(f"Waiting {wait:.0f} s: {reason}. {advice}".strip())
        await asyncio.sleep(wait)
    sent.append(time.monotonic())


class Recent(Generic[T]):
    """Keeps the newest `most` values for `seconds` each, so look-ups share them. Not a failure."""

    def __init__(self, seconds: float, most: int) -> None:
        self._seconds = seconds
        self._most = most
        self._kept: dict[Hashable, tuple[float, T]] = {}

    async def get(self, key: Hashable, fetch: Callable[[], Awaitable[T]]) -> T:
        async with gate(repr((id(self), key)), 1):
            if key not in self._kept or self._kept[key][0] < time.monotonic():
                value = await fetch()
                self._kept.pop(key, None)
                self._kept[key] = time.monotonic() + self._seconds, value
                if len(self._kept) > self._most:
                    del self._kept[next(iter(self._kept))]
            return self._kept[key][1]
