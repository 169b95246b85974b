"""The orchestrator's request when there is news: change the plan, reflect or conclude?"""

from collections.abc import Sequence
from typing import Literal

from prompts.plan import QUESTION_RULES, REPLY_RULE, Lookup, PlanningRequest, Sum
from prompts.request import QuestionId, Reply
from prompts.write import DRAFT_RULES, Draft

WEB_RULE = "A search service gets only ask, not words: for other pages, put new terms in ask."


class Replan(Reply):
    lookups: list[Lookup]
    calculations: list[Sum]
    drop: list[QuestionId]
    reply: list[QuestionId]
    next: Literal["research", "look_again", "reflect", "conclude"]
    conclusion: Draft | None


class ReplanRequest(PlanningRequest[Replan]):
    instructions = f"""\
You lead a piece of research, and there is news. Decide what comes next.
List only changes: search again for a question that found nothing under its old id, with other \
words or in another place; ask a different question under a new id; list a suggested one to take \
it up. Other open questions go on by themselves.
{QUESTION_RULES}
drop: ids of open questions that are no longer needed.
{REPLY_RULE}
next: research; look_again (research, then ask me again); reflect (review the findings for gaps, \
duplicates and questions they already answer); conclude (more searching would not help).
conclusion: null, unless you conclude. Then:
{DRAFT_RULES}"""

    sections: Sequence[str] = ()

    def body(self) -> str:
        rows = [super().body()]
        if self.places.services:
            rows.append(WEB_RULE)
        if self.sections:
            headings = " ".join(f"[{heading}]" for heading in self.sections)
            rows.append(
                "This is a report, written later: leave conclusion null. "
                f"End each new question with its section: {headings}"
            )
        return "\n".join(rows)
