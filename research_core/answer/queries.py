"""How a query is shown among an answer's calculations."""

from collections.abc import Mapping

from research_core.answer.parts import Quote, Statement, Working
from research_core.document.query_results import answer_of
from research_core.text.plain import plain_text
from research_core.tracing.evidence import Query, TableUse

ROWS_NAMED = 3


def query_working(
    label: str, query: Query, sources: Mapping[str, Statement], words: Mapping[str, str]
) -> Working:
    """`sources` name each table's file, and cite it."""
    inputs = {}
    for use in query["tables"]:
        source = sources.get(use["name"], Statement(""))
        counts = {"counted": f"{use['counted']:,}", "rows": f"{use['rows']:,}"}
        facts = [source.text, words["rows_counted"].format(**counts, version=use["version"])]
        inputs[plain_text(use["name"])] = Statement(" · ".join(filter(None, facts)), source.marks)
    is_one_row = len(query["rows"]) == 1 and len(query["columns"]) > 1
    title = words["query"] if is_one_row else ", ".join(query["columns"])
    title, shown, statement = map(
        plain_text, (title, answer_of(query, ROWS_NAMED), query["statement"])
    )
    samples = [_sample(use, words) for use in query["tables"] if use["sample"]]
    return Working(label, title, shown, statement, inputs, samples)


def _sample(use: TableUse, words: Mapping[str, str]) -> Quote:
    header, *rows = (tuple(map(plain_text, row)) for row in [["#", *use["header"]], *use["sample"]])
    return Quote("", words["sample"].format(table=plain_text(use["name"])), (header,), tuple(rows))
