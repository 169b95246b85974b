"""One user's entries in a LangGraph store, with an index made of the store's own rows.

A store cannot lock or append, so no row is ever read, changed and written back. Each (term, entry)
pair has a row of its own, and writers cannot undo each other.
"""

import hashlib
import json
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any, cast

from langgraph.store.base import BaseStore, GetOp, Item, PutOp, SearchOp
from typing_extensions import TypedDict

from research_core.document.library_entries import Entry

FORMAT_VERSION = 1
EVERYTHING = 10**9  # in one page: rows saved in the same second have no stable order to page by
IMPORTED = ("library", "imported")  # not a user's: all users of a home share its threads
_MARK = {"v": FORMAT_VERSION}  # the value of a row that says all by being there
ROWS_A_BATCH = 2_000  # SQLite limits the values in one statement

# A store sorts all of a term's rows to return any, so a common term is slow to read. One entry in
# SAMPLE is indexed twice, and counting those rows tells cheaply which terms are rare.
SAMPLE = 32
ROWS_A_RECALL = 1_600


class Stub(TypedDict):
    """Enough of an entry to rank it without loading it."""

    terms: list[str]
    origins: list[str]
    day: str
    confidence: str


class Record(TypedDict):
    format_version: int
    entry: Entry
    card: Stub
    wording: str
    scope: str  # a digest of the run's files and, for an unhelpful search, of its other sources
    kept: str  # when, in ISO 8601


def digest(*parts: Any) -> str:
    """Any text as a label of fixed length, so that none is the start of another."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:24]


class StoredEntries:
    def __init__(self, store: BaseStore, user: str) -> None:
        self._store = store
        self._root = ("library", digest(user))

    async def get(self, ids: Iterable[str]) -> list[Record]:
        return _records(await self._get("entries", ids))

    async def replace(self, old_ids: Iterable[str], records: Sequence[Record] = ()) -> int:
        """Remove entries, then add others. Returns how many were there to remove."""
        old = await self.get(old_ids)
        rows: dict[tuple[tuple[str, ...], str], Any] = {}
        for record in old:
            rows |= dict.fromkeys(self._rows(record))
        for record in records:
            rows |= self._rows(record)
        await self._batch([PutOp(*place, value, index=False) for place, value in rows.items()])
        return len(old)

    async def records(self, group: str = "entries") -> list[Record]:
        return _records(await self._all(group))

    async def ids(self, group: str, name: str) -> list[str]:
        """The entries that share a wording or a thread."""
        return [row.key for row in await self._all(group, digest(name))]

    async def cards(self, terms: Sequence[str]) -> tuple[dict[str, Stub], dict[str, int]]:
        """All entries of the rarer terms, a sample of the others', and about how many each has."""
        samples = await self._under("sample", terms, ROWS_A_RECALL // SAMPLE + 1)
        counts = {term: len(rows) * SAMPLE for term, rows in zip(terms, samples, strict=True)}
        by_rarity = sorted(terms, key=counts.__getitem__)
        totals = accumulate(counts[term] for term in by_rarity)
        rarest = by_rarity[: sum(total <= ROWS_A_RECALL for total in totals)]
        cards = {row.key: cast(Stub, row.value) for rows in samples for row in rows}
        for term, rows in zip(rarest, await self._under("terms", rarest), strict=True):
            counts[term] = len(rows)
            cards |= {row.key: cast(Stub, row.value) for row in rows}
        return cards, counts

    async def mark_rejected(self, quote: str) -> None:
        await self._batch([PutOp((*self._root, "rejected"), quote, _MARK, False)])

    async def rejected(self, quotes: Iterable[str]) -> set[str]:
        return {row.key for row in await self._get("rejected", quotes)}

    async def mark_imported(self, thread: str, imported: bool) -> None:
        await self._batch([PutOp(IMPORTED, digest(thread), _MARK if imported else None, False)])

    async def is_imported(self, thread: str) -> bool:
        return any(await self._batch([GetOp(IMPORTED, digest(thread))]))

    async def clear(self) -> None:
        # An entry goes after its index rows, so a clearing that was cut short shows as one.
        rows = sorted(await self._all(), key=lambda row: row.namespace[-1] == "entries")
        await self._batch([PutOp(tuple(row.namespace), row.key, None) for row in rows])

    def _rows(self, record: Record) -> dict[tuple[tuple[str, ...], str], Any]:
        entry, card = record["entry"], record["card"]
        places: dict[tuple[str, ...], Any] = {("entries",): record}
        if entry["kind"] == "note":
            places["notes",] = record
        elif entry["kind"] == "field":  # so that a plan can list them without their quotes
            places["fields",] = record | {"entry": entry | {"findings": [], "cells": []}}
        else:
            groups = ("terms", "sample") if int(entry["id"], 16) % SAMPLE == 0 else ("terms",)
            places |= {(group, digest(term)): card for group in groups for term in card["terms"]}
        if entry["kind"] != "note":
            places["wording", digest(record["wording"])] = _MARK
            places["thread", digest(entry["thread"])] = _MARK
        return {((*self._root, *place), entry["id"]): value for place, value in places.items()}

    async def _get(self, group: str, keys: Iterable[str]) -> list[Item]:
        found = await self._batch([GetOp((*self._root, group), key) for key in dict.fromkeys(keys)])
        return [row for row in found if row]

    async def _all(self, *place: str) -> list[Item]:
        (rows,) = await self._batch([SearchOp((*self._root, *place), limit=EVERYTHING)])
        return list(rows)

    async def _under(
        self, group: str, terms: Sequence[str], limit: int = ROWS_A_RECALL
    ) -> list[list[Item]]:
        places = [(*self._root, group, digest(term)) for term in terms]
        return await self._batch([SearchOp(place, limit=limit) for place in places])

    async def _batch(self, operations: Sequence[GetOp | PutOp | SearchOp]) -> list[Any]:
        results: list[Any] = []
        for start in range(0, len(operations), ROWS_A_BATCH):
            results += await self._store.abatch(operations[start : start + ROWS_A_BATCH])
        return results


def _records(rows: list[Item]) -> list[Record]:
    """Entries in another format are left alone: a newer version may share this store."""
    current = (row for row in rows if row.value.get("format_version") == FORMAT_VERSION)
    return [cast(Record, row.value) for row in current]
