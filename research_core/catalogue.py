"""What a run knows of the user's files before it reads any of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import PurePosixPath
from typing import NamedTuple

from typing_extensions import TypedDict

from research_core.pages import Page
from research_core.text.terms import words

_MOST_NAMED = 10  # files for one reason, and reasons


class ColumnEntry(NamedTuple):
    name: str
    type: str
    examples: tuple[str, ...] = ()  # the commonest values, or the least and the greatest
    note: str = ""  # what else one must know to query it
    has_others: bool = False  # than its examples


class TableEntry(NamedTuple):
    name: str  # what a query calls it
    rows: int
    columns: tuple[ColumnEntry, ...]
    key: str = ""  # stands for its content
    is_streamed: bool = False  # from a file that went straight to the database
    is_cut: bool = False  # so its rows are searched there, and only its first can be read in turn
    locator: str = ""
    caption: str = ""
    top_row: tuple[str, ...] = ()  # its header as written, which a finding quotes
    totals: tuple[str, ...] = ()  # labels of the rows that a query leaves out unless it names them


@dataclass(frozen=True, kw_only=True)
class FileEntry:
    handle: str = ""  # "D7": its place in the order of paths
    path: str = ""  # from the named folder down, with "/", and the same on every machine
    address: str = ""  # absolute, as a citation gives it
    version: str = ""
    kind: str  # "pdf", "docx", ...
    pages: int | None = None  # of a format that has pages or slides
    sections: int = 0
    tokens: int = 0
    language: str = ""  # ISO 639-1
    date: str | None = None
    title: str = ""
    opening: str = ""  # its first words
    tables: tuple[TableEntry, ...] = ()
    problem: str | None = None  # what of it could not be read

    @property
    def is_cut(self) -> bool:
        """Whether it has a table too long to be read whole."""
        return any(table.is_cut for table in self.tables)

    @property
    def preview(self) -> str:
        """All of its text that a planner may be shown."""
        values = (v for table in self.tables for column in table.columns for v in column.examples)
        return "\n".join([self.title, self.opening, *(t.caption for t in self.tables), *values])

    @property
    def label(self) -> str:
        """What a reader and a citation call it. Many files can share a title, but not a path."""
        says_more = not set(words(self.title)) <= set(words(self.path))
        return f"{self.path}: {self.title}" if says_more else self.path


def cut_places(files: Iterable[FileEntry]) -> set[tuple[str, str]]:
    """The address and locator of each table that is too long to be read whole."""
    return {(file.address, t.locator) for file in files for t in file.tables if t.is_cut}


class Skipped(TypedDict):
    path: str
    reason: str


def skipped_lines(skipped: Sequence[Skipped]) -> list[str]:
    """A sentence for each reason, and few of them however many files there are."""
    by_reason: dict[str, list[str]] = {}
    for each in skipped:
        by_reason.setdefault(each["reason"], []).append(each["path"])
    groups = list(by_reason.items())
    lines = [f"{_some(paths)}: {reason}." for reason, paths in groups[:_MOST_NAMED]]
    others = [path for _, paths in groups[_MOST_NAMED:] for path in paths]
    return [*lines, f"{_some(others)}: `research files` says why."] if others else lines


def _some(paths: list[str]) -> str:
    more = len(paths) - _MOST_NAMED
    return ", ".join(paths[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")


class OutlineEntry(NamedTuple):
    number: int  # of the section in its file, from 1
    locator: str
    heading: str  # the headings above it, or a page's first words
    tokens: int


class Found(NamedTuple):
    pages: list[Page]  # best first
    sections: int  # how many match about as well as the best, shown or not
    paths: list[str]  # the files that those are in, best first


@dataclass(frozen=True)
class Catalogue:
    files: tuple[FileEntry, ...] = ()  # those that can be read, in the order of their paths
    skipped: tuple[Skipped, ...] = ()  # not read at all, or (as its reason says) only in part
    unreadable: tuple[str, ...] = ()  # those of the skipped that a complete answer would need

    def resolve(self, name: str) -> list[str]:
        """The paths that a handle, a path, a folder, or a file's name or title stands for."""
        return [file.path for file in self._called(name)]

    def within(self, paths: Iterable[str]) -> list[FileEntry]:
        """The files at or under these paths; all files if there are none."""
        wanted = {path.rstrip("/") for path in paths}
        found = {number for path in wanted for number in self._numbers.get(path, ())}
        return [self.files[number] for number in sorted(found)] if wanted else list(self.files)

    def unreadable_within(self, paths: Sequence[str]) -> list[str]:
        folders = tuple(f"{path.rstrip('/')}/" for path in paths) or ("",)
        return [path for path in self.unreadable if path.startswith(folders)]

    def at(self, address: str) -> FileEntry | None:
        return self._exactly.get(address)

    @cached_property
    def _exactly(self) -> dict[str, FileEntry]:
        return {name: file for file in self.files for name in (file.handle, file.address)}

    @cached_property
    def _numbers(self) -> dict[str, list[int]]:
        """Of the files at or under each path."""
        numbers: dict[str, list[int]] = {}
        for number, file in enumerate(self.files):
            for place in (".", *accumulate(file.path.split("/"), "{}/{}".format)):
                numbers.setdefault(place, []).append(number)
        return numbers

    def _called(self, name: str) -> list[FileEntry]:
        name = name.strip().removeprefix("./").rstrip("/")
        if not name:
            return []
        if exact := [self._exactly[name]] if name in self._exactly else self.within([name]):
            return exact
        if name.endswith("*"):
            start = name.rstrip("*").casefold()
            return [file for file in self.files if file.path.casefold().startswith(start)]
        part = f"/{name.casefold()}/"
        return [
            file
            for file in self.files
            if part in f"/{file.path.casefold()}/{PurePosixPath(file.path).stem.casefold()}/"
        ] or [file for file in self.files if _is_listed_as(file, words(name))]


def _is_listed_as(file: FileEntry, said: list[str]) -> bool:
    """A weak model copies more of a file's line in the catalogue than its handle, or its title."""
    title = words(file.title)
    line = words(f"{file.handle} {PurePosixPath(file.path).name}")
    return bool(said) and said in (line, title, line + title)
