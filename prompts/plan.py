"""The orchestrator's first request of a turn: which questions answer the user's?"""

from collections.abc import Iterator, Sequence
from dataclasses import field
from datetime import date
from typing import ClassVar

from prompts.catalogue import catalogue_view, is_data
from prompts.request import QuestionId, R, Reply, Request
from prompts.tables import planning_view
from prompts.views import clip, conversation_view, document_view
from research_core.catalogue import Catalogue, TableEntry
from research_core.document.contents import next_question_id
from research_core.document.library_entries import Entry
from research_core.document.places import FILES, Places
from research_core.document.records import Document, How
from research_core.limits import estimate_tokens

QUESTION_RULES = """\
Write {Q1} for Q1's answer ("Where was {Q1} born?"), or {each Q1} to repeat for each item of it. \
Never answer from your own knowledge.
lookups: one for each page or table needed. ask names its subject in full. how: find (the best \
sections) or read (all of a file, or its part, as "pages 3-5" or "section 6.2"). where: handles of \
files, or listed sources; empty for all. words: up to four phrases as the source would print \
them, in its language; they may use {Q1}.
calculations: only these may derive, convert or round a figure. ask names the result briefly, with \
"percent" if it is one. formula: + - * / ** abs() over figures, each named with its look-up, as \
{Q1: sales 2024}/{Q1: staff 2024} (abs() for a cost, or the gap between two things; code applies \
scales and rounding), or null to decide later. {Q2}>{Q3} gives a yes or no, shown with all \
results. If a verdict rests on a measure with two usual definitions, calculate both."""

REPLY_RULE = """\
reply: the ids whose answers are the whole reply; empty if a writer must weigh or explain."""

EACH = """\
how each reads all of the files in where cheaply: use it for any list, count, timeline, summary, \
themes, or what was said on a subject and why. Its words are a table's fields, each one fact as \
the files state it (a formula converts it), written "name: what to take", or none for prose. Its \
part is null for one row a file, or what a row is ("event"). The table is shown whole, so it can \
be the reply. To count, filter or rank, a formula can SELECT FROM Q1: its columns are file and \
each name (a DATE, a number, or text for ILIKE; NULL if not stated)."""
EACH_OF_DATA = "how each, with no words, reads all of the text for a summary or themes."
COMPARE = "how compare: what changed from where[0] to where[1]."

# After just one, a small model still makes up a calculation for most requests.
# Their subjects are made up, so a look-up that is one of them can only be a copy.
EXAMPLE_REQUESTS = (
    "How tall is Mount Kelder?",
    "What is the effect of frost on Brayle clay?",
    "Who built the Ostrel Tower?",
)
MOST_CATALOGUE_TOKENS = 1_500


class Lookup(Reply):
    id: QuestionId
    ask: str
    how: How
    where: list[str]
    part: str | None
    words: list[str]


class Sum(Reply):
    id: QuestionId
    ask: str
    formula: str | None


class Unclear(Reply):
    ask: str
    assume: str


class Plan(Reply):
    lookups: list[Lookup]
    calculations: list[Sum]
    reply: list[QuestionId]
    look_again: bool
    about_now: bool
    language: str
    unclear: Unclear | None


def _one_lookup(request: str) -> Plan:
    return Plan(
        lookups=[Lookup(id="Q1", ask=request, how="find", where=[], part=None, words=[])],
        calculations=[],
        reply=["Q1"],
        look_again=False,
        about_now=False,
        language="en",
        unclear=None,
    )


class PlanningRequest(Request[R]):
    """What any planner is shown. The user's request is the document's last."""

    examples: ClassVar[str] = ""  # they only work on a weak model right before the request

    document: Document
    today: date
    places: Places = field(default_factory=Places)
    best_files: Sequence[str] = ()  # for the request, when there are too many to list
    tables: Sequence[TableEntry] = ()
    notes: Sequence[str] = ()  # the user's standing notes
    summaries: Sequence[str] = ()
    messages: Sequence[str] = ()
    remembered: Sequence[Entry] = ()
    feedback: Sequence[str] = ()

    def body(self) -> str:
        first = next_question_id(self.document)
        asked = [f"Today: {self.today}." + (f" New questions start at {first}." * (first != "Q1"))]
        asked += [f"The user always wants: {clip(note, 100)}" for note in self.notes]
        asked += [self.examples] if self.for_weak_model else []
        asked += [f"Request: {self.document['requests'][-1]}", *self.feedback]
        room = self.room - estimate_tokens("\n".join(asked))
        places = self._places(min(room // 2, MOST_CATALOGUE_TOKENS))
        room -= estimate_tokens(places)
        conversation = conversation_view(self.summaries, self.messages, room * 2 // 5)
        library = clip("\n".join(map(_remembered, self.remembered)), room // 5)
        room -= estimate_tokens(conversation + library)
        parts = {
            "Conversation": conversation,
            "Known from earlier threads; ask in exactly these words to reuse an answer": library,
            "Research so far": document_view(self.document, room),
        }
        known = [f"{name}:\n{text}\n" for name, text in parts.items() if text]
        # What changes least comes first, so that providers can cache it.
        return "\n".join(filter(None, [places, *known, *asked]))

    def _places(self, room: int) -> str:
        catalogue, sources = self.places.catalogue, dict(self.places.services)
        if catalogue.files:
            sources[FILES] = "the user's own; their figures and words are kept from other sources"
        choice = "".join(f"\n{name}: {purpose}" for name, purpose in sources.items())
        files = catalogue_view(catalogue, self.document["requests"][-1], room, self.best_files)
        files = "\n".join(filter(None, [files, *_rules_for(catalogue)]))
        tables = planning_view(self.tables, self.document["requests"][-1], room)
        pages = "".join(f"\n{name} {clip(at, 40)}" for name, at in self.places.handles().items())
        pages = pages and f"Addresses; to read one as a file, put its handle in where:{pages}"
        choice = f"Sources:{choice}" if len(sources) > 1 else ""
        return "\n".join(filter(None, [choice, files, pages, tables]))


class PlanRequest(PlanningRequest[Plan]):
    instructions = f"""\
Plan the fewest questions that answer the request.
{QUESTION_RULES}
{REPLY_RULE}
look_again: whether later questions can only be written after these are answered.
about_now: whether it asks how things stand now. language: its ISO code.
unclear: null, unless readings differ widely: then what to ask the user, and what you assume."""
    examples = "If one look-up can answer, copy the request and calculate nothing." + "".join(
        f"\nRequest: {request}\n{_one_lookup(request).model_dump_json()}"
        for request in EXAMPLE_REQUESTS
    )


def _rules_for(catalogue: Catalogue) -> Iterator[str]:
    """Only those that apply, since every token of a plan is paid for."""
    if catalogue.files:
        yield EACH_OF_DATA if all(map(is_data, catalogue.files)) else EACH
    if len(catalogue.files) > 1:
        yield COMPARE


def _remembered(entry: Entry) -> str:
    if entry["kind"] == "field":
        return f'each has read the field "{entry["question"]}", as {clip(entry["answer"], 15)}'
    outcome = f"= {clip(entry['answer'], 60)}" if entry["kind"] == "answer" else "found nothing"
    return f"{entry['question']} {outcome} ({entry['day']})"
