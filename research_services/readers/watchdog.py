"""What runs in a second process, within its time and memory. It starts often, so import little."""

import faulthandler
import gc
import os
import pickle
import sys
from contextlib import suppress

from research_services.readers.parsed import Unreadable

TIMED_OUT = 1  # the exit code of faulthandler's watchdog

_seconds: float | None = None  # set only in that process


def serve() -> None:
    """Reply to each order on standard input, until that ends."""
    global _seconds
    sys.setrecursionlimit(20_000)  # unclosed tags nest deeply
    gc.set_threshold(50_000)  # a long table is many objects and no garbage
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # C code prints too, as DuckDB does a progress bar after two seconds
    try:
        while True:
            function, arguments, (_seconds, memory_mb) = pickle.load(sys.stdin.buffer)
            renew(memory_mb)
            try:
                pickle.dump(function(*arguments), replies)
            except Unreadable as error:
                pickle.dump(error, replies)
            replies.flush()
            faulthandler.cancel_dump_traceback_later()
    finally:
        os._exit(TIMED_OUT + 1)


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
