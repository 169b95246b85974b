"""LangGraph's checkpointer and store, on SQLite files in the home folder."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from filelock import AsyncFileLock

from research_app.threads.sqlite import Database, Saver, Store
from research_app.threads.thread import Thread
from research_core.errors import ResearchError

# With a write-ahead log this survives a killed process, without a disk flush a step.
_NO_FLUSH = "PRAGMA synchronous=NORMAL"


@asynccontextmanager
async def checkpointer(thread: Thread) -> AsyncIterator[Saver]:
    async with Database(thread.checkpoints) as database:
        saver = Saver(database)
        await database.call(saver.setup)
        await database.rows(_NO_FLUSH)
        yield saver


async def savepoint(thread: Thread) -> Callable[[], Awaitable[None]]:
    """Returns a function that drops all that the thread saves from now on."""
    if not thread.checkpoints.exists() and thread.last_result():
        # Starting afresh would forget its sources too, and so could send a follow-up to the web.
        raise ResearchError(f"{thread.checkpoints} is missing; restore it, or delete the thread.")
    async with checkpointer(thread) as saver:
        ((checkpoints, writes),) = await saver.database.rows(
            "SELECT (SELECT max(rowid) FROM checkpoints), (SELECT max(rowid) FROM writes)"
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
        store = Store(database)
        async with AsyncFileLock(home / "library.lock"):  # its migrations must not run twice
            await database.rows("PRAGMA journal_mode=WAL")
            await database.rows(_NO_FLUSH)
            await database.call(store.setup)
        yield store
