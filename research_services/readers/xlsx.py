"""Excel workbooks: a section for each visible sheet."""

import datetime
import re
from collections.abc import Iterator
from decimal import Decimal
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

import openpyxl
from openpyxl.worksheet.worksheet import Worksheet

from research_core.pages import Section
from research_services.readers.parsed import ParsedFile, label, open_office_file
from research_services.readers.sheets import content_of

MAX_XML_MB = 30

_LITERAL = re.compile(r'"[^"]*"|[\\_*].')
_LOCALE = re.compile(r"\[\$([^\]-]*)[^\]]*\]")  # [$€-407] is a euro sign; [$-409] is no sign
# "#,##0," shows thousands, and the header says so. With a "K" after it, the header does not.
_SCALE = re.compile(r"0(,+)(?:[;_]|$)")
_CURRENCY = re.compile(r"[A-Z]{0,2}[$€£¥₹₩]")


def read(data: bytes) -> ParsedFile:
    file = open_office_file(data, MAX_XML_MB)
    book = openpyxl.load_workbook(file, data_only=True)
    sections = [
        Section.of(content_of(*_grid(sheet)), f"sheet {sheet.title}", [sheet.title])
        for sheet in book.worksheets
        if sheet.sheet_state == "visible"
    ]
    unsaved = sum(map(_is_unsaved_formula, _stored_cells(ZipFile(file))))
    gap = f"{unsaved:,} of its formulas have no saved value; open it in a spreadsheet and save it"
    return ParsedFile(sections, label(book.properties.title or ""), gap=gap if unsaved else None)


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


def _grid(sheet: Worksheet) -> tuple[list[list[str]], list[int]]:
    # `iter_rows` would make every cell up to the farthest one, which may be billions away.
    cells = {
        place: _shown(cell.value, cell.number_format)
        for place, cell in sheet._cells.items()
        if cell.value is not None
    }
    row_starts = dict(sorted(cells, reverse=True))
    row_ends = dict(sorted(cells))
    for merged in sheet.merged_cells.ranges:
        top, left = merged.min_row, merged.min_col
        is_title = row_starts.get(top) == row_ends.get(top) == left
        if (top, left) in cells and not is_title:
            cells.update(dict.fromkeys(merged.cells, cells[top, left]))
    columns = sorted({column for _, column in cells})
    filled = {row for row, _ in cells}
    rows = sorted(filled | {row + 1 for row in filled})  # a gap shrinks to one blank row
    return [[cells.get((row, column), "") for column in columns] for row in rows], rows


def _shown(value: object, number_format: str) -> str:
    """The unrounded value, with the scale and the percent or currency sign of its format."""
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    number = Decimal(f"{value:.15g}").normalize()  # Excel's precision: 0.1 + 0.2 is 0.3
    if "%" in _LITERAL.sub("", number_format):
        return f"{number.scaleb(2):f}%"
    if "%" in number_format.replace("_%", ""):  # a typed sign, which does not scale
        return f"{number:f}%"
    if re.fullmatch("00+", number_format):  # a postcode or an id
        return f"{number:f}".zfill(len(number_format))
    if scale := _SCALE.search(number_format):
        number = number.scaleb(-3 * len(scale[1]))
    currency = _CURRENCY.search(_LOCALE.sub(r"\1", number_format))
    return f"{'-' * (number < 0)}{currency[0] if currency else ''}{abs(number):f}"
