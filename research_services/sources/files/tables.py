"""The tables of the user's files, on their way to the store. Everything here blocks."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter

from research_core.catalogue import TableEntry
from research_core.errors import ResearchError
from research_core.pages import Section
from research_core.tables.describe import described, tables_in
from research_core.text.terms import sought_words, terms_by_line
from research_services.notices import notify
from research_services.readers import formats
from research_services.readers.parsed import Unreadable
from research_services.readers.workers import Job
from research_services.sources.files.cache import Cache, content_key
from research_services.sources.files.index import Index, Stored
from research_services.sources.files.pages import whole
from research_services.sources.files.prepared import Prepared, prepared_from
from research_services.sources.files.walk import File, file_version
from research_services.tables.store import TableStore, again_if_damaged

MAX_FILE_MB = 2048
_ROWS_THAT_RANK = 20
_START = 2**20  # bytes that tell one of our own reports
_ENTRIES = TypeAdapter(tuple[TableEntry, ...])


class FoundRows(NamedTuple):
    section: Section
    terms: str  # of the best few


def large_key(file: File) -> str:
    with formats.opened(Path(file.path), MAX_FILE_MB) as data:
        return content_key(data, Path(file.path).suffix)


def load_large(file: File, key: str, store: TableStore, job: Job) -> Prepared:
    """Straight from disk. A table's first rows stand for it in the index."""
    notify(f"Loading {file.name}. This is done once.")
    tables, parsed = store.put_file(Path(file.path), key, job)
    if file_version(file.path) != file.version:
        store.forget(key)
        raise Unreadable("it changed while it was being read")
    with formats.opened(Path(file.path), MAX_FILE_MB) as data:
        return prepared_from(parsed, file.name, tuple(tables), data.read(_START))


def entries_of(file: Stored, cache: Cache, job: Job) -> tuple[TableEntry, ...]:
    """Of a PDF, which has none until its pages are laid out."""
    if (entries := cache.get(file.key, "tables", _ENTRIES)) is None:
        entries = described(whole(file, cache, job).sections, file.key)
        cache.put(file.key, "tables", _ENTRIES, entries)
    return entries


def load(file: Stored, keys: Collection[str], cache: Cache, store: TableStore, job: Job) -> None:
    if any(table.is_streamed for table in file.entry.tables):
        _load_again(file, store, job)
        return
    placed = enumerate(tables_in(whole(file, cache, job).sections))
    tables = {f"{file.key}-{at}": each.table for at, each in placed}
    store.put({key: tables[key] for key in keys}, job)


@again_if_damaged
def found_rows(
    index: Index, files: Sequence[Stored], query: str, store: TableStore, job: Job
) -> dict[int, FoundRows]:
    """The matching rows of each table that the index lacks, by the part that has its first rows."""
    cut = [(file, table) for file in files for table in file.entry.tables if table.is_cut]
    if not cut:
        return {}
    for file, table in cut:
        if not store.has(table.key):
            _load_again(file, store, job)
    words = [(table.key, sought_words(query, file.entry.language)) for file, table in cut]
    found = {}
    for (file, table), rows in zip(cut, store.find(words, job), strict=True):
        last = max(p.number for p in index.places(file.id) if p.locator == table.locator)
        for _, section in index.sections(file.id, [last]) if rows.rows else ():
            best = replace(section.tables[-1], rows=rows.rows, numbers=rows.numbers)
            terms = terms_by_line(best.part(0, _ROWS_THAT_RANK).text, file.entry.language)
            found[file.part(last)] = FoundRows(
                replace(section, content=(*section.content[:-1], best)), terms
            )
    return found


def _load_again(file: Stored, store: TableStore, job: Job) -> None:
    entry = file.entry
    try:
        load_large(File(entry.address, entry.path, entry.version), file.key, store, job)
    except Unreadable as problem:
        raise ResearchError(f"{entry.path} cannot be loaded: {problem}.") from None
