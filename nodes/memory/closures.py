"""Closing a question on a model's word, which its evidence must bear out."""

from collections.abc import Sequence

from prompts.reflect import Closure
from research_core.document.edits import Edits, plain_items
from research_core.document.queries import findings_by_id
from research_core.quantities.figures import figures_in
from research_core.text.terms import terms

YES_OR_NO = {"yes", "no"}


def close_as_said(
    edits: Edits,
    language: str,
    asked: str,
    answer: list[str],
    evidence: list[str],
    limitations: Sequence[str] = (),
    method: str = "",
) -> bool:
    findings = findings_by_id(edits.document)
    cited = [findings[finding_id] for finding_id in evidence if finding_id in findings]
    stated = _roots(" ".join(f"{f['content']} {f['quote']} {f['context']}" for f in cited))
    for value in answer if language == "en" and cited else []:  # a translation shares no word
        said = _roots(value) - YES_OR_NO
        # Figures are traced by the document's rules, which know their many spellings.
        if said and not figures_in(value) and said.isdisjoint(stated):
            edits.refuse(value, "Its evidence does not say this.")
            return False
    return edits.close(asked, plain_items(answer), evidence, limitations, method)


def _roots(text: str) -> set[str]:
    """Short enough that "Mexican" bears out "Mexico"."""
    return {term[:4] for term in terms(text)}


def file_closure(edits: Edits, language: str, closure: Closure) -> None:
    limitations = [closure.limitation] if closure.limitation else []
    method = closure.method or ""
    close_as_said(
        edits, language, closure.id, closure.answer, closure.findings, limitations, method
    )
