"""How every web source is called: a few at a time, for a limited time, with retries."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from research_core.errors import Outage, WrongCall
from research_services.environment import Environment
from research_services.gates import gate
from research_services.retries import with_retries

T = TypeVar("T")


class Caller:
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
