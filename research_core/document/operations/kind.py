"""What there is to know about one kind of operation."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Generic, Literal, TypeVar

from research_core.document.records import Document
from research_core.document.rules import Reasons

T = TypeVar("T")

# The memory agent's routes in phase3_agent.py.
MemoryRoute = Literal[
    "add finding", "add question", "close complete", "close partial", "log unhelpful", "reflect"
]


@dataclass(frozen=True)
class Kind(ABC, Generic[T]):
    route: ClassVar[MemoryRoute]
    operation: T

    @abstractmethod
    def check(self, document: Document) -> Reasons:
        """Why it is refused, in words that a model can act on. Only the first is asked for."""

    @abstractmethod
    def apply(self, document: Document) -> Document:
        """The document after it. The one given is left as it is."""

    @abstractmethod
    def describe(self) -> str:
        """One plain line for the log."""
