"""The baseline agent's tools: list, grep, show pages, and SQL. They share no code with ours."""

import hashlib
import json
import re
import threading
from fnmatch import fnmatch
from functools import cache
from textwrap import shorten

import duckdb
import pypdfium2

from research_services.atomic import replacing

PAGE_CHARACTERS = 4_000  # of a file that has no pages of its own
MOST_LINES = 1_000
MOST_ROWS = 200
_one_at_a_time = threading.Lock()  # pdfium is not thread-safe


class FileTools:
    """The docstrings of the four tools are what the agent's model reads."""

    def __init__(self, docs, cache_folder):
        paths = sorted(path for path in docs.rglob("*") if path.is_file()) or [docs]
        root = docs if docs.is_dir() else docs.parent
        files = {path.relative_to(root).as_posix(): path for path in paths}
        with _one_at_a_time:
            self._pages = {name: pages_of(path, cache_folder) for name, path in files.items()}
        self._tables = {name: path for name, path in files.items() if path.suffix == ".csv"}

    def offered(self):
        return [self.list_files, self.grep, self.show, *([self.sql] if self._tables else [])]

    def list_files(self) -> str:
        """List the files with their number of pages, and each table's columns and first rows."""
        lines = []
        for name, pages in self._pages.items():
            lines.append(f"{name} ({len(pages)} pages)")
            if name in self._tables:
                table = _table_name(name)
                lines += [
                    f"SQL table {table}:",
                    self.sql(f"SELECT column_name, column_type FROM (DESCRIBE {table})"),
                    self.sql(f"SELECT count(*) AS rows FROM {table}"),
                    self.sql(f"SELECT * FROM {table} LIMIT 3"),
                ]
        return "\n".join(lines)

    def grep(self, pattern: str, files: list[str], context: int = 0, most: int = 40) -> str:
        """Find lines by a regular expression, ignoring case, with their page numbers.

        `files` are names or globs. `context` adds lines around each match. `most` caps the
        matches, up to 1000.
        """
        try:
            wanted = re.compile(pattern, re.IGNORECASE)
        except re.error as error:
            return f"Bad pattern: {error}"
        if not (names := self._named(files)):
            return "No such file."
        found = []
        for name in names:
            for number, page in enumerate(self._pages[name], 1):
                lines = page.splitlines()
                place = f"{name} p{number}" if len(names) > 1 else f"p{number}"
                shown = 0  # as in grep, no line is printed twice
                for at in (at for at, line in enumerate(lines) if wanted.search(line)):
                    start, shown = max(shown, at - context), at + context + 1
                    if new := lines[start:shown]:
                        found.append(f"{place}: " + "\n".join(new))
        return _capped(found, min(most, MOST_LINES), "matches") or "No match."

    def show(self, files: list[str], pages: list[int] | None = None) -> str:
        """Show these pages of each file (names or globs): from 1, with -1 the last; or all."""
        shown = []
        for name in self._named(files):
            texts = self._pages[name]
            numbers = [n if n > 0 else len(texts) + 1 + n for n in pages or []]
            shown += [
                f"--- {name} p{number}\n{text}"
                for number, text in enumerate(texts, 1)
                if number in numbers or not pages
            ]
        return "\n".join(shown) or "No such file or page."

    def sql(self, statement: str) -> str:
        """Run DuckDB SQL over the tables. `rowid` is a row's place in its file, from 0."""
        with duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False}) as base:
            try:
                for name, path in self._tables.items():
                    table = base.read_csv(str(path), header=True, sample_size=-1)
                    table.create(_table_name(name))
                base.execute("SET enable_external_access = false; SET lock_configuration = true")
                rows = base.execute(statement).fetchall()
            except duckdb.Error as error:
                return shorten(str(error), 600)
            header = " | ".join(column[0] for column in base.description or [])
        lines = [" | ".join(map(str, row)) for row in rows]
        return f"{header}\n{_capped(lines, MOST_ROWS, 'rows')}"

    def _named(self, globs):
        return [n for n in self._pages if any(n == glob or fnmatch(n, glob) for glob in globs)]


@cache
def pages_of(path, cache_folder):
    content = path.read_bytes()
    if path.suffix.lower() != ".pdf":
        text = re.sub(r"\n\s*\n", "\n", content.decode(errors="replace"))
        return re.findall(rf"(?s).{{1,{PAGE_CHARACTERS}}}[^\n]*\n?", text)
    saved = cache_folder / f"{hashlib.sha256(content).hexdigest()}.json"
    if not saved.exists():
        with pypdfium2.PdfDocument(content) as pdf:
            pages = [page.get_textpage().get_text_bounded().replace("\r\n", "\n") for page in pdf]
        cache_folder.mkdir(parents=True, exist_ok=True)
        with replacing(saved) as file:
            file.write(json.dumps(pages).encode())
    return [re.sub(r"[^\S\n]+", " ", page) for page in json.loads(saved.read_text())]


def _table_name(file):
    return "t_" + re.sub(r"\W+", "_", file.removesuffix(".csv").lower())


def _capped(lines, most, noun):
    more = [f"({len(lines) - most} more {noun})"] if len(lines) > most else []
    return "\n".join([*lines[:most], *more])
