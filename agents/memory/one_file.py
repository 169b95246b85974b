"""Reading one file for a table: all of its windows at once, for all the fields that it lacks."""

import asyncio
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import chain, islice
from typing import Any, TypeVar

from nodes.runtime.model_calls import Asker, Failure
from prompts.each import (
    ChangesRequest,
    Explanations,
    FieldsRequest,
    Notes,
    NotesRequest,
    RepeatsRequest,
    Rows,
    WindowRequest,
    alike_text,
    change_text,
)
from prompts.request import Reply
from research_core.document.conclusion import DroppedClaim, objections_to
from research_core.document.lone_changes import absence
from research_core.document.tables import FieldTable
from research_core.each.differences import Change, changes
from research_core.each.filing import Quoted, Stated
from research_core.each.items import Item, Row, items_in, look_alikes, repeated, values_of
from research_core.each.pointing import Pointing
from research_core.each.tables import NOTE, column_of
from research_core.limits import estimate_tokens, packed
from research_core.pages import Page, Passage
from research_core.pages.tables import without_pipes
from research_core.passages.excerpts import whole_passages
from research_core.text.plain import plain_text

R = TypeVar("R", bound=Reply)
T = TypeVar("T")
StatedRows = list[Row]

MOST_CHANGES_A_READ = 25  # each needs a sentence of the reply
OPENING_LINES = 20


@dataclass
class FileReader:
    model: Asker
    table: FieldTable
    fields: list[str]
    request: str  # the user's own
    language: str
    rejected: set[tuple[str, str]]  # quotes, with their addresses
    most_notes: int  # from one window
    today: date | None  # if the question is about the present
    failures: list[Failure] = field(default_factory=list)
    dropped: list[DroppedClaim] = field(default_factory=list)
    unsure: set[str] = field(default_factory=set)

    async def read(self, pages: Sequence[Page]) -> StatedRows:
        passages = self._allowed(await asyncio.to_thread(whole_passages, pages))
        lines = (line["text"] for passage in passages for line in passage["lines"])
        item, opening = self.table["item"], " ".join(islice(lines, OPENING_LINES))
        # The request tells which items count. A file's own fields do not depend on who asks.
        shared: dict[str, Any] = {"opening": opening, "request": self.request if item else ""}
        if self.table["kind"] == "notes":
            notes = NotesRequest(asked=item, most=self.most_notes, language=self.language, **shared)
            return [*chain(*await self._in_windows(notes, passages, _notes))]
        request = FieldsRequest(
            fields=self.fields, item=item, language=self.language, today=self.today, **shared
        )
        replies = await self._in_windows(request, passages, self._rows)
        if item:
            return await self._each_once(items_in(replies))
        return await self._settled(request, [*chain(*replies)])

    async def compare(self, old: Sequence[Page], new: Sequence[Page]) -> StatedRows:
        found = await asyncio.to_thread(changes, old, new)
        batches = self._batches(found, lambda change: change_text(change, 0), MOST_CHANGES_A_READ)
        requests = [ChangesRequest(changes=batch, language=self.language) for batch in batches]
        outcomes = await self.model.ask_all(
            requests,
            lambda at, reply: objections_to(self._explained(batches[at], reply)[1].refused),
        )
        rows = []
        for batch, outcome in zip(batches, outcomes, strict=True):
            self.failures += filter(None, [outcome.failure])
            # Code found the changes, so they stand even where no model explains them.
            own, pointing = self._explained(batch, outcome.reply or Explanations(changes=[]))
            rows += own
            self.dropped += pointing.refused
        return rows

    async def _in_windows(
        self,
        request: WindowRequest[R],
        passages: Sequence[Passage],
        take: Callable[[Pointing, R], StatedRows],
    ) -> list[StatedRows]:
        """The rows of each window."""
        room = self.model.room
        parts = replace(request, room=room).windows(passages)

        def objections(at: int, reply: R) -> list[str]:
            pointing = self._pointing(parts[at])
            take(pointing, reply)
            return objections_to(pointing.refused)

        requests = [
            replace(request, passages=part, part=(number, len(parts)))
            for number, part in enumerate(parts, 1)
        ]
        outcomes = await self.model.ask_all(requests, objections)
        rows = []
        for part, outcome in zip(parts, outcomes, strict=True):
            self.failures += filter(None, [outcome.failure])
            if outcome.reply and outcome.room < room:  # the server's window cut the lines short
                self.model.own_room = min(self.model.room, outcome.room)
                rows += await self._in_windows(request, part, take)
            elif outcome.reply:
                pointing = self._pointing(part)
                rows.append(take(pointing, outcome.reply))
                self.dropped += pointing.refused
                self.unsure |= pointing.lost - {NOTE}
            else:
                self.unsure.update(self.fields)
        return rows

    def _rows(self, pointing: Pointing, reply: Rows) -> StatedRows:
        named = {column_of(field): field for field in self.fields}
        rows = []
        for row in reply.rows:
            stated: list[Stated] = []
            for value in (value for value in row if plain_text(value.value)):
                if name := named.get(column_of(value.field)):
                    stated += filter(None, [pointing.stated(name, value.value, value.lines)])
                else:
                    pointing.refuse(self.fields, value.field, "That is not one of the fields.")
            rows += [stated] if stated else []
        return rows

    async def _settled(self, request: FieldsRequest, rows: StatedRows) -> StatedRows:
        """Where windows differ on a field, their lines are read once more, side by side."""
        disputed = [
            name
            for name in self.fields
            if len({values_of([s for s in row if s["field"] == name]) for row in rows} - {()}) > 1
        ]
        quotes = [q for row in rows for s in row if s["field"] in disputed for q in s["quotes"]]
        again = replace(request, fields=disputed, is_settling=True)
        settled = [*chain(*await self._in_windows(again, _passages(quotes), self._rows))]
        answered = {stated["field"] for row in settled for stated in row} & set(disputed)
        kept = [stated for row in rows for stated in row if stated["field"] not in answered]
        return [[*kept, *(s for row in settled for s in row if s["field"] in answered)]]

    async def _each_once(self, items: list[Item]) -> StatedRows:
        """Where two windows may have found one item, a reader sees both. In doubt both stay."""
        groups, kind = look_alikes(items), self.table["item"]
        requests = [RepeatsRequest(groups=b, item=kind) for b in self._batches(groups, alike_text)]
        outcomes = await self.model.ask_all(requests, lambda _at, _reply: ())
        self.failures += filter(None, (outcome.failure for outcome in outcomes))
        said = (repeat for each in outcomes if each.reply for repeat in each.reply.repeats)
        dropped = repeated(groups, ((repeat.number, repeat.of) for repeat in said))
        return [item.row for item in items if item.number not in dropped]

    def _batches(
        self, entries: list[T], text: Callable[[T], str], most: float = math.inf
    ) -> list[list[T]]:
        room = self.model.room * 9 // 10
        return packed(entries, lambda entry: estimate_tokens(text(entry)), room, most)

    def _explained(self, batch: list[Change], reply: Explanations) -> tuple[StatedRows, Pointing]:
        said, pointing, rows = {e.number: e.says for e in reply.changes}, self._pointing([]), []
        for number, change in enumerate(batch, 1):
            before, after = self._unrejected(change.before), self._unrejected(change.after)
            section = Stated(field="section", value=change.section, quotes=[])
            row = [section] if change.section else []
            for name, side in (("before", before), ("after", after)):
                text = " ".join(without_pipes(quoted["line"]["text"]) for quoted in side)
                row += [Stated(field=name, value=text, quotes=side)] if side else []
            if said.get(number, "").strip() and (before or after):
                known = absence(has_before=bool(change.before), has_after=bool(change.after))
                explained = pointing.traced("change", said[number], [*before, *after], known)
                row += [explained] if explained else []
            rows += [row] if before or after else []
        return rows, pointing

    def _unrejected(self, side: Sequence[Quoted]) -> list[Quoted]:
        return [q for q in side if (q["line"]["text"], q["source"]["address"]) not in self.rejected]

    def _pointing(self, passages: Sequence[Passage]) -> Pointing:
        return Pointing.at(passages, None if self.table["kind"] == "notes" else self.model.verdicts)

    def _allowed(self, passages: list[Passage]) -> list[Passage]:
        allowed = []
        for passage in passages:
            address = passage["source"]["address"]
            lines = [ln for ln in passage["lines"] if (ln["text"], address) not in self.rejected]
            allowed += [passage | {"lines": lines}] if lines else []
        return allowed


def _notes(pointing: Pointing, reply: Notes) -> StatedRows:
    notes = (pointing.noted(NOTE, n.note, n.lines) for n in reply.notes if plain_text(n.note))
    return [[note] for note in notes if note]


def _passages(quotes: Sequence[Quoted]) -> list[Passage]:
    """Each line once, under the sentence or the header that leads to it."""
    distinct = {(q["line"]["text"], q["source"]["locator"]): q for q in quotes}.values()
    return [
        Passage(
            source=q["source"], header=q["line"]["context"].partition("\n")[2], lines=[q["line"]]
        )
        for q in distinct
    ]
