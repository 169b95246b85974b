"""Writing the answer: by a model when that adds something, and by code when none can or need."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from nodes.conclusion.drafts import Written, checked_draft, checked_section
from nodes.run import Run
from prompts.request import Objection
from prompts.write import (
    Draft,
    DraftClaim,
    ReportSummaryRequest,
    SectionDraft,
    SectionRequest,
    WriteRequest,
)
from research_core.answer.wording import wording
from research_core.document.conclusion import Claim, PartAnswer
from research_core.document.contents import (
    active_findings,
    answer_texts,
    complete_ids,
    evidence_for,
    findings_about,
    findings_by_id,
    questions_by_id,
)
from research_core.document.query_results import is_table, only_names_rows
from research_core.document.records import Document, Finding
from research_core.document.tables import CitedTable
from research_core.document.wording import own_words
from research_core.each.gists import worth_writing_from
from research_core.each.showing import files_named, short_answer_of

MOST_CLAIMS_BY_CODE = 40
MOST_INPUTS = 4  # more than this are listed with their calculation, and not again as claims


def findings_behind(document: Document, asked: Sequence[str]) -> list[Finding]:
    """The evidence for these questions, then whatever else was found for them."""
    findings = findings_by_id(document)
    tables = document.get("field_tables", {})
    others = [question_id for question_id in asked if question_id not in tables]
    nearby = [finding["id"] for finding in findings_about(document, others)]
    in_tables = [f for q in asked if q in tables for f in worth_writing_from(tables[q])]
    ids = dict.fromkeys([*evidence_for(document, others), *nearby, *in_tables])
    return [findings[f] for f in ids if findings[f]["status"] == "active"]


def write_by_code(run: Run, asked: list[str]) -> Written:
    """The quotes and calculations themselves are the claims, so none needs a check."""
    document, questions = run.document, questions_by_id(run.document)
    reply = run.turn["reply"]
    tables = document.get("field_tables", {})
    needed = evidence_for(document, [q for q in reply if q not in tables])
    # A table shows its own cells. Notes make none.
    worded = [q for q in asked if q not in tables or tables[q]["kind"] == "notes"]
    findings = findings_behind(document, worded)
    if reply and complete_ids(document).issuperset(reply):
        evidence = set(evidence_for(document, asked))
        evidence -= {
            used for f in findings if len(f["inputs"]) > MOST_INPUTS for used in f["inputs"]
        }
        findings = [finding for finding in findings if finding["id"] in evidence | set(needed)]
    findings = [f for f in findings if not ("query" in f and is_table(f["query"]))]
    # The result comes first, then those that lead to it, then the quotes in their order.
    findings.sort(key=lambda f: (f["id"] not in needed) if f["kind"] == "calculated" else 2)
    claims = []
    for at, finding in enumerate(findings):
        if at < MOST_CLAIMS_BY_CODE or finding["id"] in needed:
            claim = Claim(text=own_words(finding), findings=[finding["id"]])
            if run.is_report and finding["related_questions"]:
                claim["section"] = questions[finding["related_questions"][0]].get("section", "")
            claims.append(claim)
    written = Written(claims, omitted=len(findings) - len(claims))
    _answer_by_code(run, written)
    return written


def _answer_by_code(run: Run, written: Written) -> None:
    """A question in several parts gets each answer under its own question."""
    document, reply = run.document, run.turn["reply"]
    texts, questions = answer_texts(document), questions_by_id(document)
    tables, words = document.get("field_tables", {}), wording(run.turn["language"])
    if not reply or not all(texts.get(asked) for asked in reply):
        written.verdict = "partial"
        return
    texts |= {q: short_answer_of(tables[q], words) for q in reply if q in tables}
    # A table's cells have their own marks.
    cited = {q: [] if q in tables else evidence_for(document, [q]) for q in reply}
    findings = findings_by_id(document)
    for asked in reply:
        for query in filter(None, (findings[f].get("query") for f in cited[asked])):
            if (named := files_named(query, words)) is not None:
                texts[asked] = named
            elif only_names_rows(query):  # the table is the answer
                texts[asked] = ""
    parts = [
        PartAnswer(label=questions[q]["question"], answer=texts[q], findings=cited[q])
        for q in reply
        if texts[q]
    ]
    if len(parts) > 1:
        written.answer_in_parts(parts)
    elif parts:
        written.short_answer = parts[0]["answer"]
        written.short_answer_findings = parts[0]["findings"]
        written.parts = parts if len(reply) > 1 else []  # beside a table, it says what it answers


async def write_brief(run: Run, asked: list[str], printed: list[CitedTable]) -> Written:
    objection = None
    if "paragraphs" in (run.turn["draft"] or {}):  # else none, or one in an earlier release's shape
        draft = Draft.model_validate(run.turn["draft"])
        carry = partial(checked_draft, run, draft)
        await run.model.check_claims(run.model.verdicts.wanted_by(carry))
        if not (carried := carry()).dropped:
            return carried
        objection = Objection(draft.model_dump_json(), tuple(carried.objections()))
    own = findings_behind(run.document, asked)
    own_ids = {finding["id"] for finding in own}
    # One that no question holds any more was found for a subject that has since been rejected.
    held = [f for f in active_findings(run.document) if f["related_questions"]]
    # Of a table that was just filled, all that is worth the writer's room is in `own`.
    held = [f for f in held if not (f.get("in_table") and f["related_questions"][0] in asked)]
    others = [finding for finding in held if finding["id"] not in own_ids]
    return await _write(run, WriteRequest, asked, [*own, *others], own, printed, objection)


async def write_report(run: Run, asked: list[str], printed: list[CitedTable]) -> Written:
    """Sections in parallel, each from its own findings, then the summary."""
    requests = [each for each in await _section_requests(run, asked, printed) if each.findings]
    outcomes = await run.model.ask_all(
        requests, lambda at, draft: checked_section(run, requests[at], draft).objections()
    )
    sections = Written()
    for request, outcome in zip(requests, outcomes, strict=True):
        sections.failures.append(outcome.failure)
        listed = [[DraftClaim(text=own_words(f), findings=[f["id"]]) for f in request.findings]]
        draft = outcome.reply or SectionDraft(paragraphs=listed, bullets=[], table=None, covered=[])
        sections.add(checked_section(run, request, draft))
        sections.omitted += replace(request, room=outcome.room).omitted() if outcome.reply else 0
    findings = findings_by_id(run.document)
    cited = [findings[f] for f in sections.cited()]
    complete = complete_ids(run.document)
    gaps = [q for q in asked if q not in complete and q not in sections.covered]
    summary = await _write(run, ReportSummaryRequest, gaps, cited, [], [*printed, *sections.tables])
    summary.failures, summary.is_missing = sections.failures + summary.failures, False
    summary.add(sections)
    summary.omitted = sections.omitted
    return summary


async def _write(
    run: Run,
    kind: type[WriteRequest],
    asked: list[str],
    findings: list[Finding],
    own: list[Finding],
    printed: Sequence[CitedTable],
    objection: Objection | None = None,
) -> Written:
    if not findings:
        return Written(verdict="partial", is_missing=True)
    questions = questions_by_id(run.document)
    request = kind(
        document=run.document,
        questions=[questions[question_id] for question_id in asked],
        findings=findings,
        language=run.turn["language"],
        today=run.today,
        notes=await run.notes(),
        printed=[" | ".join(table["columns"]) for table in printed],
        objection=objection,
    )
    outcome = await run.model.ask(request, lambda draft: checked_draft(run, draft).objections())
    if outcome.reply is None:
        return Written(verdict="partial", failures=[outcome.failure], is_missing=True)
    written = checked_draft(run, outcome.reply)
    written.omitted = replace(request, room=outcome.room, findings=own).omitted()
    return written


async def _section_requests(
    run: Run, asked: list[str], printed: list[CitedTable]
) -> list[SectionRequest]:
    questions, notes = questions_by_id(run.document), await run.notes()
    outline = run.turn["sections"]
    placed: dict[str, list[str]] = {heading: [] for heading in outline}
    for question_id in asked:
        heading = questions[question_id].get("section", "")
        placed[heading if heading in placed else outline[0]].append(question_id)
    return [
        SectionRequest(
            document=run.document,
            questions=[questions[question_id] for question_id in own],
            findings=findings_behind(run.document, own),
            language=run.turn["language"],
            today=run.today,
            notes=notes,
            printed=[" | ".join(t["columns"]) for t in printed if t.get("section") == heading],
            heading=heading,
            outline=outline,
        )
        for heading, own in placed.items()
    ]
