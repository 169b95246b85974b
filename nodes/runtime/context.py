"""A run's context: what it chose, and the services of the process that it runs in."""

import asyncio
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any
from weakref import WeakKeyDictionary

from langgraph.runtime import Runtime

from research_core.settings import Settings, parse_settings
from research_services.environment import Environment
from research_services.factory import Services

LOCAL_USER = "local"


@dataclass(frozen=True)
class Context:
    """The command line passes one of these. A server passes `Settings`, which is plain JSON."""

    choices: dict[str, Any]
    services: Services
    user: str = LOCAL_USER
    started: float = field(default_factory=time.time)  # a resumed run gets its time anew
    vouched: frozenset[str] = frozenset()  # addresses typed on this machine, which may be private

    def settings(self, saved: Mapping[str, Any]) -> Settings:
        """A run that goes on in mid-graph skips `initialization`, and may still raise a limit."""
        return parse_settings(self.services.chosen(saved, self.choices))


_served: WeakKeyDictionary[asyncio.AbstractEventLoop, Services] = WeakKeyDictionary()


async def context_of(runtime: Runtime[Any], saved: Mapping[str, Any] | None = None) -> Context:
    """`saved` are the thread's settings, which may call for other services."""
    context = await _as_given(runtime)
    return replace(context, services=await context.services.variant(saved or {}, context.choices))


async def _as_given(runtime: Runtime[Any]) -> Context:
    given: object = runtime.context
    if isinstance(given, Context):
        return given
    loop = asyncio.get_running_loop()
    if loop not in _served:
        environment = await asyncio.to_thread(Environment.load)
        _served.setdefault(loop, Services(environment, served=True))
    choices = (
        given.model_dump(mode="json", exclude_unset=True) if isinstance(given, Settings) else {}
    )
    # The server sets this from the request's token. Nothing that a client sends can name a user.
    user = runtime.server_info.user if runtime.server_info else None
    run_id = runtime.execution_info.run_id if runtime.execution_info else None
    started = _first_seen(run_id) if run_id else 0
    return Context(choices, _served[loop], user.identity if user else LOCAL_USER, started)


@lru_cache(maxsize=4_096)
def _first_seen(run_id: str) -> float:
    """When this process took the run up, so that a wait for a review or a worker is not timed."""
    return time.time()
