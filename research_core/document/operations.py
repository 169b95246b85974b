"""Every edit that can be made to the research document.

An operation carries its own ids and timestamps, so replaying it always gives the same document.
"""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from research_core.document.records import (
    Confidence,
    Conflict,
    Finding,
    Item,
    Question,
    Reflection,
    UnhelpfulSearch,
)


class BeginTurn(TypedDict):
    op: Literal["begin_turn"]
    request: str
    fresh: NotRequired[bool]


class AddFinding(TypedDict):
    op: Literal["add_finding"]
    finding: Finding


class AddEvidence(TypedDict):
    op: Literal["add_evidence"]
    id: str
    finding: str


class Withdraw(TypedDict):
    op: Literal["withdraw"]
    finding: str
    outdated: NotRequired[bool]  # its file has changed; the quote is not rejected, and may return


class AddQuestion(TypedDict):
    op: Literal["add_question"]
    question: Question


class ReviseQuestion(TypedDict):
    op: Literal["revise_question"]
    question: Question


class Reopen(TypedDict):
    op: Literal["reopen"]
    id: str
    reason: str


class CloseComplete(TypedDict):
    op: Literal["close_complete"]
    id: str
    answer: str
    items: list[Item]
    evidence: list[str]
    confidence: Confidence
    timestamp: str


class ClosePartial(TypedDict):
    op: Literal["close_partial"]
    id: str
    answer: str
    items: list[Item]
    evidence: list[str]
    limitations: list[str]
    method: str
    confidence: Confidence
    timestamp: str


class LogUnhelpful(TypedDict):
    op: Literal["log_unhelpful"]
    search: UnhelpfulSearch


class Reflect(TypedDict):
    op: Literal["reflect"]
    reflection: Reflection
    conflicts: list[Conflict]


Operation = (
    BeginTurn
    | AddFinding
    | AddEvidence
    | Withdraw
    | AddQuestion
    | ReviseQuestion
    | Reopen
    | CloseComplete
    | ClosePartial
    | LogUnhelpful
    | Reflect
)
