"""The calculator's one request: a problem in, single operations out."""

from collections.abc import Sequence

from prompts.request import Reply, Request
from prompts.views import clip
from research_core.calculator.exact import is_operand
from research_core.calculator.expression import MOST_STEPS, Operator
from research_core.document.questions import MAX_QUESTION_CHARACTERS
from research_core.errors import WrongCall

EARLIER_MESSAGES = 4


class Arithmetic(Reply):
    operation: Operator
    left: str
    right: str


class Working(Reply):
    steps: list[Arithmetic]
    unit: str | None = None
    why_not: str | None

    def objections(self) -> list[str]:
        if not (self.steps or self.why_not) or len(self.steps) > MOST_STEPS:
            return [f"A working has 1 to {MOST_STEPS} steps."]
        return [
            f"Step {at + 1}: '{text[:40]}' is neither a plain number nor an earlier step's #N."
            for at, step in enumerate(self.steps)
            for text in (step.left, step.right)
            if not is_operand(text, at)
        ]


class CalculateRequest(Request[Working]):
    instructions = (
        "Break the problem into steps of one operation each. A calculator carries them out, so "
        "work nothing out yourself. An operand is a plain number such as -1250.5, or #N for the "
        "result of step N, counted from 1. The last step's result is the answer. ^ means power. "
        "unit is the answer's unit, copied from the problem, or null. "
        "If it is not an arithmetic problem, give no steps and say why in one sentence in why_not."
    )

    problem: str
    earlier: Sequence[str] = ()  # the conversation so far, for "now double that"

    @classmethod
    def of(cls, problem: str, earlier: Sequence[str]) -> "CalculateRequest":
        if not (problem := problem.strip()):
            raise WrongCall("The problem is empty; write one such as (3 + 4) * 2^5.")
        if len(problem) > MAX_QUESTION_CHARACTERS:
            raise WrongCall(f"Shorten the problem to {MAX_QUESTION_CHARACTERS:,} characters.")
        return cls(problem=problem, earlier=earlier[-EARLIER_MESSAGES:])

    def body(self) -> str:
        earlier = [f"Earlier: {clip(text, self.room // 10)}" for text in self.earlier]
        return "\n".join([*earlier, f"Problem: {self.problem}"])
