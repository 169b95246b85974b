"""Code turns a reading into operations: it copies the quotes, and checks what the model said."""

from nodes.memory.closures import YES_OR_NO, close_as_said
from prompts.read import Fact, Gap, Reading, ReadRequest, WiderReading
from research_core.document.edits import UNSETTLED, Edits
from research_core.document.queries import answers, conflict_on, findings_by_id, open_by_id, twin_of
from research_core.document.records import Confidence, Document
from research_core.document.rules import question_faults
from research_core.pages import Line
from research_core.quantities.figures import figures_in
from research_core.text.terms import is_foreign, terms, words
from research_core.tracing.addresses import stray_references

MOST_SUGGESTIONS = 3
TABLE_CUT = (
    "More rows of the table match than could be read, "
    "so a count, sum or ranking covers only some of them."
)
CONFIDENCE: dict[str, Confidence] = {
    "complete": "high",
    "partial": "medium",
    "conflict": "low",
    "miss": "low",
}


def file_reading(edits: Edits, request: ReadRequest, reading: Reading, source: str) -> list[str]:
    """Draft the operations for one reading. Gives the findings of a new conflict, if any."""
    asked = request.question["id"]
    found = _file_facts(
        edits, request, asked, _pointed_at(request, reading), CONFIDENCE[reading.verdict]
    )
    if asked not in open_by_id(edits.document):  # another search of this batch answered it
        return []
    earlier = conflict_on(edits.document, asked)
    if reading.verdict == "conflict" and len(found) > 1 and not earlier:
        return found
    if reading.verdict != "miss" and not found:
        edits.refuse(", ".join(reading.answer), "Put the lines that say so in found, or say miss.")
    if reading.verdict == "miss" or not found:
        _log_miss(edits, request, reading.gap, found, source)
    elif reading.verdict == "complete" and _close_complete(edits, request, reading.answer, found):
        _file_others(edits, request, reading)
    elif not earlier:
        _close_partial(edits, request, reading, found)
    if earlier and asked in open_by_id(edits.document):
        edits.close(asked, [], list(dict.fromkeys([*earlier["findings"], *found])), [UNSETTLED])
    return []


def _pointed_at(request: ReadRequest, reading: Reading) -> list[Fact]:
    """Weak models find the answer and miscount the lines, so code looks for its very words."""
    lines = [f" {' '.join(words(line['text']))} " for line, _ in request.lines()]
    facts = list(reading.found)
    for value in reading.answer if reading.verdict == "complete" else []:
        wording = f" {' '.join(words(value))} "
        holding = [number for number, line in enumerate(lines, 1) if wording in line]
        is_telling = len(holding) == 1 and value.lower() not in YES_OR_NO and terms(value)
        if is_telling and holding[0] not in [fact.line for fact in facts]:
            facts.append(Fact(line=holding[0], fact=None))
    return facts


def _restates(request: ReadRequest, fact: str, line: Line) -> bool:
    """Whether a fact is a sentence about its line. A translation cannot be told from another."""
    said, around = set(terms(fact)), set(terms(f"{line['text']} {line['context']}"))
    if request.language != "en" or is_foreign(line["text"], fact):
        return True
    return len(said) > 1 and 3 * len(said & around) >= len(said)


def _close_complete(
    edits: Edits, request: ReadRequest, answer: list[str], found: list[str]
) -> bool:
    findings = findings_by_id(edits.document)
    quotes = {findings[finding_id]["quote"] for finding_id in found}
    rests_on_cut_table = any(
        passage.get("is_cut") and quotes.intersection(line["text"] for line in passage["lines"])
        for passage in request.passages
    )
    limitations = [TABLE_CUT] if rests_on_cut_table else []
    return close_as_said(
        edits, request.language, request.question["id"], answer, found, limitations
    )


def _file_facts(
    edits: Edits, request: ReadRequest, asked: str, facts: list[Fact], confidence: Confidence
) -> list[str]:
    lines, found = request.lines(), []
    for fact in facts:
        if not 1 <= fact.line <= len(lines):
            edits.refuse(fact.fact or "", f"There is no line {fact.line}.")
            continue
        line, source = lines[fact.line - 1]
        content = fact.fact if fact.fact and _restates(request, fact.fact, line) else line["text"]
        filed = edits.quote(content, line, source, asked, confidence)
        if not filed and not stray_references(line["text"], [line["text"]], []):
            # The line may be good evidence even though the model misreported it.
            filed = edits.quote(line["text"], line, source, asked, "low")
        if filed:
            found.append(filed)
    return list(dict.fromkeys(found))


def _close_partial(edits: Edits, request: ReadRequest, reading: Reading, found: list[str]) -> None:
    question = request.question
    gap, given = (
        reading.gap or Gap(verdict="partial", why="", method=None, ask=[]),
        [question["question"]],
    )
    limitation = edits.traced(gap.why, found, given) or "The sources answer this only in part."
    method = edits.traced(gap.method or "", found, given)
    if reading.verdict == "complete":
        limitation = "The answer that was read could not be traced to these quotes."
    elif close_as_said(
        edits, request.language, question["id"], reading.answer, found, [limitation], method
    ):
        for text in _suggestions(edits.document, gap):
            # A page must not be able to start a search, so these wait for the orchestrator's word.
            if not twin_of(edits.document, text):
                draft = edits.draft_question(text, "lookup", question.get("section", ""))
                edits.ask(draft | {"parked": True})
        return
    edits.close(question["id"], [], found, [limitation], method)


def _log_miss(
    edits: Edits, request: ReadRequest, gap: Gap | None, found: list[str], source: str
) -> None:
    # Text that is given may hold an address, so only the lines' figures are.
    figures = [figure.written for line, _ in request.lines() for figure in figures_in(line["text"])]
    seen = [request.question["question"], *figures]
    reason = edits.traced(gap.why, found, seen) if gap else ""
    findings = findings_by_id(edits.document)
    edits.log_unhelpful(
        request.question["id"],
        source,
        reason or "The results do not answer it.",
        " ".join(findings[nearby]["content"] for nearby in found),
        _suggestions(edits.document, gap),
    )


def _suggestions(document: Document, gap: Gap | None) -> list[str]:
    return [
        text
        for text in (gap.ask[:MOST_SUGGESTIONS] if gap else [])
        if text.strip() and "{" not in text and not question_faults(document, text)
    ]


def _file_others(edits: Edits, request: ReadRequest, reading: Reading) -> None:
    known = answers(edits.document)
    # One line does not answer a question that is asked of each item of a list.
    offered = {
        other["id"]
        for other in request.others
        if all(len(known.get(used, [])) == 1 for used in other["depends_on"])
    }
    for other in reading.also if isinstance(reading, WiderReading) else []:
        if other.id in offered and other.id in open_by_id(edits.document) and other.answer:
            found = _file_facts(edits, request, other.id, other.found, "high")
            close_as_said(edits, request.language, other.id, other.answer, found)
