"""Closing a question on a model's word, which its evidence must bear out."""

from collections.abc import Sequence

from prompts.reflect import Closure
from research_core.document.contents import grounds, questions_by_id
from research_core.document.edits import Edits, plain_items
from research_core.document.records import Covered
from research_core.tracing.copying import copied, in_brackets


def close_as_said(
    edits: Edits,
    asked: str,
    answer: list[str],
    evidence: list[str],
    limitations: Sequence[str] = (),
    method: str = "",
    coverage: Covered | None = None,
) -> bool:
    """Code copies each value from the evidence. A yes, a no or other words are a claim."""
    cited, question = grounds(edits.document, evidence), questions_by_id(edits.document).get(asked)
    # A calculation takes its signs from the quotes, so a cost's lost brackets are simply put back.
    is_input = any(
        other["kind"] == "calculation" and asked in other["depends_on"]
        for other in edits.document["open_questions"]
    )
    of_a_list = " (one item of a list)" if len(answer) > 1 else ""
    values = [
        value
        if not (cited and question)
        else copied(value, cited, question["question"])
        or (is_input and copied(in_brackets(value), cited, question["question"]))
        or edits.claim(value, evidence, question["question"] + of_a_list)
        for value in filter(None, map(str.strip, answer))
    ]
    return all(values) and edits.close(
        asked, plain_items(values), evidence, limitations, method, coverage
    )


def file_closure(edits: Edits, closure: Closure) -> None:
    limitations = [closure.limitation] if closure.limitation else []
    method = closure.method or ""
    close_as_said(edits, closure.id, closure.answer, closure.findings, limitations, method)
