"""PowerPoint: a section for each slide that is shown, with its speaker's notes."""

from collections import Counter
from html import escape
from xml.etree.ElementTree import Element

from research_core.pages import Heading, Section
from research_services.readers.html import content_of
from research_services.readers.office.drawings import equation, graphic
from research_services.readers.office.package import WIDEST_ICON, Package, child, number
from research_services.readers.parsed import Link, ParsedFile, label, not_read

MAX_XML_MB = 30

_MAIN = "ppt/presentation.xml"
_TITLES = ("title", "ctrTitle")


def read(data: bytes) -> ParsedFile:
    package = Package(data, MAX_XML_MB)
    if (listed := package.xml(_MAIN).find("sldIdLst")) is None:
        raise ValueError("no slides in it")
    links = package.relations(_MAIN)
    sections, unread = [], Counter[str]()
    for place, entry in enumerate(listed, 1):
        part = links[entry.get("r:id", "")].part
        is_hidden = package.xml(part).get("show") in ("0", "false")
        unread["hidden slides"] += is_hidden
        html = "" if is_hidden else _Slide(package, part, unread).html()
        content = [item for item in content_of(html) if not isinstance(item, Link)]
        titles = [label(item.words) for item in content if isinstance(item, Heading)]
        sections.append(Section.of(content, f"slide {place}", titles))
    title = "".join(sections[0].headings[:1]) if sections else ""
    return ParsedFile(sections, title, gap=not_read(unread), pages=len(sections))


class _Slide:
    def __init__(self, package: Package, part: str, unread: Counter[str]) -> None:
        self._package, self._part, self._unread = package, part, unread

    def html(self) -> str:
        pages = map(self._package.xml, self._package.related(self._part, "notesSlide"))
        shapes = (shape for page in pages for shape in page.iter("sp") if _role(shape) == "body")
        notes = "".join(map(_paragraphs, shapes)).replace("<p>", "<p>Speaker’s notes: ", 1)
        return self._shape(child(self._package.xml(self._part), "cSld/spTree")) + notes

    def _shape(self, shape: Element) -> str:
        if child(shape, "*/cNvPr").get("hidden") in ("1", "true") or _role(shape) == "sldNum":
            return ""
        if shape.tag in ("spTree", "grpSp", "Choice"):
            return "".join(map(self._shape, sorted(shape, key=_place)))
        if shape.tag == "AlternateContent":
            return self._shape(child(shape, "Choice"))
        if shape.tag == "pic":
            self._unread["pictures"] += number(child(shape, ".//xfrm/ext"), "cx") > WIDEST_ICON
        if shape.tag == "graphicFrame":
            shown = "".join(map(_table, shape.iter("tbl")))
            shown += graphic(self._package, self._part, shape)
            self._unread["embedded files"] += not shown
            return shown
        text = _paragraphs(shape)
        return f"<h1>{text}</h1>" if _role(shape) in _TITLES else text


def _role(shape: Element) -> str:
    return child(shape, "*/nvPr/ph").get("type", "")


def _place(shape: Element) -> tuple[bool, int, int]:
    """The title, then from the top. A shape that takes its place from the layout comes early."""
    corner = child(shape, ".//xfrm/off")
    return _role(shape) not in _TITLES, number(corner, "y", 0), number(corner, "x", 0)


def _paragraphs(shape: Element) -> str:
    texts = ("".join(map(_run, paragraph)) for paragraph in shape.iterfind("txBody/p"))
    return "".join(f"<p>{text}</p>" for text in texts if text.strip())


def _run(run: Element) -> str:
    look = child(run, "rPr")
    if run.tag == "br":
        return " "
    if look.get("strike", "noStrike") != "noStrike":
        return ""
    text = escape(equation(run))
    return f"<sup>{text}</sup>" if number(look, "baseline", 0) else text


def _table(table: Element) -> str:
    rows = (
        "".join(
            f"<td colspan={number(cell, 'gridSpan')} rowspan={number(cell, 'rowSpan')}>"
            f"{_paragraphs(cell)}</td>"
            for cell in row.findall("tc")
            if not {"1", "true"} & {cell.get("hMerge"), cell.get("vMerge")}
        )
        for row in table.findall("tr")
    )
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>"
