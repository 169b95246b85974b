"""Taking an answer from the library instead of searching for it."""

from nodes.run import Run
from research_core.document.agenda import ready_searches
from research_core.document.edits import Edits
from research_core.document.library_entries import Entry
from research_core.document.queries import active_findings
from research_core.document.records import Question


async def adopt_from_library(run: Run) -> Edits:
    edits = Edits(run.document)
    if not (library := run.library):
        return edits
    for question in ready_searches(run.document):
        # Whoever reopens a question wants it looked up again.
        if "reopened" not in question and (entry := await library.answer_to(question)):
            attempt = _adopted(Edits(edits.document), question, entry)
            if not attempt.refused:
                edits = Edits(attempt.document, [*edits.operations, *attempt.operations])
    return edits


def _adopted(edits: Edits, question: Question, entry: Entry) -> Edits:
    known = {(f["quote"], str(f["source"])): f["id"] for f in active_findings(edits.document)}
    filed = [
        known.get((finding["quote"], str(finding["source"])))
        or edits.file(finding | {"related_questions": [question["id"]], "remembered": entry["day"]})
        for finding in entry["findings"]
    ]
    edits.close(question["id"], entry["items"], [finding for finding in filed if finding])
    return edits
