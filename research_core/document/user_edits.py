"""The user's own edits to the document, typed as chat messages such as `/reject F3`."""

import re
from datetime import date
from difflib import get_close_matches

from research_core.document.agenda import pending
from research_core.document.contents import open_by_id, the_user
from research_core.document.edits import Edits
from research_core.document.records import Document
from research_core.errors import WrongCall
from research_core.pages import Line

RESUME = "/resume"
COMMANDS = {
    "/reject": "FINDING",
    "/reopen": "QUESTION [REASON]",
    "/add": "A NEW QUESTION",
    "/evidence": "QUESTION FINDING-OR-TEXT",
    "/merge": "FINDING FINDING...",
}
USERS_WORD = "It rests on evidence that the user gave."


def is_command(message: str) -> bool:
    """A mistyped one is too, since it must not be paid for as a question."""
    return bool(re.match(r"\s*/\w*(?!\S)", message)) and message.strip().lower() != RESUME


def checked_command(message: str) -> str:
    command = message.split()[0].lower()
    if command in COMMANDS:
        return command
    meant = get_close_matches(command, COMMANDS, 1, cutoff=0.75)
    unknown = f"There is no {command}{f' (did you mean {meant[0]}?)' if meant else ''}. "
    edits = "; ".join(f"{name} {arguments}" for name, arguments in COMMANDS.items())
    raise WrongCall(f"{'' if command in ('/', '/help') else unknown}The edits are: {edits}")


def steer(document: Document, message: str) -> Edits:
    """The edits that a command asks for. Raises `WrongCall` if the rules refuse them."""
    command, words = checked_command(message), message.split()[1:]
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
    """It closes an open look-up in part: what the evidence answers is for the writer to say."""
    if evidence[0] in "Ff" and evidence[1:].isdecimal():
        finding: str | None = evidence.upper()
    else:
        line, source = Line(text=evidence, context=""), the_user(date.today().isoformat())
        finding = edits.quote(line, source, question_id, "medium")
    if finding and edits.add({"op": "add_evidence", "id": question_id, "finding": finding}):
        question = open_by_id(edits.document).get(question_id)
        if question and question["kind"] != "calculation":
            edits.close(question_id, [], [finding], [USERS_WORD])
