"""A model that sees the gold answer marks what code cannot. It is not told who answered."""

import re

from pydantic import BaseModel

ANSWER_INSTRUCTIONS = (
    "Mark an answer against the gold answer. It is right if it commits to the same conclusion and "
    "its key figures agree, allowing for rounding, units, spelling and wording. Where the question "
    "states a precision, figures must agree to it. Where the gold answer lists several items or "
    "values, all must be there, and a list must have no others; skip a gold value that is blank. "
    "More detail does no harm unless it contradicts the gold answer. Declining, or offering "
    "several answers, is not right. Give one short reason."
)
POINTS_INSTRUCTIONS = (
    "Mark a summary against the numbered points of a reference. List in `points` the number of "
    "each point whose main content the summary states, in any words. The summary is right if it "
    "answers the question, has at least one point, and contradicts none. Give one short reason."
)


class Verdict(BaseModel):
    reason: str
    right: bool


class PointsVerdict(BaseModel):
    reason: str
    points: list[int]
    right: bool


class Judge:
    def __init__(self, model):
        self._model = model

    async def answer(self, question, said):
        gold = "; ".join(question["answers"])
        working = (
            f"\nHow the gold answer was reached: {question['why']}" if question.get("why") else ""
        )
        verdict = await self._ask(Verdict, ANSWER_INSTRUCTIONS, question, gold + working, said)
        return {"right": verdict.right}, verdict.reason

    async def summary(self, question, said):
        """The points are the reference's sentences, so they are the same for every system."""
        points = dict(enumerate(re.split(r"(?<=[.!?])\s+(?=[A-Z])", question["answers"][0]), 1))
        gold = "".join(f"\n{number}. {point}" for number, point in points.items())
        verdict = await self._ask(PointsVerdict, POINTS_INSTRUCTIONS, question, gold, said)
        share = len(points.keys() & verdict.points) / len(points)
        return {"right": verdict.right, "points": share}, verdict.reason

    async def _ask(self, verdict_type, instructions, question, gold, said):
        prompt = f"Question: {question['question']}\n\nGold: {gold}\n\nTo mark:\n{said}"
        marker = self._model.with_structured_output(verdict_type)
        return await marker.ainvoke([("system", instructions), ("user", prompt)])
