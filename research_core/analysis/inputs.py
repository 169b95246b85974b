"""The findings that a calculation may use, with a tag on each figure for a model to point at."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from research_core.document.contents import (
    active_findings,
    answers,
    evidence_for,
    findings_about,
    findings_by_id,
    grounds,
    questions_by_id,
    quoted_finding,
    the_user,
    with_ancestors,
)
from research_core.document.records import Document, Finding, Question
from research_core.document.wording import name_of
from research_core.pages import Line
from research_core.pages.tables import NIL, is_row, placed_cells
from research_core.quantities.figures import Figure, figures_in
from research_core.quantities.numerals import notation_of
from research_core.quantities.periods import dates_in
from research_core.text.ranking import relevance

REQUEST = "request"  # stands for a finding's id until the user's words are filed as one
MOST_OTHERS = 6  # findings besides those of the questions that a calculation names
MOST_OTHERS_IF_NONE_NAMED = 30

_FOOTNOTE = re.compile(r"\[\d{1,3}\]")
_BEFORE_CHRIST = re.compile(r" BCE?\b")


@dataclass(frozen=True)
class Mention:
    """A figure, date or list item where it stands in a finding."""

    finding: Finding
    written: str
    end: int
    value: float | str
    figure: Figure | None = None
    column: int | None = None
    tag: str = ""


@dataclass(frozen=True)
class Input:
    context: str
    text: str
    mentions: list[Mention]

    def tagged(self) -> str:
        pieces, start = [], 0
        for mention in self.mentions:
            pieces += [self.text[start : mention.end], f"[{mention.tag}]"]
            start = mention.end
        return "".join([*pieces, self.text[start:]])


def inputs_for(document: Document, asked: Sequence[str]) -> list[Input]:
    """The likeliest first. The same document always gives the same tags."""
    questions = [questions_by_id(document)[question_id] for question_id in asked]
    found = [*_lists(document, questions), *map(_input, _findings(document, questions))]
    if not all(question["depends_on"] for question in questions):
        found.insert(0, _input(request_finding(document)))
    inputs, count = [], 0
    for each in found:
        tagged = [replace(m, tag=f"x{at}") for at, m in enumerate(each.mentions, count + 1)]
        count += len(tagged)
        inputs += [replace(each, mentions=tagged)] if tagged else []
    return inputs


def request_finding(document: Document) -> Finding:
    """The user's words as a quote, for a calculation on figures that they gave."""
    words = " ".join(document["requests"][-1].split())
    return quoted_finding(Line(text=words, context=""), the_user(None)) | {"id": REQUEST}


def _findings(document: Document, questions: list[Question]) -> list[Finding]:
    ancestors = with_ancestors(document, [question["id"] for question in questions])
    nearby = [finding["id"] for finding in findings_about(document, ancestors)]
    own_grounds = grounds(document, [*evidence_for(document, ancestors), *nearby])
    own = {finding["id"] for finding in own_grounds}
    rest = grounds(document, [f["id"] for f in active_findings(document) if f["id"] not in own])
    wording = " ".join(question["question"] for question in questions)
    scores = relevance(wording, [finding["content"] for finding in rest])
    best = sorted(
        (at for at in range(len(rest)) if scores[at] or not own), key=lambda a: -scores[a]
    )
    others = [rest[at] for at in best[: MOST_OTHERS if own else MOST_OTHERS_IF_NONE_NAMED]]
    distinct: dict[tuple[str, str], Finding] = {}
    for finding in [*own_grounds, *others]:
        if finding["status"] == "superseded":  # it cannot be cited, but what merged it can
            finding = finding | {"id": _successor(document, finding["id"])}
        distinct.setdefault((finding["quote"] or finding["id"], finding["context"]), finding)
    return list(distinct.values())


def _successor(document: Document, finding_id: str) -> str:
    for finding in document["findings"]:
        if finding["kind"] == "merged" and finding_id in finding["inputs"]:
            finding_id = finding["id"]
    return finding_id


def _lists(document: Document, questions: list[Question]) -> Iterator[Input]:
    """Answers that are lists of names, so that their items can be counted."""
    known, findings = answers(document), findings_by_id(document)
    for used in dict.fromkeys(used for question in questions for used in question["depends_on"]):
        names = [item["value"] for item in known.get(used, [])]
        if len(names) < 2 or any(f.start == 0 for name in names for f in figures_in(name)):
            continue
        evidence = [findings[cited] for cited in evidence_for(document, [used])]
        mentions, end = [], -2
        for name in names:
            end += len(name) + 2
            finding = next((f for f in evidence if name in f["quote"] + f["content"]), evidence[0])
            mentions.append(Mention(finding, name, end, name))
        yield Input("", "; ".join(names), mentions)


def _input(finding: Finding) -> Input:
    if calculation := finding.get("calculation"):
        text = f"{name_of(calculation)}: {calculation['shown']}"
        return Input("", text, [Mention(finding, calculation["shown"], len(text), "")])
    quote = finding["quote"]
    plain = _FOOTNOTE.sub(lambda mark: " " * len(mark[0]), quote)
    if not is_row(quote):
        return Input(finding["context"], quote, _mentions(finding, plain, 0, None))
    mentions = []
    for column, (start, text) in enumerate(placed_cells(plain)):
        if column and NIL.fullmatch(text):
            mentions.append(Mention(finding, text, start + len(text), 0.0, None, column))
        else:
            mentions += _mentions(finding, text, start, column)
    return Input(finding["context"], quote, mentions)


def _mentions(finding: Finding, text: str, offset: int, column: int | None) -> list[Mention]:
    dates = list(dates_in(text))
    found = [
        Mention(finding, text[date.start : date.end], offset + date.end, date.iso, None, column)
        for date in dates
        if date.year and not date.ambiguous
    ]
    for figure in figures_in(text, notation_of(f"{finding['context']}\n{finding['quote']}")):
        in_date = any(date.start < figure.end and figure.start < date.end for date in dates)
        if in_date or figure.kind in ("name", "date"):
            continue
        value, end = float(figure.value), figure.end
        if era := _BEFORE_CHRIST.match(text, end):
            value, end = -value, era.end()
        found.append(
            Mention(finding, text[figure.start : end], offset + end, value, figure, column)
        )
    return sorted(found, key=lambda mention: mention.end)
