"""CSV and TSV. Cells stay as they were typed, decimal commas included."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from research_core.pages import Section
from research_services.readers.decoding import decode
from research_services.readers.parsed import MAX_TEXT_CHARACTERS, ParsedFile, check_length
from research_services.readers.sheets import content_of

# In a tie the earlier wins: commas also turn up inside cells, as in "Köln, Stadt;1,5".
_DELIMITERS = "\t;|,"


def read(data: bytes) -> ParsedFile:
    text = decode(data, "it")
    check_length(len(text))
    delimiter, hints = dialect(text[:100_000])
    rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    return ParsedFile([Section.of(content_of(islice(rows, hints, None)))])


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
