"""The user's own edits to the document, typed as chat messages such as `/reject F3`."""

from datetime import date

from research_core.document.agenda import pending
from research_core.document.edits import Edits
from research_core.document.queries import open_by_id
from research_core.document.records import Document
from research_core.errors import WrongCall
from research_core.pages import Citation, Line

RESUME = "/resume"
COMMANDS = {
    "/reject": "FINDING",
    "/reopen": "QUESTION [REASON]",
    "/add": "A NEW QUESTION",
    "/evidence": "QUESTION FINDING-OR-TEXT",
    "/merge": "FINDING FINDING...",
}


def is_command(message: str) -> bool:
    return message.strip().partition(" ")[0].lower() in COMMANDS


def steer(document: Document, message: str) -> Edits:
    """The edits that a command asks for. Raises `WrongCall` if the rules refuse them."""
    command, *words = message.split()
    command = command.lower()
    if len(words) < (2 if command in ("/evidence", "/merge") else 1):
        raise WrongCall(f"Write it as: {command} {COMMANDS[command]}")
    edits = Edits(document)
    ids, rest = [word.upper().strip(",") for word in words], " ".join(words[1:])
    if command == "/reject":
        for finding_id in ids:
            edits.add({"op": "withdraw", "finding": finding_id})
    elif command == "/reopen":
        _reopen(edits, ids[0], rest or "The user asked for another look.")
    elif command == "/add":
        edits.ask(edits.draft_question(" ".join(words), "lookup"))
    elif command == "/evidence":
        _add_evidence(edits, ids[0], rest)
    else:
        edits.merge(ids)
    if edits.refused:
        raise WrongCall(edits.refused[0]["reason"])
    return edits


def _reopen(edits: Edits, question_id: str, reason: str) -> None:
    question = open_by_id(edits.document).get(question_id)
    if question and question not in pending(edits.document):
        edits.take_up(question | {"reopened": reason}, question["kind"])
    else:
        edits.add({"op": "reopen", "id": question_id, "reason": reason})


def _add_evidence(edits: Edits, question_id: str, evidence: str) -> None:
    if evidence[0] in "Ff" and evidence[1:].isdecimal():
        edits.add({"op": "add_evidence", "id": question_id, "finding": evidence.upper()})
        return
    source = Citation(
        address="",
        title="Given by the user",
        locator="",
        date=date.today().isoformat(),
        origin="user",
        version="",
    )
    filed = edits.quote(Line(text=evidence, context=""), source, question_id, "medium")
    if filed and question_id not in open_by_id(edits.document):
        edits.add({"op": "add_evidence", "id": question_id, "finding": filed})
