"""What a Word paragraph or run inherits from its style: its rank, its number, whether it shows."""

import re
from collections import defaultdict
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from research_services.readers.numbering import BULLET, Level, ListCount
from research_services.readers.office.package import DEEPEST_STYLE, NOTHING, child, number

_NUMERALS = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}


def is_on(switch: Element) -> bool:
    return switch is not NOTHING and switch.get("val") not in ("0", "false", "off")


class Styles:
    def __init__(self, styles: Element, numbering: Element) -> None:
        self._styles = {style.get("styleId"): style for style in styles.findall("style")}
        self._lists = {each.get("numId"): each for each in numbering.findall("num")}
        self._kinds = {each.get("abstractNumId"): each for each in numbering.findall("abstractNum")}
        self._counters: dict[Element, ListCount] = defaultdict(ListCount)
        self._started: set[tuple[Element, int]] = set()

    def is_live(self, run: Element, paragraph: Element) -> bool:
        """Whether a run is neither struck out nor hidden."""
        owners = [run, *self._chain(run, "rPr/rStyle"), *self._chain(paragraph, "pPr/pStyle")]
        looks = [look for owner in owners for look in owner.findall("rPr")]
        return not any(is_on(_first(looks, name)) for name in ("strike", "dstrike", "vanish"))

    def heading_level(self, paragraph: Element) -> int:
        """From 1, or 0 for running text."""
        chain = list(self._chain(paragraph, "pPr/pStyle"))
        names = [child(style, "name").get("val", "") for style in chain[:1]]
        for name in [*names, child(paragraph, "pPr/pStyle").get("val", "")]:
            if named := re.fullmatch(r"title|heading ?([1-9])", name, re.IGNORECASE):
                return min(int(named[1] or 1), 6)
        outline = number(_first([paragraph, *chain], "pPr/outlineLvl"), "val", 9)
        return min(outline + 1, 6) if outline < 9 else 0

    def mark(self, paragraph: Element) -> str:
        """Counts a paragraph, and gives its "6.2", "(a)" or "-" if it is in a list."""
        owners = [paragraph, *self._chain(paragraph, "pPr/pStyle")]
        own = self._lists.get(_first(owners, "pPr/numPr/numId").get("val"))
        if own is None:
            return ""
        kind = self._kind(own)
        levels = {number(each, "ilvl", 0): each for each in [*kind.iter("lvl"), *own.iter("lvl")]}
        style = child(paragraph, "pPr/pStyle").get("val", "")
        tied = (at for at, level in levels.items() if child(level, "pStyle").get("val") == style)
        depth = min(number(_first(owners, "pPr/numPr/ilvl"), "val", next(tied, 0)), 8)
        override = child(own, f"lvlOverride[@ilvl='{depth}']/startOverride")
        restarts = override is not NOTHING and (own, depth) not in self._started
        self._started.add((own, depth))
        return self._counters[kind].next(
            {at: _level(level) for at, level in levels.items()},
            depth,
            number(override, "val") if restarts else None,
        )

    def _kind(self, own: Element) -> Element:
        """Lists of one kind count on from each other. A kind may stand for that of a style."""
        kind = self._kinds.get(child(own, "abstractNumId").get("val"), NOTHING)
        linked = _first(list(self._chain(kind, "numStyleLink")), "pPr/numPr/numId").get("val")
        return self._kinds.get(
            child(self._lists.get(linked, own), "abstractNumId").get("val"), kind
        )

    def _chain(self, element: Element, path: str) -> Iterator[Element]:
        """The style that is named at `path`, and those that it is based on."""
        for _ in range(DEEPEST_STYLE):
            style = self._styles.get(child(element, path).get("val", ""))
            if style is None:
                return
            yield style
            element, path = style, "basedOn"


def _first(owners: list[Element], path: str) -> Element:
    return next((found for owner in owners for found in owner.findall(path)), NOTHING)


def _level(level: Element) -> Level:
    kind = child(level, "numFmt").get("val", "")
    if kind == "bullet":
        return BULLET
    style = "01" if kind == "decimalZero" else _NUMERALS.get(kind, "1")
    template = child(level, "lvlText").get("val", "")
    if kind == "none":
        template = re.sub(r"%\d", "", template)
    return Level(style, template, number(child(level, "start"), "val"))
