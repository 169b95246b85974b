"""The calculator's one request: a problem in, single operations out."""

from collections.abc import Sequence
from dataclasses import dataclass

from prompts.request import Reply, Request
from prompts.views import clip
from research_core.calculator.expression import Operator


class Arithmetic(Reply):
    operation: Operator
    left: str
    right: str


class Working(Reply):
    steps: list[Arithmetic]
    why_not: str | None


@dataclass(frozen=True, kw_only=True)
class CalculateRequest(Request[Working]):
    instructions = (
        "Break the problem into steps of one operation each. A calculator carries them out, so "
        "work nothing out yourself. An operand is a plain number such as -1250.5, or #N for the "
        "result of step N, counted from 1. The last step's result is the answer. ^ means power. "
        "If it is not an arithmetic problem, give no steps and say why in one sentence in why_not."
    )

    problem: str
    earlier: Sequence[str] = ()  # the conversation so far, for "now double that"

    @property
    def reply_type(self) -> type[Working]:
        return Working

    def body(self) -> str:
        earlier = [f"Earlier: {clip(text, self.room // 10)}" for text in self.earlier]
        return "\n".join([*earlier, f"Problem: {self.problem}"])
