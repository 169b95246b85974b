"""OpenDocument text, by way of HTML."""

from collections import defaultdict
from html import escape
from xml.etree.ElementTree import Element, tostring

from research_services.readers.numbering import BULLET, Level, ListCount
from research_services.readers.office.flow import Flow, parsed_flow
from research_services.readers.office.package import DEEPEST_STYLE, NOTHING, Package, child, number
from research_services.readers.parsed import ParsedFile

MAX_XML_MB = 12

_SKIPPED = {
    "tracked-changes",
    "forms",
    "binary-data",
    "number",
    "title",
    "desc",
    "covered-table-cell",
}
_CHARACTERS = {"s": " ", "tab": " ", "line-break": "<br>"}


def read(data: bytes) -> ParsedFile:
    package = Package(data, MAX_XML_MB)
    if (text := package.xml("content.xml").find("body/text")) is None:
        raise ValueError("no text in it")
    converter = Converter(package)
    body = converter.html(text)
    margins = list(map(converter.html, package.xml("styles.xml").iterfind(".//master-page/*")))
    return parsed_flow(body, margins, converter.unread)


class Converter(Flow):
    def __init__(self, package: Package) -> None:
        super().__init__()
        self._package = package
        parts = package.xml("styles.xml"), package.xml("content.xml")
        self._styles = {s.get("name"): s for part in parts for s in part.iter("style")}
        self._lists = {s.get("name"): _levels(s) for part in parts for s in part.iter("list-style")}
        self._outline = _levels(child(parts[0], ".//outline-style"))
        self._boxes = {box.get("id"): box for part in parts for box in part.iter("checkbox")}
        self._counters: dict[str | None, ListCount] = defaultdict(ListCount)  # None counts headings
        self._mark: str | None = None  # for the next paragraph
        self._open_lists: list[str] = []

    def is_live(self, element: Element) -> bool:
        """Whether it is neither struck out nor hidden."""
        is_struck = self._look(element, "text-line-through-style") not in ("", "none")
        return not is_struck and "none" not in (
            element.get("display"),
            self._look(element, "display"),
        )

    def html(self, element: Element) -> str:
        tag = element.tag
        if tag in _SKIPPED or not self.is_live(element):
            return ""
        if tag in ("p", "h"):
            return self.with_asides(lambda: self._paragraph(element))
        if tag == "table":
            return self.with_asides(lambda: f"<table>{self._inside(element)}</table>")
        if tag == "list":
            return self._list(element)
        if tag == "note":
            return self.note(self.html(child(element, "note-body")))
        if tag == "annotation":
            said = "".join(map(self.html, element.findall("p")))
            return self.comment(element.findtext("creator", ""), said)
        if tag in ("frame", "custom-shape"):
            return self._frame(element)
        return self._marked_up(element)

    def _frame(self, frame: Element) -> str:
        folder = child(frame, "object").get("href", "").removeprefix("./")
        if (embedded := self._package.xml(f"{folder}/content.xml")).tag == "math":
            return tostring(embedded, "unicode", method="html")
        self.unread["embedded files"] += any(part.tag.startswith("object") for part in frame)
        return self.aside(self._inside(frame))

    def _marked_up(self, element: Element) -> str:
        tag, inside = element.tag, self._inside(element)
        if tag == "control" and (box := self._boxes.get(element.get("control"))) is not None:
            ticked = "☒" if box.get("current-state") == "checked" else "☐"
            return f"{ticked} {escape(box.get('label', ''))} "
        if tag == "table-cell":
            across, down = (number(element, f"number-{way}-spanned") for way in ("columns", "rows"))
            times = min(number(element, "number-columns-repeated"), 64)
            return f"<td colspan={across} rowspan={down}>{inside}</td>" * times
        if tag == "table-row":
            return f"<tr>{inside}</tr>"
        if tag == "table-header-rows":
            return f"<thead>{inside}</thead>"
        if tag == "span" and self._look(element, "text-position").startswith(("super", "33%")):
            return f"<sup>{inside}</sup>"
        return _CHARACTERS.get(tag, inside)

    def _inside(self, element: Element) -> str:
        rest = (self.html(each) + escape(each.tail or "") for each in element)
        return escape(element.text or "") + "".join(rest)

    def _paragraph(self, element: Element) -> str:
        mark, self._mark = self._mark, None
        is_title = "Title" in [style.get("name") for style in self._chain(element)]
        level = min(number(element, "outline-level"), 6) if element.tag == "h" else int(is_title)
        if mark is None and element.tag == "h" and level - 1 in self._outline:
            mark = self._counters[None].next(self._outline, level - 1)
        return self.paragraph(self._inside(element), mark or "", level)

    def _list(self, element: Element) -> str:
        depth = len(self._open_lists)
        name = element.get("style-name") or "".join(self._open_lists[-1:])
        goes_on = element.get("continue-numbering") == "true" or element.get("continue-list")
        if not (depth or goes_on):
            self._counters[name] = ListCount()
        self._open_lists.append(name)
        items = []
        for item in element:
            if item.tag == "list-item" and len(item) and item[0].tag != "list":
                restart = number(item, "start-value") if item.get("start-value") else None
                self._mark = self._counters[name].next(self._lists.get(name, {}), depth, restart)
            items.append(self._inside(item))
        self._open_lists.pop()
        return "".join(items)

    def _look(self, element: Element, name: str) -> str:
        stated = (child(style, "text-properties").get(name) for style in self._chain(element))
        return next(filter(None, stated), "")

    def _chain(self, element: Element) -> list[Element]:
        chain = [self._styles.get(element.get("style-name", ""), NOTHING)]
        while chain[-1] is not NOTHING and len(chain) < DEEPEST_STYLE:
            chain.append(self._styles.get(chain[-1].get("parent-style-name", ""), NOTHING))
        return chain


def _levels(style: Element) -> dict[int, Level]:
    levels = {}
    for each in style:
        rank = min(number(each, "level"), 9)
        shown = range(max(rank - number(each, "display-levels"), 0) + 1, rank + 1)
        places = ".".join(f"%{at}" for at in shown)
        template = each.get("num-prefix", "") + places + each.get("num-suffix", "")
        if numerals := each.get("num-format"):
            levels[rank - 1] = Level(numerals, template, number(each, "start-value"))
        elif each.get("bullet-char"):
            levels[rank - 1] = BULLET
    return levels
