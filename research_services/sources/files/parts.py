"""Cut a section that is too long for one read into parts, each of which can be read alone."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from research_core.pages import Content, Heading, Section, Table
from research_core.pages.sections import text_of
from research_core.pages.tables import write_row

PART_CHARACTERS = 2000

# Where to cut a block that is too long, from the best place to the worst.
_BREAKS = (
    re.compile(r"[.!?][\"”)]?\n|[。！？]\n"),
    re.compile(r"(?<=\w{3})[.!?][\"”)]? (?=[^a-z0-9])|[。！？]"),
    re.compile(r"\n"),
    re.compile(r" "),
)


def split(section: Section) -> list[Section]:
    """Every part repeats the heading that it stands under, and a table's caption and header."""
    parts: list[tuple[Content, ...]] = []
    heading: tuple[Content, ...] = ()
    pieces = [piece for item in section.content for piece in _pieces(item)]
    sizes = [0 if isinstance(piece, Heading) else len(text_of(piece)) + 2 for piece in pieces]
    for start, stop in _spans(sizes, PART_CHARACTERS):
        parts.append((*heading, *pieces[start:stop]))
        heading = (*(item for item in parts[-1] if isinstance(item, Heading)),)[-1:]
    return [replace(section, content=part) for part in parts]


def _pieces(item: Content) -> Iterable[Content]:
    if isinstance(item, Table):
        sizes = [len(write_row(row)) + 1 for row in item.rows]
        room = max(PART_CHARACTERS, len(item.part(0, 1).text))
        return (item.part(*span) for span in _spans(sizes, room))
    return _cut_prose(item) if isinstance(item, str) else [item]


def _cut_prose(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > PART_CHARACTERS:
        limit = start + PART_CHARACTERS
        places = (
            list(mark.finditer(text, start + PART_CHARACTERS // 4, limit)) for mark in _BREAKS
        )
        end = next((found[-1].end() for found in places if found), limit)
        yield text[start:end].strip()
        start = end
    yield text[start:].strip()


def _spans(sizes: list[int], room: int) -> Iterator[tuple[int, int]]:
    start = total = 0
    for at, size in enumerate(sizes):
        if total and total + size > room:
            yield start, at
            start, total = at, 0
        total += size
    if sizes:
        yield start, len(sizes)
