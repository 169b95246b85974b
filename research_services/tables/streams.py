"""The rows of a CSV file or a workbook that is too large to hold, one at a time."""

from collections import Counter
from collections.abc import Container, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from research_services.readers.decoding import encoding_of
from research_services.readers.delimited import dialect, records
from research_services.readers.office.cell_formats import shown
from research_services.readers.parsed import open_office_file

MAX_XML_MB = 4096
_SAMPLE = 2**20  # bytes

Rows = Iterator[tuple[int, list[str]]]  # each with the number that a spreadsheet shows


def sheets_of(path: Path, hidden: Counter[str]) -> Iterator[tuple[str, Rows]]:
    """Each sheet's locator and rows. What is hidden is left out, and counted as it is met."""
    if path.suffix.lower() == ".xlsx":
        return _workbook(path, hidden)
    return iter([("", _delimited(path))])


def _delimited(path: Path) -> Rows:
    with path.open("rb") as file:
        # The first letter that tells the encoding may come late.
        chunks = iter(partial(file.read, _SAMPLE), b"")
        sample = next((chunk for chunk in chunks if not chunk.isascii() or b"\0" in chunk), b"")
    encoding = encoding_of(sample).replace("utf-8", "utf-8-sig")
    with path.open(encoding=encoding, errors="replace") as text:
        delimiter, hints = dialect(text.read(100_000))
        text.seek(0)
        yield from enumerate(records(islice(text, hints, None), delimiter), 1)


def _workbook(path: Path, hidden: Counter[str]) -> Iterator[tuple[str, Rows]]:
    import openpyxl

    from research_services.readers.office.xlsx import hidden_columns, hidden_rows

    book = openpyxl.load_workbook(
        open_office_file(path.read_bytes(), MAX_XML_MB), read_only=True, data_only=True
    )
    for sheet in book.worksheets:
        if sheet.sheet_state != "visible":
            hidden["hidden sheets"] += 1
            continue
        with sheet._get_source() as xml:  # type: ignore[attr-defined]
            columns = hidden_columns(xml)
        rows = hidden_rows(book._archive, sheet._worksheet_path)  # type: ignore[attr-defined]
        yield f"sheet {sheet.title}", _sheet(sheet, rows, columns, hidden)


def _sheet(sheet: Any, rows: Container[int], columns: Container[int], hidden: Counter[str]) -> Rows:
    sheet.reset_dimensions()  # some programs state them wrongly
    met = set()
    for number, row in enumerate(sheet.iter_rows(), 1):
        if number in rows:
            hidden["hidden rows"] += any(cell.value is not None for cell in row)
            continue
        cells = [""] * len(row)
        for at, cell in enumerate(row):
            if cell.value is not None and at + 1 in columns:
                met.add(at)
            elif cell.value is not None:
                cells[at] = shown(cell.value, cell.number_format)
        yield number, cells
    hidden["hidden columns"] += len(met)
