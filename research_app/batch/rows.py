"""Reads the questions of a batch: one a line, JSON Lines, or a table with a `question` column."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

from research_core.document.questions import checked_question
from research_core.document.user_edits import is_command
from research_core.errors import WrongCall
from research_services.readers.decoding import decode

MAX_ROWS = 100_000
MAX_BYTES = 50_000_000
HEADER_WITHIN = 30  # rows, which leaves room for a title and notes

_TABLES = (".csv", ".tsv", ".tab")
_JSON = (".jsonl", ".ndjson", ".json")
_ONE_COLUMN = "\0"  # a delimiter that decoded text never holds, so that commas stay in the cell
_FENCE = re.compile(r"^```\w*$", re.MULTILINE)  # around a list that was pasted from a chat
_COMMENTS = ("# ", "//")
_HEADER = re.compile(r"[#\s]*questions?[:*\s]*", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class InputRow:
    line: int  # where it starts in the file
    question: str
    others: dict[str, Any] = field(default_factory=dict)  # its other columns or keys
    problem: str = ""  # why it cannot be researched


def read_rows(path: Path) -> list[InputRow]:
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise WrongCall(f"{path} is larger than {MAX_BYTES // 10**6} MB; split it.")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF", b"{\\rtf")):
        raise WrongCall(f"{path} is not plain text; save it as CSV, or with one question a line.")
    rows = list(islice(_rows(decode(data, str(path)), path), MAX_ROWS + 1))
    if len(rows) > MAX_ROWS:
        raise WrongCall(f"{path} has more than {MAX_ROWS:,} rows; split it.")
    if not rows:
        raise WrongCall(f"{path} holds no question.")
    if all(row.problem for row in rows):
        raise WrongCall(f"No row of {path} can be used. Line {rows[0].line}: {rows[0].problem}")
    return rows


def _rows(text: str, path: Path) -> Iterable[InputRow]:
    suffix, text = path.suffix.lower(), _FENCE.sub("", text)
    if suffix in _JSON or re.match(r'\s*(\[\s*)?\{\s*"', text):
        return _json_rows(text)
    csv.field_size_limit(MAX_BYTES)
    # Without a table's extension only the first row can be a header: a question can look like one.
    if delimiter := _delimiter(text, HEADER_WITHIN if suffix in _TABLES else 1):
        return _table_rows(text, delimiter)
    if suffix in _TABLES:
        raise WrongCall(
            f"{path} has no column named question; add that header, "
            "or end the name with .txt for one question a line."
        )
    return (_row(number, line, {}) for number, line in _lines(text))


def _row(line: int, question: str, others: dict[str, Any]) -> InputRow:
    question = " ".join(question.split())
    try:
        question = checked_question(question)
    except WrongCall as error:
        return InputRow(line, question, others, str(error))
    edit = "This is an edit, and a batch takes only questions." if is_command(question) else ""
    return InputRow(line, question, others, edit)


def _lines(text: str) -> Iterator[tuple[int, str]]:
    lines = enumerate(map(str.strip, io.StringIO(text)), 1)
    return ((number, line) for number, line in lines if line and not line.startswith(_COMMENTS))


def _question_column(names: list[str]) -> int | None:
    named = [at for at, name in enumerate(names) if _HEADER.fullmatch(name.strip())]
    return named[0] if named else None


def _json_rows(text: str) -> Iterator[InputRow]:
    whole = _parsed(text)
    if isinstance(whole, list | dict):  # an array, or one object over several lines
        items = whole if isinstance(whole, list) else [whole]
        return (_json_row(number, item) for number, item in enumerate(items, 1))
    return (_json_row(number, _parsed(line)) for number, line in _lines(text))


def _parsed(text: str) -> object:
    try:
        return json.loads(text, parse_constant=lambda _: None)  # NaN could not be written back
    except (ValueError, RecursionError):
        return None


def _json_row(line: int, item: object) -> InputRow:
    if isinstance(item, str):
        return _row(line, item, {})
    if not isinstance(item, dict):
        return InputRow(line, "", {}, 'This is not JSON such as {"question": "..."}.')
    column = _question_column(list(item))
    question = None if column is None else item.pop(list(item)[column])
    if not isinstance(question, str):
        return InputRow(line, "", item, 'This has no text under "question".')
    return _row(line, question, item)


def _delimiter(text: str, rows: int) -> str | None:
    """The one that makes `question` a cell of its own. Sniffing fails on a single column."""
    found = []
    for delimiter in "\t;|,":
        sample = csv.reader(io.StringIO(text[:100_000].lstrip("\n")), **_dialect(delimiter))
        for at, cells in enumerate(islice(sample, rows)):
            if _question_column(cells) is not None:
                found.append((at, len(cells) == 1, delimiter if cells[1:] else _ONE_COLUMN))
    return min(found)[-1] if found else None


def _dialect(delimiter: str) -> dict[str, Any]:
    return {"delimiter": delimiter, "skipinitialspace": True}


def _table_rows(text: str, delimiter: str) -> Iterator[InputRow]:
    records = _records(text, delimiter)
    for _, header in records:
        if (column := _question_column(header)) is not None:
            break
    else:
        return
    names = _distinct(header)
    for line, cells in records:
        if not any(cells) or cells == header:
            continue
        others = dict(zip_longest(names, cells[: len(names)], fillvalue=""))
        question = others.pop(names[column])
        if any(cells[len(names) :]):
            problem = f"This has more cells than the header; quote each that holds {delimiter!r}."
            yield InputRow(line, question, others, problem)
        else:
            yield _row(line, question, others)


def _records(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each row with its line. Strict, or one stray quote would swallow the rows after it."""
    lines = text.split("\n")
    reader = csv.reader(io.StringIO(text), strict=True, **_dialect(delimiter))
    while (line := reader.line_num + 1) <= len(lines):
        try:
            cells = next(reader, None)
        except csv.Error:
            if reader.line_num > line:
                raise WrongCall(f"A quote on line {line} is never closed; close it.") from None
            # A row such as `"Dune" was written by whom?` loses only its quotes.
            cells = next(csv.reader([lines[line - 1]], **_dialect(delimiter)))
        if cells is None:
            return
        yield line, [cell.strip() for cell in cells]


def _distinct(header: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for number, name in enumerate(header, 1):
        names[name if name and name not in names else f"{name or 'column'}_{number}"] = None
    return list(names)
