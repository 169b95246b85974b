"""A section: what stands on a page, on a sheet or under a heading."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import TypeGuard

from research_core.pages.headers import UNIT_NOTE, has_figures
from research_core.pages.prose import lines_of
from research_core.pages.tables import Table, write_row
from research_core.quantities.figures import figures_in
from research_core.quantities.scales import stated_powers

LONGEST_LABEL = 200  # characters of a title, a heading or a caption


@dataclass(frozen=True)
class Heading:
    level: int
    words: str  # empty where text is missing, so that the heading above no longer holds

    @property
    def text(self) -> str:
        return f"{'#' * self.level} {self.words}"


Content = Heading | str | Table  # a string is a paragraph or a list


@dataclass(frozen=True)
class Section:
    content: tuple[Content, ...]
    locator: str = ""  # "page 3", "sheet Sales" or its heading
    headings: tuple[str, ...] = ()  # those that it stands under, from the top
    links: tuple[tuple[str, str], ...] = ()  # the label and the target of each
    before: str = ""  # the start of its first sentence or speech, if that stands elsewhere
    unit_note: str = ""  # on the amounts in its prose, if that stands elsewhere
    rough: bool = False  # only its words so far: enough to search it, not to quote it
    recognised: bool = False  # read from a picture, so a character may be wrong

    @classmethod
    def of(
        cls, content: Iterable[Content], locator: str = "", headings: Iterable[str] = ()
    ) -> "Section":
        """Gives each table the caption and the scale that the text around it states."""
        apart = (c.unstacked() if isinstance(c, Table) else [c] for c in content)
        (section,) = with_scales([cls(tuple(_captioned(chain(*apart))), locator, tuple(headings))])
        return section

    @property
    def text(self) -> str:
        return "\n\n".join(map(text_of, self.content))

    @property
    def tables(self) -> list[Table]:
        return [item for item in self.content if isinstance(item, Table)]


def text_of(item: Content) -> str:
    return item if isinstance(item, str) else item.text


def with_scales(parts: Sequence[Section]) -> list[Section]:
    """A table takes the "in millions" near its top, or else the only one that its section has."""
    if not any(part.tables for part in parts):
        return list(parts)
    parts = [replace(part, content=tuple(_with_near_notes(part.content))) for part in parts]
    content = [item for part in parts for item in part.content]
    prose = [item if isinstance(item, str) else getattr(item, "caption", "") for item in content]
    lines = [line for text in prose if UNIT_NOTE.search(text) for line in lines_of(text)]
    notes = [line for line in lines if UNIT_NOTE.search(line) and stated_powers(line)]
    others = [item.text for item in content if notes and not isinstance(item, str)]
    if len(set(stated_powers("\n".join([*notes, *others])))) != 1:
        return parts

    def scaled(item: Content) -> Content:
        if isinstance(item, Table) and not stated_powers(f"{item.unit_note}\n{item.text}"):
            return replace(item, unit_note=min(notes, key=len))
        return item

    return [replace(part, content=tuple(map(scaled, part.content))) for part in parts]


def lacks_scale(item: Content) -> TypeGuard[Table]:
    """Whether it is a table of money that does not say in what."""
    text = f"{item.unit_note}\n{item.text}" if isinstance(item, Table) else ""
    return bool(re.search("[$€£¥]", text)) and not stated_powers(text)


def has_bare_amounts(prose: str) -> bool:
    """Whether it has sums of money with no scale of their own, and no price among them."""
    bare = [figure for figure in figures_in(prose) if figure.currency and not figure.scale]
    sums = [figure for figure in bare if not re.search(r"\.\d\d", figure.written)]
    return bool(sums) and not any(prose.startswith(" per ", figure.end) for figure in sums)


def _with_near_notes(content: Iterable[Content]) -> Iterator[Content]:
    """Near is among the three sentences above a table, or its first three rows."""
    above: list[str] = []
    for item in content:
        if isinstance(item, Table) and not item.unit_note:
            lines = lines_of("\n\n".join([*above[-3:], item.caption]))[-3:]
            lines += [write_row(row) for row in item.rows[:3] if not has_figures(row)]
            item = replace(item, unit_note="".join([*filter(UNIT_NOTE.search, lines)][-1:]))
        above = [*above[-2:], item] if isinstance(item, str) else []
        yield item


def _captioned(content: Iterable[Content]) -> list[Content]:
    joined: list[Content] = []
    for item in content:
        if isinstance(item, Table) and not item.rows:
            item = item.caption
        if isinstance(item, Table) and not item.caption and joined and _is_caption(joined[-1]):
            joined[-1] = replace(item, caption=text_of(joined[-1]))
        elif not isinstance(item, str) or item.strip():
            joined.append(item)
    return joined


def _is_caption(item: Content) -> bool:
    """Whether the paragraph before a table introduces it, as "Table 2" or "In millions:" do."""
    if not isinstance(item, str) or len(item) > LONGEST_LABEL or "\n" in item or item[:2] == "- ":
        return False
    return item.startswith("Table") or not item.endswith(".")
