"""Code turns a reading into operations: it copies the quotes, and checks what the model said."""

from agents.memory.completeness import shortfalls
from agents.memory.look import Look
from nodes.memory.closures import close_as_said
from prompts.read import Gap, Reading, ReadRequest, WiderReading
from research_core.document.contents import (
    answers,
    conflict_on,
    findings_by_id,
    grounds,
    open_by_id,
    twin_of,
)
from research_core.document.edits import UNSETTLED, Edits
from research_core.document.privacy import quotes_private_text
from research_core.document.records import Confidence, Method
from research_core.each.pointing import in_digits, lines_with
from research_core.quantities.figures import figures_in
from research_core.text.ranking import relevance
from research_core.text.terms import terms
from research_core.tracing.copying import YES_OR_NO, copied

MOST_SUGGESTIONS = 3
CONFIDENCE: dict[str, Confidence] = {
    "complete": "high",
    "partial": "medium",
    "conflict": "low",
    "miss": "low",
}


def file_reading(edits: Edits, look: Look, request: ReadRequest, reading: Reading) -> list[str]:
    """Draft the operations for one reading. Gives the findings of a new conflict, if any."""
    asked = request.question["id"]
    numbers = _pointed_at(request, reading)
    found = _file_quotes(edits, request, asked, numbers, CONFIDENCE[reading.verdict])
    if asked not in open_by_id(edits.document):  # another search of this batch answered it
        return []
    earlier = conflict_on(edits.document, asked)
    if reading.verdict == "conflict" and len(found) > 1 and not earlier:
        return found
    if reading.verdict != "miss" and not found:
        edits.refuse(", ".join(reading.answer), "Put the lines that say so in found, or say miss.")
    unread = shortfalls(look, request, reading)
    if look.is_for_the_writer:
        reading = reading.model_copy(update={"answer": _unchecked(edits, reading.answer, found)})
    if reading.verdict == "miss" or not found:
        _log_miss(edits, look, request, reading.gap, found)
    else:
        is_closed = reading.verdict == "complete" and close_as_said(
            edits, asked, reading.answer, found, unread, coverage=look.coverage()
        )
        if not is_closed and not earlier:
            _close_partial(edits, look, reading, found, unread)
    _file_others(edits, look, request, reading)
    if earlier and asked in open_by_id(edits.document):
        both_sides = list(dict.fromkeys([*earlier["findings"], *found]))
        edits.close(asked, [], both_sides, [UNSETTLED], coverage=look.coverage())
    return []


def _unchecked(edits: Edits, answer: list[str], found: list[str]) -> list[str]:
    """A writer works from the quotes, so a reader's own words are not worth a call to check."""
    cited = grounds(edits.document, found)
    quotes, values = [finding["quote"] for finding in cited], []
    for value in answer:
        if copied(value, cited):
            values.append(value)
        else:  # the nearest quote stands for it, or all of them if none is nearer than the rest
            scores = relevance(value, quotes)
            values += [q for q, score in zip(quotes, scores, strict=True) if score == max(scores)]
    return list(dict.fromkeys(values))


def _pointed_at(request: ReadRequest, reading: Reading) -> list[int]:
    """With the line that has an answer's very words, if the reader names none that does.

    In another source the same words may be said of anything, so there it must fit the question
    better than the reader's own lines do. A file's fields allow only a near one.
    """
    shown = dict(enumerate(request.lines(), 1))
    lines = {number: line["text"] for number, (line, _) in shown.items()}
    found = list(reading.found)
    named = [number for number in found if number in shown]
    sources = {shown[number][1]["address"] for number in named}
    for value in reading.answer if reading.verdict == "complete" else []:
        # The sentence before a quote can ground its figure, and must then be seen too.
        before = {n - 1: in_digits(lines[n - 1]) for n in named if n > 1}
        holding = lines_with(value, lines) or lines_with(value, before)
        is_by_chance = len(holding) > 1 and value.isdigit()  # as a count would be
        is_sought = terms(value) and value.lower() not in YES_OR_NO and not is_by_chance
        if holding and is_sought and set(holding).isdisjoint(named):
            rivals = [*named, *holding]
            scores = relevance(request.question["question"], [lines[n] for n in rivals])
            fit = dict(zip(rivals, scores, strict=True))
            best = max(holding, key=fit.__getitem__)
            if shown[best][1]["address"] in sources or all(fit[best] > fit[n] for n in named):
                found.append(best)
    return found


def _file_quotes(
    edits: Edits, request: ReadRequest, asked: str, numbers: list[int], confidence: Confidence
) -> list[str]:
    lines = request.lines()
    shown = [lines[number - 1] for number in dict.fromkeys(numbers) if 1 <= number <= len(lines)]
    found = [edits.quote(*line, asked, confidence) for line in shown]
    return list(dict.fromkeys(filter(None, found)))


def _close_partial(
    edits: Edits, look: Look, reading: Reading, found: list[str], unread: list[str]
) -> None:
    question, coverage = look.request.question, look.coverage()
    gap = reading.gap or Gap(verdict="partial", why="", method=None, ask=[], open=[], words=[])
    given = [question["question"]]
    limitation = edits.remark(gap.why, found, given) or "The sources answer this only in part."
    method = edits.remark(gap.method or "", found, given)
    if reading.verdict == "complete":
        limitation = "The answer that was read could not be traced to these quotes."
    elif close_as_said(
        edits, question["id"], reading.answer, found, [limitation, *unread], method, coverage
    ):
        scope = Method(where=question["where"]) if "where" in question else Method()
        for text in _suggestions(edits, look, gap):
            # A page must not be able to start a search, so these wait for the orchestrator's word.
            if not twin_of(edits.document, text, scope):
                draft = edits.draft_question(text, "lookup", question.get("section", ""), scope)
                edits.ask(draft | {"parked": True})
        return
    edits.close(question["id"], [], found, [limitation, *unread], method, coverage)


def _log_miss(
    edits: Edits, look: Look, request: ReadRequest, gap: Gap | None, found: list[str]
) -> None:
    # Text that is given may hold an address, so only the lines' figures are.
    figures = [figure.written for line, _ in request.lines() for figure in figures_in(line["text"])]
    seen = [request.question["question"], *figures]
    reason = edits.remark(gap.why, found, seen) if gap else ""
    findings = findings_by_id(edits.document)
    edits.log_unhelpful(
        request.question["id"],
        look.search["served_by"],
        reason or "The results do not answer it.",
        " ".join(findings[nearby]["content"] for nearby in found),
        _suggestions(edits, look, gap),
        look.coverage(),
    )


def _suggestions(edits: Edits, look: Look, gap: Gap | None) -> list[str]:
    asked = gap.ask[:MOST_SUGGESTIONS] if gap else []
    given = [*edits.document["requests"], look.request.question["question"]]
    return [
        text
        for text in asked
        if text.strip()
        and "{" not in text
        and not quotes_private_text(text, look.shown, given, look.is_beside_the_web)
    ]


def _file_others(edits: Edits, look: Look, request: ReadRequest, reading: Reading) -> None:
    known = answers(edits.document)
    # One line does not answer a question that is asked of each item of a list.
    offered = {
        other["id"]
        for other in request.others
        if all(len(known.get(used, [])) == 1 for used in other["depends_on"])
        and (reading.verdict == "complete" or request.question["id"] not in other["depends_on"])
    }
    for other in reading.also if isinstance(reading, WiderReading) else []:
        if other.id in offered and other.id in open_by_id(edits.document) and other.answer:
            found = _file_quotes(edits, request, other.id, other.found, "high")
            close_as_said(edits, other.id, other.answer, found, coverage=look.coverage())
