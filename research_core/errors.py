"""The failures a user can meet. Each message is one sentence that says what to do."""

from typing import Literal, get_args

Limit = Literal["max_searches", "max_model_calls", "max_tokens", "max_cost", "max_seconds"]
LIMITS: tuple[Limit, ...] = get_args(Limit)
# Empty while research goes on.
StopReason = (
    Limit
    | Literal[
        "", "finished", "no_progress", "edited", "cancelled", "fault", "wrong_call", "max_steps"
    ]
)


def flag_of(setting: str) -> str:
    return f"--{setting.replace('_', '-')}"


class ResearchError(Exception):
    """A fault that is shown as its message, never as a traceback."""


class WrongCall(ResearchError):
    """The question, a flag, a setting or a named file cannot be used."""


class ServiceError(ResearchError):
    """A service failed in a way that asking again will not mend, such as a bad key."""


class Outage(ServiceError):
    """A service is down, slow or sent a broken body. A later try may succeed."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class RateLimited(Outage):
    """A service asked us to slow down."""


class Unopened(ResearchError):
    """One page is refused, missing or unreadable. The research goes on without it."""


class BadReply(ResearchError):
    """A model refused, or gave nothing usable even after one repair."""


class ContextOverflow(BadReply):
    """The prompt is larger than the model's window."""


class LimitReached(ResearchError):
    """The next step would pass one of the turn's limits."""

    def __init__(self, limit: Limit) -> None:
        super().__init__(f"The limit was reached; raise it with {flag_of(limit)}.")
        self.limit = limit


def is_lasting(error: ResearchError) -> bool:
    """Whether only the user can mend it."""
    return isinstance(error, ServiceError | WrongCall) and not isinstance(error, Outage | BadReply)
