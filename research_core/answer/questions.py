"""The document's questions as an answer speaks of them."""

import re
from collections.abc import Sequence

from research_core.document.conclusion import Conclusion
from research_core.document.contents import (
    answers,
    evidence_for,
    findings_by_id,
    open_by_id,
    questions_by_id,
)
from research_core.document.questions import PLACEHOLDER
from research_core.document.records import Document
from research_core.text.plain import plain_text

MOST_NAMED = 3  # questions, items or sources in one line


class Questions:
    def __init__(self, conclusion: Conclusion, document: Document) -> None:
        self.conclusion, self.document = conclusion, document
        self.all = questions_by_id(document)
        self.findings = findings_by_id(document)
        self.open = open_by_id(document)
        self.complete = {q["id"]: q for q in document["closed_questions_complete"]}
        self.partial = {q["id"]: q for q in document["closed_questions_partial"]}
        self.answers = answers(document)
        self.asked = {
            id_: question
            for id_ in conclusion["questions"]
            if (question := self.all.get(id_)) and not question.get("parked")
        }
        self.evidence = evidence_for(document, self.asked)

    def name(self, id_: str) -> str:
        """The question, with an ellipsis for each answer that it still waits for."""

        def known(placeholder: re.Match[str]) -> str:
            items = self.answers.get(placeholder["id"].upper(), [])
            return a_few([item["value"] for item in items], " / ") or "…"

        return plain_text(PLACEHOLDER.sub(known, self.all[id_]["question"]))


def a_few(names: Sequence[str], separator: str) -> str:
    return separator.join(names if len(names) <= MOST_NAMED else [*names[:MOST_NAMED], "…"])
