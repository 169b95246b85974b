"""LangGraph's SQLite checkpointer and store, made smaller on disk and cheaper to call."""

import asyncio
import sqlite3
import zlib
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.store.base import Op, Result
from langgraph.store.sqlite import SqliteStore

from research_app.threads.thread import Thread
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


@asynccontextmanager
async def checkpointer(thread: Thread) -> AsyncIterator[Saver]:
    async with Database(thread.checkpoints) as database:
        saver = Saver(database)
        await database.call(saver.setup)
        await database.rows(NO_FLUSH)
        yield saver


async def savepoint(thread: Thread) -> Callable[[], Awaitable[None]]:
    """Returns a function that drops all that the thread saves from now on."""
    async with checkpointer(thread) as saver:
        ((checkpoints, writes),) = await saver.database.rows(
            """SELECT (SELECT max(rowid) FROM checkpoints WHERE thread_id = ?),
                      (SELECT max(rowid) FROM writes)""",
            [thread.name],
        )
    if not checkpoints and not thread.is_in_first_run():
        # Starting afresh would forget its sources too, and so could send a follow-up to the web.
        raise ResearchError(
            f"{thread.checkpoints} is missing or empty; restore it, or delete the thread."
        )

    async def roll_back() -> None:
        async with Database(thread.checkpoints) as database:
            await database.rows("DELETE FROM checkpoints WHERE rowid > ?", [checkpoints or 0])
            await database.rows("DELETE FROM writes WHERE rowid > ?", [writes or 0])
            await database.rows("COMMIT")

    return roll_back


async def copy_checkpoints(source: Thread, copy: Thread, *, through: str) -> None:
    """Copy a thread up to the end of the superstep that starts from checkpoint `through`."""
    async with Database(source.checkpoints) as original, Database(copy.checkpoints) as database:
        await original.call(original.connection.backup, database.connection)
        await database.rows("DELETE FROM writes WHERE checkpoint_id > ?", [through])
        # The checkpoint after it stays, unless a crash came first and a new message made it.
        await database.rows(
            """DELETE FROM checkpoints WHERE checkpoint_id > :through AND NOT (
                parent_checkpoint_id IS :through
                AND json_extract(CAST(metadata AS TEXT), '$.source') = 'loop')""",
            {"through": through},
        )
        await database.rows("UPDATE checkpoints SET thread_id = ?", [copy.name])
        await database.rows("UPDATE writes SET thread_id = ?", [copy.name])
        await database.rows("COMMIT")
        await database.rows("VACUUM")


@asynccontextmanager
async def library_store(home: Path) -> AsyncIterator[Store]:
    async with Database(home / "library.sqlite") as database:
        yield Store(database)
