"""A thread is one folder, so that many processes can share a home."""

import json
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, NotRequired, cast

from typing_extensions import TypedDict

from research_core.document.version import FORMAT_VERSION
from research_core.errors import ResearchError, WrongCall
from research_core.text.addresses import addresses_in
from research_services.atomic import replacing

if TYPE_CHECKING:
    from filelock import BaseFileLock

    from research_core.document.conclusion import Result

_NAME = re.compile(r"\w(?:[\w .-]{0,58}\w)?")
# Beside the checkpoints and not in them, so that no client or imported file can add an address.
_TYPED = "typed-addresses.txt"
_PATIENCE_SECONDS = 0.5  # a listing holds a thread's lock for a moment, to see whether it runs


class Unfinished(TypedDict):
    """A run's input, saved before it starts: a crash can come before the first checkpoint."""

    message: str | None
    message_id: str
    choices: dict[str, Any]
    reply: NotRequired[str]  # to the plan that waited for review


class ThreadInfo(TypedDict):
    format_version: int
    thread: str
    question: str  # the latest
    first_question: NotRequired[str]
    status: str  # a result's status, or "unfinished"
    updated: str
    unfinished: NotRequired[Unfinished]


def first_question(summary: ThreadInfo) -> str:
    return summary.get("first_question", summary["question"])


def new_thread_name() -> str:
    return secrets.token_hex(4)


@dataclass(frozen=True)
class Thread:
    home: Path
    name: str

    def __post_init__(self) -> None:
        if not _NAME.fullmatch(self.name):
            raise WrongCall(
                f"{self.name[:80]!r} cannot name a thread; "
                "use up to 60 letters, digits, spaces, dots, dashes and underscores."
            )

    @property
    def folder(self) -> Path:
        return self.home / "threads" / self.name

    @property
    def checkpoints(self) -> Path:
        return self.folder / "checkpoints.sqlite"

    def exists(self) -> bool:
        return (self.folder / "thread.json").is_file()

    def summary(self) -> ThreadInfo:
        if not self.exists():
            raise WrongCall(f"There is no thread {self.name}; `research threads` lists them.")
        summary = self._read("thread.json")
        version = summary.get("format_version")
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise ResearchError(f"Thread {self.name} has a newer format; upgrade research-graph.")
        if not all(isinstance(summary.get(key), str) for key in ("question", "status", "updated")):
            raise self._damaged("thread.json")
        own = str(summary.get("thread"))
        if own != self.name and own.casefold() == self.name.casefold():  # as macOS and Windows do
            raise WrongCall(f"There is no thread {self.name} (did you mean {own}?).")
        return cast(ThreadInfo, summary)

    def is_in_first_run(self) -> bool:
        """If so, its summary still holds its question and its sources."""
        unfinished = self.summary().get("unfinished")
        return bool(unfinished and unfinished["message"]) and not self.last_result()

    def saved_result(self) -> "Result | None":
        """The last run's result, unless that run was cut short."""
        return None if self.summary()["status"] == "unfinished" else self.last_result()

    def last_result(self) -> "Result | None":
        """The result of the last run that ended, if one has."""
        if not (self.folder / "result.json").exists():
            return None
        result = self._read("result.json")
        if not isinstance(result.get("research_document"), dict):
            raise self._damaged("result.json")
        return cast("Result", result)

    def begin(self, question: str, unfinished: Unfinished) -> None:
        first = first_question(self.summary()) if self.exists() else question
        summary = self._summary(first, question, "unfinished")
        self._write("thread.json", summary | {"unfinished": unfinished})

    def finish(self, result: "Result") -> None:
        self._write("result.json", result)
        first = next(iter(result["research_document"]["requests"]), result["question"])
        self._write("thread.json", self._summary(first, result["question"], result["status"]))

    def restore(self, summary: ThreadInfo | None) -> None:
        """Undo `begin`, after a call that was refused."""
        if summary:
            self._write("thread.json", summary)
        else:
            self.delete()

    def vouched(self) -> frozenset[str]:
        """The addresses that were typed for it on this machine. Only these may be private."""
        path = self.folder / _TYPED
        return frozenset(path.read_text("utf-8", "replace").split() if path.exists() else ())

    def vouch_for(self, message: str) -> None:
        if typed := addresses_in(message):
            with replacing(self.folder / _TYPED) as file:
                file.write("\n".join(sorted({*self.vouched(), *typed})).encode(errors="replace"))

    def delete(self) -> None:
        """Moved aside first, so that a crash leaves no half of it under its name."""
        shutil.rmtree(self.folder.rename(self.folder.with_name(f".deleted-{new_thread_name()}")))

    @contextmanager
    def created(self) -> Iterator[None]:
        """For making a thread out of another. It replaces none, and a failure leaves none."""
        with self.locked():
            if self.folder.exists():
                raise WrongCall(f"There is already a thread {self.name}; name another with --as.")
            self.folder.mkdir()
            try:
                yield
            except BaseException:
                self.delete()
                raise

    def is_running(self) -> bool:
        from filelock import Timeout

        try:
            with self._lock().acquire(timeout=0):
                return False
        except Timeout:
            return True

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Held by whoever drives or changes the thread. The system frees it if they die."""
        from filelock import Timeout

        # Threads hold the user's files' text, so other accounts may not read them.
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder.parent.mkdir(mode=0o700, exist_ok=True)
        try:
            held = self._lock().acquire(timeout=_PATIENCE_SECONDS)
        except Timeout:
            raise ResearchError(
                f"Thread {self.name} is being run by another process; wait for it, or stop it."
            ) from None
        with held:
            yield

    def _lock(self) -> "BaseFileLock":
        from filelock import FileLock

        return FileLock(self.home / "locks" / f"{self.name}.lock", thread_local=False)

    def _summary(self, first: str, question: str, status: str) -> ThreadInfo:
        return ThreadInfo(
            format_version=FORMAT_VERSION,
            thread=self.name,
            question=question,
            first_question=first,
            status=status,
            updated=datetime.now(UTC).isoformat(timespec="milliseconds"),
        )

    def _read(self, name: str) -> dict[str, Any]:
        try:
            return dict(json.loads((self.folder / name).read_bytes()))
        except (ValueError, TypeError, FileNotFoundError):
            raise self._damaged(name) from None

    def _damaged(self, name: str) -> ResearchError:
        return ResearchError(f"{self.folder / name} is damaged; restore it, or delete the thread.")

    def _write(self, name: str, content: object) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        with replacing(self.folder / name) as file:
            file.write(json.dumps(content).encode())


def all_threads(home: Path) -> list[Thread]:
    names = (path.parent.name for path in home.glob("threads/*/thread.json"))
    return [Thread(home, name) for name in names if _NAME.fullmatch(name)]
