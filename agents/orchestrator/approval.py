"""Putting a plan to the user, through a LangGraph interrupt."""

from langgraph.types import interrupt

from research_core.document.conclusion import PlanReview
from research_core.document.questions import checked_question
from research_core.document.records import Document
from research_core.document.user_edits import is_command, steer
from research_core.errors import WrongCall

APPROVALS = {"y", "yes", "ok", "okay", "approve", "approved", "go", "go ahead", "true"}
REFUSALS = {"", "n", "no", "false"}
CANCEL = "cancel"
HOW_TO_REPLY = f'Reply "yes" to approve the plan, "{CANCEL}" to drop it, or say what to change.'
UNCHANGED = (
    "Your reply did not change the plan (rewording one takes a model). "
    "You can add a question with /add QUESTION."
)


def ask_user(document: Document, review: PlanReview) -> str:
    """The user's correction or edit command, `CANCEL`, or nothing if they approve.

    LangGraph hands out replies by position. After a run was stopped in mid-replan, the next one
    would go to a plan that nobody has seen.
    """
    message = f"{review['message']} {HOW_TO_REPLY}".strip()
    while True:
        reply = interrupt(review | {"message": message})
        if isinstance(reply, dict) and "plan" in reply:  # it says which plan it is about
            if reply["plan"] != review["plan"]:
                continue
            reply = reply.get("reply")
        said = _as_text(reply)
        word = said.lower().rstrip(".!")
        if word in APPROVALS:
            return ""
        if word.removeprefix("/") == CANCEL:
            return CANCEL
        try:
            if word in REFUSALS:
                raise WrongCall("That says neither yes nor what to change.")
            if is_command(said):
                steer(document, said)
            return checked_question(said)
        except WrongCall as error:
            message = f"{error} {HOW_TO_REPLY}"


def _as_text(reply: object) -> str:
    """Studio sends whatever JSON the user typed."""
    if isinstance(reply, dict):
        words = [text for value in reply.values() if (text := _as_text(value))]
        changes = [text for text in words if text.lower() not in APPROVALS | REFUSALS]
        return " ".join(changes or words[:1])
    if isinstance(reply, list):
        return " ".join(map(_as_text, reply))
    return "" if reply is None else str(reply).strip()
