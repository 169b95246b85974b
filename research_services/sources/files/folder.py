"""One set of paths and its index, which threads and runs use in turn. Everything here blocks."""

import hashlib
import math
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout

from research_core.catalogue import Catalogue, Skipped
from research_core.errors import WrongCall
from research_core.tables.names import with_table_names
from research_services.notices import notify, notify_once
from research_services.readers.formats import FORMAT_NAMES
from research_services.readers.parsed import printable
from research_services.readers.workers import Job
from research_services.sources.files import own_reports
from research_services.sources.files.cache import Cache, code_version
from research_services.sources.files.index import Index, Stored, is_damage
from research_services.sources.files.update import SAVE_SECONDS, update
from research_services.sources.files.walk import Listing, resolve, walk
from research_services.tables.store import TableStore

T = TypeVar("T")

EARLIER_ANSWER = "it is an earlier answer; to read it all the same, name it after --docs"


class Folder:
    def __init__(self, paths: Sequence[str], home: Path) -> None:
        self._roots = sorted({resolve(path) for path in paths})
        # One index for each set of paths: no other file can be returned, or sway the ranking.
        key = hashlib.sha256(b"\0".join(map(os.fsencode, self._roots))).hexdigest()[:24]
        self.index_path = home / "indexes" / f"{key}.sqlite"
        self.cache = Cache(home / "indexes" / "parsed")
        self.store = TableStore(home, code_version())
        self._home = home
        self._turn = threading.Lock()
        # As of the last look at the files:
        self.looked_at = -math.inf
        self.catalogue = Catalogue()
        self.files: dict[str, Stored] = {}  # by relative path
        self._stamp: object = None

    def use(self, action: Callable[[Index], T], job: Job, fresh_since: float) -> T:
        """Act on the index, after a look at the files unless one began since that time."""
        self.index_path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with self._turn, self._other_runs_kept_out(job):
            try:
                return self._use(action, job, fresh_since)
            except sqlite3.DatabaseError as error:
                if not is_damage(error):
                    raise
            notify("Rebuilding the index, which is damaged or from another version.")
            self.index_path.unlink()
            return self._use(action, job, fresh_since)

    @contextmanager
    def _other_runs_kept_out(self, job: Job) -> Iterator[None]:
        lock = FileLock(self.index_path.with_suffix(".lock"))
        while not lock.is_locked:
            job.check()
            try:
                lock.acquire(timeout=SAVE_SECONDS, poll_interval=0.01)
            except Timeout:
                notify_once("Waiting for another run that is indexing these files.")
        try:
            yield
        finally:
            lock.release()

    def _use(self, action: Callable[[Index], T], job: Job, fresh_since: float) -> T:
        with closing(sqlite3.connect(self.index_path)) as connection:
            index = Index(connection)
            # Another run may have given the ids that are remembered here to other files.
            if self.looked_at <= fresh_since or index.stamp() != self._stamp:
                began, self.looked_at = time.monotonic(), -math.inf
                listing = walk(self._roots)
                update(index, listing.files, self.cache, self.store, job)
                self._list(listing, index)
                self._check_something_is_readable()
                self.looked_at, self._stamp = began, index.stamp()
            return action(index)

    def _list(self, listing: Listing, index: Index) -> None:
        stored = sorted(index.readable(), key=lambda file: file.entry.path)
        ours = {file.entry.address for file in stored if file.is_report}
        ours.update(own_reports.among(self._home, list(listing.files)))
        ours -= set(map(str, self._roots))
        reasons = index.problems() | dict.fromkeys(ours, EARLIER_ANSWER)
        skipped = [*listing.skipped, *((listing.files[p].name, why) for p, why in reasons.items())]
        skipped += [(name, f"not {FORMAT_NAMES}") for name in listing.other_formats]
        kept = [file for file in stored if file.entry.address not in ours]
        named = with_table_names([file.entry for file in kept])
        self.files = {
            entry.path: file._replace(entry=replace(entry, handle=f"D{number}"))
            for number, (file, entry) in enumerate(zip(kept, named, strict=True), 1)
        }
        entries = tuple(file.entry for file in self.files.values())
        skipped += [
            (e.path, f"only part of it was read ({e.problem})") for e in entries if e.problem
        ]
        unreadable = [listing.files[path].name for path in reasons.keys() - ours]
        self.catalogue = Catalogue(
            entries,
            tuple(Skipped(path=printable(p), reason=why) for p, why in sorted(skipped)),
            tuple(map(printable, sorted([*unreadable, *listing.other_formats]))),
        )

    def _check_something_is_readable(self) -> None:
        if not self.files:
            where = ", ".join(map(str, self._roots))
            examples = (f" ({each['path']}: {each['reason']})" for each in self.catalogue.skipped)
            raise WrongCall(
                printable(f"Nothing in {where} can be read{next(examples, '')}; ")
                + f"give --docs a file or folder with {FORMAT_NAMES}."
            )
