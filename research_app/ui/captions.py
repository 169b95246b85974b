"""One caption for each step and each ending, in words that a child can follow. No model writes."""

from typing import NamedTuple

from research_app.events import StepTaken
from research_app.results import NOTHING_TO_RESUME
from research_app.ui.cards import readable, readable_quote, source_name
from research_app.ui.lanes import node_words
from research_app.ui.rows import progress
from research_core.answer.caveats import is_only_nearest
from research_core.answer.questions import Questions
from research_core.document.conclusion import Result
from research_core.document.contents import questions_by_id
from research_core.document.questions import query_of
from research_core.document.records import (
    ClosePartial,
    Document,
    Finding,
    Operation,
    Question,
    Reflect,
)
from research_core.errors import LIMITS, flag_of
from research_core.text.plain import counted


class Caption(NamedTuple):
    lead: str  # what kind of thing happened, in a word or two
    text: str
    detail: str = ""
    news: bool = True  # news lingers on the screen, and the rest flashes by
    icon: str = ""  # instead of the node's


ELSEWHERE = Caption(
    "Still running", "Another program is running this thread.", "Reload to see more.", icon="again"
)
_BY_STOP_REASON = {
    "review": Caption("Your turn", "Is this a good plan?", "It waits for your reply.", icon="eye"),
    "interrupted": Caption("Stopped", "Nothing is lost. Resume goes on from here.", icon="pause"),
    "cancelled": Caption(
        "Cancelled", "Nothing was researched.", "Ask again, or Resume for a new plan.", icon="pause"
    ),
    "edited": Caption(
        "Changed",
        "The notebook has your change.",
        "Resume researches whatever is open, and writes the answer again.",
        icon="pen",
    ),
}
_NEAREST = Caption(
    "Nearest sentences",
    "These may be about your question. They are not an answer.",
    "For answers, start `research ui` with a model.",
    icon="quote",
)
_WHAT_TO_TRY = "Ask in other words, see Sources for what was read, or Add evidence of your own."


def step_caption(step: StepTaken, document: Document) -> Caption:
    """`document` is as the step left it."""
    node, line, data = step["node"], step["line"], step["data"]
    words = node_words(node)
    if step["operations"]:
        return _edit(step["operations"][-1], document, line)
    if step["kind"] == "searched":
        return Caption("Searching", f"“{data['query']}”", str(data["outcome"]).capitalize())
    if step["kind"] == "refused":
        return Caption("Not allowed", "That note breaks the notebook's rules.", line)
    if step["kind"] == "concluded" and data["status"] == "failed":
        return Caption("No answer", "The research could not go on.", line, news=False)
    if "headline" in words:
        return Caption(words["label"], words["headline"])
    if node.endswith("reasoner") and (thought := _thought(step)):
        return thought
    if "done" in words:
        return Caption(words["label"], words["done"], line, news=False)
    return Caption(words["label"], line, news=not node.endswith(("reasoner", "executor")))


def _thought(step: StepTaken) -> Caption | None:
    node, data = step["node"], step["data"]
    if step["kind"] == "planned":
        count = (
            "one small question"
            if data["questions"] == 1
            else f"{data['questions']} small questions"
        )
        return Caption("A plan", f"We can find that out by answering {count}.")
    if step["kind"] == "read":
        count = "the search" if data["searches"] == 1 else f"{data['searches']} searches"
        return Caption("Reading", f"Reading what {count} found, looking for facts.")
    if not step["spent"]["model_calls"]:
        return None
    if node == "orchestrator_reasoner":
        return Caption("Thinking", "There is news, so the planner thinks again.")
    if node == "memory_agent_reasoner":
        return None
    return Caption("Thinking", "Choosing which sums to do.")


def _edit(edit: Operation, document: Document, line: str) -> Caption:
    if edit["op"] == "begin_turn":
        return Caption("The big question", edit["request"])
    if edit["op"] == "add_finding":
        return _finding(edit["finding"])
    if edit["op"] == "add_question":
        lead = "An idea for later" if edit["question"].get("parked") else "We need to know"
        return Caption(lead, readable(edit["question"]["question"]))
    if edit["op"] == "revise_question":
        return _revision(edit["question"])
    if edit["op"] == "reopen":
        return Caption("Asking again", _asked(document, edit["id"]), edit["reason"])
    if edit["op"] == "close_complete":
        return Caption("Answered!", edit["answer"], _asked(document, edit["id"]))
    if edit["op"] == "close_partial":
        return _partial(edit, document)
    if edit["op"] == "log_unhelpful":
        search = edit["search"]
        return Caption("Dead end", f"“{search['query']}” did not help.", search["reason"])
    if edit["op"] == "reflect":
        return _reflection(edit, document)
    if edit["op"] == "withdraw":
        return Caption("Crossed out", "That fact is out, with all that was built on it.", line)
    if edit["op"] == "set_table":
        return Caption("A table to fill", _asked(document, edit["table"]["question"]), line)
    if edit["op"] == "add_rows":
        table = document["field_tables"][edit["id"]]
        return Caption("Rows filled in", progress(table), _asked(document, edit["id"]))
    if edit["op"] == "add_evidence":
        text = f"The fact {edit['finding']} helps with another question too."
        return Caption("A clue", text, _asked(document, edit["id"]))
    return Caption("A note", line)  # an operation needs no caption of its own


def _finding(finding: Finding) -> Caption:
    if source := finding["source"]:
        lead = "We remember" if "remembered" in finding else "Found a fact"
        return Caption(lead, readable_quote(finding), f"From “{source_name(source)}”")
    lead = "Worked out" if finding["kind"] == "calculated" else "Same fact twice"
    return Caption(lead, finding["content"], f"From the facts {', '.join(finding['inputs'])}")


def _revision(question: Question) -> Caption:
    asked = readable(question["question"])
    if question.get("parked"):
        return Caption("No longer needed", asked)
    if "parts" in question:
        return Caption("One at a time", asked, news=False)
    return Caption("Another try", readable(query_of(question)))


def _partial(closure: ClosePartial, document: Document) -> Caption:
    asked = _asked(document, closure["id"])
    why = " ".join(closure["limitations"])
    if not closure["answer"]:
        return Caption("Not sure", asked, why)
    return Caption("Partly answered", closure["answer"], f"{asked} {why}")


def _reflection(edit: Reflect, document: Document) -> Caption:
    about = edit["reflection"]["related_questions"]
    asked = _asked(document, about[0]) if about else "Did we miss anything?"
    lead = "Sources disagree!" if edit["conflicts"] else "Thinking again"
    note = edit["reflection"]["note"]
    return Caption(lead, note, asked) if note else Caption(lead, asked)


def _asked(document: Document, question_id: str) -> str:
    question = questions_by_id(document).get(question_id)
    return readable(question["question"]) if question else question_id


def end_caption(result: Result) -> Caption:
    """What kind of ending it is, and what to do next."""
    stop_reason = result["stop_reason"]
    if stop_reason in _BY_STOP_REASON:
        return _BY_STOP_REASON[stop_reason]
    if result["status"] == "failed":
        return fault_caption(" ".join(result["faults"]))
    limit = f"Stopped early, at {flag_of(stop_reason)}. Resume goes on."
    detail = " ".join([limit, *result["faults"]] if stop_reason in LIMITS else result["faults"])
    if result["status"] != "unanswered":
        return _answer(result, detail)
    if stop_reason not in NOTHING_TO_RESUME:
        return Caption("No answer yet", "The research was cut short.", detail, icon="pause")
    text = "Nothing that was read says so, and we will not guess."
    return Caption("No answer", text, detail or _WHAT_TO_TRY, icon="question")


def fault_caption(message: str) -> Caption:
    return Caption("Problem", "Something went wrong.", message, icon="cross")


def _answer(result: Result, detail: str) -> Caption:
    """A claim is never put in a short answer's place, as it may be about one part only."""
    document = result["research_document"]
    if is_only_nearest(Questions(result, document)):
        return _NEAREST._replace(detail=detail or _NEAREST.detail)
    lead = "The answer" if result["status"] == "answered" else "The answer, with gaps"
    if not document["requests"]:  # the calculator's, which has its unit
        return Caption(lead, result["answer"], detail, icon="star")
    rows = sum(len(table["rows"]) for table in result.get("tables", []))
    found = f"A table of {counted(rows, 'row')}." if rows else "Here is what was found."
    return Caption(lead, result["short_answer"] or found, detail, icon="star")
