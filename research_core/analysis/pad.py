"""The scratch pad. It is plain JSON, and fills in step by step."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NotRequired, cast

from typing_extensions import TypedDict

from research_core.pages import Citation, Line
from research_core.tracing.evidence import Calculation, DataPoint, Query


class Description(TypedDict):
    """What a model says about a tag."""

    tag: str
    label: str
    period: str
    unit: str


class Formula(TypedDict):
    """A result that a model asks for."""

    id: str
    question: str | None  # None for a step on the way
    label: str
    series: str
    period: str
    formula: str
    unit: str


class Missing(TypedDict):
    question: str
    ask: str


class Formulas(TypedDict):
    points: list[Description]
    results: list[Formula]
    missing: list[Missing]


class Check(TypedDict):
    name: str  # of a data point or a result
    fault: str  # empty when it passed


class PadStep(TypedDict):
    kind: Literal["gather", "organize", "calculate", "verify", "conclude"]
    result: str  # the id of the one to calculate; else empty


CONCLUDE = PadStep(kind="conclude", result="")


class TableSource(TypedDict):
    name: str
    source: Citation
    header: Line
    path: str  # in the catalogue; empty for a page


class QueryWork(TypedDict):
    statement: str  # with {Q1} as it was written
    repairs: int  # how many more times a model may be asked for it
    query: Query | None
    sources: list[TableSource]
    faults: list[str]  # why it has no result, or why the result is in doubt
    limitations: list[str]


class ScratchPad(TypedDict):
    questions: list[str]
    today: str
    proposal: Formulas | None
    steps: list[PadStep]  # still to take
    step: PadStep  # the one in hand
    points: list[DataPoint]
    table: list[list[str]]  # a header of periods, then a row for each label
    results: dict[str, Calculation]  # by id; a point from an earlier result has no finding yet
    checks: list[Check]
    doomed: list[str]  # results that a dry run has shown will fail their checks
    queries: NotRequired[dict[str, QueryWork]]  # by question; such a pad holds no formulas


def new_pad(questions: Sequence[str], today: str) -> ScratchPad:
    return ScratchPad(
        questions=list(questions),
        today=today,
        proposal=None,
        steps=[],
        step=CONCLUDE,
        points=[],
        table=[],
        results={},
        checks=[],
        doomed=[],
    )


def formulas_of(pad: ScratchPad) -> dict[str, Formula]:
    return {f["id"]: f for f in pad["proposal"]["results"]} if pad["proposal"] else {}


def faults_of(pad: ScratchPad) -> dict[str, str]:
    return {check["name"]: check["fault"] for check in pad["checks"] if check["fault"]}


def upgraded(stored: Mapping[str, Any]) -> ScratchPad:
    """Format 1 wrote a step as text, such as "calculate r1"."""
    step, *steps = (
        dict(zip(("kind", "result"), each.partition(" ")[::2], strict=True))
        if isinstance(each, str)
        else each
        for each in (stored["step"], *stored["steps"])
    )
    return cast(ScratchPad, {**stored, "step": step, "steps": steps})
