"""The steps of an analysis. Each takes the scratch pad and gives it back with more on it."""

import re
from collections.abc import Iterator

from research_core.analysis.formulas import names_in
from research_core.analysis.inputs import REQUEST, inputs_for, request_finding
from research_core.analysis.pad import (
    Check,
    Formula,
    Formulas,
    PadStep,
    ScratchPad,
    faults_of,
    formulas_of,
)
from research_core.analysis.points import data_point, result_as_point
from research_core.analysis.results import Evaluation
from research_core.analysis.values import Refused
from research_core.document.contents import grounds, questions_by_id
from research_core.document.records import Document, Finding
from research_core.tracing import untraced

MOST_RESULTS = 200
UNTRACED = "A figure, a period or an address in it does not fit its sources."
_RESULT_ID = re.compile(r"r\d{1,3}")  # ids are printed in formulas, so they can say nothing else


def with_proposal(pad: ScratchPad, proposal: Formulas) -> ScratchPad:
    """Queue the steps that carry out what the model proposed."""
    kept: dict[str, Formula] = {}
    checks = []
    for at, asked in enumerate(proposal["results"][:MOST_RESULTS], 1):
        if not _RESULT_ID.fullmatch(asked["id"]) or asked["id"] in kept:
            checks.append(Check(name=f"result {at}", fault="Its id must be a new one: r1, r2..."))
        elif asked["question"] not in (None, *pad["questions"]):
            checks.append(Check(name=f"result {at}", fault="It answers none of the questions."))
        else:
            kept[asked["id"]] = asked
    steps = [
        PadStep(kind="gather", result=""),
        PadStep(kind="organize", result=""),
        *(PadStep(kind="calculate", result=name) for name in kept),
        PadStep(kind="verify", result=""),
    ]
    proposal = proposal | {"results": list(kept.values())}
    return pad | {"proposal": proposal, "steps": steps if kept else [], "checks": checks}


def as_shown(pad: ScratchPad, document: Document) -> ScratchPad:
    """What watchers see of the pad: none of the model's words that tracing has not passed."""
    given = [*document["requests"], *formulas_of(pad), *(point["name"] for point in pad["points"])]
    checks = [
        check | {"fault": UNTRACED}
        if untraced(check["fault"], document["findings"], given)
        else check
        for check in pad["checks"]
    ]
    results = {name: result for name, result in pad["results"].items() if name not in pad["doomed"]}
    return pad | {"proposal": None, "results": results, "checks": checks}


def possible_steps(pad: ScratchPad) -> list[PadStep]:
    """The next step, and any other formula that waits for no earlier result."""
    (first, *rest), formulas = pad["steps"], formulas_of(pad)
    waiting = {s["result"]: s for s in (first, *rest) if s["result"] and first["result"]}
    free = (s for n, s in waiting.items() if not waiting.keys() & names_in(formulas[n]["formula"]))
    return [first, *(step for step in free if step != first)]


def finish(pad: ScratchPad, document: Document) -> ScratchPad:
    """Take all the remaining steps at once."""
    for step in pad["steps"]:
        pad = _WORK[step["kind"]](pad | {"step": step}, document)
    return pad | {"steps": []}


def gather(pad: ScratchPad, document: Document) -> ScratchPad:
    """Take the value of each tag that a formula uses from its finding."""
    mentions = {m.tag: m for each in inputs_for(document, pad["questions"]) for m in each.mentions}
    said = {point["tag"]: point for point in pad["proposal"]["points"]} if pad["proposal"] else {}
    used = {name for asked in formulas_of(pad).values() for name in names_in(asked["formula"])}
    points, checks = [], list(pad["checks"])
    for tag in filter(used.__contains__, mentions):
        try:
            points.append(data_point(mentions[tag], said.get(tag), document["requests"]))
        except Refused as refused:
            checks.append(Check(name=tag, fault=str(refused)))
    return pad | {"points": points, "checks": checks}


def organize(pad: ScratchPad, document: Document) -> ScratchPad:
    """Lay the data points out by label and period."""
    periods = sorted({point["period"] for point in pad["points"]})
    rows: dict[str, dict[str, list[str]]] = {}
    for point in pad["points"]:
        scale = "" if point["scale"] in point["written"] else point["scale"]
        cell = rows.setdefault(point["label"], {}).setdefault(point["period"], [])
        cell.append(f"{point['name']} = {point['written']} {scale}".strip())
    body = [[label, *("; ".join(row.get(p, [])) for p in periods)] for label, row in rows.items()]
    return pad | {"table": [["", *periods], *body]}


def calculate(pad: ScratchPad, document: Document) -> ScratchPad:
    name = pad["step"]["result"]
    try:
        return pad | {
            "results": pad["results"] | {name: _evaluation(pad, document, name).calculation()}
        }
    except Refused as refused:
        return pad | {"checks": [*pad["checks"], Check(name=name, fault=str(refused))]}


def verify(pad: ScratchPad, document: Document) -> ScratchPad:
    """Check each result. One that rests on a failed result fails with it."""
    for name, calculation in pad["results"].items():
        failed = [p["name"] for p in calculation["points"] if p["name"] in faults_of(pad)]
        evidence = list(_evidence(pad, document, name))
        faults = _evaluation(pad, document, name).faults(calculation, evidence)
        fault = f"It rests on {failed[0]}." if failed else next(faults, "")
        pad = pad | {"checks": [*pad["checks"], Check(name=name, fault=fault)]}
    return pad


_WORK = {"gather": gather, "organize": organize, "calculate": calculate, "verify": verify}


def results_under(pad: ScratchPad, name: str) -> list[str]:
    """A result and the earlier ones that it rests on, earliest first."""
    needed = {name}
    for earlier, calculation in reversed(pad["results"].items()):
        if earlier in needed:
            needed.update(point["name"] for point in calculation["points"])
    return [earlier for earlier in pad["results"] if earlier in needed]


def _evaluation(pad: ScratchPad, document: Document, name: str) -> Evaluation:
    known = {point["name"]: point for point in pad["points"]}
    known |= {earlier: result_as_point(earlier, "", c) for earlier, c in pad["results"].items()}
    asked = formulas_of(pad)[name]
    question = questions_by_id(document)[asked["question"]]["question"] if asked["question"] else ""
    return Evaluation.of(asked, known, document["requests"], pad["today"], question)


def _evidence(pad: ScratchPad, document: Document, name: str) -> Iterator[Finding]:
    cited = [
        p["finding"] for used in results_under(pad, name) for p in pad["results"][used]["points"]
    ]
    yield from grounds(document, cited)
    if REQUEST in cited:
        yield request_finding(document)
