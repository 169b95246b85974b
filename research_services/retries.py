"""How every service is asked: a few requests at a time, and again after an outage.

This is the only layer that retries. Clients below it have their own retries turned off.
"""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import TypeVar
from weakref import WeakValueDictionary

import tenacity

from research_core.errors import Outage, RateLimited, WrongCall
from research_services.environment import Environment
from research_services.notices import notify

T = TypeVar("T")

OUTAGE_ATTEMPTS = 4
# A gate lives only as long as someone holds it or waits at it.
_gates: WeakValueDictionary[object, asyncio.Semaphore] = WeakValueDictionary()


def gate(service: str, at_once: int) -> asyncio.Semaphore:
    """A cap on its requests in flight, shared by all the runs on an event loop."""
    return _gates.setdefault((asyncio.get_running_loop(), service), asyncio.Semaphore(at_once))


async def with_retries(attempt: Callable[[], Awaitable[T]], environment: Environment) -> T:
    """Try an outage a few times, and wait out a rate limit for RESEARCH_RETRY_SECONDS."""
    patience = environment.retry_seconds
    if not 0 <= patience < math.inf:
        raise WrongCall("Set RESEARCH_RETRY_SECONDS to a number of seconds, zero or more.")
    first = patience / 300
    backoff = tenacity.wait_exponential_jitter(multiplier=first, max=patience / 10, jitter=first)
    outages = 0

    def wait(state: tenacity.RetryCallState) -> float:
        return max(_outage(state).retry_after or 0, backoff(state))

    def gave_up(state: tenacity.RetryCallState) -> bool:
        nonlocal outages
        outages += not isinstance(_outage(state), RateLimited)
        return outages >= OUTAGE_ATTEMPTS or tenacity.stop_before_delay(patience)(state)

    def announce(state: tenacity.RetryCallState) -> None:
        if isinstance(_outage(state), RateLimited):
            notify(f"Waiting {state.upcoming_sleep:.1f} s for a rate limit to pass.")

    retrying = tenacity.AsyncRetrying(
        retry=tenacity.retry_if_exception_type(Outage),
        wait=wait,
        stop=gave_up,
        before_sleep=announce,
        reraise=True,
    )

    # Tenacity awaits only a coroutine function, and `attempt` may be a lambda.
    async def once() -> T:
        return await attempt()

    return await retrying(once)


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that a Retry-After header asks for, as a number or as a date."""
    value = headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(value))
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    return None


def _outage(state: tenacity.RetryCallState) -> Outage:
    error = state.outcome.exception() if state.outcome else None
    assert isinstance(error, Outage)
    return error
