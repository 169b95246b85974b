"""Filing a finding, attaching it to a question, and withdrawing it."""

from collections.abc import Iterable
from typing import Literal

from research_core.document.contents import (
    evidence_by_question,
    findings_by_id,
    grounds,
    quoted_roots,
    rejected_quotes,
    weakest_confidence,
)
from research_core.document.records import AddEvidence, AddFinding, Document, Finding, Withdraw
from research_core.document.reopening import without_lost_evidence
from research_core.document.rules import Kind, Reasons, statement_faults, uncitable, unknown
from research_core.document.wording import in_context
from research_core.quantities.periods import years_in
from research_core.tracing import untraced


class AddFindingKind(Kind[AddFinding]):
    route = "add finding"

    def check(self, document: Document) -> Reasons:
        finding = self.operation["finding"]
        if finding["id"] in findings_by_id(document):
            yield f"{finding['id']} is taken."
        if not finding["content"].strip():
            yield "A finding must say something."
        yield from unknown(document, finding["related_questions"])
        yield from uncitable(document, finding["inputs"])
        if finding["kind"] == "quoted":
            if not finding["quote"] or not finding["source"]:
                yield "A finding needs a quote and its source."
            elif (finding["quote"], finding["source"]["address"]) in rejected_quotes(document):
                yield "The user rejected that quote."
        elif not finding["inputs"] and not _queries_a_filled_table(document, finding):
            yield f"A {finding['kind']} finding needs inputs."
        elif finding["confidence"] != weakest_confidence(document, finding["inputs"]):
            yield f"A {finding['kind']} finding takes its weakest input's confidence."
        if "query" in finding:  # code has worded it, and its constants were checked before it ran
            return
        if finding["kind"] != "merged":
            # A result is named after the years of its figures, which only their quotes may hold.
            roots = quoted_roots(document, finding["inputs"])
            years = [str(year) for root in roots for year in years_in(in_context(root))]
            yield from untraced(finding["content"], [finding], [*document["requests"][-1:], *years])
            return
        if len(set(finding["inputs"])) < 2:
            yield "Merging takes two findings or more."
        if any(set(c["findings"]) & set(finding["inputs"]) for c in document["conflicts"]):
            yield "A finding in a conflict cannot be merged."
        for merged in finding["inputs"]:  # it will be cited for each of the figures
            if statement_faults(document, finding["content"], [merged]):
                yield f"{merged} does not state the same figures, so it cannot be merged."

    def apply(self, document: Document) -> Document:
        added = self.operation["finding"]
        document = document | {"findings": [*document["findings"], added]}
        if added["kind"] != "merged":
            return document
        merged = set(added["inputs"])
        evidence = {
            asked: [added["id"] if finding in merged else finding for finding in cited]
            for asked, cited in evidence_by_question(document).items()
        }
        findings = document["findings"]
        return _with_evidence(document, evidence) | {
            "findings": [f | {"status": "superseded"} if f["id"] in merged else f for f in findings]
        }

    def describe(self) -> str:
        finding = self.operation["finding"]
        named, content = finding["id"], finding["content"]
        if "remembered" in finding:
            return f"Remembered {named} from {finding['remembered']}: {content}"
        if finding["kind"] == "merged":
            return f"Merged {', '.join(finding['inputs'])} into {named}: {content}"
        return f"Filed {named}: {content}"


class AddEvidenceKind(Kind[AddEvidence]):
    route = "add finding"

    def check(self, document: Document) -> Reasons:
        yield from unknown(document, [self.operation["id"]])
        yield from uncitable(document, [self.operation["finding"]])

    def apply(self, document: Document) -> Document:
        asked, added = self.operation["id"], self.operation["finding"]
        evidence = evidence_by_question(document)
        evidence[asked] = [*evidence.get(asked, []), added]
        return _with_evidence(document, evidence) | {
            "findings": [
                f | {"related_questions": _unique([*f["related_questions"], asked])}
                if f["id"] == added
                else f
                for f in document["findings"]
            ]
        }

    def describe(self) -> str:
        return f"Attached {self.operation['finding']} to {self.operation['id']} as evidence."


class WithdrawKind(Kind[Withdraw]):
    route = "reflect"

    def check(self, document: Document) -> Reasons:
        named = self.operation["finding"]
        if not (finding := findings_by_id(document).get(named)):
            yield f"There is no finding {named}."
        elif finding["status"] == "withdrawn":
            yield f"{named} is already withdrawn."

    def apply(self, document: Document) -> Document:
        named, findings = self.operation["finding"], document["findings"]
        status: Literal["superseded", "withdrawn"]
        status = "superseded" if self.operation.get("outdated") else "withdrawn"
        quotes = [(f["quote"], f["source"]) for f in grounds(document, [named]) if f["quote"]]
        gone = {named, *(f["id"] for f in findings if (f["quote"], f["source"]) in quotes)}
        if status == "superseded":
            gone.update(_cells_of_its_file(findings_by_id(document)[named], findings))
        for finding in findings:  # inputs always come before what rests on them
            if gone.intersection(finding["inputs"]):
                gone.add(finding["id"])
        findings = [
            f | {"status": status} if f["id"] in gone and f["status"] != "withdrawn" else f
            for f in findings
        ]
        return without_lost_evidence(document | {"findings": findings}, f"{named} was {status}.")

    def describe(self) -> str:
        return f"Withdrew {self.operation['finding']} and all that rests on it."


def _queries_a_filled_table(document: Document, finding: Finding) -> bool:
    """Files that were read and hold nothing leave no quote, and still count to zero."""
    used = finding["query"]["tables"] if "query" in finding else []
    return any(use["name"].upper() in document.get("field_tables", {}) for use in used)


def _cells_of_its_file(cell: Finding, findings: Iterable[Finding]) -> list[str]:
    def file_of(finding: Finding) -> tuple[str, str] | None:
        source = finding["source"]
        return (source["address"], source["version"]) if source and "in_table" in finding else None

    file = file_of(cell)
    return [finding["id"] for finding in findings if file and file_of(finding) == file]


def _with_evidence(document: Document, evidence: dict[str, list[str]]) -> Document:
    return document | {
        "closed_questions_complete": [
            q | {"evidence": _unique(evidence[q["id"]])}
            for q in document["closed_questions_complete"]
        ],
        "closed_questions_partial": [
            q | {"available_evidence": _unique(evidence[q["id"]])}
            for q in document["closed_questions_partial"]
        ],
    }


def _unique(ids: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(ids))
