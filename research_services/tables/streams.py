"""The rows of a CSV file or a workbook that is too large to hold, one at a time."""

from collections import Counter
from collections.abc import Iterable
from functools import partial
from itertools import islice
from pathlib import Path

from research_services.readers.decoding import encoding_of
from research_services.readers.delimited import dialect, records
from research_services.readers.parsed import ParsedFile
from research_services.readers.sheets import SheetRows

_SAMPLE = 2**20  # bytes


def sheets_of(
    path: Path, unread: Counter[str]
) -> tuple[ParsedFile, Iterable[tuple[str, SheetRows]]]:
    """The short sheets as a reader gives them, and each long one's locator and rows.

    What the long ones hide is left out, and counted as it is met.
    """
    if path.suffix.lower() != ".xlsx":
        return ParsedFile([]), [("", _delimited(path))]
    from research_services.readers.office import long_sheets  # openpyxl is slow to import

    return long_sheets.parted(path.read_bytes(), unread)


def _delimited(path: Path) -> SheetRows:
    with path.open("rb") as file:
        # The first letter that tells the encoding may come late.
        chunks = iter(partial(file.read, _SAMPLE), b"")
        sample = next((chunk for chunk in chunks if not chunk.isascii() or b"\0" in chunk), b"")
    encoding = encoding_of(sample).replace("utf-8", "utf-8-sig")
    with path.open(encoding=encoding, errors="replace") as text:
        delimiter, hints = dialect(text.read(100_000))
        text.seek(0)
        yield from enumerate(records(islice(text, hints, None), delimiter), 1)
