"""The tables that code adds to an answer, whoever writes its text."""

from collections.abc import Mapping, Sequence

from research_core.answer.wording import wording
from research_core.document.queries import evidence_for, findings_by_id, questions_by_id
from research_core.document.query_results import cited_table, is_table
from research_core.document.records import Document, Finding, Question
from research_core.document.tables import CitedTable, FieldTable
from research_core.each.showing import cite_rows, rows_behind, shown
from research_core.each.tables import table_coverage


def tables_for(document: Document, asked: Sequence[str], language: str) -> list[CitedTable]:
    """The results of queries, then the tables that were filled in from the files.

    In a report each stands in its question's section, and what the prose says as well is left out:
    themes, and a result of one row.
    """
    questions, findings = questions_by_id(document), findings_by_id(document)
    filled = [*filter(None, map(document.get("field_tables", {}).get, asked))]
    tables = []
    for question in (questions[id_] for id_ in asked if questions[id_]["kind"] == "calculation"):
        for finding in map(findings.__getitem__, evidence_for(document, [question["id"]])):
            query = finding.get("query")
            if query and (len(query["rows"]) > 1 or "section" not in question):
                result = _result(document, finding, filled, wording(language))
                tables += [_placed(result, question)] if result else []
    for table in filled:
        question, read = questions[table["question"]], table_coverage(table)
        cited = shown(document, table, wording(language))
        is_worded = table["kind"] == "notes" and "section" in question
        if cited["rows"] and (read["whole"] or read["part"]) and not is_worded:
            tables.append(_placed(cited, question))
    return [table for at, table in enumerate(tables) if not _is_repeated(at, tables)]


def _is_repeated(at: int, tables: list[CitedTable]) -> bool:
    """A follow-up may draw on a table and on the same with more columns. The later one stays."""

    def columns(table: CitedTable) -> set[tuple[str, ...]]:
        texts = ([cell["text"] for cell in row] for row in table["rows"])
        return set(zip(table["columns"], *texts, strict=True))

    own = tables[at]
    rivals = (t for t in tables[at + 1 :] if bool(t["findings"]) == bool(own["findings"]))
    return any(columns(own) <= columns(t) for t in rivals if t["section"] == own["section"])


def _result(
    document: Document, finding: Finding, filled: list[FieldTable], words: Mapping[str, str]
) -> CitedTable | None:
    for table in filled:
        if behind := rows_behind(document, table, finding["query"], words):
            return behind | {"findings": [finding["id"]]}
    if not is_table(finding["query"]):
        return None
    result = cited_table(finding, "")
    for table in filled:
        cite_rows(document, table, result, words)
    return result


def _placed(table: CitedTable, question: Question) -> CitedTable:
    return table | {"title": question["question"], "section": question.get("section", "")}
