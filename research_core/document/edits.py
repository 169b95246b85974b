"""Drafting operations on a copy of the document, so that refusals are known before filing."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from research_core.document.conclusion import DroppedClaim, objections_to
from research_core.document.contents import (
    active_findings,
    answers,
    complete_ids,
    current_turn,
    findings_by_id,
    grounds,
    lineage,
    new_finding,
    next_finding_id,
    next_question_id,
    now,
    open_by_id,
    questions_by_id,
    quoted_finding,
    weakest_confidence,
)
from research_core.document.lone_changes import absences
from research_core.document.operations import apply, refusal
from research_core.document.questions import (
    fill,
    listed,
    query_of,
    references,
    search_of,
    with_method,
)
from research_core.document.records import (
    Closing,
    Confidence,
    Covered,
    Document,
    Finding,
    FindingKind,
    Item,
    Method,
    Operation,
    Question,
    QuestionKind,
    UnhelpfulSearch,
)
from research_core.document.rules import statement_faults
from research_core.document.wording import in_context, own_words
from research_core.pages import Citation, Line
from research_core.quantities.figures import figures_in
from research_core.tracing.evidence import Calculation, Query
from research_core.tracing.verdicts import Assertion, Verdicts

RESTS_ON_PARTIAL = "It rests on an earlier question that was not answered in full."
UNSETTLED = "The sources disagree."


@dataclass
class Edits:
    """Code gives the ids and copies the quotes. Only operations that pass the rules are kept."""

    document: Document
    operations: list[Operation] = field(default_factory=list)
    refused: list[DroppedClaim] = field(default_factory=list)
    verdicts: Verdicts = field(default_factory=Verdicts)

    def objections(self) -> list[str]:
        return objections_to(self.refused)

    def refuse(self, text: str, reason: str) -> None:
        self.refused.append(DroppedClaim(text=text, reason=reason))

    def add(self, operation: Operation, text: str = "") -> bool:
        if reason := refusal(self.document, operation):
            self.refuse(text, reason)
            return False
        self.operations.append(operation)
        self.document = apply(self.document, operation)
        return True

    def remark(self, text: str, cited: Sequence[str] = (), given: Sequence[str] = ()) -> str:
        """A note on the research, or nothing if refused. It may repeat what was asked."""
        return self.traced(text, cited, [*self.document["requests"][-1:], *given])

    def traced(self, text: str, cited: Sequence[str], given: Sequence[str] = ()) -> str:
        """The text if its figures are in the cited findings, else nothing."""
        if faults := statement_faults(self.document, text, cited, given):
            self.refuse(text, " ".join(faults))
            return ""
        return text.strip()

    def claim(self, text: str, cited: Sequence[str], answering: str = "") -> str:
        """The text if it is traced and the claim check finds that it follows, else nothing."""
        if not (text := self.traced(text, cited)):
            return ""
        if text in map(own_words, grounds(self.document, cited)):
            return text
        notes = absences(self.document)
        evidence = (
            f"{shown} {notes.get(finding['id'], '')}".rstrip()
            for finding in lineage(findings_by_id(self.document), cited)
            if (shown := in_context(finding))
        )
        assertion = Assertion(text, tuple(dict.fromkeys(evidence)), answering)
        if fault := self.verdicts.fault(assertion):
            self.refuse(text, fault)
        return "" if fault else text

    def quote(
        self, line: Line, source: Citation, question_id: str | None, confidence: Confidence
    ) -> str | None:
        """File a quoted finding and give its id. One already filed, or merged, is used again."""
        quoted = line["text"], line["context"], source
        for known in active_findings(self.document):
            own = grounds(self.document, [known["id"]]) if known["kind"] == "merged" else [known]
            if any((f["quote"], f["context"], f["source"]) == quoted for f in own):
                if question_id and question_id not in known["related_questions"]:
                    self.add({"op": "add_evidence", "id": question_id, "finding": known["id"]})
                return known["id"]
        related = [question_id] if question_id else []
        finding = quoted_finding(line, source)
        return self.file(finding | {"confidence": confidence, "related_questions": related})

    def calculate(self, content: str, calculation: Calculation, question_id: str) -> str | None:
        inputs = list(dict.fromkeys(point["finding"] for point in calculation["points"]))
        finding = self._derived("calculated", content, inputs, [question_id])
        return self.file(finding | {"calculation": calculation})

    def query(self, content: str, query: Query, inputs: list[str], question_id: str) -> str | None:
        finding = self._derived("calculated", content, [*dict.fromkeys(inputs)], [question_id])
        return self.file(finding | {"query": query})

    def merge(self, inputs: list[str]) -> str | None:
        """It is worded as the input with the fewest figures, all of which the others must state."""
        findings = findings_by_id(self.document)
        related = [q for f in inputs if f in findings for q in findings[f]["related_questions"]]
        wordings = [own_words(finding) for finding in grounds(self.document, inputs)]
        content = min(wordings, key=_figure_count, default=" ".join(inputs))
        return self.file(self._derived("merged", content, inputs, list(dict.fromkeys(related))))

    def file(self, finding: Finding) -> str | None:
        finding = finding | {"id": next_finding_id(self.document), "timestamp": now()}
        filed = self.add({"op": "add_finding", "finding": finding}, finding["content"])
        return finding["id"] if filed else None

    def draft_question(
        self, template: str, kind: QuestionKind, section: str = "", method: Method | None = None
    ) -> Question:
        question = Question(
            id=next_question_id(self.document),
            question=fill(template, answers(self.document), kind),
            template=template,
            kind=kind,
            depends_on=references(template),
            turn=current_turn(self.document),
        )
        question = with_method(question, method or {})
        return question | {"section": section} if section else question

    def ask(self, question: Question) -> str | None:
        added = self.add({"op": "add_question", "question": question}, question["question"])
        return question["id"] if added else None

    def revise(self, question: Question) -> bool:
        return self.add({"op": "revise_question", "question": question}, query_of(question))

    def take_up(self, question: Question, kind: QuestionKind) -> None:
        """A question that the document already has is wanted again, as a question of this kind."""
        turn = current_turn(self.document)
        if question["id"] in open_by_id(self.document):
            if question["turn"] != turn or question.get("parked"):
                self.revise(question | {"turn": turn, "parked": False, "attempts": 0})
            return
        outdated = kind == "latest" or question["turn"] < self.document.get("fresh_since", 0)
        if question["turn"] != turn and (outdated or "limitations" in question):
            self.add({"op": "reopen", "id": question["id"], "reason": "It was asked again."})

    def close(
        self,
        question_id: str,
        items: list[Item],
        evidence: list[str],
        limitations: Sequence[str] = (),
        method: str = "",
        coverage: Covered | None = None,
        answer: str = "",
    ) -> bool:
        """Close complete, or partial when it has limitations or rests on something partial."""
        answer = answer or listed(items)
        confidence = weakest_confidence(self.document, evidence)
        if not limitations and self._rests_on_partial(question_id):
            limitations = [RESTS_ON_PARTIAL]
        closure = Closing(
            id=question_id,
            answer=answer,
            items=items,
            evidence=evidence,
            confidence="medium" if limitations and confidence == "high" else confidence,
            timestamp=now(),
        )
        if coverage:
            closure["coverage"] = coverage
        if not limitations:
            return self.add({"op": "close_complete", **closure}, answer)
        return self.add(
            {"op": "close_partial", **closure, "limitations": [*limitations], "method": method},
            answer or " ".join(limitations),
        )

    def log_unhelpful(
        self,
        question_id: str,
        source: str,
        reason: str,
        partial_info: str = "",
        followups: Sequence[str] = (),
        coverage: Covered | None = None,
    ) -> None:
        question = questions_by_id(self.document)[question_id]
        search = UnhelpfulSearch(
            query=query_of(question),
            searched=search_of(question, answers(self.document)),
            source=source,
            reason=reason,
            partial_info=partial_info,
            potential_followups=list(followups),
            related_questions=[question_id],
            turn=current_turn(self.document),
            timestamp=now(),
        )
        if coverage:
            search["coverage"] = coverage
        self.add({"op": "log_unhelpful", "search": search})

    def _rests_on_partial(self, question_id: str) -> bool:
        question = open_by_id(self.document).get(question_id)
        complete = complete_ids(self.document)
        return question is not None and not complete.issuperset(question["depends_on"])

    def _derived(
        self, kind: FindingKind, content: str, inputs: list[str], related: list[str]
    ) -> Finding:
        confidence = weakest_confidence(self.document, inputs)
        finding = new_finding(kind, content, inputs)
        return finding | {"confidence": confidence, "related_questions": related}


def _figure_count(text: str) -> tuple[bool, int]:
    """One without any comes last, or a merge would hide that the others' figures differ."""
    count = len(figures_in(text))
    return not count, count


def plain_items(values: Sequence[str]) -> list[Item]:
    return [Item(key=[], value=value) for value in map(str.strip, values) if value]
