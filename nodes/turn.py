"""The orchestrator's notes on the request in hand. A node returns only the ones that it changes."""

import time
from collections.abc import Iterable
from typing import Any, Literal

from typing_extensions import TypedDict

from nodes.runtime.model_calls import Failure
from research_core.document.conclusion import DroppedClaim
from research_core.errors import StopReason

MOST_DROPPED = 100


class Intent(TypedDict, total=False):
    """What the plan made of the request."""

    planned: bool
    language: str
    about_now: bool
    assumption: str
    sections: list[str]  # a report's headings
    asked: list[str]  # ids of the plan's questions, some perhaps answered in an earlier turn
    reply: list[str]  # the questions whose answers are the whole reply


class Progress(TypedDict, total=False):
    """How the research is going."""

    started: float
    files: str  # the version of the user's files when the request came
    news: dict[str, str]  # what the orchestrator's model has yet to hear, by question
    look_again: bool
    reflection: Literal["unasked", "wanted", "done"]
    barren_rounds: int
    file_calls: int  # model calls spent on going through files
    unserved: list[str]  # questions whose search or read failed; a resume tries them again
    draft: dict[str, Any] | None  # a conclusion that came with a new plan


class Ending(TypedDict, total=False):
    """Why it stopped and what went wrong. These add up, where the other fields are replaced."""

    stop_reason: StopReason  # the first one given
    faults: list[str]
    lasting_fault: bool
    dropped: list[DroppedClaim]


class Turn(Intent, Progress, Ending):
    pass


def new_turn() -> Turn:
    return Turn(
        planned=False,
        language="en",
        about_now=False,
        assumption="",
        sections=[],
        asked=[],
        reply=[],
        started=time.time(),
        files="",
        news={},
        look_again=False,
        reflection="unasked",
        barren_rounds=0,
        file_calls=0,
        unserved=[],
        draft=None,
        stop_reason="",
        faults=[],
        lasting_fault=False,
        dropped=[],
    )


def update_turn(turn: Turn, change: Turn) -> Turn:
    """The state's reducer. It also joins two changes into one."""
    dropped = turn.get("dropped", [])
    dropped = dropped + [claim for claim in change.get("dropped", []) if claim not in dropped]
    ending = Turn(
        stop_reason=turn.get("stop_reason") or change.get("stop_reason", ""),
        faults=list(dict.fromkeys([*turn.get("faults", []), *change.get("faults", [])])),
        lasting_fault=turn.get("lasting_fault") or change.get("lasting_fault", False),
        dropped=dropped[-MOST_DROPPED:],
    )
    return turn | change | ending


def failed(*failures: Failure | None) -> Turn:
    """What these model calls mean for the turn. A limit stops it, and is no fault."""
    change = Turn()
    for failure in filter(None, failures):
        change = update_turn(change, {"stop_reason": failure["stop_reason"]})
        if failure["stop_reason"] in ("", "fault"):
            change = update_turn(change, faulted([failure["message"]], lasting=failure["lasting"]))
    return change


def halted(fault: str, why: StopReason = "fault") -> Turn:
    """The run stops at a fault that trying again would not mend."""
    return Turn(stop_reason=why, faults=[fault], lasting_fault=True)


def faulted(faults: Iterable[str], *, lasting: bool) -> Turn:
    return Turn(faults=list(faults), lasting_fault=lasting)
