"""The object that `--json` prints, for every way that a run can end."""

from collections.abc import Mapping
from typing import Any

from research_core.answer.exports import result_tables
from research_core.answer.layout import lay_out
from research_core.document.conclusion import PlanReview, Result, Status
from research_core.document.contents import empty_document
from research_core.document.records import Document
from research_core.limits import Usage, add_usage, usage

EXIT_STATUS = {"answered": 0, "partial": 0, "unanswered": 0, "failed": 1, "waiting": 3}
NOTHING_TO_RESUME = ("finished", "no_progress")


def exit_status(result: Result) -> int:
    return 2 if result["stop_reason"] == "wrong_call" else EXIT_STATUS[result["status"]]


def is_finished(state: Mapping[str, Any]) -> bool:
    return (state.get("conclusion") or {}).get("stop_reason") in NOTHING_TO_RESUME


def result_of(thread: str, state: Mapping[str, Any], review: PlanReview | None = None) -> Result:
    """From the graph's state: concluded, waiting for the user, or cut short."""
    if review:
        result = without_answer(thread, "waiting", "review", review["message"])
        result["review"] = review
    elif conclusion := state.get("conclusion"):
        result = without_answer(thread, "failed", "", state["messages"][-1].text)
        result.update(conclusion)
    else:
        advice = f"The run was cut short; go on with `research resume {thread}`."
        result = without_answer(thread, "failed", "interrupted", advice)
    document: Document = state.get("research_document") or empty_document()
    result["question"] = document["requests"][-1] if document["requests"] else ""
    spent: Usage = state.get("usage") or usage()
    spent = add_usage(spent, review["spent"]) if review else spent
    tables = result_tables(lay_out(result, document))
    return result | {"research_document": document, "usage": spent, "tables": tables}


def without_answer(thread: str, status: Status, stop_reason: str, message: str) -> Result:
    return Result(
        thread=thread,
        question="",
        status=status,
        stop_reason=stop_reason,
        short_answer="",
        answer=message,
        claims=[],
        dropped_claims=[],
        language="en",
        questions=[],
        assumption="",
        premise_unsupported=False,
        omitted_findings=0,
        coverage={"files": 0, "read_whole": 0, "read_in_part": 0, "skipped": []},
        faults=[message] if status == "failed" else [],
        research_document=empty_document(),
        usage=usage(),
        tables=[],
    )
