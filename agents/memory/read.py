"""The memory agent reads each search, and fetches what a reader asks to see as well."""

import asyncio
from collections.abc import Sequence

from agents.memory.look import Look
from agents.memory.record import file_reading
from agents.memory.related import related_lines
from nodes.run import Run
from nodes.state import Search
from prompts.read import Reading, ReadRequest
from research_core.document.agenda import pending, share_a_search, was_searched
from research_core.document.contents import conflict_on, findings_by_id, open_by_id, rejected_quotes
from research_core.document.edits import Edits
from research_core.document.questions import method_of, query_of, repeats
from research_core.errors import ResearchError
from research_core.limits import read_tokens
from research_core.pages import Passage
from research_core.passages import names_subject
from research_services.lookups.excerpts import Wanted
from research_services.lookups.more import more, offers_beside
from research_services.lookups.pages import page_offers

MOST_OTHERS = 2
FURTHER_READS = 2


async def read_searches(run: Run, searches: list[Search]) -> list[Look]:
    """Each round of reads is made at once, for all the searches."""
    sources = await run.sources()
    catalogue, rejected = await sources.catalogue(), rejected_quotes(run.document)
    used = {*run.turn["reply"], *(q for each in pending(run.document) for q in each["depends_on"])}
    looks = [
        Look(
            search,
            _request(run, search, searches),
            catalogue,
            read_tokens(run.settings),
            rejected,
            search["question"] not in used,
            bool(sources.services),
        )
        for search in searches
    ]
    await _read(run, [(look, look.show_first(_related(run, look))) for look in looks])
    for _ in range(FURTHER_READS):
        further = await asyncio.gather(*(_further_request(run, look, looks) for look in looks))
        await _read(run, [(look, [r]) for look, r in zip(looks, further, strict=True) if r])
    return looks


async def _read(run: Run, round_: list[tuple[Look, list[ReadRequest]]]) -> None:
    asked = [(look, request) for look, requests in round_ for request in requests]

    def objections(at: int, reading: Reading) -> list[str]:
        look, request = asked[at]
        if request.is_window or look.wants_more(reading):
            return []  # it is not filed as it stands
        edits = Edits(run.document, verdicts=run.model.verdicts)
        file_reading(edits, look, request, reading)
        return edits.objections()

    outcomes = iter(await run.model.ask_all([request for _, request in asked], objections))
    for look, requests in round_:
        look.take([(request, next(outcomes)) for request in requests])


async def _further_request(run: Run, look: Look, looks: list[Look]) -> ReadRequest | None:
    """Windows are put together. After a gap comes what the reader asked for, or the next best."""
    if not (reading := look.outcome.reply):
        return None
    if look.request.is_window:
        return look.show_more([])
    if not reading.gap and reading.verdict != "miss":
        return None
    passages = await _asked_for(run, look, reading)
    if reading.verdict == "miss" or passages:
        passages = [*_related(run, look, looks), *passages]
    question = look.request.question["question"]
    if reading.verdict == "miss" and look.unread and names_subject(question, look.unread[0]):
        passages += look.unread.pop(0)
    return look.show_more(passages) if look.unseen(passages) else None


async def _asked_for(run: Run, look: Look, reading: Reading) -> list[Passage]:
    if not (reading.gap and look.wants_more(reading)):
        return []
    question, sources = look.request.question, await run.sources()
    wanted = Wanted(query_of(question), method_of(question), "", look.tokens, run.context.vouched)
    taken = [offer for handle, offer in look.request.handles() if handle in reading.gap.open]
    try:
        async with asyncio.timeout(run.seconds_left()):
            passages, opened = await more(sources, wanted, taken, reading.gap.words)
        passages = look.unseen(passages)
        shown = [*passages, *look.shown]
        sections = await offers_beside(sources, shown)
    except (ResearchError, TimeoutError):  # a file or the time has gone; what was read still stands
        return []
    untaken = [o for o in look.offers if "address" in o and not o["is_link"] and o not in taken]
    links = [o for o in look.offers if o.get("is_link") and o not in taken and not opened]
    look.offers = [*sections, *page_offers(sources, wanted, opened, shown), *untaken, *links]
    look.has_opened_more |= bool(opened)
    return passages


def _related(run: Run, look: Look, looks: Sequence[Look] = ()) -> list[Passage]:
    """What other questions have found on the same subject, in this round of reads too."""
    beside = [passage for other in looks if other is not look for passage in other.found()]
    return related_lines(run.document, look.request.question, look.catalogue, beside)


def _request(run: Run, search: Search, searches: list[Search]) -> ReadRequest:
    """All but the passages."""
    document, findings, asked = run.document, findings_by_id(run.document), search["question"]
    conflict = conflict_on(document, asked)
    question = open_by_id(document)[asked]
    being_read = {search["question"] for search in searches}
    waiting = [
        other
        for other in pending(document)
        if other["id"] not in being_read and other["kind"] != "calculation" and not repeats(other)
    ]
    figures = [other for other in waiting if share_a_search(question, other)]
    others = [
        other
        for other in waiting
        if other.get("where") == question.get("where")
        and (other["depends_on"] == [asked] or was_searched(document, other))
    ]
    return ReadRequest(
        question=question,
        passages=[],
        request=document["requests"][-1],
        today=run.today,
        language=run.turn["language"],
        for_report=run.is_report,
        disputed=[findings[side]["content"] for side in conflict["findings"]] if conflict else [],
        lines_rejected=any(
            f["status"] == "withdrawn" and asked in f["related_questions"]
            for f in findings.values()
        ),
        is_the_reply=asked in run.turn["reply"],
        others=figures or others[:MOST_OTHERS],
    )
