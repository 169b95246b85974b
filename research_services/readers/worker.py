"""Read files in a second process, where a parser that hangs or crashes costs only its file."""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from research_services.readers import formats
from research_services.readers.parsed import TooLarge, Unreadable
from research_services.readers.watchdog import watched

T = TypeVar("T")

MAX_SECONDS = 60
_TIMED_OUT = 1


class Stopped(Exception):
    """The search that wanted the file was cancelled."""


class Worker:
    """Starts its process at the first file that needs one. `stop` may come from any thread."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self.stopped = False

    def run(self, function: Callable[..., T], *arguments: Any) -> T:
        """`function` must be one that can be imported, and may raise only `Unreadable`."""
        if self.stopped:
            raise Stopped
        process = self._process = self._process or _start()
        assert process.stdin and process.stdout
        try:
            pickle.dump((function, arguments, MAX_SECONDS), process.stdin)
            process.stdin.flush()
            reply: T | Unreadable = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            timed_out = process.wait() == _TIMED_OUT
            self.close()
            if self.stopped:
                raise Stopped from None
            slow = f"it takes more than {MAX_SECONDS} seconds to read; split it"
            raise TooLarge(slow if timed_out else formats.TOO_COMPLEX) from None
        if isinstance(reply, Unreadable):
            raise reply
        return reply

    def stop(self) -> None:
        self.stopped = True
        if process := self._process:
            process.kill()

    def close(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(OSError), process:
                process.kill()


def _start() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        # -P: a csv.py in the user's folder must not be imported.
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # Ctrl-C is for the parent, and says nothing about the file
    )


def _serve() -> None:
    sys.setrecursionlimit(20_000)  # unclosed tags nest deeply
    gc.set_threshold(50_000)  # a long table is many objects and no garbage
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    while True:
        function, arguments, seconds = pickle.load(sys.stdin.buffer)
        with watched(seconds):
            try:
                pickle.dump(function(*arguments), replies)
            except Unreadable as error:
                pickle.dump(error, replies)
            replies.flush()


if __name__ == "__main__":
    try:
        _serve()
    finally:
        os._exit(_TIMED_OUT + 1)
