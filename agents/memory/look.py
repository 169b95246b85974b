"""One question's reading so far: what its reader was shown, and what it made of that."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from nodes.runtime.model_calls import Outcome
from nodes.state import Search
from prompts.read import Gap, Reading, ReadRequest
from research_core.catalogue import Catalogue
from research_core.document.places import looks_in_files
from research_core.document.records import Covered
from research_core.pages import Passage
from research_core.passages import passage_tokens
from research_core.passages.excerpts import windows

Read = tuple[ReadRequest, Outcome[Reading]]
NOTHING_FOUND = Reading(
    found=[],
    answer=[],
    gathered=False,
    gap=Gap(verdict="miss", why="Nothing matched.", method=None, ask=[], open=[], words=[]),
)


@dataclass(eq=False)
class Look:
    search: Search
    request: ReadRequest  # the latest, to which `outcome` is the reply
    catalogue: Catalogue
    tokens: int  # of one read
    rejected: set[tuple[str, str]]  # by text and address
    is_for_the_writer: bool  # alone: its answer is not printed or filled in
    is_beside_the_web: bool

    def __post_init__(self) -> None:
        search, request, catalogue = self.search, self.request, self.catalogue
        self.outcome: Outcome[Reading] = Outcome(NOTHING_FOUND, None, 0)
        self.offers = search.get("offers", [])
        self.shown: list[Passage] = []
        self.unread = list(search["batches"])
        self.repairs = 0
        self.has_opened_more = False  # pages beyond those that the search gave
        self.was_clipped = False  # so it saw less than `shown`
        self._seen: set[tuple[str, str, str, str]] = set()
        self._has_files = bool(catalogue.files) and looks_in_files(request.question)
        where = request.question.get("where", [])
        self._scope = catalogue.within(where) if self._has_files else []
        self.unreadable = catalogue.unreadable_within(where) if self._has_files else []

    def show_first(self, related: list[Passage]) -> list[ReadRequest]:
        if self.search.get("is_all") and len(self.unread) > 1:
            batches, self.unread = self.unread, []
            window = replace(self.request, others=(), is_window=True, windows=len(batches))
            return [replace(window, passages=self._show(batch)) for batch in batches]
        first = self.unread.pop(0) if self.unread else []
        passages = self._show([*first, *related])
        return [self._with(passages)] if passages else []

    def show_more(self, passages: list[Passage]) -> ReadRequest | None:
        """The lines found so far stay in sight, so that one answer can rest on both."""
        kept = self.found()
        room = max(self.tokens - sum(map(passage_tokens, kept)), self.tokens // 2)
        new = windows(self.unseen(passages), room)
        return self._with([*kept, *self._show(new[0] if new else [])])

    def take(self, reads: Sequence[Read]) -> None:
        self.repairs += sum(outcome.repaired for _, outcome in reads)
        self.was_clipped |= any(replace(read, room=o.room).is_clipped() for read, o in reads)
        if not reads:
            return
        if not reads[0][0].is_window:
            ((request, outcome),) = reads
            # A second miss adds nothing, and the first may have found something nearby.
            is_worse = outcome.reply and not outcome.reply.found and self.found()
            if not outcome.reply:
                self.unread.insert(0, request.passages)
            if not is_worse:
                self.request, self.outcome = request, self._with_first_reason(outcome)
        elif failed := [read for read in reads if not read[1].reply]:
            self.unread = [_found_in(reads), *(request.passages for request, _ in failed)]
            self.request, self.outcome = failed[0]
        else:
            self._join(reads)

    def found(self) -> list[Passage]:
        return _found_in([(self.request, self.outcome)])

    def unseen(self, passages: Iterable[Passage]) -> list[Passage]:
        """Less the lines that it was shown, and those that the user has rejected."""
        fresh, seen = [], set(self._seen)
        for passage in passages:
            address = passage["source"]["address"]
            keyed = zip(_keys(passage), passage["lines"], strict=True)
            lines = [
                line
                for key, line in keyed
                if key not in seen and (line["text"], address) not in self.rejected
            ]
            seen.update(_keys(passage))
            fresh += [passage | {"lines": lines}] if lines else []
        return fresh

    def wants_more(self, reading: Reading) -> bool:
        gap = reading.gap
        if self.saw_all():  # only a link can lead further
            return bool(gap and gap.open and self.request.offers)
        return bool(gap and (gap.open or (gap.words and self._has_files)))

    def coverage(self) -> Covered | None:
        if not self._has_files:
            return None
        sections: dict[str, set[int]] = {}
        for passage in self.shown:
            whole = sections.setdefault(passage["source"]["address"], set())
            if "number" in passage and not passage.get("is_part"):
                whole.add(passage["number"])
        is_all = self.search.get("is_all") and not self.request.question.get("part")
        coverage = Covered(scope=len(self._scope) + len(self.unreadable), whole=[], part=[])
        for file in (file for file in self._scope if file.address in sections):
            is_whole = is_all or len(sections[file.address]) >= file.sections
            is_whole = is_whole and not self.was_clipped
            (coverage["whole"] if is_whole else coverage["part"]).append(file.path)
        return coverage

    def saw_all(self) -> bool:
        """Whether it was shown all of its scope. A search of the web has no end."""
        if self.has_opened_more or self.was_clipped:
            return False
        if self.search.get("is_all"):
            return True
        coverage = self.coverage()
        only_files = self.search["served_by"] == "files"
        return bool(coverage and only_files and len(coverage["whole"]) == len(self._scope))

    def _with_first_reason(self, outcome: Outcome[Reading]) -> Outcome[Reading]:
        """The best sections were read first, so their lack says more than that of later ones."""
        first, reply = self.outcome.reply, outcome.reply
        if (
            first is NOTHING_FOUND
            or not (first and first.gap and reply and reply.gap)
            or reply.found
        ):
            return outcome
        gap = reply.gap.model_copy(update={"why": first.gap.why})
        return replace(outcome, reply=reply.model_copy(update={"gap": gap}))

    def _show(self, passages: list[Passage]) -> list[Passage]:
        passages = self.unseen(passages)
        self._seen.update(chain.from_iterable(map(_keys, passages)))
        self.shown += passages
        return passages

    def _with(self, passages: list[Passage]) -> ReadRequest:
        request = replace(self.request, passages=passages, is_window=False, saw_all=self.saw_all())
        if request.saw_all:
            links = [offer for offer in self.offers if offer.get("is_link")]
            return replace(request, offers=links, unshown="")
        sections = {(p["source"]["address"], p["number"]) for p in self.shown if "number" in p}
        matching = self.search.get("matching", 0)
        part = f"{len(sections)} of {matching} matching sections"
        unshown = part if matching > len(sections) else ""
        return replace(request, offers=self.offers, unshown=unshown)

    def _join(self, reads: Sequence[Read]) -> None:
        """The windows' lines as one read. If they fit one, a last read makes the answer of them."""
        passages = _found_in(reads)
        replies = [outcome.reply for _, outcome in reads if outcome.reply and outcome.reply.found]
        if not passages:
            self.request, self.outcome = replace(reads[0][0], is_window=False), reads[0][1]
            return
        lines = list(range(1, sum(len(passage["lines"]) for passage in passages) + 1))
        answer = list(dict.fromkeys(value for reply in replies for value in reply.answer))
        is_settled = len(replies) == 1 and not replies[0].gap
        fits = sum(map(passage_tokens, passages)) <= self.tokens
        self.request = replace(self._with(passages), is_window=fits and not is_settled)
        joined = Reading(found=lines, answer=answer, gathered=True, gap=None)
        self.outcome = Outcome(joined, None, 0)


def _keys(passage: Passage) -> list[tuple[str, str, str, str]]:
    place = passage["source"]["address"], passage["source"]["locator"]
    return [
        (*place, line["text"], f"{line['context']}{line.get('row')}") for line in passage["lines"]
    ]


def _found_in(reads: Iterable[Read]) -> list[Passage]:
    return [
        passage
        for request, outcome in reads
        if outcome.reply
        for passage in request.only(outcome.reply.found)
    ]
