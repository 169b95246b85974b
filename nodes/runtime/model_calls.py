"""Asking a model from inside a node.

Each call is a LangGraph task, so its result is checkpointed at once: a node that runs again after
a crash or an interrupt gets the saved reply. Tasks are matched by the order in which they start,
so parallel calls always start in the order of their requests, and failures come back as values.
"""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Generic

from langgraph.func import task
from typing_extensions import TypedDict

from nodes.runtime.saved_replies import saved_reply
from prompts.check import check_requests
from prompts.request import Objection, R, Request
from research_core.errors import (
    LIMITS,
    BadReply,
    ContextOverflow,
    LimitReached,
    ResearchError,
    StopReason,
    is_lasting,
)
from research_core.limits import Allowance, Usage, prompt_room
from research_core.settings import Settings
from research_core.tracing.verdicts import Assertion, Verdicts
from research_services.factory import Services

SMALLEST_ROOM = 400


class Failure(TypedDict):
    stop_reason: StopReason  # empty when only this one reply is lost
    message: str
    lasting: bool


class _Saved(TypedDict):
    reply: dict[str, Any] | None
    failure: Failure | None
    room: int
    spent: Usage


@dataclass(frozen=True)
class Outcome(Generic[R]):
    reply: R | None
    failure: Failure | None
    room: int  # what the prompt was finally cut to
    repaired: bool = False

    @property
    def stop_reason(self) -> StopReason:
        return self.failure["stop_reason"] if self.failure else ""


@dataclass
class Asker:
    services: Services
    settings: Settings
    allowance: Allowance
    verdicts: Verdicts = field(default_factory=Verdicts)
    own_room: int | None = None  # in place of what the settings give

    async def ask(
        self, request: Request[R], objections: Callable[[R], Sequence[str]] = lambda _: ()
    ) -> Outcome[R]:
        """A reply that `objections` finds fault with is sent back once, with the reasons."""
        (outcome,) = await self.ask_all([request], lambda _, reply: objections(reply))
        return outcome

    async def ask_all(
        self, requests: Sequence[Request[R]], objections: Callable[[int, R], Sequence[str]]
    ) -> list[Outcome[R]]:
        """In parallel. `objections` is given each reply with the position of its request.

        Any claim that it puts to `self.verdicts` is checked first, for all replies at once.
        """
        outcomes = await self._call_all([replace(each, room=self.room) for each in requests])
        outcomes = await self._with_claims_checked(outcomes, objections)
        repairs = {}
        for at, outcome in enumerate(outcomes):
            if outcome.reply and (reasons := objections(at, outcome.reply)):
                objection = Objection(outcome.reply.model_dump_json(), tuple(reasons[:10]))
                repairs[at] = replace(requests[at], room=outcome.room, objection=objection)
        places = list(repairs)
        repaired = await self._with_claims_checked(
            await self._call_all([*repairs.values()]),
            lambda at, reply: objections(places[at], reply),
        )
        for at, repair in zip(places, repaired, strict=True):
            if repair.reply:
                outcomes[at] = replace(repair, repaired=True)
        return outcomes

    async def check_claims(self, assertions: Sequence[Assertion]) -> Failure | None:
        """Get a verdict on each, in one batch. Gives the failure that left some without one."""
        requests = check_requests(list(dict.fromkeys(assertions)), self.room)
        outcomes = await self._call_all(requests)
        for request, outcome in zip(requests, outcomes, strict=True):
            if outcome.reply:
                self.verdicts.faults |= request.faults(outcome.reply)
        return next((outcome.failure for outcome in outcomes if outcome.stop_reason), None)

    async def _with_claims_checked(
        self, outcomes: list[Outcome[R]], draft: Callable[[int, R], object]
    ) -> list[Outcome[R]]:
        """If the run must stop first, a reply with claims is as good as not had."""
        wanted = [
            self.verdicts.wanted_by(partial(draft, at, outcome.reply)) if outcome.reply else []
            for at, outcome in enumerate(outcomes)
        ]
        failure = await self.check_claims([assertion for own in wanted for assertion in own])
        return [
            Outcome(None, failure, outcome.room) if failure and own else outcome
            for outcome, own in zip(outcomes, wanted, strict=True)
        ]

    @property
    def room(self) -> int:
        """The tokens that the body of a prompt may take."""
        return self.own_room or prompt_room(self.settings)

    async def _call_all(self, requests: Sequence[Request[R]]) -> list[Outcome[R]]:
        shares = [self.allowance.share(len(requests)) for _ in requests]
        outcomes = await asyncio.gather(*map(self._call, requests, shares))
        # An equal share can be too small for any call while the whole still pays for some.
        for at, outcome in enumerate(outcomes):
            if len(requests) > 1 and outcome.stop_reason in LIMITS:
                outcomes[at] = await self._call(requests[at], self.allowance.share())
        return outcomes

    async def _call(self, request: Request[R], share: Allowance) -> Outcome[R]:
        # A closure, so that traces and checkpoints see the task's result and not its services.
        async def call() -> _Saved:
            return await self._attempt(request, share)

        call.__name__ = f"ask_{request.reply_type.__name__.lower()}"
        saved: _Saved = await task(call)()
        self.allowance.spend(saved["spent"])
        reply = None if saved["reply"] is None else saved_reply(request.reply_type, saved["reply"])
        if saved["reply"] is not None and reply is None:
            return await self._call(request, share)
        return Outcome(reply, saved["failure"], saved["room"])

    async def _attempt(self, request: Request[R], share: Allowance) -> _Saved:
        try:
            model = await self.services.model(self.settings)
            reply = await model.reply(request, share)
        except ResearchError as error:
            if isinstance(error, ContextOverflow) and request.room // 2 >= SMALLEST_ROOM:
                return await self._attempt(replace(request, room=request.room // 2), share)
            return _Saved(reply=None, failure=_failure(error), room=request.room, spent=share.spent)
        return _Saved(reply=reply.model_dump(), failure=None, room=request.room, spent=share.spent)


def _failure(error: ResearchError) -> Failure:
    if isinstance(error, LimitReached):
        stop_reason: StopReason = error.limit
    else:
        stop_reason = "" if isinstance(error, BadReply) else "fault"
    return Failure(stop_reason=stop_reason, message=str(error), lasting=is_lasting(error))
