"""The full-text index of one set of paths: a SQLite file, ranked by FTS5's BM25."""

import sqlite3
from pathlib import Path

from research_core.pages import Page
from research_core.pages.sections import from_json, to_json
from research_core.text.terms import terms
from research_services.readers.parsed import ParsedFile, label
from research_services.sources.files.parts import split
from research_services.sources.files.walk import File

# Raise this when the tables, a reader's output or `terms` change: old indexes are then rebuilt.
FORMAT_VERSION = 5
MAX_QUERY_TERMS = 64

_SCHEMA = f"""
BEGIN;
CREATE TABLE files (path TEXT PRIMARY KEY, name, version, title, date, gap, problem);
CREATE TABLE parts (id INTEGER PRIMARY KEY, path TEXT, locator, section, has_table);
CREATE INDEX parts_by_path ON parts (path);
CREATE VIRTUAL TABLE words USING fts5(topic, body, tokenize=ascii);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""

# Everything that ties with the last place is kept until names and positions have been compared,
# so the result does not depend on the order in which files were indexed.
_SEARCH = """
WITH hits AS MATERIALIZED (
    SELECT rowid AS id, bm25(words, 2, 1) AS score FROM words WHERE words MATCH :match
)
SELECT path AS address, title, locator, date, version, section
FROM hits CROSS JOIN parts USING (id) CROSS JOIN files USING (path)
WHERE score <= (SELECT max(score) FROM (SELECT score FROM hits ORDER BY score LIMIT :count))
ORDER BY score, name, path, id LIMIT :count
"""
_TABLE = """
SELECT path AS address, locator FROM words CROSS JOIN parts ON parts.id = words.rowid
CROSS JOIN files USING (path)
WHERE words MATCH :match AND has_table
GROUP BY path, locator HAVING count(*) > 1 ORDER BY count(*) DESC, name, path, locator LIMIT 1
"""
# Passages must see a table's other matching rows, to know whether a prompt holds them all.
_REST_OF_TABLE = """
SELECT path AS address, title, locator, date, version, section
FROM words CROSS JOIN parts ON parts.id = words.rowid CROSS JOIN files USING (path)
WHERE words MATCH :match AND path = :path AND locator = :locator AND has_table
ORDER BY bm25(words, 2, 1), parts.id LIMIT 300
"""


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
        self._db.row_factory = sqlite3.Row
        (version,) = self._db.execute("PRAGMA user_version").fetchone()
        self.is_new = version == 0
        if self.is_new:
            self._db.executescript(_SCHEMA)
        elif version != FORMAT_VERSION:
            raise sqlite3.DatabaseError(f"the index has format {version}")

    def versions(self) -> dict[str, str]:
        return dict(self._db.execute("SELECT path, version FROM files"))

    def problems(self) -> dict[str, str]:
        """Why each unreadable file is so, by path."""
        return dict(self._db.execute("SELECT path, problem FROM files WHERE problem IS NOT NULL"))

    def gaps(self) -> list[tuple[str, str]]:
        """The name of each file that was read in part, and what is missing."""
        return list(self._db.execute("SELECT name, gap FROM files WHERE gap NOT NULL ORDER BY 1"))

    def add(self, file: File, document: ParsedFile) -> None:
        stem = Path(file.name).stem
        title = document.title or label(Path(file.name).name)
        self._db.execute(
            "INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, NULL)",
            (*file, title, document.date, document.gap),
        )
        for section in document.sections:
            about = f"{stem.replace('_', ' ')} {document.title} {' '.join(section.headings)}"
            topic = " ".join(dict.fromkeys(terms(about)))
            for piece in split(section):
                part = self._db.execute(
                    "INSERT INTO parts VALUES (NULL, ?, ?, ?, ?)",
                    (file.path, section.locator, to_json([piece]), bool(piece.tables)),
                )
                self._db.execute(
                    "INSERT INTO words (rowid, topic, body) VALUES (?, ?, ?)",
                    (part.lastrowid, topic, " ".join(terms(piece.text))),
                )

    def add_unreadable(self, file: File, problem: str) -> None:
        self._db.execute(
            "INSERT INTO files VALUES (?, ?, ?, NULL, NULL, NULL, ?)", (*file, problem)
        )

    def remove(self, path: str) -> None:
        self._db.execute(
            "DELETE FROM words WHERE rowid IN (SELECT id FROM parts WHERE path = ?)", (path,)
        )
        self._db.execute("DELETE FROM parts WHERE path = ?", (path,))
        self._db.execute("DELETE FROM files WHERE path = ?", (path,))

    def commit(self) -> None:
        self._db.commit()

    def search(self, query: str, count: int) -> list[Page]:
        wanted = list(dict.fromkeys(terms(query)))[:MAX_QUERY_TERMS]
        if not wanted:
            return []
        match = " OR ".join('"{}"'.format(term.replace('"', '""')) for term in wanted)
        rows = self._db.execute(_SEARCH, {"match": match, "count": count}).fetchall()
        tables = [row for row in rows if from_json(row["section"])[0].tables]
        # A long table's own words are in so many of its parts that they count for nothing.
        by_name = {"match": f"topic: ({match})"}
        wanted_tables = [*tables[:1], *self._db.execute(_TABLE, by_name)]
        for path, locator in dict.fromkeys((t["address"], t["locator"]) for t in wanted_tables):
            place = {"path": path, "locator": locator}
            rows += self._db.execute(_REST_OF_TABLE, {"match": match, **place})
        return list(dict.fromkeys(map(_page, rows)))


def _page(row: sqlite3.Row) -> Page:
    fields = dict(row)
    return Page.of(from_json(fields.pop("section")), origin="files", **fields)
