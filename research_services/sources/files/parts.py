"""Cut a section into parts of a size worth ranking, each of which can be read alone."""

import re
from collections.abc import Iterable, Iterator

PART_CHARACTERS = 2000
LONGEST_ROW = 20_000  # a table with a longer row is cut like prose

_RULE = re.compile(r"^\|[ :|]*+-[- :|]*+$", re.MULTILINE)
# Where to cut a block that is too long, from the best place to the worst.
_BREAKS = (
    re.compile(r"[.!?][\"”)]?\n|[。！？]\n"),
    re.compile(r"(?<=\w{3})[.!?][\"”)]? (?=[^a-z0-9])|[。！？]"),
    re.compile(r"\n"),
    re.compile(r" "),
)


def split(text: str) -> list[str]:
    """Every part repeats the section's heading, and a table's caption and header."""
    heading = ""
    if re.match(r"#{1,6} .{1,200}\n+.", text):
        heading, _, text = text.partition("\n")
    blocks = (block.strip("\n") for block in re.split(r"\n[ \t]*\n", text) if block.strip())
    parts = _pack((piece for block in blocks for piece in _pieces(block)), "\n\n")
    return [f"{heading}\n\n{part}" if heading else part for part in parts]


def _pieces(block: str) -> Iterable[str]:
    if len(block) <= PART_CHARACTERS:
        return [block]
    if rule := _RULE.search(block):
        header, rows = block[: rule.end()], block[rule.end() + 1 :].split("\n")
        if max(map(len, [header, *rows])) <= LONGEST_ROW:
            return (f"{header}\n{some}" for some in _pack(rows, "\n", len(header)))
    return _cut_prose(block)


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


def _pack(pieces: Iterable[str], separator: str, least: int = 0) -> Iterator[str]:
    packed: list[str] = []
    size = 0
    for piece in pieces:
        if packed and size + len(piece) > max(PART_CHARACTERS, least):
            yield separator.join(packed)
            packed, size = [], 0
        packed.append(piece)
        size += len(piece) + len(separator)
    if packed:
        yield separator.join(packed)
