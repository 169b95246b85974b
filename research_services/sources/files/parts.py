"""Cut a section that is too long for one read into parts, each of which can be read alone."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from research_core.pages import Content, Heading, Section, Table
from research_core.pages.prose import GOES_ON, speaker_of
from research_core.pages.sections import text_of
from research_core.pages.tables import write_row
from research_core.text import sentences

PART_CHARACTERS = 2000

# Where to cut a block that is too long, from the best place to the worst.
_PLACES = (r'[.!?]["”)]?\n|[。！？]\n', r'(?<=\w{3})[.!?]["”)]? (?=[^a-z0-9])|[。！？]', "\n", " ")


def split(section: Section) -> list[Section]:
    """Every part repeats its heading, a table's caption and header, and who is speaking."""
    parts: list[Section] = []
    heading: tuple[Content, ...] = ()
    pieces, befores = [], []
    for item in section.content:
        speaker = ""
        for piece in _pieces(item):
            pieces.append(piece)
            befores.append(speaker and speaker + GOES_ON)
            speaker = next(
                filter(None, map(speaker_of, text_of(piece).splitlines()[::-1])), speaker
            )
    sizes = [0 if isinstance(piece, Heading) else len(text_of(piece)) + 2 for piece in pieces]
    for start, stop in _spans(sizes, PART_CHARACTERS):
        content = (*heading, *pieces[start:stop])
        parts.append(replace(section, content=content, before=befores[start]))
        heading = tuple(item for item in content if isinstance(item, Heading))[-1:]
    return parts


def _pieces(item: Content) -> Iterable[Content]:
    if isinstance(item, Table):
        sizes = [len(write_row(row)) + 1 for row in item.rows]
        room = max(PART_CHARACTERS, len(item.part(0, 1).text))
        return (item.part(*span) for span in _spans(sizes, room))
    if isinstance(item, str):
        return sentences.pieces(item, PART_CHARACTERS // 4, PART_CHARACTERS, _PLACES)
    return [item]


def _spans(sizes: list[int], room: int) -> Iterator[tuple[int, int]]:
    start = total = 0
    for at, size in enumerate(sizes):
        if total and total + size > room:
            yield start, at
            start, total = at, 0
        total += size
    if sizes:
        yield start, len(sizes)
