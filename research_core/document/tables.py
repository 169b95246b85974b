"""The tables of the document and of an answer. Each cell names the findings behind it."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

# The source was read and does not say; or nobody has looked.
Gap = Literal["not_stated", "not_read"]


class TableCell(TypedDict):
    text: str
    findings: list[str]
    number: NotRequired[float]  # what the text says, for charts and spreadsheets
    gap: NotRequired[Gap]  # why it has no text
    is_part: NotRequired[bool]  # its file may say more: some of it, or of a reply, was lost


class CitedTable(TypedDict):
    title: str
    columns: list[str]
    rows: list[list[TableCell]]
    findings: list[str]  # behind the table as a whole, such as the query that gave it
    section: NotRequired[str]  # its heading in a report


class ResultTable(TypedDict):
    """A table as programs get it. A cell that is not stated is null, unlike one "not read"."""

    title: str
    columns: list[str]
    rows: list[list[str | int | float | None]]
    sources: list[list[str]]  # for each row


FieldRow = dict[str, TableCell]  # by field; one that is missing has yet to be read


class FileRows(TypedDict):
    path: str
    version: str
    rows: list[FieldRow]  # one empty row until it is read; none if it holds no item


class Theme(TypedDict):
    name: str
    findings: list[str]  # the notes that are about it


class FieldTable(TypedDict):
    """What going through files leaves in the document."""

    question: str
    turn: int
    kind: Literal["fields", "notes", "changes"]
    item: str  # what a row stands for, such as "event"; empty for one row a file
    fields: list[str]  # each "name", or "name: what to take"
    files: list[FileRows]
    themes: NotRequired[list[Theme]]
    part: NotRequired[str]  # of two files, if only that is compared
