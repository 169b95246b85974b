"""LangGraph's checkpointer and store, on SQLite files in the home folder."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from research_app.threads.sqlite import NO_FLUSH, Database, Saver, Store
from research_app.threads.thread import Thread
from research_core.errors import ResearchError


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
