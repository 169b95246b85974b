"""A table that fills in as files are read: a card for its heading, and one for each file."""

from research_app.ui.cards import Card, Changes
from research_core.document.records import Document
from research_core.document.tables import FieldRow, FieldTable, FileRows, TableCell
from research_core.each.tables import name_of, unread
from research_core.text.plain import plain_text
from research_services.notices import Values


def changed_rows(before: Document, after: Document) -> Changes:
    """Only the latest table is shown. Earlier ones are in their answers."""
    was, now = _latest(before), _latest(after)
    if was is now and before["findings"] is after["findings"]:
        return {}
    was_gone, gone = _set_aside(before), _set_aside(after)
    same = _unchanged_paths(was, now) if was and now and was_gone == gone else set()
    known, cards = _cards(was, was_gone, same), _cards(now, gone, same)
    changes: Changes = dict.fromkeys(known.keys() - cards.keys())
    return changes | {key: card for key, card in cards.items() if card != known.get(key)}


def arriving_rows(document: Document, values: Values) -> Changes:
    """A file's rows as soon as it is read. Their quotes come when the round is filed."""
    if not (table := _latest(document)):
        return {}
    earlier = next((f["rows"] for f in table["files"] if f["path"] == values["path"]), [])
    kept = earlier[0] if earlier and not table["item"] else {}
    rows = [
        kept | {field: TableCell(text=text, findings=[]) for field, text in row.items()}
        for row in values["rows"]
    ]
    file = FileRows(path=values["path"], version="", rows=rows)
    return {_key(table, file): _file(table, file, set())}


def progress(table: FieldTable) -> str:
    return f"{len(table['files']) - len(unread(table))} of {len(table['files'])} files read"


def _latest(document: Document) -> FieldTable | None:
    return next(reversed(document.get("field_tables", {}).values()), None)


def _set_aside(document: Document) -> set[str]:
    findings = document["findings"] if _latest(document) else []
    return {finding["id"] for finding in findings if finding["status"] != "active"}


def _unchanged_paths(was: FieldTable, now: FieldTable) -> set[str]:
    """A round reads a few of the files, and should not cost a card for each of the others."""
    if (was["question"], was["fields"]) != (now["question"], now["fields"]):
        return set()
    known = {file["path"]: file for file in was["files"]}
    return {file["path"] for file in now["files"] if file == known.get(file["path"])}


def _cards(table: FieldTable | None, gone: set[str], left_out: set[str]) -> dict[str, Card]:
    if not table:
        return {}
    columns = [plain_text(name_of(field)).replace("_", " ") for field in table["fields"]]
    heading = Card(shelf="rows", text=progress(table), columns=["file", *columns])
    wanted = (file for file in table["files"] if file["path"] not in left_out)
    files = {_key(table, file): _file(table, file, gone) for file in wanted}
    return {f"table {table['question']}": heading, **files}


def _key(table: FieldTable, file: FileRows) -> str:
    return f"row {table['question']} {file['path']}"


def _file(table: FieldTable, file: FileRows, gone: set[str]) -> Card:
    rows = [[_cell(row, field, gone) for field in table["fields"]] for row in file["rows"]]
    return Card(shelf="rows", text=plain_text(file["path"]), rows=rows or [[("none", "")]])


def _cell(row: FieldRow, field: str, gone: set[str]) -> tuple[str, str]:
    """Its text, and the findings behind it."""
    if not (cell := row.get(field)) or gone.intersection(cell["findings"]):
        return "…", ""
    text = plain_text(cell["text"]) or cell.get("gap", "").replace("_", " ")
    return text, ",".join(cell["findings"])
