"""OpenDocument workbooks. A cell is stored both as its value and as it is shown."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import product
from xml.etree.ElementTree import Element

from research_services.readers.office.odt import Converter
from research_services.readers.office.package import Package, number
from research_services.readers.office.workbook import (
    LAST_COLUMN,
    Sheet,
    check_cells,
    parsed_workbook,
)
from research_services.readers.parsed import ParsedFile

MAX_XML_MB = 30

_DIGITS = re.compile(r"\d(?:[\d.,'\s]*\d)?")
_LAST_ROW = 2**20


def read(data: bytes) -> ParsedFile:
    package = Package(data, MAX_XML_MB)
    content = package.xml("content.xml")
    if (book := content.find("body/spreadsheet")) is None:
        raise ValueError("no sheets in it")
    looks = Converter(package)
    hidden = {s.get("name") for s in content.iterfind(".//table-properties[@display='false']/..")}
    sheets = (
        _sheet(each, each.get("style-name") in hidden, looks) for each in book.findall("table")
    )
    return parsed_workbook(sheets)


def _sheet(table: Element, is_hidden: bool, looks: Converter) -> Sheet:
    sheet = Sheet(table.get("name", ""), is_hidden)
    for columns, column in _repeats(table.iter("table-column"), "columns", LAST_COLUMN):
        sheet.hidden_columns.update(columns if column.get("visibility") == "collapse" else ())
    for rows, row in _repeats(table.iter("table-row"), "rows", _LAST_ROW):
        for columns, cell in _repeats(iter(row), "columns", LAST_COLUMN):
            if note := " ".join(_text(line, looks) for line in cell.iterfind("annotation/p")):
                sheet.comments[rows[0], columns[0]] = note
            if not (text := _shown(cell, looks)) or cell.tag != "table-cell":
                continue
            if not looks.is_live(cell):
                sheet.struck_cells += 1
                continue
            check_cells(len(sheet.cells) + len(rows) * len(columns))
            sheet.cells.update(dict.fromkeys(product(rows, columns), text))
            sheet.folded_rows.update(rows if row.get("visibility") == "collapse" else ())
            down, across = (number(cell, f"number-{way}-spanned") for way in ("rows", "columns"))
            if down * across > 1:
                top, left = rows[0], columns[0]
                sheet.merged.append((range(top, top + down), range(left, left + across)))
    return sheet


def _repeats(elements: Iterator[Element], way: str, last: int) -> Iterator[tuple[range, Element]]:
    """Each element with the rows or columns that it stands for."""
    start = 1
    for element in elements:
        stop = min(start + max(number(element, f"number-{way}-repeated"), 1), last + 1)
        if start < stop:
            yield range(start, stop), element
        start = stop


def _shown(cell: Element, looks: Converter) -> str:
    """As shown, but with a date in one order and a figure not rounded."""
    text = " ".join(_text(line, looks) for line in cell.findall("p"))
    if (day := cell.get("date-value")) and len(re.findall(r"[^\W_]+", text)) != 2:
        return day.replace("T", " ")[:19].removesuffix(" 00:00:00")
    value = cell.get("value", "")
    if not (value and (digits := _DIGITS.search(text))):
        return text or value
    written = re.sub(r"\D", "", digits[0])
    for power in (2,) if cell.get("value-type") == "percentage" else (0, -3, -6, -9):
        size = abs(Decimal(f"{float(value):.15g}")).scaleb(power).normalize()
        decimals = len(written) - len(str(int(size)))
        is_padded = written[0] == "0" and size >= 1
        if decimals >= 0 and not is_padded and abs(size.scaleb(decimals) - int(written)) <= 0.5:
            return f"{text[: digits.start()]}{size:f}{text[digits.end() :]}"
    return text


def _text(element: Element, looks: Converter) -> str:
    if element.tag in ("s", "tab", "line-break"):
        return " "
    inner = (_text(each, looks) + (each.tail or "") for each in element)
    return (element.text or "") + "".join(inner) if looks.is_live(element) else ""
