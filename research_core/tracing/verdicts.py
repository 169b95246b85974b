"""What the claim check has said of model-written statements. One it has not seen is refused."""

from collections.abc import Callable
from typing import NamedTuple

UNCHECKED = "It could not be checked against its quotes."


class Assertion(NamedTuple):
    text: str
    evidence: tuple[str, ...]
    question: str = ""  # if the text is a bare answer


class Verdicts:
    def __init__(self) -> None:
        self.faults: dict[Assertion, str] = {}  # empty for one that follows from its evidence
        self._wanted: list[Assertion] | None = None

    def fault(self, assertion: Assertion) -> str:
        if self._wanted is not None and assertion not in self.faults:
            self._wanted.append(assertion)
            return ""
        return self.faults.get(assertion, UNCHECKED)

    def wanted_by(self, draft: Callable[[], object]) -> list[Assertion]:
        """Run `draft` as if all were to pass, to learn what it needs a verdict on."""
        wanted = self._wanted = []
        try:
            draft()
        finally:
            self._wanted = None
        return wanted
