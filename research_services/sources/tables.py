"""The tables that a run may query: those of its files, and of the pages that it has seen."""

import hashlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from research_core.catalogue import Catalogue, FileEntry, TableEntry
from research_core.errors import ResearchError
from research_core.named_files import named_files
from research_core.pages import Citation, Page, Section, Table
from research_core.pages.markup import parse
from research_core.tables.columns import sql_name
from research_core.tables.describe import described, key_of, tables_in
from research_core.tables.names import Offered, stems_of, under
from research_core.tables.results import Queried
from research_services.readers.workers import Pool
from research_services.sources.files.cache import code_version
from research_services.sources.files.source import FileSource
from research_services.tables.store import TableStore, again_if_damaged

DATA_KINDS = frozenset(("csv", "tsv", "xlsx", "xls", "ods", "parquet", "jsonl", "ndjson"))
FEW_FILES = 8
SHORT_PDF = 60  # pages
# Rows from which a document's table is offered: among few files, in a named one, and in any.
LEAST_ROWS, LEAST_IF_NAMED, LEAST_ANYWHERE = 3, 12, 50
MOST_PAGES = 200  # addresses that are remembered


class Tables:
    def __init__(self, home: Path, files: FileSource | None) -> None:
        self._store, self._files = TableStore(home, code_version()), files
        self._pages: dict[str, _Seen] = {}

    def note(self, pages: Iterable[Page]) -> None:
        """Keep the tables of web pages at hand. Nothing is loaded until a query names one."""
        seen = (page for page in pages if page.origin != "files" and "|" in page.text)
        for address, parts in groupby(seen, lambda page: page.address):
            before, now = self._pages.pop(address, _Seen([])), _Seen(list(parts))
            is_fuller = now.pages != before.pages and len(now.text) >= len(before.text)
            self._pages[address] = now if is_fuller else before
        self._pages = dict([*self._pages.items()][-MOST_PAGES:])

    def has_page(self, address: str) -> bool:
        return address in self._pages

    async def for_planning(self, request: str, addresses: Iterable[str] = ()) -> list[Offered]:
        """All data, and few of the documents' tables, which may be thousands."""
        catalogue = self._catalogue
        is_few = len(catalogue.files) <= FEW_FILES
        named = set() if is_few else set(named_files(request, catalogue))
        named = named if len(named) <= FEW_FILES else set()
        offered = []
        for file in catalogue.files:
            least = LEAST_ROWS if is_few else LEAST_IF_NAMED
            is_near = is_few or file.path in named
            if file.pages and len(catalogue.files) > 1:  # a reader takes in a short table whole
                least = LEAST_ANYWHERE
            least = 0 if file.kind in DATA_KINDS else least if is_near else LEAST_ANYWHERE
            lay_out = is_near and (file.pages or 0) <= SHORT_PDF
            offered += [t for t in await self._of_file(file, lay_out) if t.entry.rows >= least]
        return offered + self.of_pages(addresses)

    def of_pages(self, addresses: Iterable[str]) -> list[Offered]:
        offered = (table for address in addresses for table in self._of_page(address))
        return [table for table, _ in offered if table.entry.rows >= LEAST_ROWS]

    async def at(self, addresses: Collection[str]) -> list[Offered]:
        files = filter(None, map(self._catalogue.at, addresses))
        own = [table for file in files for table in await self._of_file(file, lay_out=True)]
        return own + self.of_pages(addresses)

    def path_of(self, table: Offered) -> str:
        """Empty for a page."""
        file = self._catalogue.at(table.source["address"])
        return file.path if file else ""

    async def called(self, names: Collection[str], addresses: Iterable[str]) -> dict[str, Offered]:
        """The tables that these words name. A page counts only if it is among `addresses`."""
        found = {table.entry.name: table for table in self.of_pages(addresses)}
        stems = stems_of([file.path for file in self._catalogue.files])
        for file in self._catalogue.files:
            stem = stems[file.path]
            is_meant = any(name == stem or name.startswith(f"{stem}_") for name in names)
            tables = await self._of_file(file, lay_out=is_meant)
            if len(tables) == 1:  # a workbook's only sheet needs no name
                found.setdefault(stem, tables[0])
            found |= {table.entry.name: table for table in tables}
        return {name: found[name] for name in names if name in found}

    @again_if_damaged
    async def query(
        self,
        statement: str,
        offered: Mapping[str, Offered],
        built: Mapping[str, Table],
        given: Sequence[str],
    ) -> Queried:
        """`built` are tables that the research itself has made. Raises `BadQuery`."""
        keys = {name: table.entry.key for name, table in offered.items()}
        keys |= {name: key_of(table) for name, table in built.items()}
        await self._load(offered, {keys[name]: table for name, table in built.items()})
        return await Pool().do(lambda job: self._store.query(statement, keys, given, job))

    async def _load(self, offered: Mapping[str, Offered], at_hand: dict[str, Table]) -> None:
        for address in {table.source["address"] for table in offered.values()}:
            wanted = {t.entry.key for t in offered.values() if t.source["address"] == address}
            if not (missing := {key for key in wanted if not self._store.has(key)}):
                continue
            if self._files and (file := self._catalogue.at(address)):
                await self._files.load_tables(file.path, missing)
            at_hand |= {o.entry.key: t for o, t in self._of_page(address) if o.entry.key in missing}
        if new := {key: table for key, table in at_hand.items() if not self._store.has(key)}:
            await Pool().do(lambda job: self._store.put(new, job))

    @property
    def _catalogue(self) -> Catalogue:
        return self._files.last_catalogue if self._files else Catalogue()

    async def _of_file(self, file: FileEntry, lay_out: bool) -> list[Offered]:
        entries: Sequence[TableEntry] = file.tables
        if self._files and lay_out:
            with suppress(ResearchError):  # it is then read like any other file
                entries = await self._files.tables(file.path)
        source = Citation(
            address=file.address,
            title=file.label,
            locator="",
            date=file.date,
            origin="files",
            version=file.version,
        )
        return [Offered(entry, source | {"locator": entry.locator}) for entry in entries]

    def _of_page(self, address: str) -> list[tuple[Offered, Table]]:
        return self._pages[address].tables if address in self._pages else []


@dataclass
class _Seen:
    """The parts of one web page."""

    pages: list[Page]

    @property
    def text(self) -> str:
        return "\n".join(page.text for page in self.pages)

    @cached_property
    def tables(self) -> list[tuple[Offered, Table]]:
        sections = [section for page in self.pages for section in _sections(page)]
        key = hashlib.sha256(self.text.encode(errors="replace")).hexdigest()
        source = self.pages[0].citation()
        place = urlsplit(source["address"])
        stem = sql_name(PurePosixPath(unquote(place.path)).stem) or sql_name(place.netloc)
        entries = under(stem or "page", described(sections, key[:32]))
        return [
            (Offered(entry, source | {"locator": entry.locator}), placed.table)
            for entry, placed in zip(entries, tables_in(sections), strict=True)
        ]


def _sections(page: Page) -> Sequence[Section]:
    return page.sections or [Section.of(parse(page.text), page.locator)]
