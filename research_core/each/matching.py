"""Which sentence of an old text became which of a new one."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, chain

from research_core.each.filing import Quoted
from research_core.pages.tables import is_row
from research_core.text.terms import terms

Sentence = list[Quoted]  # more than one line if the layout cuts it; a row counts as one
Pair = tuple[list[Quoted], list[Quoted]]  # before and after; either may be empty

MOST_SENTENCES = 6  # on one side of a change; a longer one goes on in the next
ALIKE = 0.5  # of their terms, for two texts to be versions of one
_FEWEST_TERMS = 6  # for a sentence to be known again in another place
_RAREST_TERMS, _MOST_RIVALS = 4, 20
# With no dot after it, only a capital tells "3.1 Notices" from "3.1 million".
CLAUSE_NUMBER = re.compile(r"\d{1,3}(?:\.\d{1,3})+(?=\.? [A-Z](?:[a-z]| ))")
# A symbol font prints its bullets from the private range.
_LIST_MARK = r"\d{1,3}(?:\.\d{1,3})*[.)]|\(\w{1,4}\)|[-*•▪●\ue000-\uf8ff]"
# Adding a clause renumbers those after it, and that is no change to them.
_NUMBERING = re.compile(rf"^(?:{CLAUSE_NUMBER.pattern}|{_LIST_MARK}) ")
_TYPOGRAPHY = str.maketrans("‘’“”‐–—−", "''\"\"----")


def differing(old_lines: Sequence[Quoted], new_lines: Sequence[Quoted]) -> Iterator[Pair]:
    """In the new order. A passage of prose that only moved is not among them."""
    old, new = _sentences(old_lines), _sentences(new_lines)
    was, now = [*map(wording, old)], [*map(wording, new)]
    runs = [
        (range(a, b), range(c, d))
        for kind, a, b, c, d in SequenceMatcher(None, was, now).get_opcodes()
        # A page break may cut the same words into other lines.
        if kind != "equal" and "".join(was[a:b]) != "".join(now[c:d])
    ]
    origins = _origins(
        {at: terms_of(old[at]) for gone, _ in runs for at in gone},
        {at: terms_of(new[at]) for _, come in runs for at in come},
    )
    # Alone, in a list or after another lead-in, it may have gone from allowed to forbidden.
    led_by, was_led_by = _lead_ins(now), _lead_ins(was)
    origins = {
        at: origin
        for at, origin in origins.items()
        if now[at] != was[origin] or any(origins.get(at + by) == origin + by for by in (-1, 1))
        if led_by[at] == was_led_by[origin] and not _is_listed(new[at])
    }
    taken = set(origins.values())
    for gone, come in runs:
        known = [(old[origins[at]], new[at]) for at in come if at in origins]
        removed = [old[at] for at in gone if at not in taken]
        added = [new[at] for at in come if at not in origins]
        pairs = [*known, *_side_by_side(removed, added)]
        yield from (pair for pair in pairs if not _says_the_same(*pair))


def wording(lines: Sequence[Quoted]) -> str:
    """Without what a typesetter may change."""
    text = "".join(_NUMBERING.sub("", quoted["line"]["text"]) for quoted in lines)
    return "".join(unicodedata.normalize("NFKC", text).split()).translate(_TYPOGRAPHY)


def terms_of(lines: Sequence[Quoted]) -> set[str]:
    return {term for quoted in lines for term in terms(quoted["line"]["text"])}


def likeness(one: set[str], other: set[str]) -> float:
    return len(one & other) / (len(one | other) or 1)


def _sentences(lines: Sequence[Quoted]) -> list[Sentence]:
    sentences: list[Sentence] = []
    for line in lines:
        if sentences and _goes_on(sentences[-1][-1], line):
            sentences[-1].append(line)
        else:
            sentences.append([line])
    return sentences


def _goes_on(last: Quoted, line: Quoted) -> bool:
    is_open = last["source"] != line["source"] or last["line"]["text"][-1] not in ".!?:;|"
    return is_open and line["line"]["text"][:1].islower()


def _lead_ins(wordings: Sequence[str]) -> list[str]:
    """For each sentence, the last one before it that ends in a colon."""
    return [*accumulate(wordings, lambda last, own: own if own.endswith(":") else last, initial="")]


def _is_listed(sentence: Sentence) -> bool:
    text = sentence[0]["line"]["text"]
    return is_row(text) or bool(re.match(rf"(?:{_LIST_MARK}) ", text))


def _origins(old: Mapping[int, set[str]], new: Mapping[int, set[str]]) -> dict[int, int]:
    """For a new sentence the old one most like it. Only those with its rarest terms are tried."""
    holders: dict[str, list[int]] = {}
    for at, own in old.items():
        for term in own:
            holders.setdefault(term, []).append(at)
    scored = []
    for at, own in new.items():
        if len(own) >= _FEWEST_TERMS:
            rare = sorted((holders[term] for term in sorted(own) if term in holders), key=len)
            rivals = {was for held in rare[:_RAREST_TERMS] for was in held[:_MOST_RIVALS]}
            scored += [(-likeness(own, old[was]), at, was) for was in rivals]
    origins: dict[int, int] = {}
    free = set(old)
    for score, at, was in sorted(scored):
        if -score >= ALIKE and at not in origins and was in free:
            origins[at] = was
            free.remove(was)
    return origins


def _side_by_side(old: list[Sentence], new: list[Sentence]) -> Iterator[Pair]:
    """One against one where each was reworded; else a few at a time."""
    size = MOST_SENTENCES
    if len(old) == len(new) and all(
        likeness(terms_of(was), terms_of(now)) >= ALIKE / 2
        for was, now in zip(old, new, strict=True)
    ):
        size = 1
    for at in range(0, max(len(old), len(new)), size):
        yield [*chain(*old[at : at + size])], [*chain(*new[at : at + size])]


def _says_the_same(before: list[Quoted], after: list[Quoted]) -> bool:
    """Capitals count, as they mark a defined term, unless a line is set in them throughout."""
    was, now = wording(before), wording(after)
    return was in (now, now.upper()) or now == was.upper()
