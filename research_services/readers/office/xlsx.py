"""Excel workbooks."""

import re
from collections.abc import Iterator
from typing import IO
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

import openpyxl
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.worksheet.worksheet import Worksheet

from research_services.readers.office.cell_formats import shown
from research_services.readers.office.workbook import Sheet, parsed_workbook
from research_services.readers.parsed import ParsedFile, open_office_file

MAX_XML_MB = 30
_HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row\b[^<>]*\shidden="(?:1|true)"[^<>]*')
_GROUPED = re.compile(rb'\soutlineLevel="[1-9]')
_FILTER = b"filterColumn "


def read(data: bytes) -> ParsedFile:
    file = open_office_file(data, MAX_XML_MB)
    book = openpyxl.load_workbook(file, data_only=True, rich_text=True)
    unsaved = sum(map(_is_unsaved_formula, _stored_cells(ZipFile(file))))
    gap = f"{unsaved:,} of its formulas have no saved value; open it in a spreadsheet and save it"
    sheets = map(_sheet, book.worksheets)
    return parsed_workbook(sheets, book.properties.title or "", gap if unsaved else "")


def _stored_cells(archive: ZipFile) -> Iterator[Element]:
    """openpyxl gives either formulas or values, and loading twice would double the memory."""
    for name in archive.namelist():
        if name.startswith("xl/worksheets/") and name.endswith(".xml"):
            for _, element in iterparse(archive.open(name)):
                if element.tag.endswith("}row"):
                    yield from element
                    element.clear()


def hidden_columns(xml: IO[bytes]) -> set[int]:
    """Those of a sheet that is too large to load, from the start of its XML."""
    hidden: set[int] = set()
    for _, element in iterparse(xml, ["start"]):
        if element.tag.endswith("}sheetData"):
            break
        if element.tag.endswith("}col") and element.get("hidden") in ("1", "true"):
            hidden.update(_columns(int(element.attrib["min"]), int(element.attrib["max"])))
    return hidden


def hidden_rows(archive: ZipFile, part: str) -> set[int]:
    """Those of a sheet that is too large to load, by the rule of `_sheet`.

    The bytes are searched, since parsing them a second time would add half to the wait.
    """
    related = get_rels_path(part)  # type: ignore[no-untyped-call]
    links = get_dependents(archive, related) if related in archive.namelist() else []
    tables = [link.target for link in links if link.Type.endswith("/table")]
    if any(_FILTER in archive.read(table) for table in tables):
        return set()
    hidden, rest = set(), b""
    with archive.open(part) as xml:
        while chunk := xml.read(2**20):
            text, _, rest = (rest + chunk).rpartition(b">")
            if _FILTER in text:
                return set()
            for row in _HIDDEN_ROW.findall(text) if b"hidden=" in text else ():
                if (number := re.search(rb'\sr="(\d+)', row)) and not _GROUPED.search(row):
                    hidden.add(int(number[1]))
    return hidden


def _columns(first: int, last: int) -> range:
    return range(first, min(last, 2**14) + 1)


def _is_unsaved_formula(cell: Element) -> bool:
    is_text = cell.get("t", "n") != "n"  # which may well be empty
    return not is_text and cell.find("{*}f") is not None and not cell.findtext("{*}v")


def _sheet(stored: Worksheet) -> Sheet:
    sheet = Sheet(stored.title, is_hidden=stored.sheet_state != "visible")
    # `iter_rows` would make every cell up to the farthest one, which may be billions away.
    for place, cell in stored._cells.items():
        if cell.comment:
            sheet.comments[place] = cell.comment.text
        if isinstance(cell.value, CellRichText):
            live = [p for p in cell.value if not (isinstance(p, TextBlock) and p.font.strike)]
            sheet.cells[place] = "".join(map(str, live))
        elif cell.value is not None and cell.font.strike:
            sheet.struck_cells += 1
        elif cell.value is not None:
            sheet.cells[place] = shown(cell.value, cell.number_format)
    for span in stored.merged_cells.ranges:
        rows, columns = range(span.min_row, span.max_row + 1), range(span.min_col, span.max_col + 1)
        sheet.merged.append((rows, columns))
    filters = [stored.auto_filter, *(table.autoFilter for table in stored.tables.values())]
    if not any(each and each.filterColumn for each in filters):
        folded = stored.row_dimensions.items()
        sheet.hidden_rows = {at for at, row in folded if row.hidden and not row.outlineLevel}
    for group in stored.column_dimensions.values():
        if group.hidden and group.min and group.max:
            sheet.hidden_columns.update(_columns(group.min, group.max))
    return sheet
