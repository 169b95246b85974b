"""A question as a search service can take it."""

import re

from research_core.text.english import STOP_WORDS
from research_core.text.sentences import sentences

# Quotes, wildcards, negation and prefixes such as insource: or !! are search operators.
_NOT_A_WORD = re.compile(r"""['’]s\b|(?<!\w)[-.']+|\.(?!\w)|[\s"“”?¿？*~!:,;()\[\]{}|\\/<>]""")


def telling_words(question: str) -> list[str]:
    """The question's own words without those that only ask, and without operators."""
    words = _NOT_A_WORD.sub(" ", question).split()
    # A capital inside the question marks a name, as in "The Who". AND, OR and NOT are operators.
    return [
        word
        for place, word in enumerate(words)
        if word not in ("AND", "OR", "NOT") and (word if place else word.lower()) not in STOP_WORDS
    ]


def shortened(question: str, most_characters: int) -> str:
    """A long question keeps the sentences that ask, then its names and numbers, then the rest."""
    if len(question) <= most_characters:
        return question
    parts = sentences(question) or [question]
    asking = [part for part in parts if part.endswith(("?", "？"))] or parts[-1:]
    asked = [word for part in asking for word in telling_words(part)]
    named = [
        word
        for part in parts
        for place, word in enumerate(telling_words(part))
        if word[0].isdigit() or (place and word[0].isupper())
    ]
    # What is asked comes last, so within one overlong sentence the end matters most.
    ranked = dict.fromkeys([*asked[::-1], *named, *telling_words(question)])
    kept, room = set(), most_characters + 1
    for word in ranked:
        if len(word) < room:
            kept.add(word)
            room -= len(word) + 1
    in_order = dict.fromkeys([*asked, *telling_words(question)])
    return " ".join(word for word in in_order if word in kept) or question[-most_characters:]
