"""A question's table: what it needs read, and what earlier reads have already given it."""

import re
from collections.abc import Iterator, Mapping, Sequence

from research_core.document.contents import active_ids, current_turn
from research_core.document.questions import same_wording_key
from research_core.document.records import Covered, Document, Question
from research_core.document.tables import FieldRow, FieldTable, FileRows, TableCell

ISO_DATE = re.compile(r"\d{4}(?:-\d\d){0,2}")
NOTE = "note"
CHANGE_FIELDS = ["section", "change", "before", "after"]


def name_of(field: str) -> str:
    return re.split(r"[:：(]", field)[0].strip() or field


def column_of(field: str) -> str:
    """What a query calls it."""
    return "_".join(re.findall(r"\w+", name_of(field).lower())) or "value"


def laid_out(
    document: Document, question: Question, versions: Mapping[str, str], *, fresh: bool
) -> FieldTable:
    """The table for these files, with every cell that the document has and can still cite."""
    table = _empty(document, question)
    citable = active_ids(document)
    known: dict[str, list[FieldRow]] = {path: [{}] for path in versions}
    for earlier in _oldest_first(document):
        # A file that could not be read gets another try when it is asked about again.
        retries = earlier["turn"] != table["turn"]
        if _subject(earlier) != _subject(table) or (fresh and retries):
            continue
        for file in earlier["files"]:
            if versions.get(file["path"]) != file["version"]:
                continue
            rows = [_still_good(row, table["fields"], citable, retries) for row in file["rows"]]
            if not table["item"]:
                known[file["path"]][0] |= rows[0]
            elif set(table["fields"]) <= set(earlier["fields"]) and not lacking(table, rows):
                known[file["path"]] = rows
    files = [FileRows(path=path, version=versions[path], rows=known[path]) for path in versions]
    return table | {"files": files}


def lacking(table: FieldTable, rows: Sequence[FieldRow]) -> list[str]:
    """The fields to read. Items of one read cannot be matched with those of another: all, then."""
    fields = [field for field in table["fields"] if any(field not in row for row in rows)]
    return table["fields"] if fields and table["item"] else fields


def unread(table: FieldTable) -> list[FileRows]:
    return [file for file in table["files"] if lacking(table, file["rows"])]


def is_whole(table: FieldTable, file: FileRows) -> bool:
    cells = (cell for row in file["rows"] for cell in row.values())
    return not lacking(table, file["rows"]) and not any(map(is_unsure, cells))


def table_coverage(table: FieldTable) -> Covered:
    whole: list[str] = []
    part: list[str] = []
    for file in table["files"]:
        paths = [file["path"], table["item"]] if table["kind"] == "changes" else [file["path"]]
        if is_whole(table, file):
            (part if "part" in table else whole).extend(paths)
        elif any(cell.get("gap") != "not_read" for row in file["rows"] for cell in row.values()):
            part += paths
    scope = len(table["files"]) + (table["kind"] == "changes")
    return Covered(scope=scope, whole=whole, part=part)


def cells_of(table: FieldTable) -> Iterator[TableCell]:
    return (cell for file in table["files"] for row in file["rows"] for cell in row.values())


def evidence_of(table: FieldTable) -> list[str]:
    return list(dict.fromkeys(cited for cell in cells_of(table) for cited in cell["findings"]))


def _empty(document: Document, question: Question) -> FieldTable:
    table = FieldTable(
        question=question["id"],
        turn=current_turn(document),
        kind="fields",
        item=question.get("part", ""),
        fields=_fields(document, question.get("phrases", [])),
        files=[],
    )
    if question.get("how") == "compare":  # its one file is the new version, and its item the old
        table |= {"kind": "changes", "item": question["where"][0], "fields": CHANGE_FIELDS}
        return table | {"part": question["part"]} if "part" in question else table
    if not table["fields"]:
        return table | {"kind": "notes", "item": question["question"], "fields": [NOTE]}
    return table


def _fields(document: Document, asked: Sequence[str]) -> list[str]:
    """A bare name stands for the field of that name in the latest table that has one."""
    earlier = [field for table in _oldest_first(document) for field in table["fields"]]
    by_name = {column_of(field): field for field in earlier}
    by_wording = {same_wording_key(field): field for field in earlier}
    fields: dict[str, str] = {}
    for field in asked:
        is_bare = name_of(field) == field
        known = (
            by_name.get(column_of(field)) if is_bare else by_wording.get(same_wording_key(field))
        )
        if (known or field) in fields.values() or column_of(field) == "file":
            continue
        if column_of(field) in fields:  # "rent (first year)" and "rent (last year)"
            field = " ".join(re.findall(r"\w+", field))
        fields[column_of(known or field)] = known or field
    return list(fields.values())


def _subject(table: FieldTable) -> tuple[str, str, str]:
    return table["kind"], table["item"], table.get("part", "")


def _oldest_first(document: Document) -> list[FieldTable]:
    return sorted(document.get("field_tables", {}).values(), key=lambda table: table["turn"])


def _still_good(row: FieldRow, fields: list[str], citable: set[str], retries: bool) -> FieldRow:
    return {
        field: cell
        for field, cell in row.items()
        if field in fields
        and citable.issuperset(cell["findings"])
        and not (retries and is_unsure(cell))
    }


def is_unsure(cell: TableCell) -> bool:
    return cell.get("gap") == "not_read" or cell.get("is_part", False)
