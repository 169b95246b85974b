"""The memory agent reads each search: one model call a batch of passages."""

from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from agents.memory.record import file_reading
from nodes.run import Run
from nodes.runtime.model_calls import Outcome
from nodes.state import Search
from prompts.read import Gap, Reading, ReadRequest
from research_core.document.agenda import pending, was_searched
from research_core.document.edits import Edits
from research_core.document.queries import conflict_on, findings_by_id, open_by_id, rejected_quotes
from research_core.document.questions import repeats
from research_core.pages import Passage
from research_core.passages import names_subject

MOST_OTHERS = 2
NOTHING_FOUND = Reading(
    found=[], answer=[], gap=Gap(verdict="miss", why="Nothing matched.", method=None, ask=[])
)


class Read(NamedTuple):
    request: ReadRequest
    outcome: Outcome[Reading]
    batch: int = 0


async def read_searches(run: Run, searches: list[Search]) -> list[Read]:
    """Read every first batch at once, then the second batch of each miss."""
    rejected = rejected_quotes(run.document)
    batches = [[_without(rejected, batch) for batch in s["batches"]] for s in searches]
    if run.is_report:  # a report's questions are broad, and the best line is not enough
        batches = [[list(chain(*both))] for both in batches]
    requests = [
        _request(run, search["question"], both[0] if both else [], searches)
        for search, both in zip(searches, batches, strict=True)
    ]
    reads = dict(enumerate(Read(request, Outcome(NOTHING_FOUND, None, 0)) for request in requests))
    reads |= await _read(run, {at: r for at, r in enumerate(requests) if r.passages})
    second_looks = {
        at: replace(request, passages=batches[at][1])
        for at, (request, outcome, _) in reads.items()
        if outcome.reply
        and outcome.reply.verdict == "miss"
        and len(batches[at]) > 1
        and names_subject(request.question["question"], batches[at][1])
    }
    for at, (request, outcome, _) in (await _read(run, second_looks)).items():
        # A second miss adds nothing, and the first may have found something nearby.
        if not outcome.reply or outcome.reply.verdict != "miss":
            reads[at] = Read(request, outcome, batch=1)
    return list(reads.values())


async def _read(run: Run, requests: dict[int, ReadRequest]) -> dict[int, Read]:
    ordered = list(requests.values())

    def objections(at: int, reading: Reading) -> list[str]:
        edits = Edits(run.document, verdicts=run.model.verdicts)
        file_reading(edits, ordered[at], reading, "")
        return edits.objections()

    outcomes = await run.model.ask_all(ordered, objections)
    return dict(zip(requests, map(Read, ordered, outcomes), strict=True))


def _request(run: Run, asked: str, passages: list[Passage], searches: list[Search]) -> ReadRequest:
    document, findings = run.document, findings_by_id(run.document)
    conflict = conflict_on(document, asked)
    being_read = {search["question"] for search in searches}
    others = [
        other
        for other in pending(document)
        if other["id"] not in being_read
        and other["kind"] != "calculation"
        and not repeats(other)
        and (other["depends_on"] == [asked] or was_searched(document, other))
    ]
    return ReadRequest(
        question=open_by_id(document)[asked],
        passages=passages,
        today=run.today,
        language=run.turn["language"],
        for_report=run.is_report,
        disputed=[findings[side]["content"] for side in conflict["findings"]] if conflict else [],
        lines_rejected=any(
            f["status"] == "withdrawn" and asked in f["related_questions"]
            for f in findings.values()
        ),
        others=others[:MOST_OTHERS],
    )


def _without(rejected: set[tuple[str, str]], batch: list[Passage]) -> list[Passage]:
    passages = []
    for passage in batch:
        address = passage["source"]["address"]
        if lines := [line for line in passage["lines"] if (line["text"], address) not in rejected]:
            passages.append(passage | {"lines": lines})
    return passages
