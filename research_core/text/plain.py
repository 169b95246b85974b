"""Text from pages and models, made safe to show."""

import re

# A whole colour or cursor sequence goes, so that no "[31m" is left behind.
_TERMINAL_SEQUENCE = re.compile(r"(?:\x1b\[|\x9b)[0-?]{0,32}[ -/]{0,4}[@-~]")
# Joiners and the left-to-right and right-to-left marks stay: Persian, Hindi and emoji need them.
_UNSEEN = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f"  # controls, apart from white space
    "\u202a-\u202e\u2066-\u2069"  # these reorder the text that follows
    "\ud800-\udfff\ufeff\ufffe\uffff"  # UTF-8 or XML cannot hold these
    "\U000e0000-\U000e007f]"  # invisible copies of ASCII
)


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def abridged(text: str, length: int = 80) -> str:
    """Cut between words, where there are any, and marked as cut."""
    if len(text) <= length:
        return text
    return (text[: length + 1].rpartition(" ")[0] or text[:length]).rstrip(" ,;:") + "…"


def plain_text(text: str) -> str:
    """One line that cannot move a terminal's cursor, hide words or reorder its neighbours."""
    return " ".join(_UNSEEN.sub("", _TERMINAL_SEQUENCE.sub("", text)).split())
