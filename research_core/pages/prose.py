"""Cut prose into the lines that can be quoted: sentences and list items."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median_high

from research_core.text.languages import ENGLISH
from research_core.text.sentences import sentences

LIST_ITEM = re.compile(r"(?:[-*+•▪◦]|\d{1,3}[.)]|\(?(?:[a-z]|[ivx]{2,5})\)) ")
_MARK = re.compile(r"(?:\d+\.){1,5}|[a-zA-Z]\.|(?i:[ivx]{2,5})\.")
_TURN = re.compile(r"(?:[A-Z][^\s:]{0,30} ){0,5}[A-Z][^\s:]{0,30}(?: \([^:()]{1,90}\))?: ")
GOES_ON = "…"  # ends the start of a sentence or a speech whose rest stands elsewhere
_NARROWEST_COLUMN = 35  # characters; shorter lines were ended on purpose


def lines_of(text: str) -> list[str]:
    return [line for rows in paragraphs(text) for line in unwrapped_sentences(rows)]


def speaker_of(line: str) -> str:
    """The "Dr Lee: " that opens a turn in a transcript, if there is one."""
    return turn[0] if (turn := _TURN.match(line)) else ""


def paragraphs(text: str) -> Iterator[list[str]]:
    """Neighbouring rows of text. A rule or a code fence parts them as a blank row does."""
    rows = map(str.strip, text.splitlines())
    runs = groupby(rows, lambda row: is_fence(row) or not row.strip("-=*_#. "))
    return (list(run) for is_blank, run in runs if not is_blank)


def is_fence(row: str) -> bool:
    return row.startswith("```") and row.count("`") == 3


def unwrapped_sentences(rows: list[str], language: str = ENGLISH) -> list[str]:
    """Joins the rows that only the page's width has broken."""
    full = max(0.75 * median_high(map(len, rows)), _NARROWEST_COLUMN)
    joined = [[rows[0]]]
    for above, row in pairwise(rows):
        runs_on = row[0].islower() and ":" not in row.partition(" ")[0]
        if (runs_on or len(above) >= full or above.endswith(",")) and not LIST_ITEM.match(row):
            joined[-1].append(row)
        else:
            joined.append([row])
    return [line for parts in joined for line in _with_mark(sentences(" ".join(parts), language))]


def _with_mark(lines: list[str]) -> list[str]:
    """A clause's number, such as "iv.", is no sentence."""
    return [" ".join(lines[:2]), *lines[2:]] if lines and _MARK.fullmatch(lines[0]) else lines
