"""Split prose into sentences short enough to quote."""

import re
from collections.abc import Iterator, Sequence

from sentencex import segment  # type: ignore[import-untyped]

LONGEST_SENTENCE = 600  # characters

# The full stop of a list item's "1." or of "15. März 2021" ends no sentence.
_NUMBERED = re.compile(r"\A[\d.]+ \n|\b\d\d?\. \n\w{3,} \d{4}")
# Places to cut, best first. A space between digits may be a thousands separator.
_PLACES = (r" \|(?= )|; |；", r"\D[,:] |\D[，、]", r"[^\d$€£¥−-] ", r" (?=\D)", r"[^\d .,$€£¥−-]")


def sentences(text: str) -> list[str]:
    """The sentences of `text`, verbatim apart from collapsed white space."""
    found: list[str] = []
    for sentence in segment("en", " ".join(text.split())):  # it knows every script's full stop
        continues = found and _NUMBERED.search(f"{found[-1][-12:]}\n{sentence[:20]}")
        found.append(found.pop() + sentence if continues else sentence)
    return [piece for sentence in found for piece in cut(sentence.strip(), LONGEST_SENTENCE)]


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
