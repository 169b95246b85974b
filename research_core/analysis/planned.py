"""A formula that the plan carries, such as {Q1} / {Q2}, put on data points without a model."""

import math
import re
from collections.abc import Sequence

from research_core.analysis.formulas import names_in
from research_core.analysis.inputs import Mention, inputs_for
from research_core.analysis.pad import Description, Formula, Formulas, ScratchPad
from research_core.analysis.points import data_point
from research_core.analysis.record import objections
from research_core.analysis.results import RESCALING
from research_core.analysis.steps import finish, with_proposal
from research_core.analysis.values import Refused
from research_core.document.contents import (
    answers,
    evidence_for,
    grounds,
    open_by_id,
    questions_by_id,
)
from research_core.document.questions import PLACEHOLDER
from research_core.document.records import Document, Finding, Question
from research_core.document.wording import is_ratio
from research_core.quantities.figures import figures_in
from research_core.quantities.periods import dates_in
from research_core.quantities.scales import SCALES, stated_scale
from research_core.quantities.units import SAYS_PERCENT, currencies_in
from research_core.tracing import untraced
from research_core.tracing.evidence import DataPoint

_OPENING = re.compile(r"\A(?:what (?:is|was|are|were)|calculate|compute) (?:the )?", re.IGNORECASE)
# new / old - 1, with or without a root, and (new - old) / old
_RELATIVE_CHANGE = re.compile(r".*/.*-1\)*|\(\w+-(\w+)\)/(?:\1|abs\(\1\))")
_DIFFERENCE = re.compile(r"\w+-\w+|abs\(\w+-\w+\)")


def as_planned(pad: ScratchPad, document: Document) -> ScratchPad | None:
    """The pad with its steps queued, or None if any of its questions needs a model's judgement."""
    mentions = [m for each in inputs_for(document, pad["questions"]) for m in each.mentions]
    points: list[Description] = []
    try:
        results = [
            _result(f"r{number}", open_by_id(document)[asked], document, mentions, points)
            for number, asked in enumerate(pad["questions"], 1)
        ]
    except Refused:
        return None
    pad = with_proposal(pad, Formulas(points=points, results=results, missing=[]))
    return None if objections(finish(pad, document), document) else pad


def _result(
    result_id: str,
    question: Question,
    document: Document,
    mentions: list[Mention],
    points: list[Description],
) -> Formula:
    """Adds to `points` a label for each figure that no table header names."""
    cells: list[DataPoint] = []
    operands: list[DataPoint] = []

    def tag(placeholder: re.Match[str]) -> str:
        mention, point = _figure_for(placeholder["id"].upper(), document, mentions)
        is_absolute = placeholder.string[: placeholder.start()].rstrip().endswith("abs(")
        if mention.figure and mention.figure.value < 0 and not is_absolute:
            raise Refused("The plan could not know that a cost would be written as negative.")
        operands.append(point)
        if mention.column and point["unit"] != "%":
            cells.append(point)
        name = _as_label(questions_by_id(document)[placeholder["id"].upper()]).partition(" (")[0]
        if not point["label"] and not untraced(name, [mention.finding], document["requests"]):
            points.append(Description(tag=mention.tag, label=name, period="", unit=""))
        return mention.tag

    planned = question.get("formula", "")
    if set(names_in(PLACEHOLDER.sub("", planned))) - {"today"}:
        raise Refused("A plan is written before any tag is given.")
    if stated_scale(f"{question['question']}\n{document['requests'][-1]}"):
        planned = RESCALING.sub("", planned)  # it guessed at the source's scale, which code knows
    formula = PLACEHOLDER.sub(tag, planned)
    if len({bool(point["scale"]) for point in cells}) > 1:
        raise Refused("One table states a scale and another does not.")
    return Formula(
        id=result_id,
        question=question["id"],
        label=_as_label(question),
        series="",
        period="",
        formula=formula,
        unit=_unit(question["template"], formula, operands),
    )


def _unit(name: str, formula: str, operands: list[DataPoint]) -> str:
    """Of a ratio, or of the gap between two. Any other result takes that of its figures."""
    compact = formula.replace(" ", "")
    if [point["unit"] for point in operands] == ["%", "%"] and _DIFFERENCE.fullmatch(compact):
        return "percentage points"
    if not (is_ratio(formula) or any(point.get("is_fraction") for point in operands)):
        return ""
    says_percent = SAYS_PERCENT.search(name) or re.search(r"\b100\b", formula)
    # A percentage "to the nearest basis point" is still a percentage.
    if "basis point" in name.lower() and (re.search(r"\b10000\b", formula) or not says_percent):
        return "basis points"
    if "percentage point" in name.lower():
        return "percentage points"
    return "%" if says_percent or _RELATIVE_CHANGE.fullmatch(compact) else ""


def _as_label(question: Question) -> str:
    label = _OPENING.sub("", question["question"]).strip(" ?.")
    return label[:1].upper() + label[1:]


def _figure_for(
    asked: str, document: Document, mentions: Sequence[Mention]
) -> tuple[Mention, DataPoint]:
    """Where a question's answer stands in its evidence, if the answer is one clear figure."""
    items = answers(document).get(asked, [])
    quotes = {_identity(f) for f in grounds(document, evidence_for(document, [asked]))}
    found = [
        (mention, point)
        for mention in (mentions if len(items) == 1 else [])
        if _identity(mention.finding) in quotes
        and _states(items[0]["value"], point := data_point(mention, None, document["requests"]))
    ]
    # A table may print bare what a sentence gives with its currency.
    found = [pair for pair in found if currencies_in(pair[1]["unit"])] or found
    if len({(point["value"], point["scale"], point["unit"]) for _, point in found}) != 1:
        raise Refused(f"{asked} is not one clear figure.")
    return found[0]


def _identity(finding: Finding) -> tuple[str, str]:
    return finding["quote"] or finding["content"], finding["context"]


def _states(answer: str, point: DataPoint) -> bool:
    dates, figures = list(dates_in(answer)), figures_in(answer)
    if isinstance(point["value"], str) or dates:
        return [date.iso for date in dates] == [point["value"]]
    if len(figures) != 1 or answer == point["written"]:
        return answer == point["written"]
    size = abs(point["value"]) * (SCALES[point["scale"]] if figures[0].scale else 1)
    return math.isclose(size, figures[0].meanings[0].size)
