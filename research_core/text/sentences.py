"""Split prose into sentences short enough to quote."""

import re
from collections.abc import Iterator, Sequence

from sentencex import segment  # type: ignore[import-untyped]

from research_core.text.languages import ENGLISH, stop_words

LONGEST_SENTENCE = 600  # characters

# The full stops at which the library cuts though they end nothing: that of a list item's "1.",
# of "approx. 4 kg", of "15. März 2021" in a text too short to tell, and the first of "non-U.S.".
_QUALIFIERS = "approx|aprox|appr|avg|bzw|est|excl|exkl|incl|inkl|max|min|para|zzgl"
_GOES_ON = re.compile(
    rf"\A[\d.]+ \n|\b(?:{_QUALIFIERS})\. \n|\b\d\d?\. \n\w{{3,}} \d{{4}}|\b\w\.\n\w\.|·\w\. ?\n",
    re.IGNORECASE,
)
# The library goes on before a figure or a small letter, though these stops abbreviate nothing.
_AFTER_A_WIDE_STOP = re.compile("(?<=[。！？])(?= ?[0-9a-z])")
_SHORT_UNIT = re.compile(r"\d (?:[^\W\d]{1,4}\. ){1,2}\Z")
# These languages write "im 19. Jahrhundert" for "in the 19th century".
_DOTTED_ORDINALS = re.compile("de|da|no|is|fi|et|lv|pl|cs|sk|sl|hr|hu|tr")
_ORDINAL = re.compile(r"(\w+) \d\d?\. \Z")
# Places to cut, best first. A space between digits may be a thousands separator.
_PLACES = (r" \|(?= )|; |；", r"\D[,:] |\D[，、]", r"[^\d$€£¥−-] ", r" (?=\D)", r"[^\d .,$€£¥−-]")


def sentences(text: str, language: str = ENGLISH) -> list[str]:
    """The sentences of `text`, verbatim apart from collapsed white space."""
    found: list[str] = []
    for sentence in segment(language, " ".join(text.split())):
        continues = found and _goes_on(found[-1][-16:], sentence[:20], language)
        found.append(found.pop() + sentence if continues else sentence)
    found = [sentence for joined in found for sentence in _AFTER_A_WIDE_STOP.split(joined)]
    return [piece for sentence in found for piece in cut(sentence.strip(), LONGEST_SENTENCE)]


def _goes_on(end: str, start: str, language: str) -> bool:
    ordinal = _DOTTED_ORDINALS.fullmatch(language) and _ORDINAL.search(end)
    if ordinal and ordinal[1].lower() in stop_words(language):
        return True
    joint = " ".join([*end.split()[-1:], *start.split()[:1]])
    if language != ENGLISH and end.endswith(". ") and len(segment(ENGLISH, joint)) == 1:
        return True  # any text may have a "Dr. Lee" or a "St. Louis"
    after_a_unit = start[:1].islower() and _SHORT_UNIT.search(end)  # "5 mil. dollars"
    return bool(after_a_unit or _GOES_ON.search(f"{end[-12:]}\n{start}"))


def cut(text: str, longest: int) -> list[str]:
    """Pieces of stripped `text`, at most `longest` long, cut between cells, clauses or words."""
    if len(text) <= longest:
        return [text] if text else []
    return [piece for piece in pieces(text, longest // 3, longest, _PLACES) if piece]


def pieces(text: str, shortest: int, longest: int, places: Sequence[str]) -> Iterator[str]:
    """Each ends at the last match of the first of the patterns in `places` that has one."""
    patterns = [re.compile(f".*(?:{place})", re.DOTALL) for place in places]
    start = 0
    while len(text) - start > longest:
        matches = (pattern.match(text, start + shortest, start + longest) for pattern in patterns)
        end = next((match.end() for match in matches if match), start + longest)
        yield text[start:end].strip()
        start = end
    yield text[start:].strip()
