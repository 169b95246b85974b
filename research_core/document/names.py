"""One plain line for each operation, and a name for each calculation."""

import re

from research_core.document.operations import Operation
from research_core.document.questions import query_of
from research_core.document.records import Calculation, Finding, Question


def describe(edit: Operation) -> str:
    if edit["op"] == "add_finding":
        return _finding(edit["finding"])
    if edit["op"] == "add_evidence":
        return f"Attached {edit['finding']} to {edit['id']} as evidence."
    if edit["op"] == "withdraw":
        return f"Withdrew {edit['finding']} and all that rests on it."
    if edit["op"] == "add_question":
        verb = "Suggested" if edit["question"].get("parked") else "Opened"
        return f"{verb} {edit['question']['id']}: {edit['question']['question']}"
    if edit["op"] == "revise_question":
        return _revision(edit["question"])
    if edit["op"] == "reopen":
        return f"Reopened {edit['id']}: {edit['reason']}"
    if edit["op"] == "close_complete":
        return f"Answered {edit['id']}: {edit['answer']}"
    if edit["op"] == "close_partial":
        answer = f"{edit['answer']}. " if edit["answer"] else ""
        return f"Answered {edit['id']} in part: {answer}{' '.join(edit['limitations'])}"
    if edit["op"] == "log_unhelpful":
        return f'Noted that "{edit["search"]["query"]}" did not help: {edit["search"]["reason"]}'
    if edit["op"] == "reflect":
        about = ", ".join(edit["reflection"]["related_questions"]) or "the research"
        why = ", where sources disagree" if edit["conflicts"] else ""
        return f"Reflected on {about}{why}. {edit['reflection']['note']}"
    return f"Took the request: {edit['request']}"


def name_of(calculation: Calculation) -> str:
    """The label, with as much of the series and period as it does not already say."""
    label, series, period = calculation["label"], calculation["series"], calculation["period"]
    numbers = set(re.findall(r"\d+", period))
    says_period = numbers <= set(re.findall(r"\d+", label)) if numbers else period in label
    parts = [series * (series.lower() not in label.lower()), label, period * (not says_period)]
    return ", ".join(filter(None, parts))


def _finding(finding: Finding) -> str:
    if "remembered" in finding:
        return f"Remembered {finding['id']} from {finding['remembered']}: {finding['content']}"
    if finding["kind"] == "merged":
        return f"Merged {', '.join(finding['inputs'])} into {finding['id']}: {finding['content']}"
    return f"Filed {finding['id']}: {finding['content']}"


def _revision(question: Question) -> str:
    if question.get("parked"):
        return f"Set {question['id']} aside, as it is no longer needed."
    if "parts" in question:
        return f"{question['id']} now waits for {', '.join(p['id'] for p in question['parts'])}."
    return f"{question['id']} now asks: {query_of(question)}"
