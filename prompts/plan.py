"""The orchestrator's first request of a turn: which questions answer the user's?"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from prompts.request import QuestionId, QuestionLine, R, Reply, Request
from prompts.views import clip, conversation_view, document_view
from research_core.document.library_entries import Entry
from research_core.document.queries import next_question_id
from research_core.document.records import Document
from research_core.limits import estimate_tokens

QUESTION_RULES = """\
Start each question with its id. Write {Q1} for Q1's answer ("Q2 Where was {Q1} born?"), or \
{each Q1} to repeat for each item of it. Never answer from your own knowledge.
lookups: each goes to a search engine as written, so ask one thing and name its subject in full.
calculations: arithmetic, counts or ages from earlier answers, named as {Q1}. Only these may \
derive a figure."""

REPLY_RULE = """\
reply: the ids whose answers, as they stand, are the whole reply; empty if a writer must compare, \
judge or sum up."""


class Unclear(Reply):
    ask: str
    assume: str


class Plan(Reply):
    lookups: list[QuestionLine]
    calculations: list[QuestionLine]
    reply: list[QuestionId]
    look_again: bool
    about_now: bool
    language: str
    unclear: Unclear | None


@dataclass(frozen=True, kw_only=True)
class PlanningRequest(Request[R]):
    """What any planner is shown. The user's request is the document's last."""

    document: Document
    today: date
    searches_files: bool = False
    notes: Sequence[str] = ()  # the user's standing notes
    summaries: Sequence[str] = ()
    messages: Sequence[str] = ()
    remembered: Sequence[Entry] = ()
    feedback: Sequence[str] = ()

    def body(self) -> str:
        asked = [f"Today: {self.today}"]
        if self.searches_files:
            asked.append("The search covers the user's own files.")
        asked.append(f"New questions start at {next_question_id(self.document)}.")
        asked += [f"The user always wants: {clip(note, 100)}" for note in self.notes]
        asked += [f"Request: {self.document['requests'][-1]}", *self.feedback]
        room = self.room - estimate_tokens("\n".join(asked))
        conversation = conversation_view(self.summaries, self.messages, room * 2 // 5)
        library = clip("\n".join(map(_remembered, self.remembered)), room // 5)
        room -= estimate_tokens(conversation + library)
        parts = {
            "Conversation": conversation,
            "Known from earlier threads; ask in exactly these words to reuse an answer": library,
            "Research so far": document_view(self.document, room),
        }
        return "\n".join([*(f"{name}:\n{text}\n" for name, text in parts.items() if text), *asked])


@dataclass(frozen=True, kw_only=True)
class PlanRequest(PlanningRequest[Plan]):
    instructions = f"""\
Plan the fewest questions that answer the request. If one search can, copy the request.
{QUESTION_RULES}
{REPLY_RULE}
look_again: true only if later questions cannot be written until these are answered.
about_now: whether it asks how things stand now (latest, current). language: its ISO code.
unclear: null, unless readings of the request differ widely: then what to ask the user, and what \
you assume meanwhile.
For "How tall is Big Ben?": {{"lookups":["Q1 How tall is Big Ben?"],"calculations":[],\
"reply":["Q1"],"look_again":false,"about_now":false,"language":"en","unclear":null}}"""

    @property
    def reply_type(self) -> type[Plan]:
        return Plan


def _remembered(entry: Entry) -> str:
    outcome = f"= {clip(entry['answer'], 60)}" if entry["kind"] == "answer" else "found nothing"
    return f"{entry['question']} {outcome} ({entry['day']})"
