"""Excel workbooks."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

import openpyxl
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.worksheet.worksheet import Worksheet

from research_services.readers.office.cell_formats import shown
from research_services.readers.office.workbook import Sheet, parsed_workbook
from research_services.readers.parsed import ParsedFile, open_office_file

MAX_XML_MB = 30


def read(data: bytes, max_xml_mb: int = MAX_XML_MB) -> ParsedFile:
    file = open_office_file(data, max_xml_mb)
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
    sheet.is_filtered = any(each and each.filterColumn for each in filters)
    sheet.folded_rows = {at for at, row in stored.row_dimensions.items() if row.hidden}
    sheet.grouped_rows = {at for at, row in stored.row_dimensions.items() if row.outlineLevel}
    for group in stored.column_dimensions.values():
        if group.hidden and group.min and group.max:
            sheet.hide_columns(group.min, group.max)
    return sheet
