"""Writing the answer: by a model when that adds something, and by code when none can or need."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from nodes.run import Run
from nodes.runtime.model_calls import Failure
from prompts.write import (
    Draft,
    DraftClaim,
    ReportSummaryRequest,
    SectionDraft,
    SectionRequest,
    WriteRequest,
)
from research_core.document.conclusion import Claim, DroppedClaim
from research_core.document.coverage import UNREAD
from research_core.document.edits import Edits
from research_core.document.queries import (
    active_findings,
    answer_texts,
    conflict_on,
    evidence_for,
    findings_about,
    findings_by_id,
    questions_by_id,
)
from research_core.document.records import Document, Finding
from research_core.document.wording import own_words

MOST_CLAIMS_BY_CODE = 40
MOST_INPUTS = 4  # more than this are listed with their calculation, and not again as claims


@dataclass
class Written:
    claims: list[Claim] = field(default_factory=list)
    short_answer: str = ""
    verdict: str = "answered"
    dropped: list[DroppedClaim] = field(default_factory=list)
    omitted: int = 0
    covered: list[str] = field(default_factory=list)  # gaps that other findings have since filled
    failures: list[Failure | None] = field(default_factory=list)
    is_missing: bool = False  # no model wrote it

    def objections(self) -> list[str]:
        return [f'"{claim["text"]}": {claim["reason"]}' for claim in self.dropped]


def findings_behind(document: Document, asked: Sequence[str]) -> list[Finding]:
    """The evidence for these questions, then whatever else was found for them."""
    findings = findings_by_id(document)
    nearby = [finding["id"] for finding in findings_about(document, asked)]
    return [findings[f] for f in dict.fromkeys([*evidence_for(document, asked), *nearby])]


def write_by_code(run: Run, asked: list[str]) -> Written:
    """The quotes and calculations themselves are the claims, so none needs a check."""
    document, questions = run.document, questions_by_id(run.document)
    reply = run.turn["reply"]
    needed = evidence_for(document, reply)
    findings = findings_behind(document, asked)
    if reply and {q["id"] for q in document["closed_questions_complete"]}.issuperset(reply):
        evidence = set(evidence_for(document, asked))
        evidence -= {
            used for f in findings if len(f["inputs"]) > MOST_INPUTS for used in f["inputs"]
        }
        findings = [finding for finding in findings if finding["id"] in evidence | set(needed)]
    claims = []
    for at, finding in enumerate(findings):
        if at < MOST_CLAIMS_BY_CODE or finding["id"] in needed:
            claim = Claim(text=own_words(finding), findings=[finding["id"]])
            if run.is_report and finding["related_questions"]:
                claim["section"] = questions[finding["related_questions"][0]].get("section", "")
            claims.append(claim)
    answers = [answer_texts(document).get(question_id, "") for question_id in reply]
    answer = "; ".join(answers) if all(answers) else ""
    verdict = "answered" if answer else "partial"
    return Written(claims, answer, verdict, omitted=len(findings) - len(claims))


async def write_brief(run: Run, asked: list[str]) -> Written:
    if run.turn["draft"]:
        carry = partial(_checked, run, Draft.model_validate({"covered": []} | run.turn["draft"]))
        await run.model.check_claims(run.model.verdicts.wanted_by(carry))
        if not (carried := carry()).dropped:
            return carried
    own = findings_behind(run.document, asked)
    own_ids = {finding["id"] for finding in own}
    # One that no question holds any more was found for a subject that has since been rejected.
    others = [
        f
        for f in active_findings(run.document)
        if f["id"] not in own_ids and f["related_questions"]
    ]
    return await _write(run, WriteRequest, asked, [*own, *others], own)


async def write_report(run: Run, asked: list[str]) -> Written:
    """Sections in parallel, each from its own findings, then the summary."""
    requests = [request for request in await _section_requests(run, asked) if request.findings]
    outcomes = await run.model.ask_all(
        requests, lambda at, draft: _section(run, requests[at], draft).objections()
    )
    sections = Written()
    for request, outcome in zip(requests, outcomes, strict=True):
        sections.failures.append(outcome.failure)
        listed = [[DraftClaim(text=own_words(f), findings=[f["id"]]) for f in request.findings]]
        section = _section(
            run, request, outcome.reply or SectionDraft(paragraphs=listed, covered=[])
        )
        sections.claims += section.claims
        sections.dropped += section.dropped
        sections.covered += section.covered
        sections.omitted += replace(request, room=outcome.room).omitted() if outcome.reply else 0
    findings = findings_by_id(run.document)
    cited = [findings[f] for f in dict.fromkeys(f for c in sections.claims for f in c["findings"])]
    complete = {question["id"] for question in run.document["closed_questions_complete"]}
    gaps = [q for q in asked if q not in complete and q not in sections.covered]
    summary = await _write(run, ReportSummaryRequest, gaps, cited, [])
    summary.failures, summary.is_missing = sections.failures + summary.failures, False
    summary.claims += sections.claims
    summary.dropped += sections.dropped
    summary.covered += sections.covered
    summary.omitted = sections.omitted
    return summary


async def _write(
    run: Run,
    kind: type[WriteRequest],
    asked: list[str],
    findings: list[Finding],
    own: list[Finding],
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
    )
    outcome = await run.model.ask(request, lambda draft: _checked(run, draft).objections())
    if outcome.reply is None:
        return Written(verdict="partial", failures=[outcome.failure], is_missing=True)
    written = _checked(run, outcome.reply)
    written.omitted = replace(request, room=outcome.room, findings=own).omitted()
    return written


async def _section_requests(run: Run, asked: list[str]) -> list[SectionRequest]:
    questions, outline, notes = (
        questions_by_id(run.document),
        run.turn["sections"],
        await run.notes(),
    )
    placed: dict[str, list[str]] = {heading: [] for heading in outline}
    for question_id in asked:
        placed.get(questions[question_id].get("section", ""), placed[outline[0]]).append(
            question_id
        )
    return [
        SectionRequest(
            document=run.document,
            questions=[questions[question_id] for question_id in own],
            findings=findings_behind(run.document, own),
            language=run.turn["language"],
            today=run.today,
            notes=notes,
            heading=heading,
            outline=outline,
        )
        for heading, own in placed.items()
    ]


def _checked(run: Run, draft: Draft) -> Written:
    edits = Edits(run.document, verdicts=run.model.verdicts)
    claims = _traced_claims(edits, draft.claims)
    # Also those of a refused claim, so that one batch of verdicts serves both.
    active = {finding["id"] for finding in active_findings(run.document)}
    cited = list(dict.fromkeys(f for claim in draft.claims for f in claim.findings if f in active))
    request = run.document["requests"][-1]
    short_answer = edits.claim(draft.short_answer, cited, request) if claims else ""
    if short_answer and len(claims) < len(draft.claims):  # it must not rest on what was left out
        short_answer = edits.traced(short_answer, [f for c in claims for f in c["findings"]])
    lost_answer = draft.verdict == "answered" and not short_answer
    verdict = "partial" if lost_answer else draft.verdict
    covered = _covered(run.document, draft.covered, claims)
    return Written(claims, short_answer, verdict, edits.refused, covered=covered)


def _section(run: Run, request: SectionRequest, draft: SectionDraft) -> Written:
    document = run.document
    edits, claims = Edits(document, verdicts=run.model.verdicts), []
    for paragraph in draft.paragraphs:
        for at, claim in enumerate(_traced_claims(edits, paragraph)):
            claims.append(claim | {"section": request.heading, "opens_paragraph": at == 0})
    own = [question["id"] for question in request.questions if question["id"] in draft.covered]
    return Written(claims, dropped=edits.refused, covered=_covered(document, own, claims))


def _covered(document: Document, named: list[str], claims: list[Claim]) -> list[str]:
    """A writer can overrule a reader's note with other findings, but not what code knows."""
    cited = {finding for claim in claims for finding in claim["findings"]}
    standing = {question["id"] for question in document["closed_questions_complete"]} | {
        question["id"]
        for question in document["closed_questions_partial"]
        if cited.intersection(question["available_evidence"])
        and (question["approximation_method"] or UNREAD.intersection(question["limitations"]))
    }
    return [
        asked
        for asked in named
        if asked not in standing
        and not conflict_on(document, asked)
        and cited - {finding["id"] for finding in findings_about(document, [asked])}
    ]


def _traced_claims(edits: Edits, drafts: Sequence[DraftClaim]) -> list[Claim]:
    claims = []
    for draft in drafts:
        if not draft.findings:
            edits.refuse(draft.text, "It cites no finding.")
        elif text := edits.claim(draft.text, draft.findings):
            claims.append(Claim(text=text, findings=list(dict.fromkeys(draft.findings))))
    return claims
