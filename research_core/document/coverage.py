"""How much of the user's files an answer rests on. Code counts it; no model is asked."""

from collections.abc import Iterable

from research_core.document.contents import closed_questions, missed_this_turn
from research_core.document.records import Covered, Document

PART_OF_SCOPE = "Not everything was read, so a list, count or ranking may be incomplete."
TABLE_CUT = (
    "More rows of the table match than could be read, "
    "so a count, sum or ranking covers only some of them."
)
UNREASONED = "These are the best-matching sentences, quoted without a model. Nothing was reasoned."
UNREAD = frozenset({PART_OF_SCOPE, TABLE_CUT})


def joined(coverages: Iterable[Covered]) -> Covered:
    scope, whole, part = 0, set[str](), set[str]()
    for coverage in coverages:
        scope = max(scope, coverage["scope"])
        whole.update(coverage["whole"])
        part.update(coverage["part"])
    scope = max(scope, len(whole | part))  # they may each have had other files
    return Covered(scope=scope, whole=sorted(whole), part=sorted(part - whole))


def coverage_of(document: Document, asked: Iterable[str]) -> Covered:
    """What was read for these questions, by this turn's searches that did not help as well."""
    wanted = set(asked)
    closed = [q.get("coverage") for q in closed_questions(document) if q["id"] in wanted]
    missed = [search.get("coverage") for search in missed_this_turn(document)]
    return joined(filter(None, [*closed, *missed]))
