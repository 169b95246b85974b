"""Reading back a reply that a checkpoint holds, perhaps from a thread of format 1."""

from typing import Any

from pydantic import ValidationError

from prompts.request import R

_BLANKS: dict[str, dict[str, Any]] = {
    "lookups": {"how": "find", "where": [], "part": None, "words": []},
    "calculations": {"formula": None},
}


def saved_reply(reply_type: type[R], saved: dict[str, Any]) -> R | None:
    """None if it has an older form, and must be asked for again."""
    try:
        return reply_type.model_validate(_with_typed_questions(saved))
    except ValidationError:
        return None


def _with_typed_questions(plan: dict[str, Any]) -> dict[str, Any]:
    """Format 1 planned in lines, as "Q1 Who...?". One that waits for approval must not change."""
    plan = dict(plan)
    for field, blank in _BLANKS.items():
        if field in plan and all(isinstance(line, str) for line in plan[field]):
            parts = (line.strip().partition(" ") for line in plan[field])
            plan[field] = [blank | {"id": label, "ask": ask} for label, _, ask in parts]
    if "sections" in plan:
        plan["sections"] = [_with_typed_questions(section) for section in plan["sections"]]
    return plan
