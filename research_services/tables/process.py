"""Runs one job in a process of its own, since DuckDB's own limit does not bound all its memory."""

import asyncio
import errno
import faulthandler
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from tempfile import TemporaryFile
from typing import Any, TypeVar

from research_core.errors import ResearchError
from research_services.readers.parsed import Unreadable

T = TypeVar("T")
Check = Callable[[], None]

MAX_MEMORY_MB = 2048
# The rest is for what the database does not count.
DATABASE_SETTINGS: dict[str, Any] = {
    "memory_limit": f"{MAX_MEMORY_MB // 2}MiB",
    "threads": min(4, os.cpu_count() or 1),
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}
_TIMED_OUT = 1  # the exit code of faulthandler's watchdog


async def in_thread(work: Callable[[Check], T]) -> T:
    """Cancelling a task does not stop its thread, but it makes the thread's check raise."""
    ended = threading.Event()

    def check() -> None:
        if ended.is_set():
            raise InterruptedError

    try:
        return await asyncio.to_thread(work, check)
    finally:
        ended.set()


def run_capped(job: str, seconds: float, check: Check, *arguments: object) -> Any:
    """`job` is "module.function" in this package. Raises `TimeoutError` or `MemoryError`."""
    with TemporaryFile() as order:
        pickle.dump((job, seconds, arguments), order)
        order.seek(0)
        process = subprocess.Popen(
            # -P: a csv.py in the user's folder must not be imported.
            [sys.executable, "-P", "-m", __name__],
            stdin=order,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl-C is for the parent, and says nothing about the table
        )
    with process:
        try:
            while process.returncode is None:
                check()
                with suppress(subprocess.TimeoutExpired):
                    reply, _ = process.communicate(timeout=0.1)
        finally:
            process.kill()
    if process.returncode:
        raise TimeoutError if process.returncode == _TIMED_OUT else MemoryError
    result = pickle.loads(reply)
    if isinstance(result, Exception):
        raise result
    return result


def _serve() -> object:
    import duckdb

    job, seconds, arguments = pickle.load(sys.stdin.buffer)
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # the limit is lower already
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_MB * 2**20,) * 2)
    # This watchdog ends a process that is stuck in C code, or whose parent has gone.
    faulthandler.dump_traceback_later(seconds, exit=True)
    module, function = job.split(".")
    try:
        return getattr(import_module(f"{__package__}.{module}"), function)(*arguments)
    except (MemoryError, duckdb.OutOfMemoryException):
        return MemoryError()
    except (duckdb.IOException, duckdb.SerializationException) as error:
        return OSError(errno.EIO, str(error).partition("\n")[0])
    except (ResearchError, Unreadable, OSError) as error:
        return error
    except Exception as error:
        return ResearchError(f"The database failed: {str(error).partition(chr(10))[0]}")


if __name__ == "__main__":
    try:
        pickle.dump(_serve(), sys.stdout.buffer)
        sys.stdout.flush()
        os._exit(0)
    finally:
        os._exit(_TIMED_OUT + 1)
