"""A table's columns as library entries, so that a later thread reads no file for them again."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from research_core.document.contents import findings_by_id, questions_by_id
from research_core.document.library_entries import Cell, Entry, bare_entry, day_found, quotes_under
from research_core.document.questions import same_wording_key
from research_core.document.records import Document, Finding
from research_core.document.tables import FieldTable
from research_core.each.filing import FileRead, Quoted, Stated
from research_core.each.tables import is_unsure, lacking
from research_core.pages import Line

SAMPLE_VALUES = 3


def lasts(document: Document, table: FieldTable) -> bool:
    """Rows of items depend on the request that they were read for, and "now" on the day."""
    is_about_now = questions_by_id(document)[table["question"]]["kind"] == "latest"
    return table["kind"] == "fields" and not table["item"] and not is_about_now


def fields_worth_keeping(document: Document, turn: int, thread: str) -> Iterator[Entry]:
    findings = findings_by_id(document)
    for table in document.get("field_tables", {}).values():
        for field in table["fields"] if table["turn"] == turn and lasts(document, table) else ():
            cells = list(_sure_cells(table, field, findings))
            quotes = [findings[cited] for cell in cells for cited in cell["quotes"]]
            if any("remembered" not in quote for quote in quotes):
                common = Counter(cell["text"] for cell in cells if cell["text"])
                samples = "; ".join(text for text, _ in common.most_common(SAMPLE_VALUES))
                entry = bare_entry("field", field, min(map(day_found, quotes)), thread)
                yield entry | {"answer": samples, "findings": quotes, "cells": cells}


def reads_from(table: FieldTable, entries: Sequence[Entry]) -> list[FileRead]:
    """What the entries know of the cells that the table lacks. The first to know one counts."""
    fields = {same_wording_key(field): field for field in table["fields"]}
    wanted = {(f["path"], f["version"]): lacking(table, f["rows"]) for f in table["files"]}
    reads: dict[str, FileRead] = {}
    for entry in entries:
        field = fields[same_wording_key(entry["question"])]
        quotes = {finding["id"]: finding for finding in entry["findings"]}
        for cell in entry["cells"]:
            path, version = cell["path"], cell["version"]
            if field not in wanted.get((path, version), ()):
                continue
            wanted[path, version].remove(field)
            unread = FileRead(path=path, version=version, fields=[], rows=[], unsure=[])
            read = reads.setdefault(path, unread)
            read["fields"].append(field)
            if quoted := [q for cited in cell["quotes"] for q in _quoted(quotes[cited])]:
                read["rows"].append([Stated(field=field, value=cell["text"], quotes=quoted)])
    return list(reads.values())


def _sure_cells(table: FieldTable, field: str, findings: Mapping[str, Finding]) -> Iterator[Cell]:
    for file in table["files"]:
        if (cell := file["rows"][0].get(field)) and not is_unsure(cell):
            quotes = [quote["id"] for quote in quotes_under(cell["findings"], findings)]
            if quotes or not cell["findings"]:  # or the user has rejected its quote
                path, version = file["path"], file["version"]
                yield Cell(path=path, version=version, text=cell["text"], quotes=quotes)


def _quoted(finding: Finding) -> Iterator[Quoted]:
    line = Line(text=finding["quote"], context=finding["context"])
    if source := finding["source"]:
        line |= {"row": finding["row"]} if "row" in finding else {}
        yield Quoted(line=line, source=source, remembered=day_found(finding))
