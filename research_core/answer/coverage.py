"""What an answer says of its own reading: how much a list rests on, and where it found nothing."""

from collections.abc import Iterator, Mapping

from research_core.answer.questions import Questions, a_few
from research_core.document.conclusion import Conclusion
from research_core.document.coverage import UNREAD, UNREASONED, coverage_of, joined
from research_core.document.queries import current_turn
from research_core.document.records import Covered, Document
from research_core.each.tables import table_coverage

_ENDED_BY_ITSELF = ("finished", "no_progress")
# In English only, as is all that the model without a key plans.
NOT_AN_ANSWER = "These sentences are the nearest to the question. They are not an answer."


def standing(
    conclusion: Conclusion, document: Document, questions: Questions, words: Mapping[str, str]
) -> Iterator[str]:
    """The sentences that come right after the short answer."""
    status = conclusion["status"]
    if is_only_nearest(conclusion, questions):
        yield NOT_AN_ANSWER
    if status in ("failed", "waiting"):
        yield words[status]
    elif status == "unanswered" and conclusion["stop_reason"] not in _ENDED_BY_ITSELF:
        yield words["cut_short"]
    elif status == "unanswered":
        yield words["unanswered"]
        yield from _where_it_looked(conclusion, document, words)
    elif short := list(_short_of_their_scope(document, questions)):
        read = joined(short)
        yield words["read"].format(whole=len(read["whole"]), files=read["scope"])
        if read["part"]:
            yield words["read_in_part"].format(count=len(read["part"]))
    elif status == "partial" and conclusion["short_answer"]:
        yield words["partial"]


def is_only_nearest(conclusion: Conclusion, questions: Questions) -> bool:
    """Whether words alone chose the quotes, and no model has since made an answer of them."""
    partial = filter(None, map(questions.partial.get, questions.asked))
    return not conclusion["short_answer"] and any(UNREASONED in q["limitations"] for q in partial)


def _short_of_their_scope(document: Document, questions: Questions) -> Iterator[Covered]:
    for asked in questions.asked:
        closed, table = questions.partial.get(asked), document.get("field_tables", {}).get(asked)
        if closed and "coverage" in closed and UNREAD.intersection(closed["limitations"]):
            yield closed["coverage"]
        elif table and asked in questions.open:  # a limit stopped it
            yield table_coverage(table)


def _where_it_looked(
    conclusion: Conclusion, document: Document, words: Mapping[str, str]
) -> Iterator[str]:
    turn, read = current_turn(document), coverage_of(document, conclusion["questions"])
    searches = [search for search in document["unhelpful_searches"] if search["turn"] == turn]
    served = dict.fromkeys(name for s in searches for name in s["source"].split(", ") if name)
    files = [*read["whole"], *read["part"]]
    places = [*filter(None, [a_few(files, ", ")]), *(name for name in served if name != "files")]
    if places := places or ([words["files"].lower()] if served else []):
        yield words["looked"].format(places=", ".join(places))
    if read["part"] or len(read["whole"]) < read["scope"]:
        yield words["read"].format(whole=len(read["whole"]), files=read["scope"])
    yield words["try_files" if "files" in served else "try_web"]
