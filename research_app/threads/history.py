"""A thread's decision log, read back from what its nodes wrote to the checkpointer.

`get_state_history` would rebuild the whole document for every step. The saved writes hold each
step's own changes, so one pass over them is enough.
"""

from typing import Any

from research_app.events import StepTaken, step_taken
from research_app.threads.sqlite import checkpointer
from research_app.threads.thread import Thread
from research_core.errors import WrongCall

_WRITES = """
    SELECT checkpoint_id, task_id, channel, type, value FROM writes
    WHERE channel IN ('step', 'research_document', 'scratch_pad', 'conclusion', 'messages')
    ORDER BY rowid
"""


class LoggedStep(StepTaken):
    number: int  # from 1, in the order in which the steps finished


async def steps(thread: Thread) -> list[LoggedStep]:
    """Every finished step of every turn, also in mid-run or after a crash."""
    return [
        LoggedStep(**step_taken(update), number=number)
        for number, (_, update) in enumerate(await updates(thread), 1)
    ]


async def first_checkpoint(thread: Thread) -> str | None:
    """It holds all that an import brought, which no node wrote."""
    async with checkpointer(thread) as saver:
        ((first,),) = await saver.database.rows("SELECT min(checkpoint_id) FROM checkpoints")
    return first and str(first)


async def checkpoint_of(thread: Thread, step: int) -> str:
    """The checkpoint that this step started from."""
    logged = await updates(thread)
    if not 1 <= step <= len(logged):
        raise WrongCall(f"Thread {thread.name} has no step {step}; `research log` lists its steps.")
    return logged[step - 1][0]


async def updates(thread: Thread) -> list[tuple[str, dict[str, Any]]]:
    """Each node's update, with the checkpoint that the node started from."""
    thread.summary()  # refuses a thread that does not exist
    tasks: dict[tuple[str, str], dict[str, Any]] = {}
    async with checkpointer(thread) as saver:
        for checkpoint, task, channel, kind, value in await saver.database.rows(_WRITES):
            update = tasks.setdefault((checkpoint, task), {})
            update[channel] = await saver.database.call(saver.serde.loads_typed, (kind, value))
    return [(checkpoint, update) for (checkpoint, _), update in tasks.items() if "step" in update]
