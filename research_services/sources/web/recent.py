"""What was fetched a moment ago, so that look-ups which need the same thing share one request."""

import time
from collections.abc import Awaitable, Callable, Hashable
from typing import Generic, TypeVar

from research_services.gates import gate

T = TypeVar("T")


class Recent(Generic[T]):
    """Keeps the newest `most` values for `seconds` each. A failure is not kept."""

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
