"""Reader processes, one for each core at most, shared by all that a source is asked to do."""

import os
import threading
from collections.abc import Callable
from typing import Any, TypeVar

from research_services.readers.worker import Stopped, Worker

T = TypeVar("T")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Pool:
    def __init__(self) -> None:
        self.room = threading.Semaphore(CORES)
        self._idle: list[Worker] = []
        self._lock = threading.Lock()

    def take(self) -> Worker:
        with self._lock:
            return self._idle.pop() if self._idle else Worker()

    def give_back(self, worker: Worker) -> None:
        with self._lock:
            if worker.stopped:
                worker.close()
            else:
                self._idle.append(worker)

    def close(self, keep: int = 0) -> None:
        with self._lock:
            while len(self._idle) > keep:
                self._idle.pop().close()


class Job:
    """The pool's work for one caller. `stop` may come from any thread, and ends only this work."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._busy: set[Worker] = set()
        self._stopped = False

    def run(self, function: Callable[..., T], *arguments: Any) -> T:
        with self._pool.room:
            self._busy.add(worker := self._pool.take())
            try:
                self.check()
                return worker.run(function, *arguments)
            finally:
                self._busy.remove(worker)
                self._pool.give_back(worker)

    def check(self) -> None:
        if self._stopped:
            raise Stopped

    def stop(self) -> None:
        self._stopped = True
        for worker in list(self._busy):
            worker.stop()
