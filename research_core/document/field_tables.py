"""What going through files leaves in the document: a table whose cells cite findings."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from research_core.document.cited_tables import TableCell

FieldRow = dict[str, TableCell]  # by field; one that is missing has yet to be read


class FileRows(TypedDict):
    path: str
    version: str
    rows: list[FieldRow]  # one empty row until it is read; none if it holds no item


class Theme(TypedDict):
    name: str
    findings: list[str]  # the notes that are about it


class FieldTable(TypedDict):
    question: str
    turn: int
    kind: Literal["fields", "notes", "changes"]
    item: str  # what a row stands for, such as "event"; empty for one row a file
    fields: list[str]  # each "name", or "name: what to take"
    files: list[FileRows]
    themes: NotRequired[list[Theme]]
