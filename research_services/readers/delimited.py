"""CSV and TSV. Cells stay as they were typed, decimal commas included."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from research_services.readers.decoding import decode
from research_services.readers.document import MAX_TEXT_CHARACTERS, Document, Section, check_length
from research_services.readers.tables import render_sheet

# In a tie the earlier wins: commas also turn up inside cells, as in "Köln, Stadt;1,5".
_DELIMITERS = "\t;|,"


def read(data: bytes) -> Document:
    text = decode(data, "it")
    check_length(len(text))
    csv.field_size_limit(MAX_TEXT_CHARACTERS)
    if hint := re.match(r'"?sep=(.)"?\n', text):  # Excel's way to name the delimiter
        text, delimiter = text[hint.end() :], hint[1]
    else:
        delimiter = max(_DELIMITERS, key=lambda mark: _even_rows(text[:100_000], mark))
    rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    return Document([Section("", render_sheet(list(rows)))])


def _even_rows(sample: str, delimiter: str) -> int:
    """How many rows share one width. `csv.Sniffer` gives up on a title above the header."""
    rows = csv.reader(io.StringIO(sample), delimiter=delimiter, skipinitialspace=True)
    widths = Counter(len(row) for row in islice(rows, 200) if len(row) > 1)
    return max(widths.values(), default=0)
