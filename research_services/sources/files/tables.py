"""The tables of the user's files, on their way to the store. Everything here blocks."""

from collections.abc import Collection
from pathlib import Path

from pydantic import TypeAdapter

from research_core.catalogue import TableEntry
from research_core.tables.describe import described, tables_in
from research_services.notices import notify
from research_services.readers.parsed import Unreadable
from research_services.sources.files.cache import Cache, content_key
from research_services.sources.files.index import Stored
from research_services.sources.files.pages import whole
from research_services.sources.files.pool import Job
from research_services.sources.files.prepared import Prepared, prepared_from
from research_services.sources.files.walk import File, file_version
from research_services.tables.store import TableStore

MAX_FILE_MB = 2048
MANY_ROWS = 20_000  # from here a CSV file is streamed, even if a reader would take it
_ENTRIES = TypeAdapter(tuple[TableEntry, ...])


def large_key(file: File) -> str:
    path = Path(file.path)
    if file.size > MAX_FILE_MB * 2**20:
        raise Unreadable(f"it is larger than {MAX_FILE_MB:,} MB; split it")
    if path.is_symlink() or not path.is_file():
        raise Unreadable("it was moved or replaced while the folder was being read")
    try:
        with path.open("rb") as data:
            return content_key(data, path.suffix)
    except OSError as error:
        raise Unreadable(f"it cannot be opened ({error.strerror})") from None


def load_large(file: File, key: str, store: TableStore, job: Job) -> Prepared:
    """For a file that no reader takes whole. Its first rows stand for it in the index."""
    notify(f"Loading {file.name}. This is done once.")
    tables, parsed = store.put_file(Path(file.path), key, job.check)
    if file_version(file.path) != file.version:
        store.forget(key)
        raise Unreadable("it changed while it was being read")
    return prepared_from(parsed, file.name, tuple(tables))


def entries_of(file: Stored, cache: Cache, job: Job) -> tuple[TableEntry, ...]:
    """Of a PDF, which has none until its pages are laid out."""
    if (entries := cache.get(file.key, "tables", _ENTRIES)) is None:
        entries = described(whole(file, cache, job).sections, file.key)
        cache.put(file.key, "tables", _ENTRIES, entries)
    return entries


def load(file: Stored, keys: Collection[str], cache: Cache, store: TableStore, job: Job) -> None:
    entry = file.entry
    is_csv = entry.kind in ("csv", "tsv") and len(entry.tables) == 1
    is_long_csv = is_csv and entry.tables[0].rows > MANY_ROWS
    if is_long_csv or any(table.is_streamed for table in entry.tables):
        load_large(File(entry.address, entry.path, entry.version), file.key, store, job)
        return
    placed = enumerate(tables_in(whole(file, cache, job).sections))
    tables = {f"{file.key}-{at}": each.table for at, each in placed}
    store.put({key: tables[key] for key in keys}, job.check)
