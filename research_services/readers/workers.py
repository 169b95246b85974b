"""Second processes, in which a parser or a query that hangs or crashes costs only its own work."""

import asyncio
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from typing import Any, ClassVar, TypeVar

from research_services.readers import watchdog
from research_services.readers.formats import TOO_COMPLEX
from research_services.readers.parsed import TooLarge

T = TypeVar("T")
Caps = tuple[float, int]  # seconds, and megabytes

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
MAX_SECONDS, MAX_MEMORY_MB = 60, 700  # for reading one file


class Stopped(Exception):
    """Whoever wanted the work was cancelled."""


class Worker:
    """One process. `stop` may come from any thread."""

    def __init__(self) -> None:
        self.stopped = False
        self._process = subprocess.Popen(
            # -P: a csv.py in the user's folder must not be imported.
            [sys.executable, "-P", "-c", f"from {watchdog.__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl-C is for the parent, and says nothing about the work
        )

    def run(self, function: Callable[..., T], arguments: Sequence[Any], caps: Caps) -> T:
        """Raises an exception that `function` returns, and `TimeoutError` or `MemoryError`."""
        process = self._process
        assert process.stdin and process.stdout
        try:
            pickle.dump((function, arguments, caps), process.stdin)
            process.stdin.flush()
            reply: T | Exception = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            if self.stopped:
                raise Stopped from None
            self.stopped = True
            raise (TimeoutError if process.wait() == watchdog.TIMED_OUT else MemoryError) from None
        if isinstance(reply, Exception):
            raise reply
        return reply

    def stop(self) -> None:
        self.stopped = True
        self._process.kill()

    def close(self) -> None:
        with suppress(OSError), self._process:
            self.stop()


class Pool:
    """Reader processes, one for each core at most. Each starts when a file first needs it."""

    # Shared by all pools, or a long-lived program would keep a process for each folder it has seen.
    _idle: ClassVar[list[Worker]] = []
    _lock = threading.Lock()

    def __init__(self) -> None:
        self.room = threading.Semaphore(CORES)

    async def do(self, work: Callable[["Job"], T]) -> T:
        """In a thread. Cancelling a task does not stop its thread, so this stops the job."""
        job = Job(self)
        try:
            return await asyncio.to_thread(work, job)
        finally:
            job.stop()

    def take(self) -> Worker:
        with self._lock:
            return self._idle.pop() if self._idle else Worker()

    def give_back(self, worker: Worker) -> None:
        with self._lock:
            if worker.stopped or len(self._idle) >= CORES:
                worker.close()
            else:
                self._idle.append(worker)

    def close(self, keep: int = 0) -> None:
        with self._lock:
            while len(self._idle) > keep:
                self._idle.pop().close()

    async def aclose(self) -> None:
        await asyncio.to_thread(self.close)


class Job:
    """The work of one caller. `stop` may come from any thread, and ends only this work."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._busy: set[Worker] = set()
        self._stopped = False

    def run(self, function: Callable[..., T], *arguments: Any) -> T:
        """In a reader process. `function` must be importable, and may raise only `Unreadable`."""
        with self._pool.room:
            self.check()
            worker = self._pool.take()
            try:
                return self._on(worker, function, arguments, (MAX_SECONDS, MAX_MEMORY_MB))
            except TimeoutError:
                slow = f"it takes more than {MAX_SECONDS} seconds to read; split it"
                raise TooLarge(slow) from None
            except MemoryError:
                raise TooLarge(TOO_COMPLEX) from None
            finally:
                self._pool.give_back(worker)

    def run_apart(self, function: Callable[..., T], *arguments: Any, caps: Caps) -> T:
        """In a process of its own, which ends with it."""
        with closing(Worker()) as worker:
            return self._on(worker, function, arguments, caps)

    def check(self) -> None:
        if self._stopped:
            raise Stopped

    def stop(self) -> None:
        self._stopped = True
        for worker in list(self._busy):
            worker.stop()

    def _on(
        self, worker: Worker, function: Callable[..., T], arguments: Sequence[Any], caps: Caps
    ) -> T:
        self._busy.add(worker)
        try:
            self.check()
            return worker.run(function, arguments, caps)
        finally:
            self._busy.remove(worker)
