"""Opening a question's table, and filing many files' rows at once."""

from collections import Counter

from research_core.document.contents import active_findings, findings_by_id, rejected_quotes
from research_core.document.records import AddRows, Document, SetTable
from research_core.document.rules import Kind, Reasons, not_open
from research_core.document.tables import FieldTable


class SetTableKind(Kind[SetTable]):
    route = "add question"

    def check(self, document: Document) -> Reasons:
        return not_open(document, self.operation["table"]["question"])

    def apply(self, document: Document) -> Document:
        return _with_table(document, self.operation["table"])

    def describe(self) -> str:
        table = self.operation["table"]
        if themes := table.get("themes"):
            return f"Themes of {table['question']}: {'; '.join(t['name'] for t in themes)}."
        return f"Laid out a table for {table['question']}. Files: {len(table['files'])}."


class AddRowsKind(Kind[AddRows]):
    route = "add finding"

    def check(self, document: Document) -> Reasons:
        asked, added = self.operation["id"], self.operation["findings"]
        yield from not_open(document, asked)
        if asked not in document.get("field_tables", {}):
            yield f"{asked} has no table."
        ids = Counter([*findings_by_id(document), *(finding["id"] for finding in added)])
        yield from (f"{named} is taken." for named, uses in ids.items() if uses > 1)
        rejected = rejected_quotes(document)
        if any(f["source"] and (f["quote"], f["source"]["address"]) in rejected for f in added):
            yield "The user rejected that quote."
        citable = {finding["id"] for finding in [*active_findings(document), *added]}
        cells = (c for file in self.operation["files"] for r in file["rows"] for c in r.values())
        if not all(citable.issuperset(cell["findings"]) for cell in cells):
            yield "A cell cites a finding that is not there."

    def apply(self, document: Document) -> Document:
        table = document["field_tables"][self.operation["id"]]
        read = {file["path"]: file for file in self.operation["files"]}
        files = [read.get(file["path"], file) for file in table["files"]]
        findings = [*document["findings"], *self.operation["findings"]]
        return _with_table(document | {"findings": findings}, table | {"files": files})

    def describe(self) -> str:
        asked, files = self.operation["id"], self.operation["files"]
        findings = self.operation["findings"]
        return f"Filed rows for {asked}. Files: {len(files)}, findings: {len(findings)}."


def _with_table(document: Document, table: FieldTable) -> Document:
    return document | {
        "field_tables": document.get("field_tables", {}) | {table["question"]: table}
    }
