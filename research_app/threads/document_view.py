"""The research document as Markdown, with the ids that the steering commands take."""

from research_core.answer.markdown_text import escape, escape_start
from research_core.document.contents import (
    answer_texts,
    evidence_by_question,
    id_number,
    questions_by_id,
)
from research_core.document.records import Document, Finding
from research_core.text.plain import plain_text


def document_markdown(document: Document) -> str:
    sections = {
        "Questions": _questions(document),
        "Findings": [_finding(finding) for finding in document["findings"]],
        "Searches that did not help": [
            _row(", ".join(search["related_questions"]), f'"{search["query"]}": {search["reason"]}')
            for search in document["unhelpful_searches"]
        ],
    }
    return "\n\n".join(
        f"## {name}\n\n" + "\n".join(rows) for name, rows in sections.items() if rows
    )


def _questions(document: Document) -> list[str]:
    answers, evidence = answer_texts(document), evidence_by_question(document)
    limitations = {q["id"]: q["limitations"] for q in document["closed_questions_partial"]}
    rows = []
    for question in sorted(questions_by_id(document).values(), key=lambda q: id_number(q["id"])):
        asked = question["id"]
        if asked in answers:
            status = "partial" if asked in limitations else "answered"
            cited = f" ({', '.join(evidence[asked])})" if evidence[asked] else ""
            details = [answers[asked] + cited, *limitations.get(asked, [])]
        else:
            status = "set aside" if question.get("parked") else "open"
            details = [question.get("reopened", "")]
        rows.append(_row(asked, f"({status}) {question['question']}", *details))
    return rows


def _finding(finding: Finding) -> str:
    status: str = finding["confidence"] if finding["status"] == "active" else finding["status"]
    if "remembered" in finding:
        status += f", remembered from {finding['remembered']}"
    if source := finding["source"]:
        quote = "" if finding["quote"] == finding["content"] else f'"{finding["quote"]}"'
        place = source["title"], source["locator"], source["date"], source["address"]
        details = [quote, " · ".join(filter(None, place))]
    else:
        details = [f"{finding['kind'].capitalize()} from {', '.join(finding['inputs'])}"]
    return _row(finding["id"], f"({status}) {finding['content']}", *details)


def _row(label: str, text: str, *details: str) -> str:
    first = f"- **{escape(plain_text(label))}** {escape(plain_text(text))}"
    shown = filter(None, map(plain_text, details))
    return "\n".join([first, *(f"  - {escape_start(escape(detail))}" for detail in shown)])
