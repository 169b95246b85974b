"""LangGraph's SQLite checkpointer and store, made smaller on disk and cheaper to call."""

import asyncio
import sqlite3
import zlib
from collections.abc import AsyncIterator, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.store.base import Op, Result
from langgraph.store.sqlite import SqliteStore

from research_core.errors import ResearchError
from research_services.library import DamagedLibrary

T = TypeVar("T")

# With a write-ahead log this survives a killed process, without a disk flush a step.
NO_FLUSH = "PRAGMA synchronous=NORMAL"
_PACKED = "+zlib"
_WORTH_PACKING = 512  # bytes


class _Packing(JsonPlusSerializer):
    """A checkpoint is mostly channel names and versions, which compress well."""

    def dumps_typed(self, obj: Any) -> tuple[str, bytes]:
        kind, data = super().dumps_typed(obj)
        if len(data) < _WORTH_PACKING:
            return kind, data
        return kind + _PACKED, zlib.compress(data, level=1)

    def loads_typed(self, data: tuple[str, bytes]) -> Any:
        kind, content = data
        if kind.endswith(_PACKED):
            kind, content = kind.removesuffix(_PACKED), zlib.decompress(content)
        return super().loads_typed((kind, content))


class Database:
    """A connection whose calls run in order, on a worker thread of its own.

    LangGraph's async classes change threads for every statement: a quarter of a run's CPU time.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._worker = ThreadPoolExecutor(1)

    async def __aenter__(self) -> "Database":
        self.connection = await self.call(
            sqlite3.connect, self.path, timeout=60, check_same_thread=False
        )
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.call(self.connection.close)
        self._worker.shutdown(wait=False)

    async def rows(self, statement: str, values: Any = ()) -> list[Any]:
        return await self.call(lambda: self.connection.execute(statement, values).fetchall())

    async def call(self, work: Callable[..., T], *arguments: Any, **options: Any) -> T:
        loop = asyncio.get_running_loop()
        try:
            return await loop.run_in_executor(self._worker, partial(work, *arguments, **options))
        except (sqlite3.DatabaseError, zlib.error) as error:
            raise ResearchError(
                f"Could not use {self.path} ({error}); check the disk, or restore the file."
            ) from error


def _on_the_worker(method: Callable[..., Any]) -> Callable[..., Any]:
    return lambda saver, *arguments, **named: saver.database.call(
        method, saver, *arguments, **named
    )


class Saver(SqliteSaver):
    def __init__(self, database: Database) -> None:
        super().__init__(database.connection, serde=_Packing())
        self.database = database

    aput = _on_the_worker(SqliteSaver.put)
    aput_writes = _on_the_worker(SqliteSaver.put_writes)
    aget_tuple = _on_the_worker(SqliteSaver.get_tuple)
    aget_delta_channel_history = _on_the_worker(SqliteSaver.get_delta_channel_history)

    async def alist(self, *arguments: Any, **options: Any) -> AsyncIterator[Any]:
        for checkpoint in await self.database.call(lambda: list(self.list(*arguments, **options))):
            yield checkpoint


class Store(SqliteStore):
    """Reads its file first when it is used, so that a damaged one stops nothing else."""

    def __init__(self, database: Database) -> None:
        database.connection.isolation_level = None  # the store begins its own transactions
        super().__init__(database.connection)
        self._database = database

    def setup(self) -> None:
        with FileLock(self._database.path.with_suffix(".lock")):  # no migration may run twice
            self.conn.executescript(f"PRAGMA journal_mode=WAL; {NO_FLUSH}")
            super().setup()

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        try:
            return super().batch(ops)
        except sqlite3.DatabaseError as error:
            if isinstance(error, sqlite3.OperationalError):  # a full disk, or a lock
                raise
            raise DamagedLibrary(
                f"{self._database.path} is damaged; restore it, "
                "or begin a new one with `research library forget --all`."
            ) from error

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await self._database.call(self.batch, ops)
