"""Decides what an answer says and in which order, for every format."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from research_core.answer.caveats import caveats, disagreements, standing
from research_core.answer.citing import Citer, quote_of
from research_core.answer.grids import grid_of, series_tables, without_repeats
from research_core.answer.parts import (
    Answer,
    Bullets,
    Element,
    Heading,
    Lead,
    Paragraph,
    Quotation,
    Quote,
    Statement,
)
from research_core.answer.questions import Questions
from research_core.answer.tables import without_copies
from research_core.answer.wording import RIGHT_TO_LEFT, language_code, wording
from research_core.document.conclusion import Claim, Conclusion, PartAnswer, labelled
from research_core.document.query_results import answer_of
from research_core.document.records import Document, Finding
from research_core.quantities.units import is_percent
from research_core.text.plain import plain_text

_REFERS_BACK = re.compile(r"(?:He|She|They|His|Her|Their)\b")
SHORTEST_LIST = 4  # a brief answer with fewer claims is one paragraph


def lay_out(conclusion: Conclusion, document: Document) -> Answer:
    language = language_code(conclusion["language"])
    words = wording(language)
    citer = Citer(document, words)
    is_report = any(claim.get("section") for claim in conclusion["claims"])
    questions = Questions(conclusion, document)
    blocks = list(_body(questions, citer, is_report))
    if notice := conclusion.get("notice"):
        blocks.insert(0, Paragraph([Statement(notice)]))
    cited = (id_ for claim in conclusion["claims"] for id_ in claim["findings"])
    blocks, tables = without_repeats(blocks, series_tables(cited, questions, citer))
    if tables:
        blocks += [Heading(words["figures"]), *tables] if is_report else tables
    blocks += disagreements(questions, citer)
    blocks += caveats(questions, words)
    workings = citer.workings()
    quoted_above = {
        (mark.label, quote_of(quoted))
        for claim in conclusion["claims"]
        if not claim.get("listed") and (quoted := _quoted_finding(claim, citer))
        for mark in citer.marks(claim["findings"])
    }
    return Answer(
        title=plain_text(conclusion["question"]),
        is_report=is_report,
        language=language,
        right_to_left=language in RIGHT_TO_LEFT,
        words=words,
        blocks=blocks,
        workings=workings,
        references=citer.references(quoted_above),
    )


def _body(questions: Questions, citer: Citer, is_report: bool) -> Iterator[Element]:
    conclusion, words = questions.conclusion, citer.words
    sections: dict[str, list[Claim]] = {"": []}
    for claim in conclusion["claims"]:
        sections.setdefault(plain_text(claim.get("section", "")), []).append(claim)
    tables = conclusion.get("cited_tables", [])
    for table in tables:
        sections.setdefault(plain_text(table.get("section", "")), [])

    def grids(heading: str) -> Iterator[Element]:
        placed = [table for table in tables if plain_text(table.get("section", "")) == heading]
        return (grid_of(table, citer) for table in without_copies(placed))

    summary = sections.pop("")
    if is_report and summary:
        yield Heading(words["summary"])

    short = plain_text(conclusion["short_answer"])
    if parts := conclusion.get("parts"):
        yield from (
            Lead(citer.statement(labelled(_unit_once(p)), p.get("findings", ()))) for p in parts
        )
        summary = [claim for claim in summary if not _repeats_a_part(claim, parts, citer)]
    elif short and summary and _gist(summary[0]["text"]) == _gist(short):
        if not _quoted_finding(summary[0], citer):  # a quotation must look like one
            yield Lead(citer.statement(summary[0]["text"], summary[0]["findings"]))
            del summary[0]
    elif short:
        yield Lead(citer.statement(short, conclusion.get("short_answer_findings", ())))
    if status_lines := list(standing(questions, words)):
        yield Paragraph([Statement(plain_text(line)) for line in status_lines])
    if conclusion["premise_unsupported"]:
        yield Paragraph([Statement(words["premise"])])

    as_list = not is_report and not any("listed" in claim for claim in summary)
    for block in _prose(summary, citer):
        if as_list and isinstance(block, Paragraph) and len(block.statements) >= SHORTEST_LIST:
            yield Bullets(block.statements)
        else:
            yield block
    if assumption := plain_text(conclusion["assumption"]):
        yield Paragraph([Statement(words["assumption"].format(assumption=assumption))])
    yield from grids("")
    for heading, claims in sections.items():
        yield Heading(heading)
        yield from _prose(claims, citer)
        yield from grids(heading)


def _repeats_a_part(claim: Claim, parts: Sequence[PartAnswer], citer: Citer) -> bool:
    """A part has its own label, so its one value need not follow under another."""
    return any(
        claim["text"] == finding["content"] and part["answer"] == _result_of(finding)
        for part in parts
        for finding in citer.lineage(part.get("findings", ()), through_calculations=False)
    )


def _result_of(finding: Finding) -> str | None:
    if "query" in finding:
        return answer_of(finding["query"])
    return finding["calculation"]["shown"] if "calculation" in finding else None


def _unit_once(part: PartAnswer) -> PartAnswer:
    """Not "Margin, percent: 12%"."""
    name, comma, unit = part["label"].rpartition(", ")
    is_said = part["answer"].endswith("%" if is_percent(unit) and " " not in unit else f" {unit}")
    return part | {"label": name} if comma and is_said else part


def _prose(claims: Sequence[Claim], citer: Citer) -> Iterator[Paragraph | Bullets | Quotation]:
    statements: list[Statement] = []
    shape: type[Paragraph | Bullets] = Paragraph
    for claim, *more_rows in _by_table(claims, citer):
        quoted = None if claim.get("listed") else _quoted_finding(claim, citer)
        wanted = Bullets if claim.get("listed") else Paragraph
        if statements and (quoted or claim.get("opens_paragraph") or wanted is not shape):
            yield shape(statements)
            statements = []
        shape = wanted
        if quoted:
            cited = [finding for each in (claim, *more_rows) for finding in each["findings"]]
            yield Quotation(_in_full(quoted, more_rows, citer), citer.marks(cited))
        else:
            statements.append(citer.statement(claim["text"], claim["findings"]))
    if statements:
        yield shape(statements)


def _by_table(claims: Sequence[Claim], citer: Citer) -> Iterator[list[Claim]]:
    """Claims in a row that quote one table stay together, under one copy of its header."""

    def table(claim: Claim) -> object:
        quoted = None if claim.get("listed") else _quoted_finding(claim, citer)
        is_row = quoted and quote_of(quoted).rows
        return (quoted["source"], quoted["context"]) if quoted and is_row else object()

    return (list(group) for _, group in groupby(claims, table))


def _in_full(quoted: Finding, more_rows: Sequence[Claim], citer: Citer) -> Quote:
    """With the further rows of its table, or with the sentence that its pronoun refers to."""
    quote = quote_of(quoted)
    if quote.rows:
        findings = filter(None, (_quoted_finding(claim, citer) for claim in more_rows))
        return replace(quote, rows=sum((quote_of(f).rows for f in findings), quote.rows))
    if quote.before.endswith(".") and _REFERS_BACK.match(quote.text):
        return Quote(f"{quote.before} {quote.text}", "")
    return quote


def _quoted_finding(claim: Claim, citer: Citer) -> Finding | None:
    cited = citer.lineage(claim["findings"], through_calculations=False)
    return next(
        (f for f in cited if f["quote"] and plain_text(f["quote"]) == plain_text(claim["text"])),
        None,
    )


def _gist(text: str) -> str:
    return plain_text(text).casefold().rstrip(".。।")
