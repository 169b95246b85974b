"""Finds a quote again in its source, whatever reading did to its spaces, hyphens and bars."""

import re
import unicodedata
from collections.abc import Iterable
from difflib import SequenceMatcher
from typing import NamedTuple

Extent = tuple[int, int]

_SHORTEST_PIECE = 4  # letters and digits
_ENOUGH = 0.7  # of a quote, when it is found in pieces
_OPENING, _CLOSING = tuple('$€£("“'), tuple('.%)"”')


class Highlight(NamedTuple):
    text: str
    row: int | None = None  # as its sheet shows it


def squashed(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


class Searched:
    def __init__(self, text: str) -> None:
        self._text = text
        kept = [squashed(character) for character in text]
        self._letters = "".join(kept)
        self._offsets = [at for at, letters in enumerate(kept) for _ in letters]

    def whole(self, quote: str) -> list[Extent]:
        """Every place, but not inside a longer word or number if it also stands by itself."""
        wanted = squashed(quote)
        found = re.finditer(re.escape(wanted), self._letters) if wanted else ()
        spans = [self._span(*match.span()) for match in found]
        return [span for span in spans if self._stands_alone(*span)] or spans

    def in_pieces(self, quote: str) -> list[Extent]:
        """For a page that draws its words in another order than they are read."""
        wanted = squashed(quote)
        blocks = SequenceMatcher(None, self._letters, wanted, autojunk=False).get_matching_blocks()
        pieces = [block for block in blocks if block.size >= _SHORTEST_PIECE]
        if sum(piece.size for piece in pieces) < _ENOUGH * len(wanted):
            return []
        return [self._span(piece.a, piece.a + piece.size) for piece in pieces]

    def _span(self, first: int, stop: int) -> Extent:
        start, end = self._offsets[first], self._offsets[stop - 1] + 1
        opens = self._text.endswith(_OPENING, 0, start)
        return start - opens, end + self._text.startswith(_CLOSING, end)

    def _stands_alone(self, start: int, end: int) -> bool:
        return not squashed(self._text[start - 1 : start] + self._text[end : end + 1])


def united(spans: Iterable[Extent]) -> list[Extent]:
    joined: list[Extent] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            start, end = joined[-1][0], max(end, joined.pop()[1])
        joined.append((start, end))
    return joined
