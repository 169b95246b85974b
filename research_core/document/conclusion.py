"""How a turn ended, and the object that `--json` prints."""

from collections.abc import Iterable
from typing import Literal, NotRequired

from typing_extensions import TypedDict

from research_core.catalogue import Skipped
from research_core.document.records import Document
from research_core.document.tables import CitedTable, ResultTable
from research_core.limits import Usage

Status = Literal["answered", "partial", "unanswered", "waiting", "failed"]


class Claim(TypedDict):
    text: str
    findings: list[str]
    section: NotRequired[str]  # its heading in a report; the summary's claims have none
    opens_paragraph: NotRequired[bool]
    listed: NotRequired[bool]  # an item of a list, or not; left to the layout when absent


class PartAnswer(TypedDict):
    """The short answer to one part of a question that has several."""

    label: str
    answer: str
    findings: NotRequired[list[str]]


class DroppedClaim(TypedDict):
    text: str
    reason: str


class Coverage(TypedDict):
    """How much of the user's files an answer rests on."""

    files: int
    read_whole: int
    read_in_part: int
    skipped: list[Skipped]


class Conclusion(TypedDict):
    """Everything here has passed tracing, apart from `dropped_claims`."""

    question: str
    status: Status
    # "finished", "no_progress", "edited", "fault", "wrong_call", or a limit such as "max_cost"
    stop_reason: str
    short_answer: str
    claims: list[Claim]
    dropped_claims: list[DroppedClaim]
    language: str  # of the question, as an ISO 639-1 code
    questions: list[str]  # ids of the questions that this answer rests on or lacks
    assumption: str  # how an ambiguous question was read
    premise_unsupported: bool
    omitted_findings: int  # how many did not fit the writer's prompt
    faults: list[str]  # what went wrong with a service, each a sentence that says what to do
    short_answer_findings: NotRequired[list[str]]  # when code copied it from them
    coverage: NotRequired[Coverage]
    cited_tables: NotRequired[list[CitedTable]]
    parts: NotRequired[list[PartAnswer]]  # `short_answer` holds them all, on one line
    notice: NotRequired[str]  # what the services have each answer say first
    lasting_fault: NotRequired[bool]  # trying again will not help: a bad key, spent credit


class PlanReview(TypedDict):
    """The value of the interrupt, as the terminal, Studio and the live view show it."""

    message: str
    plan: list[str]
    assumption: str
    spent: Usage  # on this plan; the state has it only once the node ends


class Result(Conclusion):
    thread: str
    answer: str  # Markdown
    research_document: Document
    usage: Usage
    tables: list[ResultTable]
    review: NotRequired[PlanReview]  # when the status is "waiting"


def objections_to(refused: Iterable[DroppedClaim]) -> list[str]:
    """As the model that wrote them is told."""
    return [f'"{claim["text"]}": {claim["reason"]}' for claim in refused]


def labelled(part: PartAnswer) -> str:
    label = part["label"].strip()
    colon = "" if label.endswith((":", "?", "？", "؟")) else ":"
    return f"{label}{colon} {part['answer']}"
