"""What a model is shown: numbered lines, and the document and conversation cut to fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise, takewhile
from operator import eq

from research_core.document.contents import (
    CONFIDENCE_RANK,
    active_findings,
    asked_this_turn,
    current_turn,
    evidence_for,
    findings_by_id,
    missed_this_turn,
    questions_by_id,
)
from research_core.document.questions import goes_through_files, query_of, with_scope
from research_core.document.records import Document, Finding, Item, Question, UnhelpfulSearch
from research_core.document.wording import own_words, setting_of
from research_core.each.gists import gists
from research_core.limits import estimate_tokens
from research_core.pages import Passage
from research_core.pages.prose import GOES_ON, speaker_of
from research_core.text.ranking import relevance

WHOLE_MESSAGES = 10  # the latest ones; older ones are summarised
THIS_TURN = 3.0  # outweighs any sum of relevance, recency and confidence
_NEAR = 6  # rows, for the foot of the page before


@dataclass(frozen=True)
class Weighted:
    text: str
    weight: float
    under: str = ""  # a heading, printed once for entries in a row that share it


def clip(text: str, tokens: int, *, whole_lines: bool = False) -> str:
    size = estimate_tokens(text)
    if size <= max(0, tokens):
        return text
    kept = text[: max(0, len(text) * tokens // size - 1)]
    return kept.rpartition("\n")[0] if whole_lines else kept + "…"


def numbered(passages: Sequence[Passage]) -> str:
    """What stands above a line is said once, even if it is also a line itself."""
    rows, number, last_label, last_heading, last_line = [], 0, "", "", ""
    for passage in passages:
        label, first = _label(passage), passage["lines"][0]
        above = first["context"].splitlines()
        follows = label == last_label and any(row.endswith(last_line) for row in above[1:])
        if label != last_label:
            rows.append(f"# {label}")
        elif passage.get("is_part") and not follows:
            rows.append("...")
        heading = passage.get("heading", "")
        if heading not in label and heading != last_heading:
            rows.append(f"## {heading}")
        said = (last_line if follows else "", first["text"])
        rows += [row for row in passage["header"].splitlines() if row not in said]
        if not (follows or passage["header"]) and above[1:] and above[-1] != heading:
            rows += _lead(above[-1], first["text"], rows[-_NEAR:])
        for line in passage["lines"]:
            number += 1
            rows.append(f"{number} {line['text']}")
        if passage.get("is_cut"):
            rows.append("(More rows of this table match, and are not shown.)")
        last_label, last_heading, last_line = label, heading or first["text"], line["text"]
    return "\n".join(rows)


def _label(passage: Passage) -> str:
    title, locator, date = (source := passage["source"])["title"], source["locator"], source["date"]
    is_titled = title == locator or title.endswith(f": {locator}")
    return " | ".join(filter(None, [title, "" if is_titled else locator, date]))


def _lead(before: str, line: str, near: list[str]) -> list[str]:
    """Who is speaking, or how the sentence began on the page before."""
    if speaker_of(line):
        return []
    if before.endswith(GOES_ON):
        start = before.removesuffix(f" {GOES_ON}")
        return [] if any(row.endswith(start) for row in near) else [before]
    return [speaker + GOES_ON] if (speaker := speaker_of(before)) else []


def fitting(rows: Sequence[Weighted], room: int) -> list[Weighted]:
    """The weightiest rows that fit, in their given order."""
    groups = [at for at, (_, group) in enumerate(groupby(rows, _under)) for _ in group]
    kept, headed = [], set()
    for at in sorted(range(len(rows)), key=lambda at: -rows[at].weight):
        heading = "" if groups[at] in headed else rows[at].under
        if (size := estimate_tokens(f"{heading} {rows[at].text}") + 1) <= room:
            room -= size
            headed.add(groups[at])
            kept.append(at)
        elif room < 20:
            break
    return [rows[at] for at in sorted(kept)]


def shown(rows: Sequence[Weighted], room: int) -> str:
    kept, lines = fitting(rows, room), []
    for before, row in pairwise([Weighted("", 0), *kept]):
        lines += [*_new_headings(before, row), row.text]
    if len(kept) < len(rows):
        lines.append(f"({len(rows) - len(kept)} more entries do not fit here.)")
    return "\n".join(filter(None, lines))


def _new_headings(before: Weighted, row: Weighted) -> list[str]:
    """Less those that it shares with the entry before, and a sentence that is that entry."""
    above, own = before.under.splitlines(), row.under.splitlines()
    shared = sum(1 for _ in takewhile(bool, map(eq, above, own)))
    new = own[shared:] or (own if own != above else [])
    return [line for line in new if line != before.text.partition(" ")[2]]


def _under(row: Weighted) -> str:
    return row.under


def document_view(document: Document, room: int) -> str:
    """All of the document; past the budget, open questions and what matters most."""
    focus = " ".join([*document["requests"][-1:], *(q["question"] for q in _open_now(document))])
    questions = list(questions_by_id(document).values())
    findings = [finding for finding in active_findings(document) if not finding.get("in_table")]
    rows = [
        *question_rows(document, questions, focus),
        *finding_rows(document, findings, focus),
        *(
            Weighted(_unhelpful_text(search), THIS_TURN + 2)
            for search in missed_this_turn(document)
        ),
    ]
    return shown(rows, room)


def question_rows(document: Document, questions: Sequence[Question], focus: str) -> list[Weighted]:
    states = {q["id"]: _open_state(q) for q in document["open_questions"]}
    findings = findings_by_id(document)
    for complete in document["closed_questions_complete"]:
        evidence = [findings[cited] for cited in complete["evidence"]]
        states[complete["id"]] = f"= {_answer(complete['answer'], complete['items'], evidence)}"
    for partial in document["closed_questions_partial"]:
        evidence = [findings[cited] for cited in partial["available_evidence"]]
        answer = _answer(partial["partial_answer"], partial["items"], evidence)
        states[partial["id"]] = f"partial: {answer} ({' '.join(partial['limitations'])})"
    urgent = {question["id"] for question in _open_now(document)}
    matches = _scaled(relevance(focus, [question["question"] for question in questions]))
    turn = current_turn(document)
    return [
        Weighted(
            f"{q['id']} {clip(_asks(q), 300 if goes_through_files(q) else 150)} {states[q['id']]}",
            3 * THIS_TURN if q["id"] in urgent else 1 + match + (q["turn"] == turn) * THIS_TURN,
        )
        for q, match in zip(questions, matches, strict=True)
    ]


def finding_rows(document: Document, findings: Sequence[Finding], focus: str) -> list[Weighted]:
    """Weighted by relevance, recency and confidence, with this turn's evidence ahead."""
    evidence = set(evidence_for(document, [q["id"] for q in asked_this_turn(document)]))
    disputed = {finding for conflict in document["conflicts"] for finding in conflict["findings"]}
    read = gists(document)
    shown_as = [read.get(f["id"]) or (own_words(f), setting_of(f)) for f in findings]
    matches = _scaled(relevance(focus, [f"{setting} {text}" for text, setting in shown_as]))
    return [
        Weighted(
            f"{finding['id']} {clip(text, 400)}"
            + (" (disputed)" if finding["id"] in disputed else ""),
            1.5 * matches[at]
            + 0.5 * (at + 1) / len(findings)
            + 0.25 * CONFIDENCE_RANK[finding["confidence"]]
            + (finding["id"] in evidence) * THIS_TURN,
            clip(setting, 300) or "#",
        )
        for at, (finding, (text, setting)) in enumerate(zip(findings, shown_as, strict=True))
    ]


def conversation_view(summaries: Sequence[str], messages: Sequence[str], room: int) -> str:
    """Newest messages matter most. One too long to leave room for others is cut."""
    rows = [Weighted(f"Earlier: {clip(text, room // 8)}", -WHOLE_MESSAGES) for text in summaries]
    for at, text in enumerate(messages):
        age = len(messages) - at - 1
        rows.append(Weighted(clip(text, room // 3 if age < WHOLE_MESSAGES else 30), -age))
    return shown(rows, room)


def _answer(text: str, items: Sequence[Item], evidence: Sequence[Finding]) -> str:
    """Whole quotes are shown as findings anyway."""
    values = {item["value"] for item in items}
    if not values or not values <= {finding["quote"] for finding in evidence}:
        return clip(text, 200)
    return "see " + " ".join(finding["id"] for finding in evidence if finding["quote"] in values)


def _asks(question: Question) -> str:
    """A later plan has to name a table's files and fields to add to them."""
    wording = question["question"]
    return with_scope(wording, question) if goes_through_files(question) else wording


def _unhelpful_text(search: UnhelpfulSearch) -> str:
    ideas = "".join(f' Could try "{query}".' for query in search["potential_followups"])
    searched = search.get("searched", search["query"])
    read = search.get("coverage")
    in_full = ", read in full" if read and len(read["whole"]) == read["scope"] else ""
    return f'Unhelpful search "{searched}"{in_full}: {search["reason"]}{ideas}'


def _open_now(document: Document) -> list[Question]:
    return [q for q in document["open_questions"] if q["turn"] == current_turn(document)]


def _open_state(question: Question) -> str:
    if question.get("parked"):
        return "(not taken up)"
    return f'(open; searched as "{query_of(question)}")' if "query" in question else "(open)"


def _scaled(scores: list[float]) -> list[float]:
    best = max(scores, default=0)
    return [score / best if best else 0 for score in scores]
