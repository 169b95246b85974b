"""The full-text index of one set of paths: a SQLite file that says which parts hold a term."""

import json
import secrets
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from pydantic import TypeAdapter

from research_core.catalogue import FileEntry
from research_core.named_files import path_words
from research_core.pages import Section
from research_core.text.terms import terms
from research_services.sources.files.cache import code_version
from research_services.sources.files.prepared import SECTION, Prepared
from research_services.sources.files.walk import File

# A part's id is its file's id times this, plus its number.
PARTS_A_FILE = 2**24

_SCHEMA = """
BEGIN;
CREATE TABLE files (id INTEGER PRIMARY KEY, path TEXT UNIQUE, version, key, entry, problem, ours);
CREATE TABLE parts (id INTEGER PRIMARY KEY, locator, headings, opening, tokens, section);
CREATE VIRTUAL TABLE words USING fts5(label, heading, body, tokenize="ascii tokenchars '.#+'");
PRAGMA user_version = {};
COMMIT;
"""
_ENTRY = TypeAdapter(FileEntry)


class Stored(NamedTuple):
    id: int
    key: str  # of its content
    entry: FileEntry
    is_report: bool

    def part(self, number: int) -> int:
        """The id of one of its parts."""
        return self.id * PARTS_A_FILE + number


class PartLabel(NamedTuple):
    number: int
    locator: str
    headings: list[str]
    opening: str
    tokens: int


def is_damage(error: sqlite3.DatabaseError) -> bool:
    """Whether building the index again would help; with a full disk it would not."""
    name = getattr(error, "sqlite_errorname", "")
    return not name.startswith(
        ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY")
    )


class Index:
    """Changes last once committed. Raises `sqlite3.DatabaseError` if damaged or out of date."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        (version,) = self._db.execute("PRAGMA user_version").fetchone()
        if version == 0:
            self._db.executescript(_SCHEMA.format(code_version()))
        elif version != code_version():
            raise sqlite3.DatabaseError("the index is from another version")

    def versions(self) -> dict[str, str]:
        return dict(self._db.execute("SELECT path, version FROM files"))

    def stamp(self) -> int:
        """Changes whenever any run changes the index."""
        return int(self._db.execute("PRAGMA application_id").fetchone()[0])

    def keys(self) -> set[str]:
        return {key for (key,) in self._db.execute("SELECT key FROM files")}

    def problems(self) -> dict[str, str]:
        """Why each unreadable file is so, by path."""
        return dict(self._db.execute("SELECT path, problem FROM files WHERE entry IS NULL"))

    def readable(self) -> list[Stored]:
        rows = self._db.execute("SELECT id, key, entry, ours FROM files WHERE entry NOT NULL")
        return [Stored(id_, key, _ENTRY.validate_json(e), bool(ours)) for id_, key, e, ours in rows]

    def add(self, file: File, key: str, prepared: Prepared) -> None:
        entry = replace(prepared.entry, path=file.name, address=file.path, version=file.version)
        row = (file.path, file.version, key, _ENTRY.dump_json(entry), prepared.is_report)
        added = self._db.execute("INSERT INTO files VALUES (NULL, ?, ?, ?, ?, NULL, ?)", row)
        label = " ".join(terms(f"{path_words(file.name)} {entry.title}", entry.language))
        for id_, part in enumerate(prepared.parts, (added.lastrowid or 0) * PARTS_A_FILE + 1):
            headings = json.dumps(part.headings)
            self._db.execute(
                "INSERT INTO parts VALUES (?, ?, ?, ?, ?, ?)",
                (id_, part.locator, headings, part.opening, part.tokens, part.section),
            )
            self._db.execute(
                "INSERT INTO words (rowid, label, heading, body) VALUES (?, ?, ?, ?)",
                (id_, label, " ".join(terms(" ".join(part.headings), entry.language)), part.terms),
            )

    def add_unreadable(self, file: File, problem: str) -> None:
        row = (file.path, file.version, problem)
        self._db.execute("INSERT INTO files VALUES (NULL, ?, ?, '', NULL, ?, 0)", row)

    def remove(self, path: str) -> str:
        """Returns the key of its content."""
        id_, key = self._db.execute("SELECT id, key FROM files WHERE path = ?", (path,)).fetchone()
        self._db.execute("DELETE FROM words WHERE rowid BETWEEN ? AND ?", _ids(id_))
        self._db.execute("DELETE FROM parts WHERE id BETWEEN ? AND ?", _ids(id_))
        self._db.execute("DELETE FROM files WHERE id = ?", (id_,))
        return str(key)

    def commit(self) -> None:
        if self._db.in_transaction:
            self._db.execute(f"PRAGMA application_id = {secrets.randbits(30) + 1}")
        self._db.commit()

    def holding(self, phrase: str, first_file: int, last_file: int) -> list[int]:
        """The ids of the parts that have these terms in a row."""
        bounds = _ids(first_file)[0], _ids(last_file)[1]
        query = "SELECT rowid FROM words WHERE words MATCH ? AND rowid BETWEEN ? AND ?"
        return [id_ for (id_,) in self._db.execute(query, (f'"{phrase}"', *bounds))]

    def terms_of(self, part: int) -> tuple[str, str, str]:
        """Those of its file's path and title, of its headings, and of its text."""
        query = "SELECT label, heading, body FROM words WHERE rowid = ?"
        label, heading, body = self._db.execute(query, (part,)).fetchone()
        return label, heading, body

    def places(self, file: int) -> list[PartLabel]:
        query = "SELECT id, locator, headings, opening, tokens FROM parts WHERE id BETWEEN ? AND ?"
        return [
            PartLabel(id_ % PARTS_A_FILE, locator, json.loads(headings), opening, tokens)
            for id_, locator, headings, opening, tokens in self._db.execute(query, _ids(file))
        ]

    def sections(self, file: int, numbers: Iterable[int]) -> Iterator[tuple[int, Section]]:
        for number in numbers:
            id_ = file * PARTS_A_FILE + number
            for (text,) in self._db.execute("SELECT section FROM parts WHERE id = ?", (id_,)):
                yield number, SECTION.validate_json(text)


def _ids(file: int) -> tuple[int, int]:
    return file * PARTS_A_FILE, (file + 1) * PARTS_A_FILE - 1
