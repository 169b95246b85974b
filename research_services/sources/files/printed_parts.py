"""Where a numbered part of a PDF starts and ends, by the headings that are printed in it.

Type does not tell a heading from its subheadings, but numbers do: Item 7 ends at Item 7A or 8.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from research_core.pages import Content, Heading, Page, Section
from research_core.pages.sections import text_of
from research_core.text.terms import words
from research_services.sources.files.places import best_fitting

_NUMBERED = re.compile(
    r"(?:(?P<kind>[^\W\d]+|§) ?)??(?P<number>\d\d?(?:\.\d\d?)*[A-Za-z]?|(?<= )[IVX]+)\b(?!-?\w)"
)
# A title may be too long for a heading, or run into its text: "Item 9. Changes in Staff None."
_RUN_IN = re.compile(r"[A-Z]\w+ [\dIVX][\w.]*(?:[.:] | - | ?[–—] ?)[A-Z]\S*(?: \S+){0,12}")


class _Numbered(NamedTuple):
    place: int  # among the blocks of the file
    words: str
    kind: str  # "item", "note", or none
    number: tuple[int, ...]

    def ends(self, other: "_Numbered") -> bool:
        is_within = self.number[: len(other.number)] == other.number
        return self.kind == other.kind and self.number > other.number and not is_within


def under_printed_heading(part: str, pages: Sequence[Page]) -> list[Page]:
    """Under each heading that fits, since one of them may be a line of the contents."""
    blocks = [block for page in pages for section in page.sections for block in section.content]
    headings = list(_numbered_headings(blocks))
    # Where there are Items, "Item 7" is not clause 7 of an annex.
    headings = [each for each in headings if each.kind in words(part)] or headings
    chosen: set[int] = set()
    for at in best_fitting(part, {at: [heading.words] for at, heading in enumerate(headings)}):
        start = headings[at]
        # The nearest number, not the next one: a line may open with a reference to a later part.
        ends = (later for later in headings[at + 1 :] if later.ends(start))
        end = min(ends, key=lambda later: later.number, default=None)
        chosen.update(range(start.place, end.place if end else len(blocks)))
    return list(_cut_to(chosen, pages))


def may_be_printed(part: str, skimmed: Iterable[Section]) -> bool:
    """Whether it is worth laying out every page to look for the heading."""
    lines = (line.strip("# ") for section in skimmed for line in section.text.splitlines())
    return bool(best_fitting(part, {0: list(filter(_NUMBERED.match, lines))}))


def _cut_to(chosen: set[int], pages: Sequence[Page]) -> Iterator[Page]:
    places = count()
    for page in pages:
        kept = [
            replace(section, content=content)
            for section in page.sections
            if (content := tuple(block for block in section.content if next(places) in chosen))
        ]
        if kept:
            yield replace(page, sections=tuple(kept), text="\n\n".join(s.text for s in kept))


def _numbered_headings(blocks: Sequence[Content]) -> Iterator[_Numbered]:
    for place, title in enumerate(map(_title, blocks)):
        if found := _NUMBERED.match(title):
            kind = (found["kind"] or "").casefold()
            yield _Numbered(place, title, kind, _in_order(found["number"]))


def _title(block: Content) -> str:
    if isinstance(block, Heading):
        return block.words
    return run_in[0] if (run_in := _RUN_IN.match(text_of(block))) else ""


def _in_order(number: str) -> tuple[int, ...]:
    """6.2 is within 6, and 7A comes after 7."""
    if number[0].isdigit():
        steps = re.findall(r"(\d+)([a-z]?)", number.lower())
        return tuple(int(digits) * 1000 + ord(letter or " ") for digits, letter in steps)
    values = [{"I": 1, "V": 5, "X": 10}[letter] for letter in number]
    signed = (-v if v < after else v for v, after in zip(values, [*values[1:], 0], strict=True))
    return _in_order(str(sum(signed)))
