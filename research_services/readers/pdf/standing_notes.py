"""A scale that is stated once, for the pages after it."""

import re
from collections.abc import Iterable, Iterator
from string import ascii_uppercase
from typing import NamedTuple

from research_core.pages.headers import UNIT_NOTE, has_figures
from research_core.pages.prose import lines_of
from research_core.quantities.scales import stated_powers

_ALL_TABLES = re.compile(r"(?<!\ba )\btabular\b|\bin (?:all|the) tables\b", re.IGNORECASE)
# Without exceptions, "Revenue (in millions)" may well be meant for one table.
_RULE_WITH_EXCEPTIONS = re.compile(r"\([^()]{1,99}\b(?:except|unless)\b[^()]{1,99}\)(?= *\n[A-Z])")
_ROWS_OF_A_HEADER = 5  # past these, a table would have shown a figure
_WORDS_IN_A_ROW_OF_PROSE = 13
_NUMBERED_PART = re.compile(r"^([A-Z]\w+)\s(\d\d?[A-Z]?)(?:[.:]\s|\s-\s|\s?[–—]\s?)[A-Z]", re.M)


class StandingNote(NamedTuple):
    text: str = ""
    holds_for_prose: bool = False


def standing_note(pages_back: Iterable[str]) -> StandingNote:
    """For a page, given its text and then that of each page before it."""
    later: list[str] = []
    for page in pages_back:
        for note, rest in _notes_on(page):
            if UNIT_NOTE.search(note.text) and len(set(stated_powers(note.text))) == 1:
                has_ended = later and _leaves_its_part("\n".join([rest, *reversed(later)]))
                return StandingNote() if has_ended else note
        later.append(page)
    return StandingNote()


def _notes_on(page: str) -> Iterator[tuple[StandingNote, str]]:
    """Each with the text on its page that it may hold for."""
    for line in filter(_ALL_TABLES.search, lines_of(page) if _ALL_TABLES.search(page) else []):
        yield StandingNote(line), page
    for rule in _RULE_WITH_EXCEPTIONS.finditer(page):
        above, below = page[: rule.start()], page[rule.end() :]
        if _heads_running_text(above, below):
            yield StandingNote(" ".join(rule[0].split()), holds_for_prose=True), below


def _heads_running_text(above: str, below: str) -> bool:
    rows = [row.split() for row in below.strip().splitlines()[:_ROWS_OF_A_HEADER]]
    is_prose = any(len(row) >= _WORDS_IN_A_ROW_OF_PROSE for row in rows)
    ends_a_sentence = any(word.endswith(".") for row in rows for word in row)
    last_words = [word for row in [above.split(), *rows] for word in row[-1:]]
    return is_prose and ends_a_sentence and not has_figures(last_words)


def _leaves_its_part(text: str) -> bool:
    """Parts within a text count from 1. "Item 9" and "Item 10" after "Note 22" are outside it."""
    numbers: dict[str, list[int]] = {}
    for kind, number in dict.fromkeys(_NUMBERED_PART.findall(text)):
        numbers.setdefault(kind.casefold(), []).append(int(number.strip(ascii_uppercase)))
    # One alone may be a date or a row of a table.
    return any(
        first > 1 and rest[:1] in ([first], [first + 1]) for first, *rest in numbers.values()
    )
