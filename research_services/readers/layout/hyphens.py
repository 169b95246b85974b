"""Tell a hyphen that belongs to a word from one that only a line's end put there."""

import re
from collections.abc import Container
from functools import cache

AT_LINE_END = "\ufffe"  # how PDFium writes such a hyphen

_BROKEN = re.compile(rf"{AT_LINE_END} ?(?=(\w*))")
_HEAD = re.compile(r"\w{0,40}$")


def mended(text: str) -> str:
    """ "con-struction" is one word, and "chat-optimized" is two."""

    def joint(match: re.Match[str]) -> str:
        before = _HEAD.search(text[max(match.start() - 40, 0) : match.start()])
        head, tail = before[0].lower() if before else "", match[1]
        if not (head.isalpha() and tail.isalpha()) or tail.istitle():
            return "-"
        known, tail = _english(), tail.lower()
        is_two = len(head) > 2 and len(tail) > 1 and head in known and tail in known
        return "-" if is_two and head + tail not in known else ""

    return _BROKEN.sub(joint, text) if AT_LINE_END in text else text


@cache
def _english() -> Container[str]:
    from spellchecker import SpellChecker

    return SpellChecker().word_frequency.dictionary
