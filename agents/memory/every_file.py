"""The memory agent goes through the files of an `each` or `compare` look-up, a round at a time.

The text of a file is never in the state. Each file is a task that opens it, reads it and returns
only its values and quotes, so a run that is killed takes up the saved ones and reads none again.
"""

import asyncio
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from langgraph.func import task
from langgraph.types import Overwrite
from typing_extensions import TypedDict

from agents.memory.one_file import FileReader
from agents.memory.themes import themes_of
from nodes.run import Run
from nodes.runtime.model_calls import Failure
from nodes.state import Search, Update
from nodes.turn import Turn, failed, faulted, halted, update_turn
from research_core.document.conclusion import DroppedClaim
from research_core.document.contents import open_by_id, rejected_quotes
from research_core.document.edits import Edits
from research_core.document.questions import goes_through_files
from research_core.document.records import Document, SetTable
from research_core.document.tables import FieldTable, FileRows
from research_core.each.filing import FileRead, close_table, rows_of
from research_core.each.gists import NOTES_IN_ALL
from research_core.each.scope import Estimate, Subject, room_for, shares, subjects_of
from research_core.each.tables import lacking, laid_out, unread
from research_core.errors import Limit, ResearchError, WrongCall
from research_core.limits import Allowance, Usage
from research_core.pages import Page
from research_core.tracing.verdicts import Verdicts
from research_services.notices import Values, notify
from research_services.protocols import reading_price
from research_services.sources.files.source import FileSource

FILES_A_ROUND = 100
NOTES_A_WINDOW = range(3, 13)


class _Saved(TypedDict):
    read: FileRead | None  # none if the run has to stop, and a resume will try again
    failures: list[Failure]
    dropped: list[DroppedClaim]
    spent: Usage


def fills_a_table(document: Document, search: Search) -> bool:
    question = open_by_id(document).get(search["question"])
    return bool(search["served_by"] and question and goes_through_files(question))


async def go_through(run: Run, search: Search, *others: Search) -> Update:
    """One round. The search stays unread until no file is left."""
    asked, edits = search["question"], Edits(run.document)
    question = open_by_id(run.document)[asked]
    try:
        files = (await run.sources()).files
        subjects = subjects_of(question, await files.catalogue()) if files else {}
        if not (files and subjects):
            raise WrongCall("The files that the plan names have gone; give them with --docs.")
    except ResearchError as error:
        return run.step("Could not go through the files.", halted(str(error)))
    versions = {path: subject.version for path, subject in subjects.items()}
    table = laid_out(run.document, question, versions, fresh=run.settings.fresh)
    if table != (filed := run.document.get("field_tables", {}).get(asked)):
        edits.add(SetTable(op="set_table", table=table))
    if not filed and edits.operations:  # so that watchers see the table before it fills
        if run.library and (known := await run.library.cells_for(run.document, table)):
            edits.add(rows_of(edits.document, table, known))
        return run.step(f"Files to go through for {asked}: {len(subjects)}.", **run.queue(edits))
    ending = await _Round(run, files, table, subjects).read_into(edits)
    table = edits.document["field_tables"][asked]
    left = len(unread(table))
    if not left and not ending.get("stop_reason"):
        ending = update_turn(ending, await _finish(run, edits, table))
    is_done = asked not in open_by_id(edits.document)
    done, total = len(subjects) - left, len(subjects)
    return run.step(
        f"Files read for {asked}: {done} of {total}.",
        ending,
        {"file_calls": run.turn["file_calls"] + run.model.allowance.spent["model_calls"]},
        data={"done": done, "total": total},
        **run.queue(edits) | {"searches": Overwrite([*others] if is_done else [search, *others])},
    )


async def _finish(run: Run, edits: Edits, table: FieldTable) -> Turn:
    themes, failures = await themes_of(run, table)
    ending = failed(*failures)
    if themes:
        edits.add(SetTable(op="set_table", table=table | {"themes": themes}))
    if not ending.get("stop_reason"):
        close_table(edits, table)
    return ending


def _values(read: FileRead) -> Values:
    blank = dict.fromkeys(read["fields"], "")
    rows = [blank | {stated["field"]: stated["value"] for stated in row} for row in read["rows"]]
    return Values(path=read["path"], rows=rows)


@dataclass
class _Round:
    run: Run
    files: FileSource
    table: FieldTable
    subjects: dict[str, Subject]
    done: int = field(init=False)

    async def read_into(self, edits: Edits) -> Turn:
        """Read as many files at once as the limits surely pay for. Gives how that ended."""
        run = self.run
        # The smallest first, so that one huge file cannot use up what would pay for all the others.
        waiting = sorted(unread(self.table), key=lambda file: self.subjects[file["path"]].tokens)
        self.done = len(self.subjects) - len(waiting)
        parts, limit = await self._shares(waiting[:FILES_A_ROUND])
        rejected, most_notes = rejected_quotes(run.document), self._most_notes()
        readers = [
            FileReader(
                model=replace(run.model, allowance=part, verdicts=Verdicts(), own_room=self._room),
                table=self.table,
                fields=lacking(self.table, file["rows"]),
                request=run.document["requests"][-1],
                language=run.turn["language"],
                rejected=rejected,
                most_notes=most_notes,
                today=run.today if run.turn["about_now"] else None,
            )
            for file, part in zip(waiting, parts, strict=False)
        ]
        subjects = (self.subjects[file["path"]] for file in waiting)
        saved = await asyncio.gather(*map(self._saved, readers, subjects))
        return self._file(edits, saved, limit, is_first=len(waiting) == len(self.subjects))

    def _file(
        self, edits: Edits, saved: Sequence[_Saved], limit: Limit | None, *, is_first: bool
    ) -> Turn:
        reads = self._current(saved)
        failures = [failure for each in saved for failure in each["failures"]]
        edits.refused += [claim for each in saved for claim in each["dropped"]]
        if not reads:
            return failed(*failures) if failures else Turn(stop_reason=limit or "")
        # A share that ran out is no reason to stop: the next round has larger ones.
        ending = failed(*(f for f in failures if f["stop_reason"] in ("", "fault")))
        has_values = any(row for read in reads for row in read["rows"])
        if is_first and not has_values and all(each["failures"] for each in saved):
            return ending | {"stop_reason": "fault"}  # this model cannot do the job at all
        if not edits.add(rows_of(edits.document, self.table, reads)):
            # Or the next round would pay for the same files again.
            return faulted([edits.refused[-1]["reason"]], lasting=False) | {"stop_reason": "fault"}
        return ending

    @property
    def _room(self) -> int:
        return room_for(self.table, self.run.settings)

    async def _shares(self, files: Sequence[FileRows]) -> tuple[list[Allowance], Limit | None]:
        run, left = self.run, self.run.model.allowance.share()
        if run.settings.max_model_calls is None:  # the default is for searches; dollars govern
            left.model_calls = math.inf
        price = reading_price(await run.context.services.model(run.settings))
        estimates = [Estimate.of([self.subjects[f["path"]].tokens], self._room) for f in files]
        return shares(estimates, left, price)

    def _current(self, saved: Sequence[_Saved]) -> list[FileRead]:
        """The files may have changed between a kill and its resume."""
        reads = {read["path"]: read for each in saved if (read := each["read"])}
        versions = {subject.path: subject.version for subject in self.subjects.values()}
        return [read for path, read in reads.items() if versions.get(path) == read["version"]]

    def _most_notes(self) -> int:
        sizes = [subject.tokens for subject in self.subjects.values()]
        share = NOTES_IN_ALL // max(Estimate.of(sizes, self._room).calls, 1)
        return min(max(share, NOTES_A_WINDOW[0]), NOTES_A_WINDOW[-1])

    async def _saved(self, reader: FileReader, subject: Subject) -> _Saved:
        # A closure, so that checkpoints see the task's result and not the file.
        async def read_file() -> _Saved:
            read = await self._read(reader, subject)
            stopped = any(failure["stop_reason"] for failure in reader.failures)
            return _Saved(
                read=None if stopped else read,
                failures=reader.failures,
                dropped=reader.dropped,
                spent=reader.model.allowance.spent,
            )

        saved: _Saved = await task(read_file)()
        self.run.model.allowance.spend(saved["spent"])
        self.done += bool(saved["read"])
        values = _values(saved["read"]) if saved["read"] else None
        notify("Reading files", progress=(self.done, len(self.subjects)), values=values)
        return saved

    async def _read(self, reader: FileReader, subject: Subject) -> FileRead:
        try:
            versions = await self._pages(subject)
        except ResearchError:  # it has gone since the catalogue was made
            versions = []
        if not versions or any(file.problem or file.is_cut for file in subject.files):
            reader.unsure.update(reader.fields)
        rows = []
        if versions:
            rows = await (reader.compare if len(versions) == 2 else reader.read)(*versions)
        return FileRead(
            path=subject.path,
            version=subject.version,
            fields=reader.fields,
            rows=rows,
            unsure=sorted(reader.unsure),
        )

    async def _pages(self, subject: Subject) -> list[list[Page]]:
        """Of each file. A part that one version lacks may be there under another name."""
        if part := self.table.get("part"):
            parts = [await self.files.exactly(file.path, part) for file in subject.files]
            if all(parts):
                return parts
        return [await self.files.read(file.path) for file in subject.files]
