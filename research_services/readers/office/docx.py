"""Word documents, by way of HTML, so that headings and merged cells are handled once."""

from collections.abc import Iterator
from html import escape
from xml.etree.ElementTree import Element

from research_services.readers.office.drawings import equation, graphic
from research_services.readers.office.flow import Flow, parsed_flow
from research_services.readers.office.package import NOTHING, WIDEST_ICON, Package, child, number
from research_services.readers.office.word_styles import Styles, is_on
from research_services.readers.parsed import ParsedFile
from research_services.readers.symbols import symbol

MAX_XML_MB = 12

_SKIPPED = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "sectPr", "rt", "Fallback"}
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "<br>", "cr": "<br>", "noBreakHyphen": "-"}
_NOTES = {"footnoteReference": "footnote", "endnoteReference": "endnote"}


def read(data: bytes) -> ParsedFile:
    package = Package(data, MAX_XML_MB)
    main = next(iter(package.related("", "officeDocument")), "word/document.xml")
    if package.xml(main).tag != "document":
        raise ValueError("no document in it")
    converter = _Converter(package, main)
    body = converter.html(package.xml(main))
    margins = [
        converter.html(package.xml(part)) for part in package.related(main, "header", "footer")
    ]
    return parsed_flow(body, margins, converter.unread)


class _Converter(Flow):
    def __init__(self, package: Package, main: str) -> None:
        super().__init__()
        self._package, self._main = package, main
        self._styles = Styles(self._part("styles"), self._part("numbering"))
        kinds = ("footnotes", "endnotes", "comments")
        self._notes = {(n.tag, n.get("id")): n for kind in kinds for n in self._part(kind)}

    def _part(self, kind: str) -> Element:
        return self._package.xml(next(iter(self._package.related(self._main, kind)), ""))

    def html(self, element: Element, paragraph: Element = NOTHING) -> str:
        tag = element.tag
        if tag in _SKIPPED or (tag == "sdt" and is_on(child(element, "sdtPr/showingPlcHdr"))):
            return ""
        if tag == "p":
            return self._paragraph(element)
        if tag == "tbl":
            return self.with_asides(lambda: self._table(element))
        if tag == "r":
            return self._run(element, paragraph)
        if tag == "oMath":
            return escape(equation(element))
        if tag == "altChunk":
            self.unread["embedded files"] += 1
        if tag == "sdt" and (box := element.find("sdtPr/checkbox")) is not None:
            ticked = "☒" if is_on(child(box, "checked")) else "☐"
            if "".join(child(element, "sdtContent").itertext()).strip() not in ("☒", "☐"):
                return ticked
        return "".join(self.html(each, paragraph) for each in element)

    def _paragraph(self, element: Element) -> str:
        def written() -> str:
            is_deleted = element.find("pPr/rPr/del") is not None
            mark = "" if is_deleted else self._styles.mark(element)
            text = "".join(self.html(each, element) for each in element)
            return self.paragraph(text, mark, self._styles.heading_level(element))

        return self.with_asides(written)

    def _run(self, run: Element, paragraph: Element) -> str:
        if not self._styles.is_live(run, paragraph):
            return ""
        text = "".join(self._piece(each, paragraph) for each in run)
        is_raised = child(run, "rPr/vertAlign").get("val") == "superscript"
        return f"<sup>{text}</sup>" if is_raised else text

    def _piece(self, piece: Element, paragraph: Element) -> str:
        tag = piece.tag
        if tag == "t":
            return escape(piece.text or "")
        if tag == "sym":
            return symbol(piece.get("font", ""), int(piece.get("char", "0"), 16)) or "\ufffd"
        if tag == "fldChar":
            return _field_answer(piece)
        if tag in _NOTES:
            return self.note(self.html(self._notes.pop((_NOTES[tag], piece.get("id")), NOTHING)))
        if tag == "commentReference":
            comment = self._notes.pop(("comment", piece.get("id")), NOTHING)
            return self.comment(comment.get("author", ""), self.html(comment))
        if tag in ("drawing", "pict", "object", "AlternateContent"):
            return self.aside(self._drawing(piece[0] if tag == "AlternateContent" else piece))
        return _CHARACTERS.get(tag) or self.html(piece, paragraph)

    def _drawing(self, drawing: Element) -> str:
        boxes = "".join(map(self.html, _outermost(drawing, "txbxContent")))
        shown = boxes + graphic(self._package, self._main, drawing)
        if drawing.tag == "object":
            self.unread["embedded files"] += 1
        elif not shown and number(child(drawing, ".//extent"), "cx", 0) > WIDEST_ICON:
            self.unread["pictures"] += drawing.find(".//blip") is not None
        return shown

    def _table(self, table: Element) -> str:
        rows = []
        above: dict[int, str] = {}
        for row in _outermost(table, "tr"):
            if row.find("trPr/del") is not None:
                continue
            column = min(number(child(row, "trPr/gridBefore"), "val", 0), 63)
            cells = ["<td></td>"] * column
            tag = "th" if is_on(child(row, "trPr/tblHeader")) else "td"
            for cell in _outermost(row, "tc"):
                merge = child(cell, "tcPr/vMerge")
                if merge is NOTHING or merge.get("val") == "restart":
                    above[column] = self.html(cell)
                width = number(child(cell, "tcPr/gridSpan"), "val")
                cells.append(f"<{tag} colspan={width}>{above.get(column, '')}</{tag}>")
                column += width
            rows.append(f"<tr>{''.join(cells)}</tr>")
        return f"<table>{''.join(rows)}</table>"


def _field_answer(field: Element) -> str:
    """The state of a check box or a list in one of Word's older forms."""
    if (box := field.find("ffData/checkBox")) is not None:
        state = child(box, "default" if box.find("checked") is None else "checked")
        return "☒" if is_on(state) else "☐"
    options = [entry.get("val", "") for entry in field.iter("listEntry")]
    chosen = number(child(field, "ffData/ddList/result"), "val", 0)
    return escape("".join(options[chosen : chosen + 1]))


def _outermost(element: Element, tag: str) -> Iterator[Element]:
    for each in element:
        yield from [each] if each.tag == tag else _outermost(each, tag)
