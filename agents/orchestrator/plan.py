"""The first plan of a turn, and the user's review of it."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from agents.orchestrator.approval import CANCEL, UNCHANGED, ask_user
from agents.orchestrator.conversation import earlier_messages, summarise_old_messages
from agents.orchestrator.proposals import OUT_OF_TIME, known_places, proposals_in
from agents.orchestrator.typed_query import is_typed_query, plan_query
from nodes.run import Run
from nodes.state import Update
from nodes.turn import Turn, failed, halted
from prompts.outline import Outline, OutlineRequest
from prompts.plan import EXAMPLE_REQUESTS, Lookup, Plan, PlanningRequest, PlanRequest
from research_core.catalogue import Catalogue
from research_core.document.agenda import pending
from research_core.document.conclusion import PlanReview
from research_core.document.contents import id_number, questions_by_id
from research_core.document.edits import Edits
from research_core.document.plan import Proposal, file_plan, ids_of
from research_core.document.questions import goes_through_files, unbraced, with_scope
from research_core.document.records import Document, Question
from research_core.document.user_edits import is_command, steer
from research_core.each.scope import Estimate, room_for, subjects_of
from research_core.each.tables import lacking, laid_out, unread
from research_core.errors import ResearchError
from research_core.text.terms import is_english, terms
from research_services.protocols import reading_price

PLAIN_QUESTION = 12  # key words at most


@dataclass(frozen=True)
class Drafted:
    """A plan as operations, with what the turn needs to keep of it."""

    edits: Edits
    asked: list[str]
    reply: list[str]
    sections: list[str]
    assumption: str = ""
    question_for_user: str = ""
    estimates: Mapping[str, str] = field(default_factory=dict)  # by question

    def lines(self) -> list[str]:
        """All that approving it would research, the user's own questions too."""
        questions = questions_by_id(self.edits.document)
        waiting = (question["id"] for question in pending(self.edits.document))
        return [
            f"{asked} {with_scope(questions[asked]['question'], questions[asked])}"
            + (f" {self.estimates[asked]}" if asked in self.estimates else "")
            for asked in sorted({*self.asked, *waiting}, key=id_number)
        ]


async def plan(run: Run) -> Update:
    if is_typed_query(run.document["requests"][-1]):
        return plan_query(run)
    summaries = await summarise_old_messages(run)
    try:
        request = await _first_request(run, summaries)
    except TimeoutError:
        return run.step(OUT_OF_TIME, Turn(stop_reason="max_seconds"), summaries=summaries)
    except ResearchError as error:
        return run.step("Could not read the sources.", halted(str(error)), summaries=summaries)
    by_user, corrected = Edits(run.document), None
    while True:
        document = by_user.document
        request = replace(request, document=document)
        outcome = await run.model.ask(request, partial(_objections, request))
        if outcome.reply is None:
            notes = failed(outcome.failure), Turn(stop_reason="fault")
            return run.step("Could not get a plan.", *notes, summaries=summaries)
        drafted = _draft(request, outcome.reply)
        drafted = replace(drafted, estimates=await _estimates(run, request, drafted))
        feedback = _review(run, document, drafted, corrected) if run.settings.review else ""
        if not feedback:
            break
        if feedback == CANCEL:
            return run.step("The user cancelled the plan.", Turn(stop_reason="cancelled"))
        corrected = None if is_command(feedback) else drafted
        if is_command(feedback):
            edits = steer(document, feedback)
            by_user = Edits(edits.document, [*by_user.operations, *edits.operations])
        else:
            said = f"You planned {outcome.reply.model_dump_json()}\nThe user replied: {feedback}"
            request = replace(request, feedback=[*request.feedback[-2:], said])
    drafted.edits.operations[:0] = by_user.operations
    count = len(drafted.asked)
    return run.step(
        " ".join([f"Planned the research. Questions: {count}.", *drafted.estimates.values()]),
        _intent(run, outcome.reply, drafted),
        kind="planned",
        data={"questions": count},
        **run.queue(drafted.edits) | {"summaries": summaries},
    )


async def _first_request(run: Run, summaries: list[str]) -> PlanningRequest[Any]:
    library, typed = run.library, run.document["requests"][-1]
    kind = OutlineRequest if run.settings.length == "report" else PlanRequest
    return kind(
        document=run.document,
        today=run.today,
        **await known_places(run),
        notes=await run.notes(),
        remembered=[*await library.recall(typed), *await library.fields()] if library else [],
        summaries=summaries,
        messages=earlier_messages(run, len(summaries)),
    )


def _objections(request: PlanningRequest[Any], reply: Plan | Outline) -> list[str]:
    document = request.document
    objections = _draft(request, reply).edits.objections()
    if isinstance(reply, Plan) and not request.feedback and _strays(document, reply):
        objections.append(f"It does not ask what the user did. Ask: {document['requests'][-1]}")
    return objections


def _strays(document: Document, reply: Plan) -> bool:
    """Whether a plain first question became one look-up about something else."""
    request = document["requests"][-1]
    if len(document["requests"]) > 1 or len(reply.lookups) != 1 or reply.look_again:
        return False
    asked = set(terms(request))
    (lookup,) = reply.lookups
    planned = [lookup.ask, *lookup.words, *lookup.where, *(each.ask for each in reply.calculations)]
    kept = asked.intersection(terms(" ".join(planned)))
    shares_little = len(kept) < 2 and 3 * len(kept) < len(asked)
    return is_english(request) and len(asked) <= PLAIN_QUESTION and shares_little


async def _estimates(run: Run, request: PlanningRequest[Any], drafted: Drafted) -> dict[str, str]:
    document = drafted.edits.document
    return {
        question["id"]: await _estimate(run, document, question, request.places.catalogue)
        for question in pending(document)
        if goes_through_files(question)
    }


async def _estimate(run: Run, document: Document, question: Question, files: Catalogue) -> str:
    subjects = subjects_of(question, files)
    versions = {path: subject.version for path, subject in subjects.items()}
    table = laid_out(document, question, versions, fresh=run.settings.fresh)
    reads = await run.library.cells_for(document, table) if run.library else []
    known = {read["path"]: read["fields"] for read in reads}
    to_read = (
        f for f in unread(table) if {*lacking(table, f["rows"])} - {*known.get(f["path"], ())}
    )
    left = [subjects[file["path"]] for file in to_read if subjects[file["path"]].files]
    said = f"Files to read: {sum(len(subject.files) for subject in left):,}."
    if not left:
        return said
    reading = Estimate.of([subject.tokens for subject in left], room_for(table, run.settings))
    if table["kind"] == "notes":  # they are checked only as a writer words them
        most, calls = reading, f"to read them: about {reading.calls:,}"
    else:
        most = reading.with_checks()
        least = 0 if table["kind"] == "changes" else reading.calls  # two versions may be the same
        calls = f"to read and check them: about {least:,} to {most.calls:,}"
    return f"{said} Model calls {calls}, {await _cost(run, most)}. Planning and writing are extra."


async def _cost(run: Run, estimate: Estimate) -> str:
    if not (price := reading_price(await run.context.services.model(run.settings))):
        return f"with about {estimate.tokens():,} tokens"
    dollars, limit = estimate.dollars(price), run.limits.cost_usd
    said = f"for about ${dollars:.2f}" if dollars >= 0.01 else "for less than $0.01"
    return f"{said}, which is more than --max-cost ${limit:.2f}" if dollars > limit else said


def _review(run: Run, document: Document, drafted: Drafted, corrected: Drafted | None) -> str:
    """`corrected` is the plan before this one, if the user asked for a change to it."""
    plan = drafted.lines()
    is_same = corrected and (corrected.lines(), corrected.assumption) == (plan, drafted.assumption)
    review = PlanReview(
        message=UNCHANGED if is_same else drafted.question_for_user,
        plan=plan,
        assumption=drafted.assumption,
        spent=run.model.allowance.spent,
    )
    return ask_user(document, review)


def _draft(request: PlanningRequest[Any], reply: Plan | Outline) -> Drafted:
    document = request.document
    edits, sections, proposals = Edits(document), [], []
    proposed = partial(proposals_in, edits, request.places, about_now=reply.about_now)
    if isinstance(reply, Plan):
        lookups = [_as_meant(document, lookup) for lookup in reply.lookups]
        proposals = proposed(lookups, reply.calculations, reply=reply.reply)
    for part in reply.sections if isinstance(reply, Outline) else []:
        heading = edits.remark(part.heading)
        if heading and heading not in sections:
            sections.append(heading)
        proposals += proposed(part.lookups, part.calculations, section=heading)
    named = reply.reply if isinstance(reply, Plan) else []
    ids = file_plan(edits, proposals, named)
    if not ids and not document["findings"]:  # the request itself is then the best search
        ids = file_plan(edits, [Proposal("", unbraced(document["requests"][-1]))])
    answer = ids_of(document, ids, named)
    drafted = Drafted(edits, list(dict.fromkeys(ids.values())), answer, sections)
    if not reply.unclear:
        return drafted
    planned = [question["question"] for question in edits.document["open_questions"]]
    paths = [file.path for file in request.places.catalogue.files]
    if not edits.remark(reply.unclear.assume, given=[*planned, *paths]):
        return drafted
    return replace(drafted, assumption=reply.unclear.assume, question_for_user=reply.unclear.ask)


def _as_meant(document: Document, lookup: Lookup) -> Lookup:
    """A weak model may copy an example in place of the request, even when told not to."""
    if lookup.ask not in EXAMPLE_REQUESTS:
        return lookup
    return lookup.model_copy(update={"ask": unbraced(document["requests"][-1])})


def _intent(run: Run, reply: Plan | Outline, drafted: Drafted) -> Turn:
    language = reply.language.strip().lower()[:2]
    if not (language.isascii() and language.isalpha()) or is_english(run.document["requests"][-1]):
        language = "en"  # weak models name the language of a person in the question
    return Turn(
        planned=True,
        language=language,
        about_now=reply.about_now,
        assumption=drafted.assumption,
        sections=drafted.sections,
        asked=drafted.asked,
        reply=drafted.reply,
        look_again=isinstance(reply, Plan) and reply.look_again and not drafted.reply,
        # Waiting for the user is not research time.
        started=time.time() if run.settings.review else run.turn["started"],
    )
