"""What differs between two versions of a file. Code finds every change; a model only explains."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from research_core.each.filing import Quoted
from research_core.each.matching import ALIKE, CLAUSE_NUMBER, differing, likeness, terms_of, wording
from research_core.pages.blocks import Block, blocks
from research_core.pages.page import Line, Page
from research_core.pages.tables import is_row

RUNNING = 3  # pages on which a line must recur to be their header or footer
_PAGE = re.compile(r"page \d+")
_REFERENCE = re.compile(r"(?:clause|section|paragraph|article|§)s? ?(\d+(?:\.\d+)+)", re.IGNORECASE)
_HEADING_NUMBER = re.compile(
    r"^(?:[^\W\d]+ (?=[\d.]+(?:[.:]| [-–—]) ))?\d{1,3}(?:\.\d{1,3})*[.:)]? "
)


@dataclass(frozen=True)
class Change:
    section: str
    before: Sequence[Quoted]  # empty if it was added
    after: Sequence[Quoted]  # empty if it was removed


@dataclass
class _Section:
    heading: str
    lines: list[Quoted]
    is_told_by_number: bool = False  # as "Tier 1: Fees" is from "Tier 2: Fees"

    def whole(self) -> str:
        return f"{self.name()}\n{wording(self.lines)}"

    def name(self) -> str:
        name = self.heading if self.is_told_by_number else _HEADING_NUMBER.sub("", self.heading)
        return name.casefold()


def changes(old: Sequence[Page], new: Sequence[Page]) -> list[Change]:
    """In the new version's order. A section that only moved, or was renumbered, has none."""
    was, now = _sections(old), _sections(new)
    found = [change for pair in _aligned(was, now) for change in _changes_in(*pair)]
    return [*found, *_stale_references(was, now)]


def _sections(pages: Sequence[Page]) -> list[_Section]:
    """By heading and not by page, since an edit moves every later page break."""
    layout = blocks(pages)
    running, sections, header = _running_lines(layout), list[_Section](), ""
    for block in layout:
        source = block.page.citation() | {"locator": block.locator}
        heading = "" if (block.locator, block.heading) in running else block.heading
        if not sections or heading not in ("", sections[-1].heading):
            sections.append(_Section(heading, []))
        lines = [
            block.line(at)
            for at, text in enumerate(block.lines)
            if (block.locator, text) not in running and text != heading
        ]
        if block.header != header:  # a column's name or year can change too
            header = block.header
            rows = filter(is_row, header.split("\n"))
            lines = [*(Line(text=row, context=block.title) for row in rows), *lines]
        sections[-1].lines += [Quoted(line=line, source=source) for line in lines]
    names = Counter(name for name, _ in {(s.name(), s.heading) for s in sections})
    return [replace(s, is_told_by_number=names[s.name()] > 1) for s in sections if s.lines]


def _running_lines(layout: Sequence[Block]) -> set[tuple[str, str]]:
    """Page numbers, headers and footers, each with its page."""
    pages: dict[str, list[str]] = {}
    for block in layout:
        if block.kind != "table" and _PAGE.fullmatch(block.locator):
            pages.setdefault(block.locator, []).extend(block.lines)
    edges = {(page, text) for page, lines in pages.items() for text in [*lines[:3], *lines[-2:]]}
    shapes = {edge: shape for edge in edges if (shape := _shape(*edge))}
    uses = Counter(shape for _, shape in {(page, shape) for (page, _), shape in shapes.items()})
    return {edge for edge, shape in shapes.items() if uses[shape] >= max(RUNNING, len(pages) // 5)}


def _shape(page: str, text: str) -> str:
    """What stays the same from page to page in a header or a footer, and is empty for content.

    A sentence that recurs with other figures is content, unless it counts pages: "8 Acme, Inc."
    """
    if not text.endswith("."):
        return re.sub(r"\d+", "0", text)
    number, _, rest = text.partition(" ")
    counts = re.fullmatch(r"[0-9]{1,4}", number)
    return f"{int(number) - int(page.removeprefix('page '))} {rest}" if counts else ""


def _aligned(old: list[_Section], new: list[_Section]) -> Iterator[tuple[_Section, _Section]]:
    partners = _partners(old, new)
    removed_after: dict[int, list[_Section]] = {}
    kept, last = set(partners.values()), -1
    for at, section in enumerate(old):
        if at in kept:
            last = at
        else:
            removed_after.setdefault(last, []).append(section)
    yield from ((gone, _Section(gone.heading, [])) for gone in removed_after.get(-1, []))
    for at, section in enumerate(new):
        if at not in partners:
            yield _Section(section.heading, []), section
            continue
        yield old[partners[at]], section
        for gone in removed_after.get(partners[at], []):
            yield gone, _Section(gone.heading, [])


def _partners(old: list[_Section], new: list[_Section]) -> dict[int, int]:
    """For each new section its old one: the same throughout, else in heading, else in wording."""
    partners: dict[int, int] = {}
    for key in (_Section.whole, _Section.name):
        free: dict[str, list[int]] = {}
        for at in sorted(set(range(len(old))) - set(partners.values()), reverse=True):
            free.setdefault(key(old[at]), []).append(at)
        for at, section in enumerate(new):
            if at not in partners and (same := free.get(key(section))):
                partners[at] = same.pop()
    left = {at: terms_of(old[at].lines) for at in set(range(len(old))) - set(partners.values())}
    for at, section in enumerate(new):
        if at not in partners and left:
            own = terms_of(section.lines)
            score, best = max((likeness(own, theirs), was) for was, theirs in left.items())
            if score >= ALIKE:
                partners[at] = best
                del left[best]
    return partners


def _changes_in(old: _Section, new: _Section) -> Iterator[Change]:
    if old.name() != new.name() and all(side.heading and side.lines for side in (old, new)):
        yield Change(new.heading, [_heading_of(old)], [_heading_of(new)])
    for before, after in differing(old.lines, new.lines):
        yield Change(_place_of((after or before)[0], new if after else old, new), before, after)


def _stale_references(old: list[_Section], new: list[_Section]) -> Iterator[Change]:
    """A sentence that still cites "clause 3.1" has changed if that clause was renumbered."""
    was, now = _clauses(old), _clauses(new)
    numbers = {wording([clause]): number for number, clause in now.items()}
    moved = {n for n in was if numbers.get(wording([was[n]]), n) != n}
    moved -= {n for n in moved & now.keys() if wording([was[n]]) == wording([now[n]])}
    earlier = {wording([line]): line for section in old for line in section.lines}
    for section in new:
        for line in section.lines:
            cited = [n for n in _REFERENCE.findall(line["line"]["text"]) if n in moved]
            if cited and (same := earlier.get(wording([line]))):
                before = [same, *(was[n] for n in cited)]
                after = [line, *(now[n] for n in cited if n in now)]
                yield Change(_place_of(line, section, section), before, after)


def _clauses(sections: list[_Section]) -> dict[str, Quoted]:
    """The first sentence of each, by its number."""
    lines = (line for section in sections for line in section.lines)
    return {n[0]: line for line in lines if (n := CLAUSE_NUMBER.match(line["line"]["text"]))}


def _place_of(line: Quoted, own: _Section, new: _Section) -> str:
    """Past its page, a heading with no number may have given way to one that looks like text."""
    locator = line["source"]["locator"]
    is_far = _PAGE.fullmatch(locator) and locator != own.lines[0]["source"]["locator"]
    is_doubtful = is_far and not any(map(str.isdigit, new.heading))
    return locator if is_doubtful or not new.heading else new.heading


def _heading_of(section: _Section) -> Quoted:
    source = section.lines[0]["source"]
    return Quoted(line=Line(text=section.heading, context=source["title"]), source=source)
