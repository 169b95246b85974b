"""An answer's tables as CSV or as a workbook. Each row ends with its sources and any quotes."""

import csv
import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date
from io import BytesIO, StringIO
from typing import Any, NamedTuple

from research_core.answer.exports import RowSources, calculation_rows, statements_as_grid
from research_core.answer.parts import SIGNATURE, Answer, Cell, Grid
from research_core.quantities.figures import figures_in
from research_core.text.plain import plain_text


class _Formatted(NamedTuple):
    number: float
    number_format: str


SheetValue = str | float | _Formatted
SheetRow = list[SheetValue]

LONGEST_SHEET_NAME = 28  # Excel takes 31, and a number tells equal names apart
WIDEST_COLUMN = 60  # characters
BYTE_ORDER_MARK = "\ufeff"  # without it Excel does not read a CSV as UTF-8
LONGEST_CELL = 32_000  # Excel breaks a row at a cell of more than 32,767 characters
# Also after a semicolon, where a spreadsheet in many countries would begin another cell.
_FORMULA = re.compile(r"""(^|;)(?=[ "]{0,8}[-+=@＝＋－＠])(?!-\d[\d.,]*%?\Z)""")
_WHOLE = r"(?:0|[1-9][0-9]{0,2}(?:,[0-9]{3}){0,3})"
# Those that can be summed. "$1.200" cannot: it may be thousands.
_MONEY = re.compile(rf"[$€£¥]{_WHOLE}(?:(?P<cents>\.[0-9]{{2}})?|(?:\.[0-9]{{1,2}})? [mb]illion)")
_PERCENT = re.compile(rf"-?{_WHOLE}(?:\.[0-9]+)?%")


def render_csv(answer: Answer) -> bytes:
    """Several tables share one header, and a first column says which one a row belongs to."""
    tables = _tables(answer, lambda cell: cell.value)
    file = StringIO(BYTE_ORDER_MARK)
    file.seek(0, 2)
    rows = tables[0][1] if len(tables) == 1 else _stacked(tables, answer.words["table"])
    csv.writer(file).writerows(map(csv_cell, row) for row in _signed(rows))
    return file.getvalue().encode()


def render_xlsx(answer: Answer) -> bytes:
    from openpyxl import Workbook

    book = Workbook()
    book.remove(book.worksheets[0])
    book.properties.title, book.properties.creator = answer.title, ""

    def add(title: str, rows: Sequence[Sequence[SheetValue]], wrapped: int) -> None:
        name = re.sub(r"[\\/?*:\[\]']", "", title)[:LONGEST_SHEET_NAME].strip()
        sheet = book.create_sheet(name or answer.words["table"])
        sheet.sheet_view.rightToLeft = answer.right_to_left
        _fill(sheet, rows, wrapped)

    for title, rows in _tables(answer, _as_it_looks):
        add(title, _signed(rows), len(rows[0]) - 2)
    if answer.workings:
        workings = calculation_rows(answer)
        add(answer.words["calculations"], workings, len(workings[0]))
    file = BytesIO()
    book.save(file)
    return file.getvalue()


def csv_cell(value: Any) -> str:
    """Keeps outside text from acting as a formula, or breaking a row, in a spreadsheet."""
    if not isinstance(value, str):
        value = "" if value is None else json.dumps(value, ensure_ascii=False)
    text = "\n".join(map(plain_text, value.split("\n"))).strip()
    return shortened(_FORMULA.sub(r"\1'", text))


def shortened(text: str) -> str:
    return text if len(text) <= LONGEST_CELL else text[:LONGEST_CELL] + "…"


def _as_it_looks(cell: Cell) -> SheetValue:
    """An amount keeps its currency and a percentage its sign, and both are numbers."""
    text = cell.statement.text
    if money := _MONEY.fullmatch(text):
        amount = float(figures_in(text, "point")[0].meanings[0].size)
        return _Formatted(amount, f'"{text[0]}"#,##0{".00" if money["cents"] else ""}')
    if _PERCENT.fullmatch(text):
        percent = float(text[:-1].replace(",", "")) if cell.number is None else cell.number
        return _Formatted(percent / 100, "0.00%")
    return cell.value


def _tables(
    answer: Answer, value_of: Callable[[Cell], SheetValue]
) -> list[tuple[str, list[SheetRow]]]:
    """Each table's title, and its rows with the header first."""
    sources, tables = RowSources(answer), []
    cited = [answer.words["references"], answer.words["quotes"]]
    for grid in answer.grids or [statements_as_grid(answer)]:
        rows: list[SheetRow] = [[*grid.columns, *cited]]
        rows += [
            [
                *map(value_of, row),
                "\n".join(sources.of_row(grid, row)),
                _quotes(grid, row),
            ]
            for row in grid.rows
        ]
        tables.append((grid.title.text, rows))
    return tables


def _signed(rows: list[SheetRow]) -> list[SheetRow]:
    """Without the column of quotes if no row has one, and with the last heading signed."""
    header, *body = rows if any(row[-1] for row in rows[1:]) else [row[:-1] for row in rows]
    return [[*header[:-1], f"{header[-1]} {SIGNATURE}"], *body]


def _quotes(grid: Grid, row: Sequence[Cell]) -> str:
    return "\n".join(
        f"{column}: {quote.text}" if len(row) > 1 else quote.text
        for column, cell in zip(grid.columns, row, strict=True)
        for mark in cell.statement.marks
        for quote in mark.quotes
    )


def _stacked(tables: list[tuple[str, list[SheetRow]]], heading: str) -> list[SheetRow]:
    def keys(header: SheetRow) -> list[tuple[SheetValue, int]]:  # a table may repeat a name
        return [(name, header[:at].count(name)) for at, name in enumerate(header)]

    columns = list(dict.fromkeys(key for _, rows in tables for key in keys(rows[0][:-2])))
    stacked: list[SheetRow] = [[heading, *(name for name, _ in columns), *tables[0][1][0][-2:]]]
    for number, (title, (header, *rows)) in enumerate(tables, 1):
        for row in rows:
            own = dict(zip(keys(header[:-2]), row, strict=False))
            stacked.append([title or number, *(own.get(key, "") for key in columns), *row[-2:]])
    return stacked


def _fill(sheet: Any, rows: Sequence[Sequence[SheetValue]], wrapped_columns: int) -> None:
    from openpyxl.styles import Alignment, Font

    wrapped, unwrapped = Alignment(vertical="top", wrap_text=True), Alignment(vertical="top")
    for down, row in enumerate(rows, 1):
        for across, value in enumerate(row, 1):
            cell = sheet.cell(down, across)
            cell.alignment = wrapped if across <= wrapped_columns else unwrapped
            if isinstance(value, _Formatted):
                cell.value, cell.number_format = value
            elif day := isinstance(value, str) and down > 1 and _day(value):
                cell.value = day
            elif isinstance(value, str):
                # Or "=1+1" would be a formula, at once or when someone edits the cell.
                cell.value = shortened(value)
                cell.data_type, cell.quotePrefix = "s", True
            else:
                cell.value = value
    for heading, column in zip(sheet[1], zip(*rows, strict=True), strict=True):
        heading.font = Font(bold=True)
        longest = max(
            len(f"{v.number:,.2f}" if isinstance(v, _Formatted) else str(v)) for v in column
        )
        sheet.column_dimensions[heading.column_letter].width = min(longest + 4, WIDEST_COLUMN)
    sheet.freeze_panes = "A2"
    sheet.auto_filter.ref = sheet.dimensions


def _day(text: str) -> date | None:
    """Spreadsheets lack days before 1900, and disagree on that year's."""
    with suppress(ValueError):
        if (day := date.fromisoformat(text)).year > 1900 and day.isoformat() == text:
            return day
    return None
