"""Turns a finished scratch pad into edits: findings, closures and questions for missing inputs."""

import re

from research_core.analysis.functions import BETWEEN_PLACES
from research_core.analysis.inputs import REQUEST, request_finding
from research_core.analysis.pad import ScratchPad, faults_of, formulas_of
from research_core.analysis.steps import results_under
from research_core.document.agenda import CALCULATION_ATTEMPTS
from research_core.document.contents import evidence_for, open_by_id, twin_of, with_ancestors
from research_core.document.edits import Edits, plain_items
from research_core.document.records import Document, Item, Question
from research_core.document.wording import name_of
from research_core.tracing.evidence import Calculation

MOST_MISSING = 20
NOT_CALCULATED = "It could not be calculated from what was found."
SOME_FAILED = "Some results failed their checks and are left out."
SOME_MISSING = "Some of the figures that it needs were not found."


def objections(pad: ScratchPad, document: Document) -> list[str]:
    """What a model should repair, given the pad that its proposal led to."""
    reasons = [f"{name}: {fault}" for name, fault in faults_of(pad).items()]
    covered = {asked["question"] for asked in formulas_of(pad).values()}
    reasons += [
        f"{asked} needs a result, or what is missing for one."
        for asked in pad["questions"]
        if asked not in covered and not _missing(pad, asked)
    ]
    return reasons or file_results(pad, document).objections()


def file_results(pad: ScratchPad, document: Document) -> Edits:
    """Each question is closed or uses up an attempt, so the graph cannot loop on it."""
    edits = Edits(document)
    filed: dict[str, str] = {}
    for asked in pad["questions"]:
        question = open_by_id(edits.document)[asked]
        attempts = question.get("attempts", 0) + 1
        may_retry = attempts < CALCULATION_ATTEMPTS
        needed = _ask_for_missing(edits, pad, question) if may_retry else []
        if needed or (may_retry and pad["proposal"] is None):
            depends_on = list(dict.fromkeys([*question["depends_on"], *needed]))
            edits.revise(question | {"attempts": attempts, "depends_on": depends_on})
        elif not _close(edits, pad, question, filed):
            edits.revise(question | {"attempts": CALCULATION_ATTEMPTS})
    formulas = formulas_of(pad)
    for name, fault in faults_of(pad).items():
        edits.refuse(formulas[name]["label"] if name in formulas else name, fault)
    return edits


def _missing(pad: ScratchPad, asked: str) -> list[str]:
    wanted = pad["proposal"]["missing"] if pad["proposal"] else []
    return [missing["ask"] for missing in wanted if missing["question"] == asked][:MOST_MISSING]


def _ask_for_missing(edits: Edits, pad: ScratchPad, question: Question) -> list[str]:
    """Open a look-up for each missing input that has not been tried."""
    needed: list[str] = []
    for text in _missing(pad, question["id"]):
        draft = edits.draft_question(text, "lookup", question.get("section", ""))
        twin = twin_of(edits.document, text)
        if draft["depends_on"]:
            edits.refuse(text, "Name the subject in full.")
        elif not twin:
            needed += filter(None, [edits.ask(draft)])
        elif twin["kind"] != "calculation" and twin["id"] not in question["depends_on"]:
            edits.take_up(twin, twin["kind"])
            if question["id"] not in with_ancestors(edits.document, [twin["id"]]):
                needed.append(twin["id"])
    return needed


def _close(edits: Edits, pad: ScratchPad, question: Question, filed: dict[str, str]) -> bool:
    asked, faults = question["id"], faults_of(pad)
    wanted = [name for name, formula in formulas_of(pad).items() if formula["question"] == asked]
    for name in wanted:
        for used in results_under(pad, name) if name not in faults else []:
            if used not in filed and (finding := _file(edits, pad["results"][used], asked, filed)):
                filed[used] = finding
    done = [name for name in wanted if name in filed]
    limitations = [SOME_FAILED] if done != wanted else []
    limitations += [SOME_MISSING] if _missing(pad, asked) else []
    items = _items([pad["results"][name] for name in done])
    if done and edits.close(asked, items, [filed[name] for name in done], limitations):
        return True
    evidence = [filed[name] for name in done] or evidence_for(
        edits.document, question["depends_on"]
    )
    return edits.close(asked, [], evidence, [NOT_CALCULATED])


def _file(edits: Edits, calculation: Calculation, asked: str, filed: dict[str, str]) -> str | None:
    if REQUEST not in filed and any(p["finding"] == REQUEST for p in calculation["points"]):
        request = request_finding(edits.document) | {"related_questions": [asked]}
        filed[REQUEST] = edits.file(request) or REQUEST
    points = [
        point | {"finding": filed.get(point["finding"] or point["name"], point["finding"])}
        for point in calculation["points"]
    ]
    calculation = calculation | {"points": points}
    name = name_of(calculation)
    # A figure that only the inputs' quotes hold, as in "401(k) costs", cannot stand in the content.
    if not Edits(edits.document).calculate(f"{name}: {calculation['shown']}.", calculation, asked):
        name = " ".join(word for word in name.split() if not re.search(r"\d", word))
    return edits.calculate(f"{name}: {calculation['shown']}.", calculation, asked)


def _items(calculations: list[Calculation]) -> list[Item]:
    if len(calculations) > 1:
        return [Item(key=[name_of(each)], value=each["shown"]) for each in calculations]
    return plain_items([part for c in calculations for part in c["shown"].split(BETWEEN_PLACES)])
