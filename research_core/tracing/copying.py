"""Answers that code can copy from their evidence, so that no model's word is taken for them."""

import re
from collections.abc import Sequence

from research_core.quantities.figures import Figure, figures_in
from research_core.quantities.number_words import WORD_END, WORD_START
from research_core.quantities.periods import years_in
from research_core.quantities.scales import COUNTS, SCALES
from research_core.text.terms import words
from research_core.tracing.check import untraced
from research_core.tracing.evidence import Evidence
from research_core.tracing.grounds import Grounds, as_seen

YES_OR_NO = ("yes", "no")
_NEGATION = re.compile(
    r"(?:\b(?:not|no|non|never|neither|nor|cannot|without|except)|n['’ ]t)(?: \w+){0,3}[ -]\Z",
    re.IGNORECASE,
)


def copied(answer: str, evidence: Sequence[Evidence], question: str = "") -> str | None:
    """The answer as its evidence spells it, or None if a model put it in its own words.

    That is a span of the cited lines, or their very figure with the scale and unit that they give.
    """
    # A long read may answer with hundreds of whole quotes, and each needs only itself.
    evidence = [finding for finding in evidence if finding["quote"] == answer][:1] or evidence
    answer, grounds = as_seen(answer).strip(), Grounds(evidence, [])
    if not answer or answer.lower().rstrip(".") in YES_OR_NO:  # a judgement, whatever the words
        return None
    if not COUNTS.search(question):  # a table in millions may count its shops one by one
        answer = _with_its_scale(answer, grounds)
    figures, years = figures_in(answer), set(years_in(question))
    if untraced(answer, evidence) or not all(_is_whole(f, grounds, years) for f in figures):
        return None
    span = WORD_START + r"\s+".join(map(re.escape, answer.split())) + WORD_END
    if found := re.search(span, grounds.text) or re.search(span, grounds.text, re.IGNORECASE):
        return None if is_negated(grounds.text, found.start()) else " ".join(found[0].split())
    if len(figures) != 1 or (figures[0].percent and "point" in grounds.text.lower()):
        return None
    unit = words(f"{answer[: figures[0].start]} {answer[figures[0].end :]}")
    return answer if len(unit) <= 1 and set(unit) <= set(words(grounds.text)) else None


def is_negated(text: str, start: int) -> bool:
    """Whether a span says the opposite once it is cut out, as the "allowed" of "not allowed"."""
    return bool(_NEGATION.search(text, max(0, start - 60), start))


def _with_its_scale(answer: str, grounds: Grounds) -> str:
    """A bare cell gets the scale that its table is sure to give it."""
    sizes = [figure.meanings[0].size for figure in figures_in(answer) if figure.written == answer]
    cells = [ground for size in sizes for ground in grounds.between(size, size)]
    if not (cells and all(cell.lacks_scale for cell in cells)):
        return answer
    scaled = {name: sizes[0] * factor for name, factor in SCALES.items() if name}
    scales = [name for name, size in scaled.items() if grounds.between(size, size)]
    return f"{answer} {scales[0]}" if len(scales) == 1 else answer


def _is_whole(figure: Figure, grounds: Grounds, years: set[int]) -> bool:
    """Not rounded, with its sign, scale and percent sign, and under no year but those asked."""
    return figure.kind != "quantity" or any(
        (ground.negative, ground.percent) == (figure.value < 0, meaning.percent)
        and not ground.incomplete
        and not (years and years_in(ground.label) and years.isdisjoint(years_in(ground.label)))
        for meaning in figure.meanings
        for ground in grounds.between(meaning.size, meaning.size)
    )


def in_brackets(answer: str) -> str:
    """As accounts write a cost: "$(442) million"."""
    return re.sub(r"\d(?:[\d,.]*\d)?", r"(\g<0>)", answer, count=1)
