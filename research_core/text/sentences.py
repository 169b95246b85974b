"""Split prose into sentences short enough to quote."""

import re

from research_core.text.english import STOP_WORDS

LONGEST_SENTENCE = 600  # characters

# Every repeat is bounded, so that a page of dots or brackets takes linear time.
_STOP = re.compile(
    r"""[.!?…؟।۔。！？]
    (?: (?<=[。！？]) [」』”）]{0,2}+ (?![。！？])
      | ["'”’»)*_]{0,3} (?:\[\w{1,4}\]){0,9} [ ] )""",
    re.VERBOSE,
)
_BEFORE_A_NAME = re.compile(
    r"Mr|Mrs|Ms|Dr|Prof|St|Mt|Ft|Gen|Col|Lt|Capt|Sgt|Maj|Adm|Gov|Sen|Rep|Rev|Hon|vs?|cf|e\.g|i\.e"
)
_BEFORE_A_NUMBER = re.compile(
    "nos?|nr|vol|pp|figs?|eq|art|sec|ch|op|ca|approx|est|rs|jan|feb|mar|apr|ju[nl]|aug|sept?|oct"
    "|nov|dec",
    re.IGNORECASE,
)
# These may end a sentence too: initials, "U.S.", "Ph.D.", "Inc."
_ABBREVIATION = re.compile(r"(?:[^\W\d]{1,2}[.-]{1,2})*[^\W\d]|Inc|Ltd|Co|Corp|Bros|Jr|Sr|al|etc")

# Places to cut, best first. A space between digits may be a thousands separator.
_CUTS = [
    re.compile(f".*{place}", re.DOTALL)
    for place in (
        r"(?: \|(?= )|; |；)",
        r"(?:\D[,:] |\D[，、])",
        r"[^\d$€£¥−-] ",
        r" (?=\D)",
        r"[^\d .,$€£¥−-]",
    )
]


def sentences(text: str) -> list[str]:
    """The sentences of `text`, verbatim apart from collapsed white space."""
    text = " ".join(text.split())
    found: list[str] = []
    start = 0
    for stop in _STOP.finditer(text):
        if _ends_sentence(text, start, stop):
            found += cut(text[start : stop.end()].strip(), LONGEST_SENTENCE)
            start = stop.end()
    return found + cut(text[start:].strip(), LONGEST_SENTENCE)


def cut(text: str, longest: int) -> list[str]:
    """Pieces of stripped `text`, at most `longest` long, cut between cells, clauses or words."""
    if len(text) <= longest:
        return [text] if text else []
    pieces = []
    start = 0
    while len(text) - start > longest:
        places = (place.match(text, start + longest // 3, start + longest) for place in _CUTS)
        end = next((place.end() for place in places if place), start + longest)
        pieces.append(text[start:end].strip())
        start = end
    return [piece for piece in (*pieces, text[start:].strip()) if piece]


def _ends_sentence(text: str, start: int, stop: re.Match[str]) -> bool:
    following = text[stop.end() : stop.end() + 12].partition(" ")[0]
    if following[:1].islower() and stop[0].endswith(" "):
        return False
    if stop[0] != ". ":
        return True
    word = text[max(start, stop.start() - 12) : stop.start()].rpartition(" ")[2].lstrip("([\"'“")
    if _BEFORE_A_NAME.fullmatch(word):
        return False
    if _ABBREVIATION.fullmatch(word):
        return following.rstrip(",").lower() in STOP_WORDS
    if word.isdigit():
        return stop.start() - start > len(word)  # "1. " opens a list item
    return not (following[:1].isdigit() and _BEFORE_A_NUMBER.fullmatch(word))
