"""The loaded tables, one database file each, kept by content in the user's home folder."""

import os
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from shutil import rmtree
from typing import Any

from tenacity import retry, retry_if_exception_type, stop_after_attempt

from research_core.catalogue import TableEntry
from research_core.errors import ResearchError
from research_core.pages import Table
from research_core.tables.results import Queried
from research_core.tables.statement import BadQuery
from research_core.text.terms import Sought
from research_services.readers.parsed import ParsedFile, Unreadable
from research_services.readers.workers import Job
from research_services.tables.process import MAX_MEMORY_MB, in_database

GRID_SUFFIXES = (".csv", ".tsv", ".xlsx")  # loaded straight from disk when they are large
RECORD_SUFFIXES = (".parquet", ".jsonl", ".ndjson")  # always
QUERY_SECONDS = 30
FIND_SECONDS = 120
LOAD_SECONDS = 1800
KEPT_DAYS = 30  # after its last use
LONGEST_STATEMENT = 4000  # characters


class Damaged(ResearchError):
    """A table's database file could not be read. It is gone, so the next query loads it again."""


again_if_damaged = retry(
    retry=retry_if_exception_type(Damaged), stop=stop_after_attempt(2), reraise=True
)


class TableStore:
    """Its methods block, until they are done or their `job` is stopped."""

    def __init__(self, home: Path, code_version: int) -> None:
        self._folder = home / "tables" / f"{code_version:x}"

    def has(self, key: str) -> bool:
        return self._file(key).is_file()

    def put(self, tables: Mapping[str, Table], job: Job) -> None:
        """Load tables that a reader gave, by their keys."""
        try:
            with self._loading():
                files = {self._file(key): table for key, table in tables.items()}
                _capped(job, LOAD_SECONDS, "loading.load_tables", files)
        except Unreadable as problem:
            raise BadQuery(f"A table cannot be loaded: {problem}.") from None

    def put_file(self, path: Path, key: str, job: Job) -> tuple[list[TableEntry], ParsedFile]:
        """Straight from disk. Gives its tables, and the file cut to their first rows."""
        with self._loading():
            loaded: tuple[list[TableEntry], ParsedFile] = _capped(
                job, LOAD_SECONDS, "loading.load_file", path, self._folder, key
            )
        return loaded

    def forget(self, key: str) -> None:
        """All tables of the file with this content."""
        for path in self._folder.parent.glob(f"*/{key}-*"):
            with suppress(OSError):
                path.unlink()

    def query(
        self, statement: str, keys: Mapping[str, str], given: Sequence[str], job: Job
    ) -> Queried:
        """`keys` are the only tables that it can read, by name. `given` may supply constants."""
        if len(statement) > LONGEST_STATEMENT:
            raise BadQuery(f"A statement takes at most {LONGEST_STATEMENT:,} characters.")
        files = {name: self._file(key) for name, key in keys.items()}
        try:
            with self._reading(files.values()):
                outcome: Queried = _capped(
                    job, QUERY_SECONDS, "running.run", statement, files, given
                )
        except TimeoutError:
            raise BadQuery(f"It took more than {QUERY_SECONDS} seconds.") from None
        except MemoryError:
            raise BadQuery(f"It needs more than {MAX_MEMORY_MB:,} MB of memory.") from None
        return outcome

    def find(self, words: Sequence[tuple[str, Sequence[Sought]]], job: Job) -> list[Table]:
        """The rows that best match, for each table by its key."""
        searches = [(self._file(key), sought) for key, sought in words]
        try:
            with self._reading([file for file, _ in searches]):
                rows: list[Table] = _capped(job, FIND_SECONDS, "row_search.best_rows", searches)
        except (TimeoutError, MemoryError):
            raise ResearchError("The tables are too large to search; ask with a SELECT.") from None
        return rows

    @contextmanager
    def _reading(self, files: Collection[Path]) -> Iterator[None]:
        for file in files:
            with suppress(OSError):
                os.utime(file)
        try:
            yield
        except TimeoutError:
            raise
        except OSError:
            for file in files:
                with suppress(OSError):
                    file.unlink()
            raise Damaged(f"The tables in {self._folder} cannot be read; delete it.") from None

    def _file(self, key: str) -> Path:
        return self._folder / f"{key}.duckdb"

    @contextmanager
    def _loading(self) -> Iterator[None]:
        try:
            self._folder.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            self._folder.mkdir(exist_ok=True)
            self._clear_out()
            yield
        except TimeoutError:
            raise Unreadable(f"it takes more than {LOAD_SECONDS // 60} minutes to load") from None
        except MemoryError:
            raise Unreadable(f"it needs more than {MAX_MEMORY_MB:,} MB of memory to load") from None
        except OSError as error:
            raise ResearchError(
                f"Tables cannot be written to {self._folder} ({error.strerror}); "
                "free some space or set RESEARCH_HOME to another folder."
            ) from error

    def _clear_out(self) -> None:
        """Tables that nobody asks about, and what a load that was killed left behind."""
        for path in self._folder.parent.glob("*/*"):
            with suppress(OSError):
                age = time.time() - path.stat().st_mtime
                if path.is_dir() and age > LOAD_SECONDS:
                    rmtree(path)
                elif age > KEPT_DAYS * 86_400:
                    path.unlink()


def _capped(job: Job, seconds: float, name: str, *arguments: object) -> Any:
    return job.run_apart(in_database, name, *arguments, caps=(seconds, MAX_MEMORY_MB))
