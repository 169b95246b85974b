"""Web pages: their headings, paragraphs and tables, without what surrounds them."""

import re
from contextlib import suppress
from itertools import count, takewhile
from urllib.parse import urljoin

from selectolax.lexbor import LexborHTMLParser
from selectolax.lexbor import LexborNode as Node

from research_core.pages import Content, Heading, Table
from research_core.pages.headers import has_figures
from research_core.pages.sections import text_of
from research_services.readers.decoding import decode
from research_services.readers.equations import mathml, set_off
from research_services.readers.html_state import list_marks, remove, write_out_state
from research_services.readers.menus import HIDDEN, remove_menus
from research_services.readers.parsed import Link, ParsedFile, label
from research_services.readers.sheets import MOST_TITLES

_UNSEEN = "script, style, noscript, template, svg, iframe, select, button, rt"
_FOOTNOTE_MARKS = "sup:has(a[href^='#']), sup.reference"
_DATES = (
    "meta[property='article:published_time'], meta[itemprop=datePublished], meta[name=date i], "
    "meta[name='dc.date' i], meta[name='dcterms.date' i], meta[name=citation_publication_date]"
)
_BLOCK_TAG = re.compile(
    "p|div|[uod]l|li|d[td]|table|t[rdh]|caption|section|article|main|header|footer|aside"
    "|blockquote|figure|figcaption|details|summary|address|center|form|fieldset|hr"
)
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\ufeff"))
_CHARSET = re.compile(rb"""<(?:meta[^>]+charset|\?xml[^>]+encoding) *= *["']?([\w-]+)""", re.I)
_MAX_SPAN = 1000


def read(data: bytes) -> ParsedFile:
    declared = _CHARSET.search(data[:8192])
    page = LexborHTMLParser(decode(data, "it", declared[1].decode() if declared else None))
    title, date = page.css_first("head > title"), page.css_first(_DATES)
    write_out_state(page)
    remove_menus(page)
    return ParsedFile.outlined(
        _page_content(page),
        title.text() if title else "",
        (date.attributes.get("content") or "") if date else "",
    )


def content_of(html: str) -> list[Content | Link]:
    page = LexborHTMLParser(html)
    write_out_state(page)
    remove(page.css(HIDDEN))
    return _page_content(page)


def _page_content(page: LexborHTMLParser) -> list[Content | Link]:
    for node in reversed(page.css(f"{_UNSEEN}, {_FOOTNOTE_MARKS}")):
        node.decompose()
    if not page.body:
        return []
    base = page.css_first("base[href]")
    writer = _Writer(marks_lists=True, base=base.attributes["href"] if base else None)
    writer.write_children(page.body)
    writer.end_paragraph()
    return writer.content


class _Writer:
    """Collects inline text until an element ends the paragraph."""

    def __init__(self, marks_lists: bool, base: str | None = None) -> None:
        self.content: list[Content | Link] = []
        self._base = base or ""
        self._marks_lists = marks_lists
        self._mark = ""
        self._numbers: dict[int, str] = {}
        self._inline: list[str] = []

    def write_children(self, node: Node) -> None:
        for child in node.iter(include_text=True):
            self._write(child, child.tag or "")

    def end_paragraph(self, *then: Content) -> None:
        if text := " ".join("".join(self._inline).translate(_INVISIBLE).split()):
            self.content.append(self._mark + text)
            self._mark = ""
        self._inline = []
        self.content += then

    def _write(self, node: Node, tag: str) -> None:
        if tag == "-text":
            self._inline.append(node.text())
        elif tag == "br":
            self.end_paragraph()
        elif tag == "math":
            self._inline.append(node.attributes.get("alttext") or mathml(node))
        elif tag in ("sup", "sub") and _is_inline(node, tag):
            self._write_off_the_line(node)
        elif tag == "img" and node.parent and node.parent.tag == "td":
            is_alone = not (node.prev or node.next)  # as a tick that is a cell's whole answer
            self._inline.append((node.attributes.get("alt") or "") * is_alone)
        elif tag == "pre":
            self.end_paragraph(f"```\n{node.text().strip()}\n```")
        elif re.fullmatch("h[1-6]", tag):
            self.end_paragraph(Heading(int(tag[1]), _flat(node, " ")))
        elif tag == "table" and _holds_data(node):
            self.end_paragraph(_table(node))
            self._keep_links(node)
        elif _BLOCK_TAG.fullmatch(tag):
            self.end_paragraph()
            if tag == "ol":
                self._numbers |= list_marks(node)
            if tag == "li" and self._marks_lists:
                self._mark = f"{self._numbers.get(node.mem_id, '-')} "
            self.write_children(node)
            self.end_paragraph()
            self._mark = ""
        else:
            if tag == "a":
                self._keep_links(node)
            self.write_children(node)

    def _write_off_the_line(self, node: Node) -> None:
        """Word may split one exponent into several runs, which the first of them writes."""
        if node.prev and _is_inline(node.prev, node.tag):
            return
        text, after = node.text(), node.next
        while after and _is_inline(after, node.tag):
            text, after = text + after.text(), after.next
        is_numerator = after and after.tag == "-text" and after.text() in ("/", "⁄")
        if is_numerator and after and after.next and after.next.tag == "sub":
            self._inline.append(f" {text}")
        else:
            before = "".join(self._inline[-3:])
            self._inline.append(set_off(text, before, is_raised=node.tag == "sup"))

    def _keep_links(self, node: Node) -> None:
        for link in node.css("a[href]:not([href^='#'])"):
            with suppress(ValueError):  # not an address
                target = urljoin(self._base, (link.attributes["href"] or "").strip())
                self.content.append(Link(label(link.text()), target))


def _is_inline(node: Node, tag: str | None) -> bool:
    """Whether it is this tag, and was not left open around whole paragraphs."""
    return node.tag == tag and not node.css_first("p, div, table, li, br")


def _flat(node: Node, separator: str = "; ") -> str:
    writer = _Writer(marks_lists=False)
    writer.write_children(node)
    writer.end_paragraph()
    content = (item for item in writer.content if not isinstance(item, Link))
    texts = (item.words if isinstance(item, Heading) else text_of(item) for item in content)
    return " ".join(separator.join(texts).replace(",;", ",").split())


def _rows(table: Node) -> list[list[Node]]:
    rows = (row for group in table.iter() for row in group.iter() if row.tag == "tr")
    return [[cell for cell in row.iter() if cell.tag in ("td", "th")] for row in rows]


def _holds_data(table: Node) -> bool:
    """Old pages and e-mails use tables for layout."""
    rows = _rows(table)
    if table.attributes.get("role") == "presentation" or all(len(row) < 2 for row in rows):
        return False
    cells = [cell for row in rows for cell in row]
    return any(cell.tag == "th" for cell in cells) or (
        len(rows) > 1 and not any(cell.css_first("table, h1, h2") for cell in cells)
    )


def _table(table: Node) -> Table:
    titles = [_flat(child, " ") for child in table.iter() if child.tag == "caption"]
    rows = _rows(table)
    while len(rows[0]) < 2 and len(titles) < MOST_TITLES:
        titles.append(" ".join(_flat(cell) for cell in rows.pop(0)))
    grid = _grid(rows)
    headers = len(list(takewhile(_is_header, rows)))
    # In a fact box each row has its own header, on the left.
    is_fact_box = len(rows[0]) == 2 and rows[0][0].tag == "th"
    header_rows = headers or (0 if is_fact_box else None)
    return Table.of(grid, header_rows, " — ".join(filter(None, titles)))


def _is_header(row: list[Node]) -> bool:
    in_head = (cell.parent and cell.parent.parent for cell in row[:1])
    return any(group and group.tag == "thead" for group in in_head) or (
        len(row) > 1
        and all(cell.tag == "th" or not cell.text().strip() for cell in row[1:])
        and any(cell.tag == "th" for cell in row[1:])
    )


def _grid(rows: list[list[Node]]) -> list[list[str]]:
    """A merged cell is repeated in each place it covers, so that every row can be read alone."""
    grid: list[dict[int, str]] = [{} for _ in rows]
    for top, row in enumerate(rows):
        left = 0
        for cell in row:
            left = next(column for column in count(left) if column not in grid[top])
            text = _flat(cell, " " if cell.tag == "th" else "; ")
            # A repeated figure would count twice, and a row of one cell is a subheading.
            width = _span(cell, "colspan")
            once = len(row) == 1 or has_figures([text])
            covered = {left + i: "" if i and once else text for i in range(width)}
            for places in grid[top : top + _span(cell, "rowspan")]:
                places.update(covered)
    return [[row.get(i, "") for i in range(max(row, default=-1) + 1)] for row in grid]


def _span(cell: Node, name: str) -> int:
    digits = re.match(r"\s*(\d{1,4})", cell.attributes.get(name) or "")
    return min(max(int(digits[1]), 1), _MAX_SPAN) if digits else 1
