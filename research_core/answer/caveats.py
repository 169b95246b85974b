"""What to know before trusting an answer: what it read, conflicts, gaps and an early stop."""

from collections.abc import Iterator, Mapping
from itertools import chain
from math import isclose

from research_core.answer.bases import mixed_bases
from research_core.answer.citing import Citer
from research_core.answer.parts import Bullets, Element, Heading, Paragraph, Statement
from research_core.answer.questions import Questions, a_few
from research_core.catalogue import skipped_lines
from research_core.document.conclusion import Conclusion
from research_core.document.contents import lineage, missed_this_turn
from research_core.document.coverage import UNREAD, UNREASONED, coverage_of, joined
from research_core.document.edits import RESTS_ON_PARTIAL
from research_core.document.records import Covered, Document, Finding
from research_core.document.wording import name_of
from research_core.each.tables import table_coverage
from research_core.errors import LIMITS, flag_of
from research_core.quantities.figures import figures_in
from research_core.text.plain import plain_text
from research_core.tracing.evidence import DataPoint

_STOPS_WITHOUT_A_FLAG = ("no_progress", "max_steps", "fault", "edited")
_ENDED_BY_ITSELF = ("finished", "no_progress")
# In English only, as is all that the model without a key plans.
NOT_AN_ANSWER = "These sentences are the nearest to the question. They are not an answer."


def standing(questions: Questions, words: Mapping[str, str]) -> Iterator[str]:
    """The sentences that come right after the short answer."""
    conclusion, status = questions.conclusion, questions.conclusion["status"]
    is_unexplained = questions.asked.keys() <= questions.complete.keys()  # the writer's verdict
    if is_only_nearest(questions):
        yield NOT_AN_ANSWER
    if status in ("failed", "waiting"):
        yield words[status]
    elif status == "unanswered" and conclusion["stop_reason"] not in _ENDED_BY_ITSELF:
        yield words["cut_short"]
    elif status == "unanswered":
        yield words["unanswered"]
        yield from _where_it_looked(questions, words)
    elif short := list(_short_of_their_scope(questions.document, questions)):
        read = joined(short)
        yield words["read"].format(whole=len(read["whole"]), files=read["scope"])
        if read["part"]:
            yield words["read_in_part"].format(count=len(read["part"]))
    elif status == "partial" and (conclusion["short_answer"] or is_unexplained):
        yield words["partial"]


def is_only_nearest(questions: Questions) -> bool:
    """Whether words alone chose the quotes, and no model has since made an answer of them."""
    partial = filter(None, map(questions.partial.get, questions.asked))
    is_unreasoned = any(UNREASONED in question["limitations"] for question in partial)
    return is_unreasoned and not questions.conclusion["short_answer"]


def _short_of_their_scope(document: Document, questions: Questions) -> Iterator[Covered]:
    for asked in questions.asked:
        closed, table = questions.partial.get(asked), document.get("field_tables", {}).get(asked)
        if closed and "coverage" in closed and UNREAD.intersection(closed["limitations"]):
            yield closed["coverage"]
        elif table and asked in questions.open:  # a limit stopped it
            yield table_coverage(table)


def _where_it_looked(questions: Questions, words: Mapping[str, str]) -> Iterator[str]:
    searches = missed_this_turn(questions.document)
    read = coverage_of(questions.document, questions.conclusion["questions"])
    served = dict.fromkeys(name for s in searches for name in s["source"].split(", ") if name)
    files = [*read["whole"], *read["part"]]
    places = [*filter(None, [a_few(files, ", ")]), *(name for name in served if name != "files")]
    if places := places or ([words["files"].lower()] if served else []):
        yield words["looked"].format(places=", ".join(places))
    if read["part"] or len(read["whole"]) < read["scope"]:
        yield words["read"].format(whole=len(read["whole"]), files=read["scope"])
    yield words["try_files" if "files" in served else "try_web"]


def disagreements(questions: Questions, citer: Citer) -> Iterator[Element]:
    sides: dict[str, dict[str, Finding]] = {id_: {} for id_ in questions.asked}
    for conflict in questions.document["conflicts"]:
        for finding in filter(None, map(citer.findings.get, conflict["findings"])):
            # The side that lost is superseded and still shown; one that was rejected is not.
            if conflict["question"] in sides and finding["status"] != "withdrawn":
                sides[conflict["question"]][finding["id"]] = finding
    # A look-up and the figure that a formula takes from it may meet the same sides, and end alike.
    disputed: dict[object, str] = {}
    for id_ in (id_ for id_ in sides if len(sides[id_]) > 1):
        closed = questions.complete.get(id_)
        said = frozenset(finding["content"] for finding in sides[id_].values())
        disputed.setdefault((said, closed and closed["answer"]), id_)
    if disputed:
        yield Heading(citer.words["conflicts"])
    for id_ in disputed.values():
        verdict = Statement(citer.words["unsettled"])
        if closed := questions.complete.get(id_):
            settled = citer.words["settled"].format(answer=closed["answer"])
            verdict = citer.statement(settled, closed["evidence"])
        yield Paragraph([Statement(questions.name(id_)), verdict])
        yield Bullets([_side(finding, citer) for finding in sides[id_].values()])


def _side(finding: Finding, citer: Citer) -> Statement:
    sources = [
        f"{source['title'] or source['address']}, {source['date'] or citer.words['undated']}"
        for root in citer.lineage([finding["id"]])
        if (source := root["source"])
    ]
    named = f" ({a_few(list(dict.fromkeys(sources)), '; ')})" if sources else ""
    said = citer.statement(finding["content"], [finding["id"]])
    return Statement(plain_text(said.text + named), said.marks)


def caveats(questions: Questions, words: Mapping[str, str]) -> Iterator[Element]:
    conclusion = questions.conclusion
    skipped = conclusion["coverage"]["skipped"] if "coverage" in conclusion else []
    for heading, lines in (
        ("limitations", _limitations(questions, words)),
        ("open_questions", _gaps(questions, words)),
        ("skipped", skipped_lines(skipped)),
        ("notes", chain(_on_calculations(questions, words), _notes(conclusion, words))),
    ):
        if statements := [Statement(plain_text(line)) for line in dict.fromkeys(lines)]:
            yield Heading(words[heading])
            yield Bullets(statements)


def _limitations(questions: Questions, words: Mapping[str, str]) -> Iterator[str]:
    """Each limitation once, after the questions that it holds for, unless it holds for all."""
    holders: dict[str, dict[str, None]] = {}
    for question in filter(None, map(questions.partial.get, questions.asked)):
        notes = list(question["limitations"])
        if method := plain_text(question["approximation_method"]):
            notes.append(words["method"].format(method=method))
        for note in filter(None, map(plain_text, notes)):
            holders.setdefault(note, {})[question["id"]] = None
    if len(holders) > 1 or any(id_ in questions.open for id_ in questions.asked):
        holders.pop(RESTS_ON_PARTIAL, None)  # the gap that it rests on is listed itself
    notes_of: dict[tuple[str, ...], list[str]] = {}
    for note, holder in holders.items():
        notes_of.setdefault(tuple(holder), []).append(note)
    closed = sum(id_ not in questions.open for id_ in questions.asked)
    for ids, notes in notes_of.items():
        if len(ids) == closed:
            yield from notes
        else:
            sentences = [f"{note}." if note[-1].isalnum() else note for note in notes]
            yield f"{a_few([questions.name(id_) for id_ in ids], ' ')} — {' '.join(sentences)}"


def _gaps(questions: Questions, words: Mapping[str, str]) -> Iterator[str]:
    gaps = {id_: question for id_, question in questions.asked.items() if id_ in questions.open}
    filled = questions.document.get("field_tables", {}).keys() - questions.open
    for id_, question in gaps.items():
        if any(part["id"] in gaps for part in question.get("parts", [])):
            continue  # its parts say more exactly what is missing
        blockers = [
            questions.name(needed)
            for needed in question["depends_on"]
            if needed in questions.all and not (questions.answers.get(needed) or needed in filled)
        ]
        blocked = words["blocked"].format(question=a_few(blockers, " "))
        yield f"{questions.name(id_)} — {blocked}" if blockers else questions.name(id_)


def _on_calculations(questions: Questions, words: Mapping[str, str]) -> Iterator[str]:
    """What a query left out, and where a formula's figures leave room for doubt."""
    shown = chain(questions.conclusion["claims"], questions.conclusion.get("cited_tables", []))
    cited = [finding for each in shown for finding in each["findings"]]
    for finding in lineage(questions.findings, cited):
        yield from finding["query"]["notes"] if "query" in finding else ()
        if mixed := a_few(mixed_bases(questions.findings, finding), "; "):
            yield words["mixed_bases"].format(name=name_of(finding["calculation"]), places=mixed)
        points = finding["calculation"]["points"] if "calculation" in finding else []
        for point in filter(_could_be_thousands, points):
            yield words["decimal_comma"].format(figure=point["written"])


def _could_be_thousands(point: DataPoint) -> bool:
    """A "1,859" that was taken for a decimal."""
    value, figures = point["value"], figures_in(point["written"], "point")
    return not isinstance(value, str) and any(
        figure.value and isclose(figure.value, value * 1000) for figure in figures
    )


def _notes(conclusion: Conclusion, words: Mapping[str, str]) -> Iterator[str]:
    reason = conclusion["stop_reason"]
    if reason in _STOPS_WITHOUT_A_FLAG:
        yield words[reason]
    elif reason in LIMITS:
        yield words["limit"].format(flag=flag_of(reason))
    yield from conclusion["faults"]
    if conclusion["omitted_findings"]:
        yield words["omitted"].format(count=conclusion["omitted_findings"])
    if conclusion["dropped_claims"]:
        yield words["dropped"].format(count=len(conclusion["dropped_claims"]))
