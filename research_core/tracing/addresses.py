"""Finds addresses and citation marks in model-written text, where only code may put them."""

import re
from collections.abc import Sequence

from research_core.quantities.number_words import LETTER

_REST = r"[^\s<>\"()\[\]\u3000-\u303f\uff00-\uffef]"
_LABEL = rf"(?:{LETTER}|[0-9-])"
_FORBIDDEN = {
    "Remove the web address or link: code writes the references.": re.compile(
        r"(?:[a-z]{0,12}://|(?<![a-z])www\.|\b(?:mailto|javascript|tel):(?=\S)"
        r"|\bdata:\w{1,20}/)"
        rf"{_REST}*|\]\({_REST}*|!\[|(?m:^ {{0,3}}\[[^\[\]\n]{{1,99}}\]:)"
        r"|<(?:a|img)\s[^<>]{0,200}=",
        re.IGNORECASE,
    ),
    "Remove the e-mail address.": re.compile(r"(?<![\w.+-])[\w.+-]++@[\w-]++\.[\w.-]++"),
    "Remove the citation mark: cite by listing finding ids, and code writes the marks.": re.compile(
        r"[\[【［] ?(?:\^|(?:source|ref|finding)s?[.:]? ?)?F?\d{1,4}"
        r"(?: ?[-–,;] ?F?\d{1,4}){0,30}(?:†[^\]】]{0,40})? ?[\]】］]",
        re.IGNORECASE,
    ),
}
_DOTTED = re.compile(rf"(?<!{_LABEL})({_LABEL}++(?:\.{_LABEL}++)++)(/{_REST}*)?")
# "Node.js" and "TT.after" are names. With a path after it, any ending makes an address.
_TOP_LEVEL = re.compile(
    r"com|org|net|gov|edu|info|io|ai|co|uk|de|fr|cn|ru|рф|xn--.+", re.IGNORECASE
)
_ENDING = re.compile("[a-z]{2}")
_PUNCTUATION = ".,;:!?'"


def stray_references(text: str, sources: Sequence[str], given: Sequence[str]) -> list[str]:
    """Why the text's addresses and marks are refused. No reason repeats an address."""
    reasons = [
        reason
        for reason, pattern in _FORBIDDEN.items()
        if (found := _matches(pattern, text)) and found - _matches(pattern, "\n".join(given))
    ]
    if reasons:
        return reasons
    if domains := {host + path for host, path in _domains(text)}:
        known = _domains("\n".join(sources))
        if domains - {host for host, _ in known} - {host + path for host, path in known}:
            reasons.append("Remove the site's address: the cited findings do not name it.")
    return reasons


def _matches(pattern: re.Pattern[str], text: str) -> set[str]:
    return {match.rstrip(_PUNCTUATION) for match in pattern.findall(text)}


def _domains(text: str) -> set[tuple[str, str]]:
    return {
        (host.lower().removeprefix("www."), path.rstrip(_PUNCTUATION + "/"))
        for host, path in _DOTTED.findall(text)
        if _TOP_LEVEL.fullmatch(ending := host.rpartition(".")[2])
        or (path and _ENDING.match(ending))
    }
