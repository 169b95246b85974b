"""The chat model: the one place for limits, timeouts, retries, parsing, repair and usage."""

import asyncio
import math
from dataclasses import dataclass, field, replace
from typing import Any, Generic

from prompts.request import R, Request
from prompts.schema import schema_text
from research_core.errors import BadReply, ContextOverflow, LimitReached, Outage, ServiceError
from research_core.limits import SHORTEST_USEFUL_REPLY, Allowance, estimate_tokens, usage
from research_core.settings import Settings
from research_services.environment import Environment
from research_services.models.dialect import Dialect, is_about_effort
from research_services.models.faults import Rejected, filtered
from research_services.models.prices import Tariff, Tokens
from research_services.models.providers import ANTHROPIC, Provider, model_names, provider_of
from research_services.models.replies import Unusable, parse_reply
from research_services.models.server import Chat, ChatServer, Completion, LostReply
from research_services.notices import notify, notify_once
from research_services.retries import with_retries

FRAMING_TOKENS = 20  # what a server adds around two messages
SHORTEST_CACHED = 1_024  # tokens


@dataclass
class _Served:
    """One model on the server, with what earlier calls have taught us about it."""

    name: str
    server: ChatServer
    chat: Chat
    tariff: Tariff
    dialect: Dialect


class ChatModel:
    """Building one blocks; after that it serves any number of calls on one event loop."""

    def __init__(self, settings: Settings, environment: Environment) -> None:
        self._environment = environment
        self._servers: dict[Provider, ChatServer] = {}
        self._effort = settings.reasoning_effort
        names = model_names(settings, environment)
        served = {name: self._serve(name) for name in names.values()}
        self._roles = {role: served[name] for role, name in names.items()}
        self.name = " and ".join(served)
        self.reading_price = self._roles["reader"].tariff.dearest(settings.context_tokens)
        chose_window = "context_tokens" in settings.model_fields_set
        self._window = settings.context_tokens if chose_window else math.inf
        unpriced = [name for name, model in served.items() if not model.tariff.dearest(1)]
        self._warn_unpriced = unpriced if settings.max_cost is not None else []

    async def reply(self, request: Request[R], allowance: Allowance) -> R:
        while self._warn_unpriced:
            notify(
                f"The price of {self._warn_unpriced.pop()} is unknown, so --max-cost cannot "
                "limit it; set RESEARCH_PRICE_INPUT and RESEARCH_PRICE_OUTPUT."
            )
        model = self._roles[request.role]
        request = replace(request, for_weak_model=model.dialect.may_be_weak)
        call = _Call(
            request, allowance, model, model.dialect, self._window, self._effort, self._environment
        )
        known, seconds = model.dialect, allowance.seconds_left()
        try:
            async with asyncio.timeout(seconds if seconds < math.inf else None):
                # The slot is kept between retries, so a rate limit slows every run down.
                async with model.server.slot():
                    reply = await call.reply()
        except TimeoutError:
            raise LimitReached("max_seconds") from None
        if call.dialect != known:
            model.dialect = call.dialect
        return reply

    async def aclose(self) -> None:
        for server in self._servers.values():
            await server.aclose()

    def _serve(self, name: str) -> _Served:
        provider = provider_of(name, self._environment)
        if provider not in self._servers:
            self._servers[provider] = ChatServer(provider, self._environment)
        server, dialect = self._servers[provider], Dialect.first_guess(name)
        if provider is ANTHROPIC:
            dialect = replace(dialect, marks_cache=True)
        tariff = Tariff(name, server.base_url, self._environment)
        return _Served(name, server, server.chat(name), tariff, dialect)


@dataclass
class _Call(Generic[R]):
    """One request on its way to a typed reply."""

    request: Request[R]
    allowance: Allowance
    model: _Served
    dialect: Dialect
    window: float
    effort: str | None  # as the user chose it
    environment: Environment
    correction: str = ""
    sent: dict[str, Any] = field(default_factory=dict)  # the last attempt's fields

    async def reply(self) -> R:
        for _ in ("first try", "repair"):
            completion = await self._completion()
            try:
                return parse_reply(completion.text, self.request.reply_type)
            except Unusable as problem:
                self._prepare_repair(completion, str(problem))
        fault = (
            "was cut off" if completion.finish_reason == "length" else "was not the JSON asked for"
        )
        raise BadReply(f"The reply of {self.model.name} {fault}, twice; try another --model.")

    def _prepare_repair(self, completion: Completion, problem: str) -> None:
        if completion.finish_reason == "length":
            problem = "it was cut off, so be briefer"
        elif completion.text.strip():
            # A server that enforced the schema could not have sent this.
            self.dialect = replace(self.dialect, schema_in_prompt=True)
        self.correction = f"\n\nYour last reply was unusable: {problem}. Send only the JSON object."

    async def _completion(self) -> Completion:
        while True:
            try:
                return await with_retries(self._attempt, self.environment)
            except Rejected as rejection:
                self.dialect = self._after(rejection)

    def _after(self, rejection: Rejected) -> Dialect:
        name, wording = self.model.name, rejection.wording
        dialect = self.dialect.after_rejection(wording, self.sent)
        if dialect and dialect.takes_temperature != self.dialect.takes_temperature:
            notify_once(f"{name} takes no temperature, so RESEARCH_TEMPERATURE is left out.")
        elif self.effort and is_about_effort(wording, self.sent):
            raise ServiceError(f"{name} does not take --reasoning-effort {self.effort}; change it.")
        if dialect is None:
            raise rejection
        return dialect

    def _fields(self, cap: int) -> dict[str, Any]:
        least = self.dialect.least_efforts if self.request.role == "reader" else ()
        effort = self.effort or next(iter(least), None)
        temperature = None
        if self.environment.get("RESEARCH_TEMPERATURE"):
            temperature = self.environment.number("RESEARCH_TEMPERATURE", 0)
        return self.dialect.fields(self.request.reply_type, cap, effort, temperature)

    async def _attempt(self) -> Completion:
        system, user, prompt_tokens = self._prompt()
        cap, when_used_up = self._cap(prompt_tokens)
        self.sent = self._fields(cap)
        shared = prompt_tokens - estimate_tokens(user)
        try:
            completion = await self.model.chat.complete(
                self.request.reply_type.__name__,
                system,
                user,
                self.sent,
                cached=self.dialect.marks_cache and shared >= SHORTEST_CACHED,
            )
        except (LostReply, asyncio.CancelledError) as error:  # cancelled by the turn's time limit
            self._charge(Tokens(prompt_tokens))
            if isinstance(error, LostReply):
                notify(str(error))
            raise
        self._charge(tokens := completion.tokens)
        if completion.refused:
            raise BadReply(f"{self.model.name} refused; reword the question or change --model.")
        if completion.finish_reason == "content_filter":
            raise filtered(self.model.name)
        if completion.finish_reason == "error":
            raise Outage(f"{self.model.name} failed in the middle of a reply; resume later.")
        # Well short of our cap, it was the server's own limit that cut the reply off.
        if when_used_up and completion.finish_reason == "length" and tokens.output >= cap / 2:
            raise when_used_up
        return completion

    def _charge(self, tokens: Tokens) -> None:
        cost = self.model.tariff.cost(tokens)
        self.allowance.spend(
            usage(
                model_calls=1, input_tokens=tokens.input, output_tokens=tokens.output, cost_usd=cost
            )
        )

    def _prompt(self) -> tuple[str, str, int]:
        schema = schema_text(self.request.reply_type)
        system, user = self.request.instructions, self.request.text() + self.correction
        if self.dialect.schema_in_prompt or self.correction:
            system += f"\n\nReply with one JSON object that fits this schema:\n{schema}"
        billed = (system, user, schema if self.dialect.takes_schema else "")
        return system, user, FRAMING_TOKENS + sum(map(estimate_tokens, billed))

    def _cap(self, prompt_tokens: int) -> tuple[int, Exception | None]:
        """The longest reply allowed, and what it means if the model runs into that."""
        longest = self.dialect.longest_reply
        wanted = int(min(longest, self.window - prompt_tokens))
        overflow = ContextOverflow("The prompt leaves no room for a reply; raise --context-tokens.")
        if wanted < SHORTEST_USEFUL_REPLY:
            raise overflow
        price = self.model.tariff.dearest(prompt_tokens)
        cap = self.allowance.output_cap(prompt_tokens, wanted, price)
        if cap == wanted:
            # A reply that outgrows its prompt is rambling: a shorter prompt would not save it.
            return cap, overflow if wanted < min(longest, prompt_tokens) else None
        out_of_tokens = prompt_tokens + cap + 1 > self.allowance.tokens
        return cap, LimitReached("max_tokens" if out_of_tokens else "max_cost")
