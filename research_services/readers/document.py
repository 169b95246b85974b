"""What every reader returns, and the limits that all of them keep."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

MAX_FILE_MB = 50
MAX_TEXT_CHARACTERS = 20_000_000
MAX_LABEL_CHARACTERS = 200


class Unreadable(Exception):
    """Why a file is skipped, worded to follow its name: "it is encrypted"."""


class Heading(NamedTuple):
    level: int
    text: str


# A paragraph, a list, or a table with its caption.
Block = str | Heading


class Section(NamedTuple):
    """A page, a sheet or the text under a heading."""

    locator: str
    text: str  # blocks with a blank line between them
    topic: str = ""  # the headings above it, which a search also matches


@dataclass(frozen=True)
class Document:
    sections: list[Section]
    title: str = ""
    date: str | None = None
    gap: str | None = None  # what could not be read, when the rest could

    @classmethod
    def outlined(cls, blocks: Iterable[Block], title: str = "", date: str = "") -> "Document":
        """Cut at each heading. Without a title, a top heading that comes first is the title."""
        trail: list[Heading] = []
        groups: list[tuple[list[Heading], list[str]]] = [(trail, [])]
        for block in blocks:
            if isinstance(block, str):
                _append(groups[-1][1], block)
            elif len(block.text) > MAX_LABEL_CHARACTERS:
                _append(groups[-1][1], block.text)
            elif text := label(block.text):
                if block.level == 1 and not trail:
                    title = title or text
                trail = [above for above in trail if above.level < block.level]
                trail.append(Heading(block.level, text))
                groups.append((trail, []))
        return cls([_section(*group) for group in groups if group[1]], label(title), _day(date))


def label(text: str) -> str:
    """Text fit for a title or a locator: one short line."""
    return printable(" ".join(text.split())[:MAX_LABEL_CHARACTERS])


def printable(text: str) -> str:
    """A name may hold anything, a terminal's control codes included."""
    return re.sub("[\x00-\x1f\x7f-\x9f\ud800-\udfff]", "?", text)


def is_caption(text: str) -> bool:
    """Whether the paragraph before a table introduces it, as "Table 2" or "In millions:" do."""
    is_line = len(text) <= MAX_LABEL_CHARACTERS and "\n" not in text and text[:2] != "- "
    return is_line and (text.startswith("Table") or not text.endswith("."))


def check_length(characters: int) -> None:
    if characters > MAX_TEXT_CHARACTERS:
        raise Unreadable(f"it holds more than {MAX_TEXT_CHARACTERS:,} characters; split it")


def open_office_file(data: bytes, max_xml_mb: int) -> io.BytesIO:
    """Check a DOCX or XLSX, which is a zip archive, before anything is unpacked."""
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise Unreadable("it is encrypted or in an old Office format; save a plain copy")
    stream = io.BytesIO(data)
    members = zipfile.ZipFile(stream).infolist()
    if sum(item.file_size for item in members if ".xml" in item.filename) > max_xml_mb * 2**20:
        raise Unreadable(f"it unpacks to more than {max_xml_mb} MB; split it")
    return stream


def _append(blocks: list[str], block: str) -> None:
    if block.startswith("|") and blocks and is_caption(blocks[-1]):
        blocks[-1] += f"\n{block}"
    elif block.strip():
        blocks.append(block)


def _section(trail: list[Heading], blocks: list[str]) -> Section:
    if not trail:
        return Section("", "\n\n".join(blocks))
    level, heading = trail[-1]
    text = "\n\n".join([f"{'#' * level} {heading}", *blocks])
    return Section(heading, text, " ".join(above.text for above in trail))


def _day(stated: str) -> str | None:
    """Only year-month-day is taken: 01/02/2024 could be either of two days."""
    try:
        return datetime.date.fromisoformat(stated.strip()[:10].replace("/", "-")).isoformat()
    except ValueError:
        return None
