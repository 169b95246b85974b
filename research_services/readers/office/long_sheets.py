"""The sheets of a workbook that are too long to hold, a row at a time, by the rules of `xlsx`."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from zipfile import ZipFile

import openpyxl
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils import range_boundaries

from research_core.pages.headers import has_figures
from research_services.readers.office import xlsx
from research_services.readers.office.cell_formats import shown
from research_services.readers.parsed import ParsedFile, label, long_parts, open_office_file
from research_services.readers.sheets import SheetRows

MAX_XML_MB = 4096
_BLANK_SHEET = '<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"/>'
_HIDDEN = re.compile(rb'<(?:\w+:)?(row|col)\b[^<>]*\shidden="(?:1|true)"[^<>]*')
_GROUPED = re.compile(rb'\soutlineLevel="[1-9]')
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_UNSAVED = re.compile(rb'<c (?![^<>]*t="str")[^<>]*><f[^<>]*>[^<>]*</f>(?:<v ?/>|<v></v>)?</c>')
_FILTER = b"filterColumn "


@dataclass
class _Looks:
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    merged_down: dict[int, dict[int, int]] = field(default_factory=dict)  # row, column, last row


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


def _looks(archive: ZipFile, part: str, unread: Counter[str]) -> _Looks:
    """The bytes are searched, since parsing them a second time would add half to the wait."""
    related = get_rels_path(part)  # type: ignore[no-untyped-call]
    links = get_dependents(archive, related) if related in archive.namelist() else []
    tables = (archive.read(link.target) for link in links if link.Type.endswith("/table"))
    notes = (archive.read(link.target) for link in links if link.Type.endswith("/comments"))
    unread["comments"] += sum(text.count(b"<comment ") for text in notes)
    is_filtered, looks, rest = any(_FILTER in table for table in tables), _Looks(), b""
    with archive.open(part) as xml:
        while chunk := xml.read(2**20):
            text, _, rest = (rest[-1000:] + chunk).rpartition(b">")
            is_filtered = is_filtered or _FILTER in text
            unread["uncomputed formulas"] += len(_UNSAVED.findall(text)) if b"</f>" in text else 0
            _note(looks, text)
    if is_filtered:
        looks.hidden_rows.clear()
    return looks


def _note(looks: _Looks, xml: bytes) -> None:
    for tag in _HIDDEN.finditer(xml) if b"hidden=" in xml else ():
        stated = {name: int(value) for name, value in re.findall(rb'\s(\w+)="(\d+)"', tag[0])}
        if tag[1] == b"col":
            looks.hidden_columns.update(xlsx.column_span(stated[b"min"], stated[b"max"]))
        elif not _GROUPED.search(tag[0]):
            looks.hidden_rows.add(stated.get(b"r", 0))
    for span in _MERGED.findall(xml):
        left, top, _, bottom = (edge or 0 for edge in range_boundaries(span.decode()))
        looks.merged_down.setdefault(top, {})[left - 1] = bottom


def _rows(sheet: Any, looks: _Looks, unread: Counter[str]) -> SheetRows:
    sheet.reset_dimensions()  # some programs state them wrongly
    styles, fonts = sheet.parent._cell_styles, sheet.parent._fonts
    struck = {at for at, style in enumerate(styles) if fonts[style.fontId].strike}
    met = set()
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
        for at, last in looks.merged_down.get(number, {}).items():
            if any(cells[at : at + 1]) and not (any(cells[:at]) and has_figures([cells[at]])):
                merged[at] = cells[at], last
        for at, (text, last) in merged.items():
            if number <= last and at < len(cells):
                cells[at] = text
        if number in looks.hidden_rows:
            unread["hidden rows"] += any(cells)
        else:
            yield number, cells
    unread["hidden columns"] += len(met)
