"""Read a page's layout: its paragraphs, lists and tables, each under its heading."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median_high
from typing import Literal

from research_core.pages.page import Line, Page
from research_core.pages.tables import UNIT_NOTE, by_year, split_table
from research_core.quantities.scales import stated_powers
from research_core.text.sentences import cut, sentences

_HEADING = re.compile(r"#{1,6} ")
_LIST_ITEM = re.compile(r"(?:[-*+•▪◦]|\d{1,3}[.)]) ")
_GAP = "[...]"  # search services put this between the chunks of a snippet
_LONGEST_LABEL = 200  # characters of a title or heading
_SHORT_PARAGRAPH = 100  # characters; anything shorter is read with what follows it
_NARROWEST_COLUMN = 35  # characters; shorter lines were ended on purpose


@dataclass(eq=False)
class Block:
    """A paragraph, a list with the sentence that introduces it, or a table."""

    page: Page
    title: str
    heading: str
    kind: Literal["prose", "list", "table"]
    lines: list[str]  # sentences, or body rows
    before: str = ""  # the sentence before the first line
    header: str = ""  # a table's caption and header rows

    def line(self, index: int) -> Line:
        before = self.lines[index - 1] if index else self.before
        lead = self.header if self.kind == "table" else before
        context = dict.fromkeys(part for part in (self.title, self.heading, lead) if part)
        return Line(text=self.lines[index], context="\n".join(context))


def blocks(pages: Sequence[Page]) -> list[Block]:
    """The blocks of all pages. A long table that came in several parts is one again."""
    found = []
    tables: dict[tuple[str, ...], Block] = {}
    layouts = [(page, _page_blocks(page)) for page in pages]
    sections: dict[tuple[str, str], list[Block]] = {}
    for page, layout in layouts:  # a long section of a file comes in several parts
        sections.setdefault((page.address, page.locator), []).extend(layout)
    for section in sections.values():
        _lend_scale(section)
    for page, layout in layouts:
        for block in layout:
            key = (page.address, page.locator, block.heading, block.header)
            first = tables.setdefault(key, block) if block.header else block
            if first.page is page:
                found.append(block)
            else:
                first.lines += block.lines
    return found


def _page_blocks(page: Page) -> list[Block]:
    found: list[Block] = []
    title, heading = _label(page.title), ""
    above: list[str] = []  # the sentences just above, if nothing stands between
    for kind, rows in _runs(page.text):
        if kind == "prose":
            if not (above and _leads_on(found[-1], rows[0])):
                found.append(Block(page, title, heading, "prose", [], before="".join(above[-1:])))
            if any(map(_LIST_ITEM.match, rows)):
                found[-1].kind = "list"
            lines = [sentence for text in _unwrap(rows) for sentence in sentences(text)]
            found[-1].lines += lines
            above = [*above, *lines][-3:]
        elif kind == "table":
            for header_rows, lines in by_year(*split_table(rows)):
                header = "\n".join([*_caption(above), *header_rows])
                found.append(Block(page, title, heading, "table", lines, header=header))
            above = []
        elif kind != "blank":
            heading = _label(rows[-1].strip("# ")) if kind == "heading" else ""
            above = []
    return [block for block in found if block.lines]


def _lend_scale(found: list[Block]) -> None:
    """A table without a scale takes its page's "in millions", if the page states no other."""
    tables = [block for block in found if block.kind == "table"]
    prose = (line for block in found if tables and block.kind != "table" for line in block.lines)
    notes = [line for line in prose if UNIT_NOTE.search(line) and stated_powers(line)]
    if not notes:
        return
    own = {t: stated_powers("\n".join([t.heading, t.header, *t.lines])) for t in tables}
    if len(set(stated_powers("\n".join(notes))).union(*own.values())) == 1:
        for table in tables:
            if not own[table]:
                table.header = f"{min(notes, key=len)}\n{table.header}".strip()


def _runs(text: str) -> Iterator[tuple[str, list[str]]]:
    """Neighbouring rows of text of one kind."""
    rows = text.replace(_GAP, f"\n{_GAP}\n").splitlines()
    in_code = False

    def kind(row: str) -> str:
        nonlocal in_code
        if row.startswith("```") and row.count("`") == 3:
            in_code = not in_code
            return "blank"
        if not row.strip("-=*_#. "):
            return "blank"
        if row == _GAP:
            return "gap"
        if row.startswith("|"):
            return "table"
        is_heading = _HEADING.match(row) and len(row) <= _LONGEST_LABEL and not in_code
        return "heading" if is_heading else "prose"

    return ((name, list(run)) for name, run in groupby(map(str.strip, rows), kind))


def _unwrap(rows: list[str]) -> list[str]:
    """Join the rows that only the page's width has broken."""
    full = max(0.75 * median_high(map(len, rows)), _NARROWEST_COLUMN)
    joined = [[rows[0]]]
    for above, row in pairwise(rows):
        runs_on = row[0].islower() and ":" not in row.partition(" ")[0]
        if (runs_on or len(above) >= full or above.endswith(",")) and not _LIST_ITEM.match(row):
            joined[-1].append(row)
        else:
            joined.append([row])
    return [" ".join(parts) for parts in joined]


def _leads_on(block: Block, next_row: str) -> bool:
    """Whether the next paragraph belongs to this block."""
    if _LIST_ITEM.match(next_row):
        return True
    if block.kind == "list":
        return False
    short = len(block.lines) < 4 and sum(map(len, block.lines)) < _SHORT_PARAGRAPH
    return short or block.lines[-1].endswith(":")


def _caption(above: list[str]) -> list[str]:
    return [text for text in above[:-1] if UNIT_NOTE.search(text)][-1:] + above[-1:]


def _label(text: str) -> str:
    return "".join(cut(" ".join(text.split()), _LONGEST_LABEL)[:1])
