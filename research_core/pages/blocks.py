"""Cut pages into blocks of lines that can be quoted: paragraphs, lists and tables."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count
from typing import Literal

from research_core.pages.headers import has_figures
from research_core.pages.markup import parse
from research_core.pages.page import Line, Page
from research_core.pages.prose import (
    GOES_ON,
    LIST_ITEM,
    paragraphs,
    speaker_of,
    unwrapped_sentences,
)
from research_core.pages.sections import (
    LONGEST_LABEL,
    Heading,
    Section,
    has_bare_amounts,
    with_scales,
)
from research_core.pages.tables import Table, is_row, read_row, write_row
from research_core.quantities.scales import stated_scale
from research_core.text.sentences import cut

LONGEST_ROW = 1200  # characters
_LONGEST_TURN = 60  # sentences
_LONGEST_FORM = 50  # rows
_VAGUE_NAMES = ("", "basic", "diluted", "total", "subtotal", "other", "net")
_SHORT_PARAGRAPH = 100  # characters; anything shorter is read with what follows it


@dataclass(eq=False)
class Block:
    """A paragraph, a list with the sentence that introduces it, or a table."""

    page: Page
    title: str
    heading: str
    locator: str
    kind: Literal["prose", "list", "table"] = "prose"
    lines: list[str] = field(default_factory=list)  # sentences, or body rows
    before: str = ""  # the sentence before the first line
    header: str = ""  # a table's caption and header rows
    numbers: list[int] = field(default_factory=list)  # of a table's lines
    unit_note: str = ""  # on the amounts in prose

    def line(self, index: int) -> Line:
        before = self.lines[index - 1] if index else self.before
        lead = self._header_over(index) if self.kind == "table" else self._speaker(index) + before
        context = dict.fromkeys(filter(None, (self.title, self.heading_over([index]), lead)))
        line = Line(text=self.lines[index], context="\n".join(context))
        return line | {"row": self.numbers[index]} if self.numbers else line

    def heading_over(self, indexes: Iterable[int]) -> str:
        """With the scale of their amounts, if they leave that to a note."""
        is_scaled = self.unit_note and any(has_bare_amounts(self.lines[at]) for at in indexes)
        return f"{self.heading} {self.unit_note}".strip() if is_scaled else self.heading

    def _speaker(self, index: int) -> str:
        """Who is still speaking, where the line and the one before it no longer say."""
        said = [self.before] if self.before.endswith(GOES_ON) else []
        said += self.lines[max(0, index - _LONGEST_TURN) : index + 1]
        for back, speaker in enumerate(map(speaker_of, reversed(said))):
            if speaker:
                return f"{speaker}{GOES_ON} " if back > 1 else ""
        return ""

    def _header_over(self, index: int) -> str:
        """In a table with no column headers, a label on a row of its own starts a new part."""
        header = self.header.splitlines()
        if any(is_row(line) and not _is_label(line) for line in header):
            return "\n".join([self.header, *self._subheading(index)])
        nearby = self.lines[max(0, index - _LONGEST_FORM) : index + 1]
        if not (label := next(filter(_is_label, reversed(nearby)), "")):
            return self.header
        scales = list(filter(stated_scale, header))
        return "\n".join(scales if label == self.lines[index] else [*scales, label])

    def _subheading(self, index: int) -> list[str]:
        """The label above a row that says little alone. Nothing shows how far a label reaches."""
        start = max(0, index - _LONGEST_FORM)
        above = [line for line in self.lines[start:index] if _is_label(line)][-1:]
        if not above or not is_row(self.lines[index]) or _is_label(self.lines[index]):
            return []
        name = read_row(self.lines[index])[0]
        names = [read_row(line)[:1] for line in self.lines[start : index + _LONGEST_FORM]]
        return above if name.lower() in _VAGUE_NAMES or names.count((name,)) > 1 else []


@lru_cache(maxsize=4 * _LONGEST_FORM)  # every row looks back over those before it
def _is_label(line: str) -> bool:
    return is_row(line) and len(cells := read_row(line)) > 1 and not any(cells[1:])


def blocks(pages: Sequence[Page]) -> list[Block]:
    """The blocks of all pages. A long table that came in several parts is one again."""
    found = []
    tables: dict[tuple[str, ...], Block] = {}
    parsed = _parsed([page for page in pages if not page.sections])
    for page in pages:
        for section in page.sections or [parsed[page]]:
            for block in _section_blocks(page, section):
                key = (page.address, block.locator, block.heading, block.header)
                first = tables.setdefault(key, block) if block.header else block
                if first.page is page:
                    found.append(block)
                else:
                    first.lines += block.lines
                    first.numbers += block.numbers
    return found


def _parsed(pages: list[Page]) -> dict[Page, Section]:
    """A source may return one section in several parts, of which one states the scale."""
    places: dict[tuple[str, str], list[Page]] = {}
    for page in pages:
        places.setdefault((page.address, page.locator), []).append(page)
    parsed: dict[Page, Section] = {}
    for parts in places.values():
        sections = with_scales([Section(tuple(parse(part.text))) for part in parts])
        parsed.update(zip(parts, sections, strict=True))
    return parsed


def _section_blocks(page: Page, section: Section) -> list[Block]:
    found: list[Block] = []
    title, heading = _label(page.title), ""
    above = ""  # the sentence just above, if nothing stands between
    for item in section.content:
        if isinstance(item, Heading):
            heading, above = _label(item.words), ""
            if not section.locator or section.locator.endswith(heading):
                continue
            item = item.words  # it may be a name or a date that is only set in bold
        place = (page, title, heading, page.locator or section.locator or heading)
        for rows in paragraphs(item if isinstance(item, str) else item.caption):
            if not (above and _leads_on(found[-1], rows[0])):
                before = above if found else section.before
                found.append(Block(*place, before=before, unit_note=section.unit_note))
            if any(map(LIST_ITEM.match, rows)):
                found[-1].kind = "list"
            found[-1].lines += unwrapped_sentences(rows, page.language)
            above = found[-1].lines[-1]
        if isinstance(item, Table):
            found += [_with_table(Block(*place), table, above) for table in item.by_year()]
            above = ""
    return [block for block in found if block.lines]


def _with_table(block: Block, table: Table, above: str) -> Block:
    header = [next(_pieces(write_row(row))) for row in table.header_with_percents()]
    caption = "" if above == block.heading else above
    lead = dict.fromkeys(filter(None, [*_pieces(table.unit_note), caption]))
    block.kind, block.header = "table", "\n".join([*lead, *header])
    rows = list(zip(table.rows, table.numbers or count(1), strict=False))
    if _may_be_a_form(table):
        rows.insert(0, (table.header[0], max(rows[0][1] - 1, 1)))
    for row, number in rows:
        for piece in _pieces(write_row(row)):
            block.lines.append(piece)
            block.numbers.append(number)
    return block


def _may_be_a_form(table: Table) -> bool:
    """Labels beside values, or words alone. What looks like its header may be its first entry."""
    if (
        len(table.header) != 1
        or not 0 < len(table.rows) <= _LONGEST_FORM
        or not all(table.header[0])
    ):
        return False
    figures = [has_figures(row[1:]) for row in table.rows]
    return not (all(figures) if len(table.header[0]) == 2 else any(figures))


def _pieces(row: str) -> Iterator[str]:
    return iter(cut(" ".join(row.split()), LONGEST_ROW))


def _leads_on(block: Block, next_row: str) -> bool:
    """Whether the next paragraph belongs to this block."""
    if LIST_ITEM.match(next_row):
        return True
    if block.kind == "list":
        return False
    short = len(block.lines) < 4 and sum(map(len, block.lines)) < _SHORT_PARAGRAPH
    return short or block.lines[-1].endswith(":")


def _label(text: str) -> str:
    return "".join(cut(" ".join(text.split()), LONGEST_LABEL)[:1])
