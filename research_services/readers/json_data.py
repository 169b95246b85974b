"""JSON. A list of records is a table, and any other value is a line that gives its path."""

import json
from collections.abc import Iterator
from typing import Any

from research_core.pages import Content, Heading, Table
from research_services.readers.decoding import decode
from research_services.readers.parsed import ParsedFile, Unreadable, check_length

MOST_COLUMNS = 200


def read(data: bytes) -> ParsedFile:
    text = decode(data, "it")
    check_length(len(text))
    try:  # numbers stay as they were typed
        value = json.loads(text, parse_int=str, parse_float=str, parse_constant=str, strict=False)
    except json.JSONDecodeError as error:
        raise Unreadable(f"it is not valid JSON (line {error.lineno}: {error.msg})") from None
    fields = sorted(_fields(value, ""), key=lambda field: _is_records(field[1]))
    return ParsedFile.outlined(item for path, each in fields for item in _content(path, each))


def _content(path: str, value: Any) -> Iterator[Content]:
    if not _is_records(value):
        yield f"{path}: {_written(value)}".removeprefix(": ")
        return
    records = [dict(_fields(record, "")) for record in value]
    names = tuple(dict.fromkeys(name for record in records for name in record))
    if not 0 < len(names) <= MOST_COLUMNS:
        for place, record in enumerate(records, 1):
            yield from (f"{path}[{place}].{name}: {_written(v)}" for name, v in record.items())
        return
    rows = tuple(tuple(_written(record.get(name)) for name in names) for record in records)
    yield Heading(2, path)
    yield Table(rows, (names,), "", tuple(range(1, len(rows) + 1)), tuple(range(len(names))))


def _fields(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for name, each in value.items():
            yield from _fields(each, f"{path}.{_written(name)}".removeprefix("."))
    else:
        yield path, value


def _is_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, dict) for v in value)


def _written(value: Any, is_inner: bool = False) -> str:
    if isinstance(value, dict):
        return (
            "(" + ", ".join(f"{_written(k)}: {_written(v, True)}" for k, v in value.items()) + ")"
        )
    if isinstance(value, list):
        items = "; ".join(_written(each, True) for each in value)
        return f"[{items}]" if is_inner else items
    text = "" if value is None else value if isinstance(value, str) else json.dumps(value)
    return " ".join(text.encode(errors="replace").decode().split())
