"""The numbers of clauses and list items, which a file does not store but its program counts."""

import re
from collections.abc import Mapping
from typing import NamedTuple

_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}
_LONGEST_SPELT = 4000


class Level(NamedTuple):
    style: str  # how it writes one: "1", "01", "a", "A", "i" or "I"
    template: str  # "%1.%2" gives "6.2"
    start: int = 1


BULLET = Level("1", "-")


class ListCount:
    """One list's count at each depth, from 0."""

    def __init__(self) -> None:
        self._counts: dict[int, int] = {}

    def next(self, levels: Mapping[int, Level], depth: int, restart: int | None = None) -> str:
        level = levels.get(depth, BULLET)
        count = self._counts.get(depth, level.start - 1) + 1 if restart is None else restart
        self._counts = {
            at: self._counts.get(at, levels.get(at, BULLET).start) for at in range(depth)
        }
        self._counts[depth] = count

        def spelt(place: re.Match[str]) -> str:
            at = int(place[1]) - 1
            return _spelt(self._counts.get(at, 1), levels.get(at, BULLET).style)

        return re.sub(r"%(\d)", spelt, level.template)


def _spelt(count: int, style: str) -> str:
    if style.lower() not in ("a", "i") or not 0 < count < _LONGEST_SPELT:
        return str(count).zfill(len(style))
    letters = ""
    if style.lower() == "a":
        letters = chr(ord("a") + (count - 1) % 26) * ((count - 1) // 26 + 1)
    else:
        for numeral, value in _ROMAN.items():
            times, count = divmod(count, value)
            letters += numeral * times
    return letters.upper() if style.isupper() else letters
