"""A summary of one span of an old conversation. It is made once, and only planners see it."""

from collections.abc import Sequence

from prompts.request import Reply, Request
from prompts.views import clip


class Summary(Reply):
    summary: str


class SummaryRequest(Request[Summary]):
    role = "reader"
    instructions = (
        "Summarise this part of a conversation in at most 60 words: what the user asked about, "
        "any preference they stated, and what was concluded."
    )

    messages: Sequence[str]

    def body(self) -> str:
        return "\n".join(clip(text, self.room // len(self.messages) - 2) for text in self.messages)
