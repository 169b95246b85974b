"""The request that `--stepwise` adds before each of a subagent's steps."""

from collections.abc import Sequence

from prompts.request import Reply, Request
from prompts.views import clip, document_view
from research_core.document.records import Document


class Choice(Reply):
    step: int


class ChoiceRequest(Request[Choice]):
    role = "reader"
    instructions = (
        "You keep a research document. Give the number of the step to take next. "
        "File findings before closing the question that they answer."
    )

    document: Document
    last_result: str
    steps: Sequence[str]

    def body(self) -> str:
        steps = "\n".join(f"{at} {step}" for at, step in enumerate(self.steps, 1))
        return (
            f"{document_view(self.document, self.room // 2)}\n\nLast step: {self.last_result}\n"
            f"Steps:\n{clip(steps, self.room // 3, whole_lines=True)}"
        )
