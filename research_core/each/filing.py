"""Turns what readers said into cells and findings, and closes the question when all are read."""

from collections.abc import Iterable, Sequence
from itertools import count
from typing import NotRequired

from typing_extensions import TypedDict

from research_core.document.contents import (
    id_number,
    new_finding,
    next_finding_id,
    now,
    quoted_finding,
)
from research_core.document.coverage import PART_OF_SCOPE
from research_core.document.edits import Edits, plain_items
from research_core.document.records import AddRows, Document, Finding
from research_core.document.tables import FieldRow, FieldTable, FileRows, Gap, TableCell
from research_core.each.tables import cells_of, column_of, evidence_of, is_whole, table_coverage
from research_core.pages import Citation, Line

MOST_ITEMS = 100  # that later look-ups can be repeated for


class Quoted(TypedDict):
    line: Line
    source: Citation
    remembered: NotRequired[str]  # the day it was first read, if it came from the library


class Stated(TypedDict):
    """One value of one field. It has passed tracing against its quotes."""

    field: str
    value: str
    quotes: list[Quoted]


class FileRead(TypedDict):
    """All that is kept of a file once it has been read."""

    path: str
    version: str
    fields: list[str]  # that it was read for
    rows: list[list[Stated]]
    unsure: list[str]  # fields of which it may say more: a part or a reply was lost


def rows_of(document: Document, table: FieldTable, reads: Sequence[FileRead]) -> AddRows:
    """One operation for them all, so that steps do not grow with files times fields."""
    filing, files = _Filing(document, table), []
    earlier = {file["path"]: file["rows"] for file in table["files"]}
    for read in reads:
        if table["item"]:
            rows = [filing.row(read, stated, ()) for stated in read["rows"]]
            rows += [filing.row(read, [], read["fields"])] if read["unsure"] else []
        else:
            stated = [value for row in read["rows"] for value in row]
            rows = [earlier[read["path"]][0] | filing.row(read, stated, read["unsure"])]
        files.append(FileRows(path=read["path"], version=read["version"], rows=rows))
    return AddRows(op="add_rows", id=table["question"], files=files, findings=filing.findings)


def close_table(edits: Edits, table: FieldTable) -> None:
    coverage = table_coverage(table)
    limitations = [] if all(is_whole(table, file) for file in table["files"]) else [PART_OF_SCOPE]
    values = list(dict.fromkeys(cell["text"] for cell in cells_of(table) if cell["findings"]))
    is_list = table["kind"] == "fields" and len(table["fields"]) == 1 and len(values) <= MOST_ITEMS
    items = plain_items(values) if is_list else []
    edits.close(
        table["question"], items, evidence_of(table), limitations, "", coverage, _summary(table)
    )


def _summary(table: FieldTable) -> str:
    rows = sum(len(file["rows"]) for file in table["files"])
    if table["kind"] != "fields":
        return f"{table['kind'].capitalize()}: {rows}"
    return f"Table of {', '.join(['file', *map(column_of, table['fields'])])}. Rows: {rows}"


def _finding(quoted: Quoted) -> Finding:
    finding = quoted_finding(quoted["line"], quoted["source"])
    return finding | {"remembered": quoted["remembered"]} if "remembered" in quoted else finding


class _Filing:
    def __init__(self, document: Document, table: FieldTable) -> None:
        self.findings: list[Finding] = []
        self._table = table
        self._numbers = count(id_number(next_finding_id(document)))
        self._timestamp = now()

    def row(self, read: FileRead, stated: list[Stated], unsure: Iterable[str]) -> FieldRow:
        cells = {}
        for field in read["fields"]:
            own = {
                each["value"].casefold(): each for each in stated[::-1] if each["field"] == field
            }
            values = list(own.values())[::-1]
            cited = [self._finding_for(each["quotes"]) for each in values if each["quotes"]]
            cells[field] = TableCell(
                text="; ".join(each["value"] for each in values), findings=cited
            )
            if not values:
                gap: Gap = "not_read" if field in unsure else "not_stated"
                cells[field]["gap"] = gap
            elif field in read["unsure"]:
                cells[field]["is_part"] = True
        return cells

    def _finding_for(self, quotes: list[Quoted]) -> str:
        """Findings hold the file's own words. A value on several lines is merged from theirs."""
        inputs = [self._add(_finding(quoted)) for quoted in quotes]
        if len(inputs) == 1:
            return inputs[0]
        for finding in self.findings[-len(inputs) :]:
            finding["related_questions"] = []  # only the merged one speaks to the question
        content = " … ".join(quoted["line"]["text"] for quoted in quotes)
        return self._add(new_finding("merged", content, inputs))

    def _add(self, finding: Finding) -> str:
        finding |= {"id": f"F{next(self._numbers)}", "timestamp": self._timestamp}
        finding |= {"related_questions": [self._table["question"]], "in_table": True}
        self.findings.append(finding)
        return finding["id"]
