"""What every kind of operation has, and the checks that they share, worded for a model."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, Literal, TypeVar, get_args

from research_core.document.contents import (
    findings_by_id,
    grounds,
    open_by_id,
    questions_by_id,
    quoted_roots,
)
from research_core.document.records import Document, Operation
from research_core.tracing import untraced

Reasons = Iterator[str]
T = TypeVar("T", bound=Operation)

# The memory agent's routes in phase3_agent.py.
MemoryRoute = Literal[
    "add finding", "add question", "close complete", "close partial", "log unhelpful", "reflect"
]


@dataclass(frozen=True)
class Kind(ABC, Generic[T]):
    """What there is to know about one kind of operation."""

    route: ClassVar[MemoryRoute]
    operation: T

    @classmethod
    def data(cls) -> object:
        """`Reopen`, for a `Kind[Reopen]`."""
        return get_args(vars(cls)["__orig_bases__"][0])[0]

    @abstractmethod
    def check(self, document: Document) -> Reasons:
        """Why it is refused, in words that a model can act on. Only the first is asked for."""

    @abstractmethod
    def apply(self, document: Document) -> Document:
        """The document after it. The one given is left as it is."""

    @abstractmethod
    def describe(self) -> str:
        """One plain line for the log."""


def statement_faults(
    document: Document, text: str, cited: Sequence[str], given: Sequence[str] = ()
) -> list[str]:
    """The one check on what a model writes: its ids exist and its figures are in the evidence."""
    if reasons := [*uncitable(document, cited)]:
        return reasons
    evidence = grounds(document, cited)
    # What a calculation rests on lends the titles of its sources, and none of its other figures.
    own = {finding["id"] for finding in evidence}
    behind = [root for root in quoted_roots(document, cited) if root["id"] not in own]
    evidence += [root | {"quote": "", "context": ""} for root in behind]
    return untraced(text, evidence, given, "".join(document["requests"][-1:]))


def unknown(document: Document, question_ids: Iterable[str]) -> Reasons:
    known = questions_by_id(document)
    return (f"There is no question {asked}." for asked in question_ids if asked not in known)


def not_open(document: Document, question_id: str) -> Reasons:
    yield from unknown(document, [question_id])
    if question_id not in open_by_id(document):
        yield f"{question_id} is not open."


def uncitable(document: Document, finding_ids: Iterable[str]) -> Reasons:
    findings = findings_by_id(document)
    for cited in finding_ids:
        if cited not in findings:
            yield f"There is no finding {cited}."
        elif findings[cited]["status"] != "active":
            yield f"{cited} was {findings[cited]['status']} and cannot be cited."
