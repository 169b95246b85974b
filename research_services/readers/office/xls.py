"""Excel workbooks in the format of 1997 to 2003."""

import datetime
import io
import re
from itertools import product

import xlrd
from xlrd.sheet import Cell

from research_services.readers import formats
from research_services.readers.decoding import decode
from research_services.readers.office.cell_formats import shown
from research_services.readers.office.workbook import Sheet, check_cells, parsed_workbook
from research_services.readers.parsed import ParsedFile, Unreadable


def read(data: bytes) -> ParsedFile:
    if not data.startswith((b"\xd0\xcf", b"\x09")):
        return formats.read(data, _true_name(data))
    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except xlrd.biffh.XLRDError as error:
        if "encrypted" in str(error):
            raise Unreadable("it is encrypted; save a copy without the password") from None
        raise
    return parsed_workbook(_sheet(book, stored) for stored in book.sheets())


def _true_name(data: bytes) -> str:
    """Many programs export a web page or a CSV file under this name, since Excel opens it."""
    if data.startswith(b"PK"):
        return "a.xlsx"
    start = decode(data[:4000], "it").lstrip().lower()
    if start.startswith("<") and "<workbook" not in start:
        return "a.html"
    if "<workbook" in start or "\n" not in start:
        raise Unreadable("it is not in Excel's own format; save it as .xlsx")
    return "a.csv"


def _sheet(book: xlrd.Book, stored: xlrd.sheet.Sheet) -> Sheet:
    check_cells(stored.nrows * stored.ncols)
    sheet = Sheet(stored.name, is_hidden=bool(stored.visibility))
    for row, column in product(range(stored.nrows), range(stored.ncols)):
        if column < stored.row_len(row) and (cell := stored.cell(row, column)).value != "":
            look = book.xf_list[cell.xf_index or 0]
            if book.font_list[look.font_index].struck_out:
                sheet.struck_cells += 1
                continue
            code = book.format_map[look.format_key].format_str or ""
            sheet.cells[row + 1, column + 1] = shown(_value(cell, code, book), code)
    for top, bottom, left, right in stored.merged_cells:
        sheet.merged.append((range(top + 1, bottom + 1), range(left + 1, right + 1)))
    # The format does not tell a row that a filter hides from one that a person hid.
    sheet.is_filtered = any(
        n.name == "_FilterDatabase" and n.scope == stored.number for n in book.name_obj_list
    )
    sheet.folded_rows = {at + 1 for at, row in stored.rowinfo_map.items() if row.hidden}
    sheet.hidden_columns = {at + 1 for at, each in stored.colinfo_map.items() if each.hidden}
    sheet.comments = {(r + 1, c + 1): note.text for (r, c), note in stored.cell_note_map.items()}
    return sheet


def _value(cell: Cell, number_format: str, book: xlrd.Book) -> object:
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return bool(cell.value)
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code[int(cell.value)]
    if isinstance(cell.value, float) and re.search(r"\[[hms]+\]", number_format, re.IGNORECASE):
        return datetime.timedelta(days=cell.value)
    if cell.ctype == xlrd.XL_CELL_DATE:
        moment = xlrd.xldate_as_datetime(float(cell.value), book.datemode)
        return moment.time() if float(cell.value) < 1 else moment
    return cell.value
