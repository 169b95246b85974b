"""What the local driver and the remote one have in common."""

from collections.abc import Mapping
from typing import Any, Protocol

from research_app.events import Events
from research_core.document.conclusion import Result
from research_core.errors import WrongCall

Choices = Mapping[str, Any]  # fields of `Settings`


class AnyDriver(Protocol):
    """What both drivers do. Each run yields events, and the last one holds its result."""

    def ask(self, name: str, message: str, choices: Choices, *, typed_name: bool = False) -> Events:
        """A name that the user typed may be mistyped, so it starts no thread without sources."""

    def resume(self, name: str, choices: Choices, reply: str | None = None) -> Events:
        """Raises WrongCall if there is no such thread, as `result` does."""

    async def result(self, name: str) -> Result: ...


def refuse_stray_reply(reply: str | None) -> None:
    """For when no plan waits. A repeated approval does no harm, but words would be lost."""
    if reply not in (None, "yes"):
        raise WrongCall("No plan waits for review; ask a follow-up with `research ask --thread`.")
