"""The tables that code adds to an answer, whoever writes its text."""

from collections.abc import Iterable, Mapping, Sequence

from research_core.answer.wording import wording
from research_core.document.contents import evidence_for, findings_by_id, questions_by_id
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
    return [table for at, table in enumerate(tables) if not _is_repeated(table, tables[at + 1 :])]


def without_copies(tables: Sequence[CitedTable]) -> list[CitedTable]:
    """A query that gives back a filled table under other headers is not shown beside it."""
    filled = [table for table in tables if not table["findings"]]
    return [t for t in tables if not (t["findings"] and _lies_in(t, filled, by_header=False))]


def _is_repeated(table: CitedTable, later: Sequence[CitedTable]) -> bool:
    """A follow-up may draw on a table and on the same with more columns. The later one stays."""
    alike = (t for t in later if bool(t["findings"]) == bool(table["findings"]))
    return _lies_in(table, (t for t in alike if t["section"] == table["section"]), by_header=True)


def _lies_in(table: CitedTable, others: Iterable[CitedTable], *, by_header: bool) -> bool:
    """Whether one of the others has all its columns, whole and in order."""

    def columns(of: CitedTable) -> set[tuple[str, ...]]:
        rows = [[cell["text"] for cell in row] for row in of["rows"]]
        return set(zip(*([of["columns"], *rows] if by_header else rows), strict=True))

    return any(columns(table) <= columns(other) for other in others)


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
