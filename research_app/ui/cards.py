"""The research document as cards on shelves, which is all that the page knows of it."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from pathlib import PurePath
from typing import Any, cast

from typing_extensions import TypedDict

from research_core.answer.citing import quote_of
from research_core.document.questions import PLACEHOLDER
from research_core.document.records import Document, Finding
from research_core.text.plain import plain_text


class Card(TypedDict, total=False):
    shelf: str  # questions, findings, unhelpful, thoughts, pad or rows
    state: str
    id: str
    text: str
    answer: str
    quote: str
    note: str
    link: str
    in_file: bool
    refers: list[str]
    columns: list[str]
    rows: list[list[tuple[str, str]]]


Changes = dict[str, Card | None]  # by key; None takes a card away


def changed_cards(before: Document, after: Document) -> Changes:
    """The fold keeps a record that it does not change, so most compare by identity alone."""
    changes: Changes = {}
    for name, make in _CARDS.items():
        old, new = before[name], after[name]  # type: ignore[literal-required]
        if old is not new:
            known = dict(_keyed(name, old))
            changes |= {
                key: cleaned(make(record))
                for key, record in _keyed(name, new)
                if record is not known.get(key) and record != known.get(key)
            }
    return changes


def cleaned(card: Card) -> Card:
    """Without empty fields, and without characters that could hide or reorder words."""
    return cast(Card, {k: plain_text(v) if isinstance(v, str) else v for k, v in card.items() if v})


def readable(question: str) -> str:
    """A question that waits for another's answer, without the braces."""
    return PLACEHOLDER.sub(
        lambda match: f"[{'each answer' if match['each'] else 'the answer'} to {match['id']}]",
        question,
    )


def labelled(headings: Sequence[str], cells: Sequence[str]) -> str:
    """A table's row on one line."""
    pairs = zip_longest(headings, cells, fillvalue="")
    return " · ".join(f"{heading}: {cell}" if heading else cell for heading, cell in pairs if cell)


def source_name(source: Mapping[str, Any]) -> str:
    return str(source["title"] or PurePath(source["address"]).name)


def cites_a_file(finding: Finding) -> bool:
    return bool(finding["source"] and finding["source"]["origin"] == "files")


def _keyed(name: str, records: list[Any]) -> Iterator[tuple[str, Any]]:
    return (
        (record.get("id") or f"{name} {at}", record)
        for at, record in enumerate(records)
        if not record.get("in_table")
    )


def _question(question: Mapping[str, Any], state: str) -> Card:
    return Card(
        shelf="questions", state=state, id=question["id"], text=readable(question["question"])
    )


def _open(question: Mapping[str, Any]) -> Card:
    state = "parked" if question.get("parked") else "open"
    return _question(question, state) | Card(note=question.get("reopened", ""))


def _complete(question: Mapping[str, Any]) -> Card:
    answered = Card(answer=question["answer"], refers=question["evidence"])
    return _question(question, "complete") | answered


def _partial(question: Mapping[str, Any]) -> Card:
    return _question(question, "partial") | Card(
        answer=question["partial_answer"],
        note=" ".join([*question["limitations"], question["approximation_method"]]),
        refers=question["available_evidence"],
    )


def _finding(finding: Mapping[str, Any]) -> Card:
    card = Card(
        shelf="findings",
        state=finding["status"],
        id=finding["id"],
        text="" if finding["content"] == finding["quote"] else finding["content"],
        quote=readable_quote(cast(Finding, finding)),
        in_file=cites_a_file(cast(Finding, finding)),
        refers=finding["inputs"],
    )
    about = [finding["kind"].capitalize()]
    if source := finding["source"]:
        about = [source_name(source), source["locator"], source["date"]]
        if source["address"].startswith(("https://", "http://")):
            card["link"] = source["address"]
    if "remembered" in finding:
        about.append(f"remembered from {finding['remembered']}")
    about.append(f"{finding['confidence']} confidence")
    return card | {"note": " · ".join(filter(None, dict.fromkeys(about)))}


def readable_quote(finding: Finding) -> str:
    quote = quote_of(finding)
    headings = quote.header[-1] if quote.header else ()
    return "; ".join(labelled(headings, row) for row in quote.rows) or finding["quote"]


def _unhelpful(search: Mapping[str, Any]) -> Card:
    return Card(shelf="unhelpful", state="unhelpful", text=search["query"], note=search["reason"])


def _conflict(conflict: Mapping[str, Any]) -> Card:
    text = f"Sources disagreed on {conflict['question']}."
    return Card(shelf="thoughts", state="conflict", text=text, refers=conflict["findings"])


def _reflection(reflection: Mapping[str, Any]) -> Card:
    text = reflection["note"] or "Thought again."
    return Card(
        shelf="thoughts", state="thought", text=text, refers=reflection["related_questions"]
    )


_CARDS = {
    "open_questions": _open,
    "closed_questions_complete": _complete,
    "closed_questions_partial": _partial,
    "findings": _finding,
    "unhelpful_searches": _unhelpful,
    "conflicts": _conflict,
    "reflections": _reflection,
}
