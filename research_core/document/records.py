"""What a thread stores: the research document's records, and the operations that edit them.

All are plain JSON, so every checkpointer can store them.
"""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from research_core.document.tables import FieldTable, FileRows
from research_core.tracing.evidence import Evidence

Confidence = Literal["high", "medium", "low"]
FindingKind = Literal["quoted", "calculated", "merged"]
# "latest" is a look-up about the present moment, which the library never answers from the web.
QuestionKind = Literal["lookup", "latest", "calculation"]
How = Literal["find", "read", "each", "compare"]


class Finding(Evidence):
    id: str
    kind: FindingKind
    content: str
    inputs: list[str]  # the findings that a calculated or merged one rests on
    confidence: Confidence
    related_questions: list[str]
    status: Literal["active", "superseded", "withdrawn"]
    timestamp: str
    in_table: NotRequired[bool]  # it stands behind a cell, and is shown only through that
    remembered: NotRequired[str]  # the day it was first found, if it came from the library


class Item(TypedDict):
    """One value of an answer. A repeated question keys each by the items it was asked for."""

    key: list[str]
    value: str


class Part(TypedDict):
    """The question that stands for one item of a repeat."""

    key: list[str]
    id: str


class Method(TypedDict, total=False):
    """How a question is looked up or worked out. Without any, it is searched for everywhere."""

    how: How
    where: list[str]  # relative paths of files and folders
    sources: list[str]  # by name, "files" among them
    addresses: list[str]  # of pages; only those that the user typed
    part: str  # of a file, as "pages 3-5"; for `each`, what a row stands for
    phrases: list[str]  # as the source would print them; for `each`, the fields
    formula: str
    figure_of: str  # the planned look-up that this is one figure of


class Covered(TypedDict):
    """What a look-up read of the user's files."""

    scope: int  # how many it was meant for
    whole: list[str]  # relative paths
    part: list[str]


class Question(Method):
    id: str
    question: str  # the template, with every answer known so far filled in
    template: str  # may hold {Q1} and {each Q1}
    kind: QuestionKind
    depends_on: list[str]
    turn: int
    section: NotRequired[str]  # its heading in a report
    query: NotRequired[str]  # searched instead of the question's own words
    parts: NotRequired[list[Part]]
    parked: NotRequired[bool]  # suggested or set aside: not searched, and not a gap in the answer
    attempts: NotRequired[int]  # of a calculation
    reopened: NotRequired[str]  # why
    coverage: NotRequired[Covered]  # once it is closed
    by_user: NotRequired[bool]  # so its figures need no source


class CompleteQuestion(Question):
    answer: str
    items: list[Item]
    evidence: list[str]
    confidence: Confidence
    timestamp: str


class PartialQuestion(Question):
    partial_answer: str
    items: list[Item]  # empty when there is no short value to pass to dependants
    limitations: list[str]
    available_evidence: list[str]
    approximation_method: str
    confidence: Confidence
    timestamp: str


class UnhelpfulSearch(TypedDict):
    query: str
    searched: NotRequired[str]  # the query with its phrases and places
    source: str
    reason: str
    partial_info: str
    potential_followups: list[str]
    related_questions: list[str]
    turn: int
    timestamp: str
    coverage: NotRequired[Covered]


class Conflict(TypedDict):
    """Findings that give different answers to one question."""

    question: str
    findings: list[str]
    timestamp: str


class Reflection(TypedDict):
    note: str
    related_questions: list[str]
    timestamp: str


class Document(TypedDict):
    format_version: int
    requests: list[str]  # the user's own words, one entry a turn
    findings: list[Finding]
    open_questions: list[Question]
    closed_questions_complete: list[CompleteQuestion]
    closed_questions_partial: list[PartialQuestion]
    unhelpful_searches: list[UnhelpfulSearch]
    conflicts: list[Conflict]
    reflections: list[Reflection]
    field_tables: NotRequired[dict[str, FieldTable]]  # by question
    fresh_since: NotRequired[int]  # answers from before this turn are looked up again if asked


# An operation brings its own ids and timestamps, so replaying it always gives the same document.
# Its check, effect and description stand together in `operations/`, as a `Kind`.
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


class Closing(TypedDict):
    id: str
    answer: str
    items: list[Item]
    evidence: list[str]
    confidence: Confidence
    timestamp: str
    coverage: NotRequired[Covered]


class CloseComplete(Closing):
    op: Literal["close_complete"]


class ClosePartial(Closing):
    op: Literal["close_partial"]
    limitations: list[str]
    method: str


class BeginTurn(TypedDict):
    op: Literal["begin_turn"]
    request: str
    fresh: NotRequired[bool]


class LogUnhelpful(TypedDict):
    op: Literal["log_unhelpful"]
    search: UnhelpfulSearch


class Reflect(TypedDict):
    op: Literal["reflect"]
    reflection: Reflection
    conflicts: list[Conflict]


class SetTable(TypedDict):
    op: Literal["set_table"]
    table: FieldTable


class AddRows(TypedDict):
    """Each value was traced when its file was read, and only its quotes are kept."""

    op: Literal["add_rows"]
    id: str
    files: list[FileRows]
    findings: list[Finding]


Operation = (
    AddFinding
    | AddEvidence
    | Withdraw
    | AddQuestion
    | ReviseQuestion
    | Reopen
    | CloseComplete
    | ClosePartial
    | BeginTurn
    | LogUnhelpful
    | Reflect
    | SetTable
    | AddRows
)
