"""The sheets of a workbook that are too long to hold, a row at a time, by the rules of `Sheet`."""

import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any
from zipfile import ZipFile

import openpyxl
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils import range_boundaries

from research_services.readers.office import xlsx
from research_services.readers.office.cell_formats import shown
from research_services.readers.office.workbook import Sheet, is_amount
from research_services.readers.parsed import ParsedFile, label, long_parts, open_office_file
from research_services.readers.sheets import SheetRows

MAX_XML_MB = 4096
_BLANK_SHEET = '<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"/>'
_HIDDEN = re.compile(rb'<(?:\w+:)?(row|col)\b[^<>]*\shidden="(?:1|true)"[^<>]*')
_GROUPED = re.compile(rb'\soutlineLevel="[1-9]')
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_UNSAVED = re.compile(rb'<c (?![^<>]*t="str")[^<>]*><f[^<>]*>[^<>]*</f>(?:<v ?/>|<v></v>)?</c>')
_FILTER = b"filterColumn "


def parted(data: bytes, unread: Counter[str]) -> tuple[ParsedFile, Iterator[tuple[str, SheetRows]]]:
    """The short sheets, read whole, and each long one's locator and rows."""
    archive = ZipFile(file := open_office_file(data, MAX_XML_MB))
    book: Any = openpyxl.load_workbook(file, read_only=True, data_only=True)
    visible = {s._worksheet_path: s for s in book.worksheets if s.sheet_state == "visible"}
    every = {sheet._worksheet_path for sheet in book.worksheets}
    long = long_parts(archive) or every  # a workbook may be large by the number of its sheets
    if visible.keys() - long:
        short = xlsx.read(_without(long, archive), MAX_XML_MB)
    else:
        short, unread["hidden sheets"] = ParsedFile([]), len(every) - len(visible)
    return short, (
        (f"sheet {label(sheet.title)}", _rows(sheet, _looks(archive, part, unread), unread))
        for part, sheet in visible.items()
        if part in long
    )


def _without(parts: set[str], archive: ZipFile) -> bytes:
    related = set(map(get_rels_path, parts))
    with ZipFile(copy := io.BytesIO(), "w") as kept:
        for name in (name for name in archive.namelist() if name not in related):
            kept.writestr(name, _BLANK_SHEET if name in parts else archive.read(name))
    return copy.getvalue()


def _looks(archive: ZipFile, part: str, unread: Counter[str]) -> Sheet:
    """With no cells. The bytes are searched, as a second parse would add half to the wait."""
    related = get_rels_path(part)  # type: ignore[no-untyped-call]
    links = get_dependents(archive, related) if related in archive.namelist() else []
    tables = (archive.read(link.target) for link in links if link.Type.endswith("/table"))
    notes = (archive.read(link.target) for link in links if link.Type.endswith("/comments"))
    unread["comments"] += sum(text.count(b"<comment ") for text in notes)
    looks, rest = Sheet(part, is_filtered=any(_FILTER in table for table in tables)), b""
    with archive.open(part) as xml:
        while chunk := xml.read(2**20):
            text, _, rest = (rest[-1000:] + chunk).rpartition(b">")
            looks.is_filtered |= _FILTER in text
            unread["uncomputed formulas"] += len(_UNSAVED.findall(text)) if b"</f>" in text else 0
            _note(looks, text)
    return looks


def _note(looks: Sheet, xml: bytes) -> None:
    for tag in _HIDDEN.finditer(xml) if b"hidden=" in xml else ():
        stated = {name: int(value) for name, value in re.findall(rb'\s(\w+)="(\d+)"', tag[0])}
        if tag[1] == b"col":
            looks.hide_columns(stated[b"min"], stated[b"max"])
        else:
            looks.folded_rows.add(row := stated.get(b"r", 0))
            looks.grouped_rows.update([row] if _GROUPED.search(tag[0]) else [])
    for span in _MERGED.findall(xml):
        left, top, right, bottom = (edge or 0 for edge in range_boundaries(span.decode()))
        looks.merged.append((range(top, bottom + 1), range(left, right + 1)))


def _rows(sheet: Any, looks: Sheet, unread: Counter[str]) -> SheetRows:
    sheet.reset_dimensions()  # some programs state them wrongly
    styles, fonts = sheet.parent._cell_styles, sheet.parent._fonts
    struck = {at for at, style in enumerate(styles) if fonts[style.fontId].strike}
    met, merged_down = set(), defaultdict[int, dict[int, int]](dict)  # row, column, last row
    for rows, columns in looks.merged:
        merged_down[rows.start][columns.start - 1] = rows.stop - 1
    merged: dict[int, tuple[str, int]] = {}  # by column: a label, and the last row that it covers
    for number, row in enumerate(sheet.iter_rows(), 1):
        cells = [""] * len(row)
        for at, cell in enumerate(row):
            if cell.value is None:
                continue
            if at + 1 in looks.hidden_columns:
                met.add(at)
            elif cell._style_id in struck:
                unread["struck-out cells"] += 1
            else:
                cells[at] = shown(cell.value, cell.number_format)
        for at, last in merged_down.get(number, {}).items():
            if any(cells[at : at + 1]) and not is_amount(cells[at], starts_row=not any(cells[:at])):
                merged[at] = cells[at], last
        for at, (text, last) in merged.items():
            if number <= last and at < len(cells):
                cells[at] = text
        if number in looks.hidden_rows:
            unread["hidden rows"] += any(cells)
        else:
            yield number, cells
    unread["hidden columns"] += len(met)
