"""Turns finished queries into edits: a finding for each table and the result, and a closure."""

import re
from collections.abc import Iterable

from research_core.analysis.pad import QueryWork, TableSource
from research_core.document.agenda import CALCULATION_ATTEMPTS
from research_core.document.contents import (
    active_ids,
    evidence_for,
    findings_by_id,
    open_by_id,
    rejected_quotes,
)
from research_core.document.edits import Edits
from research_core.document.query_results import answer_of, content_of, items_of
from research_core.document.questions import references
from research_core.document.records import Covered, Document, Finding, Question
from research_core.pages.tables import is_row
from research_core.tracing.evidence import Query

FOUND_NOTHING = "The query did not find all it sought; the table may word it another way."
FIRST_ROWS = "The whole result has too many rows, so only some are given."
ORDER_ASSUMED = "The table leaves the order of day and month open, and the query assumes one."


def rows_read_in_part(document: Document, question: Question) -> dict[str, list[Finding]]:
    """The table rows behind each partial answer that a calculation rests on, by question."""
    findings = findings_by_id(document)
    rows = {
        partial["id"]: [findings[f] for f in partial["available_evidence"]]
        for partial in document["closed_questions_partial"]
        if partial["id"] in question["depends_on"]
    }
    return {
        asked: found
        for asked, found in rows.items()
        if found and all(is_row(finding["quote"]) and finding["source"] for finding in found)
    }


def rejection(document: Document, statement: str, sources: Iterable[TableSource]) -> str:
    """Why the user's earlier edits rule this result out, if they do."""
    for table in sources:
        if (table["header"]["text"], table["source"]["address"]) in rejected_quotes(document):
            return f"The user rejected the table in {table['source']['title']}."
    active = active_ids(document)
    for finding in document["findings"]:
        is_rejected = finding["status"] == "withdrawn" and active.issuperset(finding["inputs"])
        if is_rejected and finding.get("query", {}).get("statement") == statement:
            return "The user rejected the result of this statement."
    return ""


def in_public(work: QueryWork) -> str:
    """Its faults, without a figure that only the model has given."""
    typed = set(re.findall(r"\d[\d,.]*\d", work["statement"]))
    text = " ".join(work["faults"])
    return re.sub(r"\d[\d,.]*\d", lambda number: "…" if number[0] in typed else number[0], text)


def file_query(edits: Edits, asked: str, work: QueryWork) -> bool:
    """Returns whether the question was closed. If not, it has used up an attempt."""
    question = open_by_id(edits.document)[asked]
    if not work["statement"]:  # it is left to formulas
        edits.revise(question | {"attempts": question.get("attempts", 0) + 1})
        return False
    if (query := work["query"]) and _close(edits, _as_queried(edits, question, work), work, query):
        return True
    edits.revise(open_by_id(edits.document)[asked] | {"attempts": CALCULATION_ATTEMPTS})
    edits.log_unhelpful(asked, "tables", f"The query failed. {in_public(work)}")
    return False


def _as_queried(edits: Edits, question: Question, work: QueryWork) -> Question:
    """A query of the whole table makes up for the look-up that read a part of it."""
    used = references(work["statement"])
    queried = {table["source"]["address"] for table in work["sources"]}
    replaced = [
        asked
        for asked, rows in rows_read_in_part(edits.document, question).items()
        if asked not in used
        and all(f["source"] and f["source"]["address"] in queried for f in rows)
    ]
    needs = [
        asked for asked in dict.fromkeys([*question["depends_on"], *used]) if asked not in replaced
    ]
    revised = question | {"formula": work["statement"], "depends_on": needs}
    if replaced:
        revised["template"] = revised["question"] = edits.document["requests"][-1].replace("{", "(")
    if revised != question:
        edits.revise(revised)
    for asked in replaced:
        edits.add({"op": "reopen", "id": asked, "reason": "Its table was queried whole."})
        edits.revise(open_by_id(edits.document)[asked] | {"parked": True})
    return revised


def _close(edits: Edits, question: Question, work: QueryWork, query: Query) -> bool:
    tables = {
        t["name"]: edits.quote(t["header"], t["source"], None, "high") for t in work["sources"]
    }
    uses = [u | {"finding": f} if (f := tables.get(u["name"])) else u for u in query["tables"]]
    query = query | {"tables": uses}
    inputs = [
        *filter(None, tables.values()),
        *evidence_for(edits.document, references(work["statement"])),
    ]
    if not (filed := edits.query(content_of(query), query, inputs, question["id"])):
        return False
    paths = sorted({table["path"] for table in work["sources"]} - {""})
    coverage = Covered(scope=len(paths), whole=paths, part=[]) if paths else None
    return edits.close(
        question["id"],
        items_of(query),
        [filed],
        work["limitations"],
        coverage=coverage,
        answer=answer_of(query),
    )
