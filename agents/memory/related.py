"""Lines that other questions have found, shown again to a reader whose subject they share."""

from research_core.catalogue import Catalogue
from research_core.document.contents import findings_about, questions_by_id, with_ancestors
from research_core.document.places import FILES, looks_in_files
from research_core.document.records import Document, Finding, Question
from research_core.pages import Line, Passage
from research_core.pages.tables import is_row
from research_core.passages import names_subject
from research_core.text.ranking import relevance

MOST_LINES = 6


def related_lines(
    document: Document, question: Question, catalogue: Catalogue, beside: list[Passage]
) -> list[Passage]:
    """`beside` are lines that are found and not yet filed."""
    files = catalogue.within(question.get("where", [])) if looks_in_files(question) else []
    addresses = {file.address for file in files}
    own = with_ancestors(document, [question["id"]])  # their answers are in its wording already
    siblings = [
        asked
        for asked, other in questions_by_id(document).items()
        if other["turn"] == question["turn"] and asked not in own
    ]
    filed = [_as_passage(f) for f in findings_about(document, siblings) if f["kind"] == "quoted"]
    single = [passage | {"lines": [line]} for passage in beside for line in passage["lines"]]
    in_scope = [
        passage | {"is_part": True}
        for passage in (*filed, *single)
        if (source := passage["source"])["address"] in addresses
        or (source["origin"] != FILES and "where" not in question)
    ]
    scores = relevance(question["question"], [passage["lines"][0]["text"] for passage in in_scope])
    best = sorted(zip(scores, in_scope, strict=True), key=lambda pair: -pair[0])[:MOST_LINES]
    return [p for score, p in best if score and names_subject(question["question"], [p])]


def _as_passage(finding: Finding) -> Passage:
    assert finding["source"]
    line = Line(text=finding["quote"], context=finding["context"])
    if "row" in finding:
        line["row"] = finding["row"]
    header = finding["context"].partition("\n")[2] if is_row(finding["quote"]) else ""
    return Passage(source=finding["source"], header=header, lines=[line])
