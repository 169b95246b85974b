"""The user's own files as a source."""

import asyncio
import hashlib
import math
import os
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from research_core.errors import ResearchError, WrongCall
from research_core.pages import Page
from research_services.environment import Environment
from research_services.notices import notify, notify_once
from research_services.readers.formats import FORMAT_NAMES
from research_services.readers.parsed import Unreadable, printable
from research_services.readers.worker import Stopped, Worker
from research_services.sources.files import own_reports
from research_services.sources.files.index import Index, is_damage
from research_services.sources.files.walk import File, Listing, file_version, resolve, walk

RESULTS = 10
RECHECK_SECONDS = 3.0
SAVE_SECONDS = 0.5  # how often indexing saves its work and reports progress


class FileSource:
    name = "files"
    cost_usd = 0.0

    def __init__(self, paths: Sequence[str], environment: Environment) -> None:
        self._roots = sorted({resolve(path) for path in paths})
        # One index for each set of paths: no other file can be returned, or sway the ranking.
        key = hashlib.sha256(b"\0".join(map(os.fsencode, self._roots))).hexdigest()[:24]
        self._path = environment.home / "indexes" / f"{key}.sqlite"
        self._home = environment.home
        self._turn = threading.Lock()
        self._checked_at = -math.inf
        self._left_out: list[str] = []  # a notice for each, as of the last check

    async def search(self, query: str) -> list[Page]:
        worker = Worker()
        try:
            return await asyncio.to_thread(self._search_in_turn, query, time.monotonic(), worker)
        except (OSError, sqlite3.Error) as error:
            raise ResearchError(
                f"The index in {self._path.parent} cannot be written ({error}); "
                "free some space or set RESEARCH_HOME to another folder."
            ) from error
        finally:
            worker.stop()  # cancelling a task does not stop its thread

    def _search_in_turn(self, query: str, asked_at: float, worker: Worker) -> list[Page]:
        self._path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with self._turn, self._other_runs_kept_out(worker), closing(worker):
            try:
                return self._search(query, asked_at, worker)
            except sqlite3.DatabaseError as error:
                if not is_damage(error):
                    raise
            notify("Rebuilding the index, which is damaged or from another version.")
            self._path.unlink()
            return self._search(query, asked_at, worker)

    @contextmanager
    def _other_runs_kept_out(self, worker: Worker) -> Iterator[None]:
        lock = FileLock(self._path.with_suffix(".lock"))
        while not lock.is_locked:
            if worker.stopped:
                raise Stopped
            try:
                lock.acquire(timeout=SAVE_SECONDS, poll_interval=0.01)
            except Timeout:
                notify_once("Waiting for another run that is indexing these files.")
        try:
            yield
        finally:
            lock.release()

    def _search(self, query: str, asked_at: float, worker: Worker) -> list[Page]:
        with closing(sqlite3.connect(self._path)) as connection:
            index = Index(connection)
            if asked_at - self._checked_at < RECHECK_SECONDS and not index.is_new:
                pages = index.search(query, RESULTS)
                unchanged = all(file_version(page.address) == page.version for page in pages)
                # A miss may be a file saved a moment ago, unless the check ended after the asking.
                if unchanged and (pages or self._checked_at > asked_at):
                    self._tell_left_out()
                    return pages
            self._checked_at = -math.inf
            listing = walk(self._roots)
            found = [path for path in listing.files if Path(path) not in self._roots]
            for path in own_reports.among(self._home, found):
                listing.skipped.append((listing.files.pop(path).name, "it is an earlier answer"))
            _update(index, listing.files, worker)
            self._report(listing, index)
            self._checked_at = time.monotonic()
            return index.search(query, RESULTS)

    def _report(self, listing: Listing, index: Index) -> None:
        unreadable = [(listing.files[path].name, why) for path, why in index.problems().items()]
        skipped = [f"{name}: {why}" for name, why in sorted([*listing.skipped, *unreadable])]
        self._left_out = [f"Skipped {line}." for line in skipped]
        self._left_out += [f"Read only part of {name}: {gap}." for name, gap in index.gaps()]
        if others := sorted(listing.other_formats):
            more = f" and {len(others) - 3:,} more" if len(others) > 3 else ""
            self._left_out.append(f"Skipped {', '.join(others[:3])}{more}: not {FORMAT_NAMES}.")
        self._tell_left_out()
        if len(unreadable) == len(listing.files):
            where = ", ".join(map(str, self._roots))
            example = f" ({skipped[0]})" if skipped else ""
            raise WrongCall(
                printable(f"Nothing in {where} can be read{example}; ")
                + f"give --docs a file or folder with {FORMAT_NAMES}."
            )

    def _tell_left_out(self) -> None:
        for text in self._left_out:
            notify_once(printable(text))


def _update(index: Index, files: dict[str, File], worker: Worker) -> None:
    known = index.versions()
    for path in known.keys() - files.keys():
        index.remove(path)
    changed = sorted(file for file in files.values() if known.get(file.path) != file.version)
    saved = 0.0
    for done, file in enumerate(changed):
        if time.monotonic() - saved > SAVE_SECONDS:
            index.commit()
            notify("Indexing files", progress=(done, len(changed)))
            saved = time.monotonic()
        if file.path in known:
            index.remove(file.path)
        try:
            index.add(file, worker.read(Path(file.path)))
        except Unreadable as problem:
            index.add_unreadable(file, str(problem))
    index.commit()
    if changed:
        notify("Indexing files", progress=(len(changed), len(changed)))
