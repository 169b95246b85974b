"""What every reader returns, and the limits that all of them keep."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from research_core.pages import Content, Heading, Section
from research_core.pages.sections import LONGEST_LABEL

MAX_FILE_MB = 50
MAX_TEXT_CHARACTERS = 20_000_000
LONG_SHEET_BYTES = 2**23  # of XML: some 200,000 cells


class Unreadable(Exception):
    """Why a file is skipped, worded to follow its name: "it is encrypted"."""


class Link(NamedTuple):
    label: str
    target: str


class TooLarge(Unreadable):
    """Past a limit on size."""


@dataclass(frozen=True)
class ParsedFile:
    sections: list[Section]
    title: str = ""
    date: str | None = None
    gap: str | None = None  # what could not be read, when the rest could
    pages: int | None = None  # or slides

    @classmethod
    def outlined(
        cls, content: Iterable[Content | Link], title: str = "", date: str = ""
    ) -> "ParsedFile":
        """Cut at each heading. Without a title, a top heading that comes first is the title."""
        trail: list[Heading] = []
        groups: list[tuple[list[Heading], list[Content | Link]]] = [(trail, [])]
        for item in content:
            if not isinstance(item, Heading):
                groups[-1][1].append(item)
            elif len(item.words) > LONGEST_LABEL:
                groups[-1][1].append(item.words)
            elif words := label(item.words):
                if item.level == 1 and not trail:
                    title = title or words
                trail = [above for above in trail if above.level < item.level]
                trail.append(Heading(item.level, words))
                groups.append((trail, []))
        filled = [group for group in groups if not all(isinstance(i, Link) for i in group[1])]
        return cls([_section(*group) for group in filled], label(title), _day(date))


def label(text: str) -> str:
    """Text fit for a title or a locator: one short line."""
    return printable(" ".join(text.split())[:LONGEST_LABEL])


def printable(text: str) -> str:
    """A name may hold anything, a terminal's control codes included."""
    return re.sub("[\x00-\x1f\x7f-\x9f\ud800-\udfff]", "?", text)


def not_read(counts: Mapping[str, int]) -> str | None:
    """A gap such as "left out: 1 hidden sheet, 2 pictures". Each name is a plural."""
    named = [f"{n:,} {name[:-1] if n == 1 else name}" for name, n in counts.items() if n]
    return f"left out: {', '.join(named)}" if named else None


def check_length(characters: int) -> None:
    if characters > MAX_TEXT_CHARACTERS:
        raise TooLarge(f"it holds more than {MAX_TEXT_CHARACTERS:,} characters; split it")


def open_office_file(data: bytes, max_xml_mb: int) -> io.BytesIO:
    """Check an Office file, which is a zip archive, before anything is unpacked."""
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise Unreadable("it is encrypted or in an old Office format; save a plain copy")
    stream = io.BytesIO(data)
    members = zipfile.ZipFile(stream).infolist()
    parts = [item for item in members if item.filename.endswith((".xml", ".rels"))]
    if sum(item.file_size for item in parts) > max_xml_mb * 2**20:
        raise TooLarge(f"it unpacks to more than {max_xml_mb} MB; split it")
    return stream


def long_parts(workbook: zipfile.ZipFile) -> set[str]:
    """Those of its sheets that are better streamed than held."""
    sheets = (part for part in workbook.infolist() if part.filename.startswith("xl/worksheets/"))
    return {part.filename for part in sheets if part.file_size > LONG_SHEET_BYTES}


def _section(trail: list[Heading], items: list[Content | Link]) -> Section:
    path = [heading.words for heading in trail]
    content = [item for item in items if not isinstance(item, Link)]
    links = dict.fromkeys((item.label, item.target) for item in items if isinstance(item, Link))
    section = Section.of([*trail[-1:], *content], "".join(path[-1:]), path)
    return replace(section, links=tuple(links))


def _day(stated: str) -> str | None:
    """Only year-month-day is taken: 01/02/2024 could be either of two days."""
    try:
        return datetime.date.fromisoformat(stated.strip()[:10].replace("/", "-")).isoformat()
    except ValueError:
        return None
