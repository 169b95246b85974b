"""The web addresses that a user typed."""

import re

# An address ends at a space, a quotation mark, or the punctuation of Chinese and Japanese.
_ADDRESS = re.compile(
    r"(?i)(?:https?://|(?<![\w.@/-])www\.)[^\s<>\"“”«»`\u3000-\u303f\uff00-\uff65]+"
)
_CLOSING = {")": "(", "]": "[", "}": "{"}


def addresses_in(text: str) -> list[str]:
    """Each once and in order, without its #place or the punctuation around it."""
    found = (
        _trimmed(part).partition("#")[0]
        for match in _ADDRESS.findall(text)
        for part in match.split("](")
    )
    whole = (f"https://{each}" if each.lower().startswith("www.") else each for each in found)
    return list(dict.fromkeys(each for each in whole if re.match(r"(?i)https?://\w", each)))


def without_addresses(text: str) -> str:
    return " ".join(_ADDRESS.sub(" ", text).split())


def _trimmed(address: str) -> str:
    """A closing bracket stays if the address opened it, as in /wiki/Dune_(novel)."""
    while address:
        last = address[-1]
        is_stray = last in _CLOSING and address.count(last) > address.count(_CLOSING[last])
        if not (is_stray or last in ".,;:!?'’*"):
            break
        address = address[:-1]
    return address
