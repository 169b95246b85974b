"""What a batch has done and spent so far, saved after every change.

It lives in the home folder, so the output is only a view of it and can be deleted or edited.
"""

import hashlib
import json
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, cast

from filelock import FileLock, Timeout

from research_app.batch.budget import Amounts
from research_core.document.conclusion import Result
from research_core.errors import ResearchError

FORMAT_VERSION = 1
RowState = Literal["pending", "running", "waiting", "done", "failed"]

_SCHEMA = f"""
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE IF NOT EXISTS entries (question PRIMARY KEY, thread, state, spent, turn, share);
CREATE TABLE IF NOT EXISTS results (thread PRIMARY KEY, result);
"""


@dataclass
class Account:
    """One question, however many rows ask it."""

    question: str
    thread: str = ""  # until it starts
    state: RowState = "pending"
    spent: Amounts = field(default_factory=Counter)  # over all its runs
    turn: Amounts = field(default_factory=Counter)  # the part of that in the thread's own count
    share: Amounts = field(default_factory=Counter)  # held while it runs


class Ledger:
    """A write takes some microseconds and does not wait for the disk, so none is awaited."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._database = connection

    def entry(self, question: str) -> Account:
        query = "SELECT thread, state, spent, turn, share FROM entries WHERE question = ?"
        if not (saved := self._database.execute(query, [question]).fetchone()):
            return Account(question)
        thread, state, *amounts = saved
        return Account(question, thread, state, *(Counter(json.loads(text)) for text in amounts))

    def result(self, entry: Account) -> Result | None:
        query = "SELECT result FROM results WHERE thread = ?"
        saved = self._database.execute(query, [entry.thread]).fetchone()
        return cast(Result, json.loads(saved[0])) if saved else None

    def stopped_by(self, limits: Collection[str]) -> list[str]:
        """The questions that are done only because they met one of these limits."""
        query = """SELECT question, json_extract(result, '$.stop_reason')
            FROM entries JOIN results USING (thread) WHERE state = 'done'"""
        return [asked for asked, reason in self._database.execute(query) if reason in limits]

    def spent(self) -> Amounts:
        """By every row, also those that have since left the file."""
        total: Amounts = Counter()
        for (spent,) in self._database.execute("SELECT spent FROM entries"):
            total.update(json.loads(spent))
        return total

    def save(self, entry: Account, result: Result | None = None) -> None:
        amounts = map(json.dumps, (entry.spent, entry.turn, entry.share))
        with self._database as database:
            values = entry.question, entry.thread, entry.state, *amounts
            database.execute("REPLACE INTO entries VALUES (?, ?, ?, ?, ?, ?)", values)
            if result:
                saved = entry.thread, json.dumps(result)
                database.execute("REPLACE INTO results VALUES (?, ?)", saved)


@contextmanager
def open_ledger(
    home: Path, file: Path, conditions: object, *, restart: bool
) -> Iterator[tuple[Ledger, bool]]:
    """The ledger for this file under these conditions, and whether only others were there."""
    folder = home / "batches" / _digest(str(file.resolve()))
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.parent.mkdir(mode=0o700, exist_ok=True)
    path = folder / f"{_digest(conditions)}.sqlite"
    try:
        with FileLock(folder / "lock", timeout=0):
            changed = not path.exists() and any(folder.glob("*.sqlite"))
            for old in folder.glob(f"{path.name}*") if restart else ():
                old.unlink()
            with closing(sqlite3.connect(path)) as connection:
                if connection.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
                    raise ResearchError(f"{path} has a newer format; upgrade research-graph.")
                connection.executescript(_SCHEMA)
                yield Ledger(connection), changed
    except Timeout:
        raise ResearchError(f"Another process is running {file}; wait for it.") from None
    except sqlite3.DatabaseError as error:
        raise ResearchError(
            f"Could not use {path} ({error}); check the disk, or begin again with --restart."
        ) from None


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]
