"""What earlier threads found, kept for each user in a LangGraph store."""

import asyncio
import math
from collections.abc import Callable, Coroutine
from datetime import UTC, datetime
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from langgraph.store.base import BaseStore

from research_core.document.library_entries import Entry, bare_entry, is_from_web, worth_keeping
from research_core.document.questions import same_wording_key, with_scope
from research_core.document.records import Document, Finding, Question
from research_core.document.tables import FieldTable
from research_core.each.filing import FileRead
from research_core.each.remembered import fields_worth_keeping, lasts, reads_from
from research_core.errors import ResearchError, WrongCall
from research_core.settings import Settings
from research_core.text.plain import plain_text
from research_core.text.ranking import relevance
from research_core.text.terms import terms
from research_services.library.access import Access, age, today
from research_services.library.stored import FORMAT_VERSION, Record, StoredEntries, Stub, digest
from research_services.notices import notify_once

MAX_TERMS = 32  # of a question or a request
MAX_CANDIDATES = 200  # loaded and checked for one recall
MAX_FIELDS = 12  # that a plan is shown
MAX_NOTES = 20  # every plan reads them all
MAX_NOTE_CHARACTERS = 300
_TRUST = {"high": 1.0, "medium": 0.85, "low": 0.7}
P = ParamSpec("P")
T = TypeVar("T")
Work = Callable[P, Coroutine[Any, Any, T]]


class DamagedLibrary(ResearchError):
    """Raised by a store whose file cannot be read."""


def if_damaged(instead: Any) -> Callable[[Work[P, T]], Work[P, T]]:
    """The library only saves work, so the method tells the run's watcher, and returns `instead`."""

    def decorate(method: Work[P, T]) -> Work[P, T]:
        @wraps(method)
        async def guarded(*arguments: P.args, **options: P.kwargs) -> Any:
            try:
                return await method(*arguments, **options)
            except DamagedLibrary as error:
                notify_once(f"Going on without the library. {error}")
                return instead

        return guarded

    return decorate


class Library:
    """`settings` says which sources this run may use, and so which entries."""

    def __init__(self, store: BaseStore, user: str, settings: Settings) -> None:
        self._stored = StoredEntries(store, user)
        self._settings = settings

    @if_damaged(None)
    async def keep(self, document: Document, turn: int, thread: str) -> None:
        """Store the turn's answers, fields and misses. Doing so twice changes nothing."""
        access = Access(self._settings)
        entries = worth_keeping(document, turn, thread)
        entries += fields_worth_keeping(document, turn, thread)
        if entries and await self.is_imported(thread):
            return
        kinds = {entry["kind"] for entry in entries}
        scopes = {kind: await asyncio.to_thread(access.scope, kind) for kind in kinds}
        records = {
            record["entry"]["id"]: record
            for record in (_record(each, access.origins, scopes[each["kind"]]) for each in entries)
        }
        # What this thread once answered and has since reopened is no longer its answer.
        unsettled = (*document["open_questions"], *document["closed_questions_partial"])
        doubted = [_id("answer", with_scope(q["question"], q), thread) for q in unsettled]
        await self._stored.replace([*doubted, *records], list(records.values()))

    @if_damaged([])
    async def recall(self, text: str, limit: int = 5) -> list[Entry]:
        """The usable entries that best match `text`, one for each wording."""
        if self._settings.fresh:
            return []
        access = Access(self._settings)
        cards, counts = await self._stored.cards(_terms(text))
        scores = {
            key: _score(card, counts) for key, card in cards.items() if access.may_allow(card)
        }
        ranked = sorted((key for key in scores if scores[key]), key=lambda key: (-scores[key], key))
        best: dict[tuple[str, str], Entry] = {}
        for start in range(0, min(len(ranked), MAX_CANDIDATES), 20):
            for record in await self._usable(ranked[start : start + 20], access):
                best.setdefault((record["entry"]["kind"], record["wording"]), record["entry"])
            if len(best) >= limit:
                break
        return list(best.values())[:limit]

    @if_damaged([])
    async def fields(self) -> list[Entry]:
        """The latest that were read from this run's files, without their cells."""
        if self._settings.fresh or not self._settings.docs:
            return []
        records = await asyncio.to_thread(
            Access(self._settings).allowed, await self._stored.records("fields")
        )
        latest = {record["wording"]: record["entry"] for record in _newest_first(records)}
        return list(latest.values())[:MAX_FIELDS]

    @if_damaged([])
    async def cells_for(self, document: Document, table: FieldTable) -> list[FileRead]:
        """What earlier threads read from the same files for fields of the same wording."""
        if self._settings.fresh or not lasts(document, table):
            return []
        wordings = map(same_wording_key, table["fields"])
        ids = [id for wording in wordings for id in await self._stored.ids("wording", wording)]
        records = _newest_first(await self._usable(ids, Access(self._settings)))
        return reads_from(table, [r["entry"] for r in records if r["entry"]["kind"] == "field"])

    @if_damaged(None)
    async def answer_to(self, question: Question) -> Entry | None:
        """The newest usable answer to a question with the same wording."""
        if self._settings.fresh or question["kind"] == "calculation":
            return None
        ids = await self._stored.ids(
            "wording", same_wording_key(with_scope(question["question"], question))
        )
        entries = [record["entry"] for record in await self._usable(ids, Access(self._settings))]
        answers = [
            entry
            for entry in entries
            if entry["kind"] == "answer"
            and not (question["kind"] == "latest" and any(map(is_from_web, entry["findings"])))
        ]
        return max(answers, key=_newest_and_surest, default=None)

    @if_damaged(None)
    async def reject(self, finding: Finding) -> None:
        """Never reuse this quote from this address, whichever thread stored it or will."""
        if finding["source"]:
            await self._stored.mark_rejected(_quote_key(finding))

    async def mark_imported(self, thread: str) -> None:
        """Keep nothing from it: its quotes are unchecked, and later answers can rest on them."""
        await self._stored.mark_imported(thread, True)

    async def is_imported(self, thread: str) -> bool:
        return await self._stored.is_imported(thread)

    @if_damaged([])
    async def notes(self) -> list[str]:
        """The user's standing notes, oldest first."""
        records = sorted(await self._stored.records("notes"), key=lambda record: record["kept"])
        return [record["entry"]["question"] for record in records]

    async def add_note(self, text: str) -> str:
        """Returns the note's id."""
        text = plain_text(text)
        if not 0 < len(text) <= MAX_NOTE_CHARACTERS:
            raise WrongCall(f"Write a note of 1 to {MAX_NOTE_CHARACTERS} characters.")
        notes = await self.notes()
        if text not in notes and len(notes) >= MAX_NOTES:
            raise WrongCall(f"The library holds at most {MAX_NOTES} notes; forget one first.")
        record = _record(bare_entry("note", text, str(today())), set(), "")
        await self._stored.replace([], [record])
        return record["entry"]["id"]

    async def entries(self, query: str = "") -> list[Entry]:
        """All that is held, usable or not: newest first, or what matches `query`, best first."""
        entries = [record["entry"] for record in _newest_first(await self._stored.records())]
        if not query.strip():
            return entries
        texts = [f"{entry['question']} {entry['answer']}" for entry in entries]
        scored = zip(await asyncio.to_thread(relevance, query, texts), entries, strict=True)
        return [entry for score, entry in sorted(scored, key=lambda pair: -pair[0]) if score]

    async def forget(self, id: str) -> bool:
        return id.isalnum() and await self._stored.replace([id]) > 0

    @if_damaged(None)
    async def forget_thread(self, thread: str) -> None:
        await self._stored.replace(await self._stored.ids("thread", thread))
        await self._stored.mark_imported(thread, False)

    async def forget_all(self) -> None:
        await self._stored.clear()

    async def _usable(self, ids: list[str], access: Access) -> list[Record]:
        allowed = await asyncio.to_thread(access.allowed, await self._stored.get(ids))
        quotes = [set(map(_quote_key, record["entry"]["findings"])) for record in allowed]
        rejected = await self._stored.rejected(set().union(*quotes))
        return [record for record, keys in zip(allowed, quotes, strict=True) if not keys & rejected]


def _newest_first(records: list[Record]) -> list[Record]:
    return sorted(records, key=lambda record: record["kept"], reverse=True)


def _id(kind: str, question: str, thread: str) -> str:
    wording = question if kind == "note" else same_wording_key(question)
    return digest(kind, wording, thread)[:12]


def _record(entry: Entry, searched: set[str], scope: str) -> Record:
    cited = {finding["source"]["origin"] for finding in entry["findings"] if finding["source"]}
    return Record(
        format_version=FORMAT_VERSION,
        entry={**entry, "id": _id(entry["kind"], entry["question"], entry["thread"])},
        card=Stub(
            terms=_terms(entry["question"]),
            origins=sorted(cited or searched),
            day=entry["day"],
            confidence=entry["confidence"],
        ),
        wording=same_wording_key(entry["question"]),
        scope=scope,
        kept=datetime.now(UTC).isoformat(),
    )


def _terms(text: str) -> list[str]:
    return list(dict.fromkeys(terms(text)))[:MAX_TERMS]


def _score(card: Stub, counts: dict[str, int]) -> float:
    """Relevance first: recency and confidence only order entries that match about equally."""
    shared = [term for term in card["terms"] if term in counts]
    coverage = len(shared) / len(card["terms"])
    if len(shared) < 2 and coverage < 0.5 and len(counts) > 1:
        return 0.0
    rarity = sum(1 / math.log2(2 + counts[term]) for term in shared)
    recency = 0.7 + 0.3 * math.exp2(-max(age(card["day"]), 0) / 7)
    return rarity * coverage**2 * recency * _TRUST[card["confidence"]]


def _newest_and_surest(entry: Entry) -> tuple[str, float, str]:
    return entry["day"], _TRUST[entry["confidence"]], entry["id"]


def _quote_key(finding: Finding) -> str:
    address = finding["source"] and finding["source"]["address"]
    return digest(address, plain_text(finding["quote"]))
