"""Limits on the time and the memory of the process that reads files."""

import faulthandler
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

MAX_MEMORY_MB = 700

_seconds: float | None = None  # set only in that process, while it reads


@contextmanager
def watched(seconds: float) -> Iterator[None]:
    global _seconds
    _seconds = seconds
    renew(MAX_MEMORY_MB)
    try:
        yield
    finally:
        _seconds = None
        faulthandler.cancel_dump_traceback_later()


def renew(memory_mb: int) -> None:
    """Start the clock again, for work that is slow by its nature and is bounded in another way."""
    if _seconds is None:
        return
    faulthandler.dump_traceback_later(_seconds, exit=True)  # it also ends a process stuck in C
    if sys.platform == "linux":
        import resource

        _, highest = resource.getrlimit(resource.RLIMIT_DATA)
        with suppress(ValueError):  # the limit is lower already
            resource.setrlimit(resource.RLIMIT_DATA, (memory_mb * 2**20, highest))
