"""What the research document holds: its findings and questions, and how they relate."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime

from research_core.document.query_results import as_quotes
from research_core.document.questions import same_wording_key, with_scope
from research_core.document.records import (
    CompleteQuestion,
    Confidence,
    Conflict,
    Document,
    Finding,
    FindingKind,
    Item,
    Method,
    PartialQuestion,
    Question,
    UnhelpfulSearch,
)
from research_core.document.version import FORMAT_VERSION
from research_core.pages import Citation, Line

CONFIDENCE_RANK: dict[Confidence, int] = {"low": 0, "medium": 1, "high": 2}


def empty_document() -> Document:
    return Document(
        format_version=FORMAT_VERSION,
        requests=[],
        findings=[],
        open_questions=[],
        closed_questions_complete=[],
        closed_questions_partial=[],
        unhelpful_searches=[],
        conflicts=[],
        reflections=[],
    )


def new_finding(kind: FindingKind, content: str, inputs: Iterable[str] = ()) -> Finding:
    """Whoever files it gives it an id, a time and its questions."""
    return Finding(
        id="",
        kind=kind,
        content=content,
        quote="",
        context="",
        source=None,
        inputs=list(inputs),
        confidence="high",
        related_questions=[],
        status="active",
        timestamp="",
    )


def quoted_finding(line: Line, source: Citation) -> Finding:
    finding = new_finding("quoted", line["text"])
    finding |= {"quote": line["text"], "context": line["context"], "source": source}
    return finding | {"row": line["row"]} if "row" in line else finding


def the_user(day: str | None) -> Citation:
    """As the source of their own words."""
    return Citation(
        address="", title="Given by the user", locator="", date=day, origin="user", version=""
    )


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def current_turn(document: Document) -> int:
    return len(document["requests"])


def findings_by_id(document: Document) -> dict[str, Finding]:
    return {finding["id"]: finding for finding in document["findings"]}


def active_findings(document: Document) -> list[Finding]:
    return [finding for finding in document["findings"] if finding["status"] == "active"]


def active_ids(document: Document) -> set[str]:
    return {finding["id"] for finding in active_findings(document)}


def rejected_quotes(document: Document) -> set[tuple[str, str]]:
    """Each quote that the user rejected, with its address."""
    return {
        (finding["quote"], source["address"])
        for finding in document["findings"]
        if finding["status"] == "withdrawn" and (source := finding["source"])
    }


def findings_about(document: Document, question_ids: Iterable[str]) -> list[Finding]:
    wanted = set(question_ids)
    return [f for f in active_findings(document) if wanted.intersection(f["related_questions"])]


def complete_ids(document: Document) -> set[str]:
    return {question["id"] for question in document["closed_questions_complete"]}


def closed_questions(document: Document) -> list[CompleteQuestion | PartialQuestion]:
    return [*document["closed_questions_complete"], *document["closed_questions_partial"]]


def questions_by_id(document: Document) -> dict[str, Question]:
    return {q["id"]: q for q in [*closed_questions(document), *document["open_questions"]]}


def open_by_id(document: Document) -> dict[str, Question]:
    return {question["id"]: question for question in document["open_questions"]}


def asked_this_turn(document: Document) -> list[Question]:
    """Those of the turn in hand, open or closed."""
    return [q for q in questions_by_id(document).values() if q["turn"] == current_turn(document)]


def missed_this_turn(document: Document) -> list[UnhelpfulSearch]:
    return [s for s in document["unhelpful_searches"] if s["turn"] == current_turn(document)]


def answers(document: Document) -> dict[str, list[Item]]:
    """The values of every closed question."""
    return {question["id"]: question["items"] for question in closed_questions(document)}


def answer_texts(document: Document) -> dict[str, str]:
    return {q["id"]: q["answer"] for q in document["closed_questions_complete"]} | {
        q["id"]: q["partial_answer"] for q in document["closed_questions_partial"]
    }


def evidence_by_question(document: Document) -> dict[str, list[str]]:
    return {q["id"]: q["evidence"] for q in document["closed_questions_complete"]} | {
        q["id"]: q["available_evidence"] for q in document["closed_questions_partial"]
    }


def evidence_for(document: Document, question_ids: Iterable[str]) -> list[str]:
    evidence = evidence_by_question(document)
    return list(dict.fromkeys(f for asked in question_ids for f in evidence.get(asked, [])))


def conflict_on(document: Document, question_id: str) -> Conflict | None:
    return next((c for c in document["conflicts"] if c["question"] == question_id), None)


def twin_of(document: Document, wording: str, method: Method | None = None) -> Question | None:
    """The question that already asks this of the same files, open or closed."""
    key = same_wording_key(with_scope(wording, method or {}))
    formula = (method or {}).get("formula")
    for question in questions_by_id(document).values():
        if formula and question.get("formula", formula) != formula:
            continue  # a corrected statement is another question
        for known in (question["question"], question["template"]):
            if key == same_wording_key(with_scope(known, question)):
                return question
    return None


def with_ancestors(document: Document, question_ids: Iterable[str]) -> list[str]:
    """These questions and all that they depend on, oldest first."""
    questions = questions_by_id(document)
    seen: set[str] = set()
    waiting = list(question_ids)
    while waiting:
        if (asked := waiting.pop()) in questions and asked not in seen:
            seen.add(asked)
            waiting += questions[asked]["depends_on"]
    return sorted(seen, key=id_number)


def grounds(document: Document, finding_ids: Iterable[str]) -> list[Finding]:
    """The findings that figures are checked against: a merged one stands for its inputs."""
    reached = lineage(findings_by_id(document), finding_ids, through_calculations=False)
    return [row for finding in reached if finding["kind"] != "merged" for row in as_quotes(finding)]


def quoted_roots(document: Document, finding_ids: Iterable[str]) -> list[Finding]:
    """The quotes that these findings rest on, through any calculation or merge."""
    return [f for f in lineage(findings_by_id(document), finding_ids) if f["kind"] == "quoted"]


def lineage(
    findings: Mapping[str, Finding], ids: Iterable[str], *, through_calculations: bool = True
) -> list[Finding]:
    """These findings and then all that they rest on, each once."""
    reached: dict[str, Finding] = {}
    waiting = list(ids)
    for finding_id in waiting:
        if (finding := findings.get(finding_id)) and finding_id not in reached:
            reached[finding_id] = finding
            if through_calculations or finding["kind"] != "calculated":
                waiting += finding["inputs"]
    return list(reached.values())


def weakest_confidence(document: Document, finding_ids: Iterable[str]) -> Confidence:
    findings = findings_by_id(document)
    levels = [findings[cited]["confidence"] for cited in finding_ids if cited in findings]
    return min(levels, key=CONFIDENCE_RANK.__getitem__) if levels else "low"


def id_number(record_id: str) -> int:
    return int(record_id[1:]) if record_id[1:].isdecimal() else 0


def next_finding_id(document: Document) -> str:
    return f"F{max(map(id_number, findings_by_id(document)), default=0) + 1}"


def next_question_id(document: Document) -> str:
    return f"Q{max(map(id_number, questions_by_id(document)), default=0) + 1}"
