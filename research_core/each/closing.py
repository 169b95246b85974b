"""Closing a question once every file of its table has had its turn."""

from research_core.document.coverage import PART_OF_SCOPE
from research_core.document.edits import Edits, plain_items
from research_core.document.field_tables import FieldTable
from research_core.each.tables import cells_of, column_of, evidence_of, table_coverage

MOST_ITEMS = 100  # that later look-ups can be repeated for


def close_table(edits: Edits, table: FieldTable) -> None:
    coverage = table_coverage(table)
    limitations = [PART_OF_SCOPE] if len(coverage["whole"]) < coverage["scope"] else []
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
