"""Bring an index up to date with the files on disk, on every core."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter

from research_services.notices import notify
from research_services.readers import formats
from research_services.readers.parsed import TooLarge, Unreadable
from research_services.readers.workers import CORES, Job
from research_services.sources.files.cache import Cache, content_key
from research_services.sources.files.index import Index
from research_services.sources.files.prepared import Prepared, prepare
from research_services.sources.files.tables import large_key, load_large
from research_services.sources.files.walk import File
from research_services.tables.store import GRID_SUFFIXES, RECORD_SUFFIXES, TableStore

SAVE_SECONDS = 0.5  # how often indexing saves its work and reports progress
# This much plain text can do no harm, and should not wait for a process to start.
_LITTLE_TEXT_BYTES = 1_000_000
_PREPARED = TypeAdapter(Prepared)


class _Read(NamedTuple):
    file: File
    key: str
    outcome: Prepared | Unreadable


def update(index: Index, files: dict[str, File], cache: Cache, store: TableStore, job: Job) -> None:
    known = index.versions()
    changed = sorted(file for file in files.values() if known.get(file.path) != file.version)
    gone = (known.keys() - files.keys()) | (known.keys() & {file.path for file in changed})
    old_keys = {index.remove(path) for path in gone}
    progress = _Progress(changed)
    for file, key, outcome in _read_all(changed, cache, store, job):
        if isinstance(outcome, Unreadable):
            index.add_unreadable(file, str(outcome))
        else:
            index.add(file, key, outcome)
        if progress.count(file, outcome.entry.pages if isinstance(outcome, Prepared) else None):
            index.commit()
    index.commit()
    for key in old_keys and old_keys - {"", *index.keys()}:  # no text outlives its file
        cache.forget(key)
        store.forget(key)


def _read_all(files: Sequence[File], cache: Cache, store: TableStore, job: Job) -> Iterator[_Read]:
    texts = [f for f in files if formats.READERS.get(_suffix(f)) in ("text", "markdown")]
    here = set(texts) if sum(file.size for file in texts) < _LITTLE_TEXT_BYTES else set()
    for file in sorted(here):
        job.check()
        yield _read(file, cache, prepare)
    # The largest go first, so that no core is left alone with one at the end.
    waiting = iter(sorted(set(files) - here, key=lambda file: (-file.size, file)))
    running: set[Future[_Read]] = set()
    with ThreadPoolExecutor(CORES) as threads:
        while running := running | {
            threads.submit(_read_or_load, file, cache, store, job)
            for file in islice(waiting, 2 * CORES - len(running))
        }:
            done, running = wait(running, return_when=FIRST_COMPLETED)
            job.check()
            yield from (future.result() for future in done)


def _read_or_load(file: File, cache: Cache, store: TableStore, job: Job) -> _Read:
    """A large table goes straight to the database. If it is too untidy, a reader may take it."""
    suffix = _suffix(file)
    is_streamed = suffix in RECORD_SUFFIXES or formats.is_large(Path(file.path))
    loaded = _load(file, cache, store, job) if is_streamed else None
    if loaded and (isinstance(loaded.outcome, Prepared) or suffix in RECORD_SUFFIXES):
        return loaded
    read = _read(file, cache, lambda *given: job.run(prepare, *given))
    if isinstance(read.outcome, TooLarge) and suffix in GRID_SUFFIXES:
        return loaded or _load(file, cache, store, job)
    return read


def _read(file: File, cache: Cache, parse: Callable[[bytes, str], Prepared]) -> _Read:
    try:
        data = formats.contents(Path(file.path))
        return _kept(file, content_key(data, _suffix(file)), cache, lambda: parse(data, file.name))
    except Unreadable as problem:
        return _Read(file, "", problem)


def _load(file: File, cache: Cache, store: TableStore, job: Job) -> _Read:
    try:
        key = large_key(file)
        return _kept(file, key, cache, lambda: load_large(file, key, store, job))
    except Unreadable as problem:
        return _Read(file, "", problem)


def _kept(file: File, key: str, cache: Cache, make: Callable[[], Prepared]) -> _Read:
    if not (prepared := cache.get(key, "parts", _PREPARED)):
        cache.put(key, "parts", _PREPARED, prepared := make())
    return _Read(file, key, prepared)


def _suffix(file: File) -> str:
    return Path(file.path).suffix.lower()


class _Progress:
    """In pages. How many are still to come is estimated from the bytes still to come."""

    def __init__(self, files: Sequence[File]) -> None:
        self._all = sum(file.size + 1 for file in files)
        self._bytes = self._pages = 0
        self._told = time.monotonic()
        if files:
            notify("Indexing files", progress=(0, len(files)))

    def count(self, file: File, pages: int | None) -> bool:
        """Returns whether it was time to report."""
        self._bytes += file.size + 1
        self._pages += pages or 1
        if self._bytes < self._all and time.monotonic() - self._told < SAVE_SECONDS:
            return False
        total = -(-self._pages * self._all // self._bytes)
        notify(f"Pages indexed: {self._pages:,}", progress=(self._pages, total))
        self._told = time.monotonic()
        return True
