"""The decision log."""

from typing import Literal

from typing_extensions import TypedDict

from research_core.limits import Usage

# "routine" is a step with nothing to tell, such as taking the next item off a queue.
StepKind = Literal["routine", "news", "planned", "searched", "read", "refused", "concluded"]


class Step(TypedDict):
    """What a node did and why. Every node writes one, and together they are the decision log."""

    node: str
    line: str
    spent: Usage
    kind: StepKind
    data: dict[str, str | int]  # what the line says, for code to read
