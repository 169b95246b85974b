"""The caption on which a run ends: what kind of ending it is, and what to do next."""

from research_app.results import NOTHING_TO_RESUME
from research_app.ui.captions import Caption
from research_core.answer.coverage import is_only_nearest
from research_core.answer.questions import Questions
from research_core.document.conclusion import Result
from research_core.errors import LIMITS, flag_of
from research_core.text.plain import counted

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


def end_caption(result: Result) -> Caption:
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
    if is_only_nearest(result, Questions(result, document)):
        return _NEAREST._replace(detail=detail or _NEAREST.detail)
    lead = "The answer" if result["status"] == "answered" else "The answer, with gaps"
    if not document["requests"]:  # the calculator's, which has its unit
        return Caption(lead, result["answer"], detail, icon="star")
    rows = sum(len(table["rows"]) for table in result.get("tables", []))
    found = f"A table of {counted(rows, 'row')}." if rows else "Here is what was found."
    return Caption(lead, result["short_answer"] or found, detail, icon="star")
