"""The scratch pad. It is plain JSON, and fills in step by step."""

from collections.abc import Sequence

from typing_extensions import TypedDict

from research_core.tracing.evidence import Calculation, DataPoint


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


class Proposal(TypedDict):
    points: list[Description]
    results: list[Formula]
    missing: list[Missing]


class Check(TypedDict):
    name: str  # of a data point or a result
    fault: str  # empty when it passed


class ScratchPad(TypedDict):
    questions: list[str]
    today: str
    proposal: Proposal | None
    steps: list[str]  # still to take: gather, organize, calculate r1..., verify
    step: str  # the one in hand
    points: list[DataPoint]
    table: list[list[str]]  # a header of periods, then a row for each label
    results: dict[str, Calculation]  # by id; a point from an earlier result has no finding yet
    checks: list[Check]
    doomed: list[str]  # results that a dry run has shown will fail their checks


def new_pad(questions: Sequence[str], today: str) -> ScratchPad:
    return ScratchPad(
        questions=list(questions),
        today=today,
        proposal=None,
        steps=[],
        step="",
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
