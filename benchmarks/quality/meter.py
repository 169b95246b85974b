"""What one answer cost, counted in one way for every system: by watching its model calls."""

import asyncio
import re
import time
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from langchain_core.callbacks import AsyncCallbackHandler
from langchain_core.tracers.context import register_configure_hook

from research_services.models.prices import Tariff, Tokens

_REPAIR = re.compile(r"^Your (reply .* was refused:$|last reply was unusable:)", re.MULTILINE)
_current = ContextVar("meter", default=None)
register_configure_hook(_current, inheritable=True)


@dataclass
class Call:
    model: str
    place: int  # in its chain: one more than any call that had ended when it began
    is_repair: bool
    tokens: Tokens | None = None  # until it ends


class Meter(AsyncCallbackHandler):
    """A saved reply comes back at once, maybe before its siblings are sent, and would then count
    as a step before them. So it is held until no call has begun for `settle` seconds."""

    raise_error = True

    def __init__(self, settle=0.0):
        self.calls, self._settle, self._latest_start = {}, settle, 0.0

    @contextmanager
    def watching(self):
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)

    async def on_chat_model_start(self, serialized, messages, *, run_id, metadata, **_):
        self._latest_start = time.monotonic()
        place = 1 + max((call.place for call in self._ended()), default=0)
        is_repair = bool(_REPAIR.search(messages[0][-1].text))
        self.calls[run_id] = Call(metadata["ls_model_name"], place, is_repair)

    async def on_llm_end(self, response, *, run_id, **_):
        while (left := self._latest_start + self._settle - time.monotonic()) > 0:  # noqa: ASYNC110
            await asyncio.sleep(left)
        used = response.generations[0][0].message.usage_metadata or {}
        self.calls[run_id].tokens = Tokens(
            used.get("input_tokens", 0), used.get("output_tokens", 0)
        )

    def reading(self, environment):
        """Dollars are at list prices with no discount for caching, or None if one is unknown."""
        calls, url = self._ended(), environment.get("OPENAI_BASE_URL")
        tariffs = {name: Tariff(name, url, environment) for name in {c.model for c in calls}}
        costs = [tariffs[call.model].cost(call.tokens) for call in calls]
        return {
            "dollars": None if None in costs else sum(costs),
            "tokens": sum(call.tokens.input + call.tokens.output for call in calls),
            "model_calls": len(calls),
            "calls_in_a_row": max((call.place for call in calls), default=0),
            "repairs": sum(call.is_repair for call in calls),
        }

    def _ended(self):
        return [call for call in self.calls.values() if call.tokens]
