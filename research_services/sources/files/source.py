"""The user's own files as a source. Paths are relative, as the catalogue gives them."""

import math
import sqlite3
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from typing import TypeVar

from research_core.catalogue import Catalogue, Found, OutlineEntry, TableEntry, skipped_lines
from research_core.errors import ResearchError, WrongCall
from research_core.pages import Page
from research_core.tables.names import stems_of, under
from research_services.environment import Environment
from research_services.notices import notify_once
from research_services.readers.parsed import Unreadable, printable
from research_services.readers.workers import Job, Pool
from research_services.sources.files.folder import Folder
from research_services.sources.files.index import Index, Stored
from research_services.sources.files.pages import Chosen, pages_of, within
from research_services.sources.files.places import numbers_of
from research_services.sources.files.printed_parts import may_be_printed, under_printed_heading
from research_services.sources.files.ranking import rank
from research_services.sources.files.tables import entries_of, found_rows, load
from research_services.sources.files.walk import file_version

T = TypeVar("T")

RESULTS = 24
RECHECK_SECONDS = 3.0


class FileSource:
    name = "files"
    cost_usd = 0.0

    def __init__(self, paths: Sequence[str], environment: Environment) -> None:
        self._folder = Folder(paths, environment.home)
        self._pool = Pool()

    async def catalogue(self) -> Catalogue:
        """Of the files as they are now."""
        now = time.monotonic()
        return await self._do(lambda job: self._folder.use(lambda _: self._listed(), job, now))

    @property
    def last_catalogue(self) -> Catalogue:
        """For a run that has no time left to look at the files."""
        return self._folder.catalogue

    async def search(self, query: str) -> list[Page]:
        return (await self.find(query, count=RESULTS)).pages

    async def find(
        self,
        question: str,
        phrases: Sequence[str] = (),
        paths: Sequence[str] = (),
        count: int = 5,
        tokens: float = math.inf,
    ) -> Found:
        """The best whole sections at or under `paths`. `phrases` count for more than `question`.

        Past `tokens` in all, no further page of a PDF is laid out and returned.
        """
        now = time.monotonic()

        def best(index: Index, job: Job) -> tuple[list[Chosen], list[Stored]]:
            files = [self._folder.files[entry.path] for entry in self._listed().within(paths)]
            rows = found_rows(index, files, " ".join([*phrases, question]), self._folder.store, job)
            bodies = {part: found.terms for part, found in rows.items()}
            ranked = rank(index, files, question, phrases, count, bodies)
            wanted = [
                (file, 0, rows[file.part(number)].section)
                if file.part(number) in rows
                else (file, *each)
                for file, number in ranked.best
                for each in index.sections(file.id, [number])
            ]
            return within(wanted, tokens), ranked.matching

        def found(job: Job) -> Found:
            wanted, matching = self._folder.use(partial(best, job=job), job, now - RECHECK_SECONDS)
            # A miss may be a file that was saved a moment ago.
            if not wanted or any(_has_changed(file) for file, _, _ in wanted):
                wanted, matching = self._folder.use(partial(best, job=job), job, now)
            files = list(dict.fromkeys(file.entry.path for file in matching))
            return Found(pages_of(wanted, self._folder.cache, job), len(matching), files)

        return await self._do(found)

    async def read(self, path: str, part: str = "") -> list[Page]:
        """All of a file, or its "pages 3-5", "section 6.2", heading or sheet if it has that."""
        return await self._pages(path, lambda index, file: numbers_of(part, index.places(file.id)))

    async def printed_part(self, path: str, part: str) -> list[Page]:
        """The pages of a PDF under a numbered heading that has no bookmark."""

        def is_there(index: Index, file: Stored) -> bool:
            skimmed = index.sections(file.id, range(1, file.entry.sections + 1))
            return may_be_printed(part, (section for _, section in skimmed))

        if not await self._do(lambda job: self._on(path, is_there, job)):
            return []
        return under_printed_heading(part, await self.read(path))

    async def exactly(self, path: str, part: str) -> list[Page]:
        """A part with nothing of its neighbours, which a PDF's whole pages would have."""
        is_printed = self._folder.files[path].entry.kind == "pdf"
        return await (self.printed_part if is_printed else self.read)(path, part)

    async def sections(self, path: str, numbers: Iterable[int]) -> list[Page]:
        """By the numbers that pages and the outline give. Any other is passed over."""
        wanted = list(numbers)
        return await self._pages(
            path, lambda _, f: [n for n in wanted if 0 < n <= f.entry.sections]
        )

    async def outline(self, path: str) -> list[OutlineEntry]:
        places = await self._do(lambda job: self._on(path, lambda i, f: i.places(f.id), job))
        return [
            OutlineEntry(p.number, p.locator, " > ".join(p.headings) or p.opening, p.tokens)
            for p in places
        ]

    async def tables(self, path: str) -> tuple[TableEntry, ...]:
        """With those of a PDF, which the catalogue lacks: finding them takes laying it out."""
        if (entry := self._folder.files[path].entry).kind != "pdf" or entry.tables:
            return entry.tables
        stem = stems_of(list(self._folder.files))[path]
        return under(stem, await self._whole(path, partial(entries_of, cache=self._folder.cache)))

    async def load_tables(self, path: str, keys: Collection[str]) -> None:
        """Make them ready for queries."""
        folder = self._folder
        await self._whole(path, partial(load, keys=keys, cache=folder.cache, store=folder.store))

    async def aclose(self) -> None:
        await self._pool.aclose()

    async def _whole(self, path: str, work: Callable[..., T]) -> T:
        try:
            return await self._do(lambda job: work(self._on(path, lambda _, f: f, job), job=job))
        except Unreadable as problem:
            raise ResearchError(f"{path} cannot be read whole: {problem}.") from None

    async def _pages(self, path: str, choose: Callable[[Index, Stored], list[int]]) -> list[Page]:
        def wanted(index: Index, file: Stored) -> list[Chosen]:
            return [(file, *each) for each in index.sections(file.id, choose(index, file))]

        cache = self._folder.cache
        return await self._do(lambda job: pages_of(self._on(path, wanted, job), cache, job))

    def _on(self, path: str, action: Callable[[Index, Stored], T], job: Job) -> T:
        """Looks at the other files only if this one is not as it was."""

        def on_file(index: Index) -> T:
            if path not in self._folder.files:
                raise WrongCall(printable(f"{path} is not among the files that can be read."))
            return action(index, self._folder.files[path])

        known = self._folder.files.get(path)
        since = -math.inf if known and not _has_changed(known) else time.monotonic()
        return self._folder.use(on_file, job, since)

    def _listed(self) -> Catalogue:
        catalogue, read = self._folder.catalogue, self._folder.files
        for line in skipped_lines([s for s in catalogue.skipped if s["path"] not in read]):
            notify_once(f"Skipped {line}")
        for file in catalogue.files:
            if file.problem:
                notify_once(f"Read only part of {file.path}: {file.problem}.")
        return catalogue

    async def _do(self, work: Callable[[Job], T]) -> T:

        def work_and_tidy(job: Job) -> T:
            try:
                return work(job)
            finally:
                self._pool.close(keep=1)  # a process takes longer to start than a page to lay out

        try:
            return await self._pool.do(work_and_tidy)
        except (OSError, sqlite3.Error) as error:
            raise ResearchError(self._why_not(error)) from error

    def _why_not(self, error: Exception) -> str:
        if getattr(error, "sqlite_errorname", "") == "SQLITE_ERROR":
            return (
                f"This Python's SQLite {sqlite3.sqlite_version} cannot index files ({error}); "
                "use a Python whose SQLite has FTS5."
            )
        return (
            f"The index in {self._folder.index_path.parent} cannot be written ({error}); "
            "free some space or set RESEARCH_HOME to another folder."
        )


def _has_changed(file: Stored) -> bool:
    return file_version(file.entry.address) != file.entry.version
