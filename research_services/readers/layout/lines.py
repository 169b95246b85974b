"""Words become lines, and a line is cut into cells at its wide gaps."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

from research_core.pages.headers import YEAR

LIST_MARK = re.compile(r"[-–•◦▪●○■*·\uf0a7\uf0b7☐☒]|\(?\w{1,4}[.)]|\[\d+\]|\d+(?:\.\d+)+\.|o")
_AMOUNT = re.compile(r"[-−+($€£¥ ]*(?:\.?\d[\d.,]*+|[-–—]+)[%) ]*+")
_NOTE_MARK = re.compile(r"(?:\(\w{1,2}\),?)+")
_MOST_NOTE_MARKS = 200
_CURRENCY = re.compile(r"[A-Z]{0,2}[$€£¥]")
_LEADER = re.compile(r"(?: ?\.){4,} ?")  # the dots between a label and its figure
# Distances are in heights of the line's type.
_CELL_GAP = 0.7
_GAP_BETWEEN_AMOUNTS = 0.4


@dataclass(slots=True)
class Span:
    """A word or a cell. Heights are counted from the foot of the page."""

    text: str
    left: float
    right: float
    bottom: float
    top: float
    bold: bool = False

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    @property
    def is_amount(self) -> bool:
        return bool(_AMOUNT.fullmatch(self.text))

    def overlap(self, other: "Span") -> float:
        """Across the page. Below zero, it is the gap between the two."""
        return min(self.right, other.right) - max(self.left, other.left)

    def is_level_with(self, other: "Span") -> bool:
        shared = min(self.top, other.top) - max(self.bottom, other.bottom)
        return shared >= 0.4 * min(self.top - self.bottom, other.top - other.bottom)

    def joined(self, other: "Span", between: str = " ") -> "Span":
        left, right = min(self.left, other.left), max(self.right, other.right)
        bottom, top = min(self.bottom, other.bottom), max(self.top, other.top)
        bold = self.bold and other.bold
        return Span(self.text + between + other.text, left, right, bottom, top, bold)


class PrintedLine:
    """The words on one baseline."""

    def __init__(self, words: Sequence[Span]) -> None:
        self.words = words
        usual = max(words, key=lambda word: sum(map(str.isalnum, word.text)))
        self.bottom, self.height = usual.bottom, max(usual.top - usual.bottom, 1.0)
        self.top = self.bottom + self.height
        self.cells = _cells(words, self.height)
        self.left, self.right = self.cells[0].left, max(cell.right for cell in self.cells)
        self.text = " ".join(cell.text for cell in self.cells)
        self.bold = all(cell.bold for cell in self.cells)

    @property
    def width(self) -> float:
        return self.right - self.left

    def overlaps(self, other: "PrintedLine") -> bool:
        return self.left < other.right and other.left < self.right

    def is_under(self, above: "PrintedLine", gap: float) -> bool:
        return 0 < above.bottom - self.bottom < (1 + gap) * max(self.height, above.height)


def lines_of(words: Iterable[Span]) -> list[PrintedLine]:
    groups: list[list[Span]] = []
    for word in _with_note_marks(list(words)):
        if groups and any(map(word.is_level_with, groups[-1][-2:])):
            groups[-1].append(word)
        else:
            groups.append([word])
    return list(map(PrintedLine, groups))


def _with_note_marks(words: list[Span]) -> list[Span]:
    """A small "(1)" goes with the word that it is set against, and never becomes a figure."""
    small = 0.8 * median([word.top - word.bottom for word in words] or [0])
    marks = [w for w in words if w.top - w.bottom < small and _NOTE_MARK.fullmatch(w.text)]
    placed = set()
    for mark in marks[:_MOST_NOTE_MARKS]:
        height = mark.top - mark.bottom
        near = (w for w in words if w.bottom + height / 3 < mark.bottom < w.top)
        word = max(near, key=mark.overlap, default=None)
        if word and mark.overlap(word) > -height:
            placed.add(id(mark))
            if word.left > mark.left:
                word.text = f"{mark.text} {word.text}"
            elif not word.is_amount:
                word.text += mark.text
    return [word for word in words if id(word) not in placed]


def _cells(words: Sequence[Span], height: float) -> list[Span]:
    phrases = [words[0]]
    for before, word in pairwise(words):
        gap = -phrases[-1].overlap(word) / height
        closes_amount = (before.is_amount and not YEAR.fullmatch(before.text)) or before.text in (
            "%",
            ")",
        )
        opens_amount = _CURRENCY.fullmatch(word.text) or (word.is_amount and word.text[0] != "%")
        if gap > (_GAP_BETWEEN_AMOUNTS if closes_amount and opens_amount else _CELL_GAP) or (
            closes_amount and word.text == "$"
        ):
            phrases.append(word)
        else:
            phrases[-1] = phrases[-1].joined(word)
    cells: list[Span] = []
    for phrase in sorted(_without_leaders(phrases), key=lambda phrase: phrase.left):
        # Accounts set a currency sign far from its figure, and "%" or ")" in a column of its own.
        if cells and (
            (_CURRENCY.fullmatch(cells[-1].text) and phrase.is_amount)
            or (cells[-1].is_amount and not phrase.text.strip("%) "))
        ):
            cells[-1] = cells[-1].joined(phrase)
        else:
            cells.append(phrase)
    return [_closed_up(cell) for cell in cells] or [words[0]]


def _without_leaders(phrases: list[Span]) -> Iterator[Span]:
    for phrase in phrases:
        if not (dots := _LEADER.search(phrase.text)):
            yield phrase
            continue
        size = (phrase.top - phrase.bottom) * 0.45  # about that of a character
        label, rest = phrase.text[: dots.start()], phrase.text[dots.end() :]
        if label:
            yield replace(
                phrase, text=label, right=min(phrase.right, phrase.left + size * len(label))
            )
        if rest:
            yield replace(phrase, text=rest, left=max(phrase.left, phrase.right - size * len(rest)))


def _closed_up(cell: Span) -> Span:
    return replace(cell, text=cell.text.replace(" ", "")) if cell.is_amount else cell
