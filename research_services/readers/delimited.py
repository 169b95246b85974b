"""CSV and TSV. Cells stay as they were typed, decimal commas included."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from research_core.pages import Section
from research_services.readers.decoding import decode
from research_services.readers.parsed import (
    MAX_TEXT_CHARACTERS,
    ParsedFile,
    Unreadable,
    check_length,
)
from research_services.readers.sheets import content_of

# In a tie the earlier wins: commas also turn up inside cells, as in "Köln, Stadt;1,5".
_DELIMITERS = "\t;|,"


def read(data: bytes) -> ParsedFile:
    text = decode(data, "it")
    check_length(len(text))
    if text.startswith("```"):  # copied from a chat
        text = "\n" + text.partition("\n")[2].rstrip().removesuffix("```")
    delimiter, hints = dialect(text[:100_000])
    rows = records(islice(io.StringIO(text), hints, None), delimiter)
    return ParsedFile([Section.of(content_of(rows))])


def records(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    """Each row's cells. A quote that is left open would fuse rows, so that is refused."""
    taken: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    rows = csv.reader(remembered(), delimiter=delimiter, skipinitialspace=True)
    width = 0
    try:
        for row in rows:
            if len(taken) > 1 and _are_rows(taken, delimiter, width):
                raise csv.Error
            width = len(row) or width
            taken.clear()
            yield row
    except csv.Error:
        line = rows.line_num - len(taken) + 1
        raise Unreadable(
            f'the quote (") on line {line:,} is not closed; close or remove it'
        ) from None


def _are_rows(lines: list[str], delimiter: str, width: int) -> bool:
    """Whether lines that a quote joins are rows of their own, rather than one cell's text."""
    try:
        tidy = (re.sub(r'" +(?=[\t;|,\n])', '"', line) for line in lines)
        list(csv.reader(tidy, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return True
    return min(len(lines), width) > 2 and all(n.count(delimiter) == width - 1 for n in lines)


def dialect(sample: str) -> tuple[str, int]:
    """The delimiter, and how many lines come before the rows."""
    csv.field_size_limit(MAX_TEXT_CHARACTERS)
    if hint := re.match(r'"?sep=(.)"?\n', sample):  # Excel's way to name the delimiter
        return hint[1], 1
    return max(_DELIMITERS, key=lambda mark: _even_rows(sample, mark)), 0


def _even_rows(sample: str, delimiter: str) -> int:
    """How many rows share one width. `csv.Sniffer` gives up on a title above the header."""
    rows = csv.reader(io.StringIO(sample), delimiter=delimiter, skipinitialspace=True)
    widths = Counter(len(row) for row in islice(rows, 200) if len(row) > 1)
    return max(widths.values(), default=0)
