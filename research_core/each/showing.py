"""A question's table as an answer shows it, and as a query sees it."""

import re
from collections.abc import Collection, Mapping

from research_core.document.contents import active_ids
from research_core.document.query_results import is_table
from research_core.document.records import Document
from research_core.document.tables import CitedTable, FieldRow, FieldTable, TableCell
from research_core.each.tables import CHANGE_FIELDS, ISO_DATE, cells_of, column_of, name_of
from research_core.tracing.evidence import Query

MOST_NAMED = 25  # of a theme's files
LONGEST_SHORT_ANSWER = 400  # characters
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,11})(?:\.\d?[1-9])?")

CellRows = list[list[TableCell]]


def shown(document: Document, table: FieldTable, words: Mapping[str, str]) -> CitedTable:
    """With no title. Notes are the writer's to word, so only their themes make a table."""
    if table["kind"] == "notes":
        columns, rows = [words["theme"], words["files"], words["file"]], _themes(document, table)
    elif table["kind"] == "changes":
        columns = [words[field] for field in CHANGE_FIELDS]
        rows = [[_dashed(cell) for cell in row[1:]] for row in _rows(document, table)]
        if rows and all(not row[1]["findings"] for row in rows):  # no model explained them
            columns, rows = [columns[0], *columns[2:]], [[row[0], *row[2:]] for row in rows]
    else:
        return _of_fields(table, _rows(document, table), words)
    return CitedTable(title="", columns=columns, rows=rows, findings=[])


def rows_behind(
    document: Document, table: FieldTable, query: Query, words: Mapping[str, str]
) -> CitedTable | None:
    """The rows that a query only names or counts, so that one can see why each was taken."""
    names = [use["name"] for use in query["tables"] if "finding" not in use]  # else a file's
    is_own = names == [table["question"].lower()] and len(query["tables"]) == 1
    if not is_own or table["kind"] != "fields":
        return None
    (use,), rows = query["tables"], queried(document, table)[1]
    if query["columns"] == ["file"] and not table["item"]:
        by_path = {row[0]["text"]: row for row in rows}
        chosen = [by_path[path] for (path,) in query["rows"] if path in by_path]
        return _of_fields(table, chosen, words) if 0 < len(chosen) == len(query["rows"]) else None
    if is_table(query) or not 0 < use["counted"] < len(rows):
        return None
    counted = set(use.get("numbers", ()))
    chosen = [row for number, row in enumerate(rows, 1) if number in counted]
    return _of_fields(table, chosen, words) if chosen else None


def _of_fields(table: FieldTable, rows: CellRows, words: Mapping[str, str]) -> CitedTable:
    columns = [words["file"], *map(_heading, table["fields"])]
    if table["item"]:  # the items matter, and their file comes last
        columns, rows = [*columns[1:], columns[0]], _by_date([[*r[1:], r[0]] for r in rows])
    return CitedTable(title="", columns=columns, rows=rows, findings=[])


def short_answer_of(table: FieldTable, words: Mapping[str, str]) -> str:
    """A short list, or that nothing has changed. Any other table is its own answer."""
    if table["kind"] == "changes" and not any(file["rows"] for file in table["files"]):
        return words["unchanged"]
    is_list = table["kind"] == "fields" and table["item"] and len(table["fields"]) == 1
    values = "; ".join(dict.fromkeys(cell["text"] for cell in cells_of(table) if cell["text"]))
    return values if is_list and len(values) <= LONGEST_SHORT_ANSWER else ""


def files_named(query: Query, words: Mapping[str, str]) -> str | None:
    """The short answer of a result whose rows are files: the chosen ones, or else how many.

    None for any other result, which keeps its own short answer.
    """
    is_of_files = "file" in query["columns"] and all("finding" not in u for u in query["tables"])
    if not is_of_files or len(query["rows"]) < 2:
        return None
    at = query["columns"].index("file")
    if len(paths := {row[at] for row in query["rows"]}) < len(query["rows"]):  # its rows are items
        return None
    if len(query["columns"]) > 1 and all(use["rows"] == len(paths) for use in query["tables"]):
        return ""  # it chooses none, so its values are the answer, and the table has them
    named = "; ".join(row[0] or row[at] for row in query["rows"])
    return named if len(named) <= LONGEST_SHORT_ANSWER else f"{words['files']}: {len(paths)}"


def queried(document: Document, table: FieldTable) -> tuple[list[str], CellRows]:
    """The columns' names, and the rows of the files that were read."""
    rows = _rows(document, table)
    read = [row for row in rows if any(cell.get("gap") != "not_read" for cell in row[1:])]
    return ["file", *map(column_of, table["fields"])], read


def cite_rows(
    document: Document, table: FieldTable, result: CitedTable, words: Mapping[str, str]
) -> None:
    """A query's result shows the table's fields as the table does, and with their quotes."""
    headings = {column_of(field): _heading(field) for field in table["fields"]}
    for at, column in enumerate(result["columns"]):
        for cell in (row[at] for row in result["rows"] if column in headings):
            if not cell["text"]:
                cell["gap"] = "not_stated"
    are_fields = [column in headings for column in result["columns"]]
    headings["file"] = words["file"]
    result["columns"] = [headings.get(column, column) for column in result["columns"]]
    quoted: dict[str, dict[str, list[str]]] = {}
    for path, *cells in _rows(document, table):
        quoted.setdefault(path["text"], {}).update({c["text"]: c["findings"] for c in cells})
    for row in result["rows"]:
        if file := next((cell for cell in row if cell["text"] in quoted), None):
            own = quoted[file["text"]]
            for cell, is_field in zip(row, are_fields, strict=True):
                cell["text"] = _with_remark(cell["text"], own) if is_field else cell["text"]
                cell["findings"] = own.get(cell["text"], []) or cell["findings"]
            if not any(cell["findings"] for cell in row):
                file["findings"] = [cited for findings in own.values() for cited in findings]


def _with_remark(text: str, written: Collection[str]) -> str:
    """A query gives back "3 years (if it is not sold)" as its number alone."""
    whole = [each for each in written if each.partition(" (")[0] == text]
    return whole[0] if len(whole) == 1 else text


def _rows(document: Document, table: FieldTable) -> CellRows:
    citable = active_ids(document)

    rows = [row for file in table["files"] for row in file["rows"]]
    # A bare year among dates is no number.
    worded = {
        f for r in rows for f in r if r[f]["text"] and not _PLAIN_NUMBER.fullmatch(r[f]["text"])
    }

    def current(row: FieldRow, field: str) -> TableCell:
        cell = row.get(field)
        if not cell or not citable.issuperset(cell["findings"]):
            return TableCell(text="", findings=[], gap="not_read")
        is_number = cell["text"] and field not in worded and table["kind"] == "fields"
        return cell | {"number": float(cell["text"])} if is_number else cell

    return [
        [_plain(file["path"]), *(current(row, field) for field in table["fields"])]
        for file in table["files"]
        for row in file["rows"]
    ]


def _by_date(rows: CellRows) -> CellRows:
    """A timeline is in the order of its first column of dates, with what has none at the end."""
    for at in range(len(rows[0]) - 1 if rows else 0):
        stated = [row[at]["text"] for row in rows if row[at]["text"]]
        if 2 * sum(bool(ISO_DATE.fullmatch(text)) for text in stated) > len(stated):
            return sorted(rows, key=lambda r: (not ISO_DATE.match(r[at]["text"]), r[at]["text"]))
    return rows


def _themes(document: Document, table: FieldTable) -> CellRows:
    """The most widespread first. A theme's count is of the files that have a note on it."""
    path_of = {
        cited: path["text"] for path, note in _rows(document, table) for cited in note["findings"]
    }
    rows = []
    for theme in table.get("themes", []):
        cited = [note for note in theme["findings"] if note in path_of]
        if first_in := {path_of[note]: note for note in reversed(cited)}:
            count = TableCell(text=str(len(first_in)), findings=[], number=len(first_in))
            paths = sorted(first_in)[:MOST_NAMED]
            named = ", ".join(paths) + (", …" if len(first_in) > MOST_NAMED else "")
            files = TableCell(text=named, findings=[first_in[path] for path in paths])
            rows.append([_plain(theme["name"]), count, files])
    return sorted(rows, key=lambda row: -row[1]["number"])


def _heading(field: str) -> str:
    name = name_of(field).replace("_", " ")
    return name[:1].upper() + name[1:]


def _dashed(cell: TableCell) -> TableCell:
    return _plain("–") if cell.get("gap") == "not_stated" else cell


def _plain(text: str) -> TableCell:
    return TableCell(text=text, findings=[])
