"""The model that needs no key: it quotes the best-matching sentences and does not reason."""

import re
from functools import reduce
from pathlib import PurePath
from typing import Any

from prompts.calculate import Arithmetic, CalculateRequest, Working
from prompts.check import CheckRequest, ClaimCheck, Verdict
from prompts.choose import Choice, ChoiceRequest
from prompts.each import ChangesRequest, Explanations
from prompts.outline import Outline, OutlineRequest, OutlineSection
from prompts.plan import Lookup, Plan, PlanningRequest, PlanRequest
from prompts.read import Gap, Reading, ReadRequest, WiderReading
from prompts.reflect import Rethink, RethinkRequest, Review, ReviewRequest
from prompts.replan import Replan, ReplanRequest
from prompts.request import R, Reply, Request
from prompts.summarise import Summary, SummaryRequest
from prompts.write import Draft, DraftClaim, SectionDraft, SectionRequest, WriteRequest
from research_core.calculator.expression import parse
from research_core.document.contents import id_number, next_question_id
from research_core.document.coverage import UNREASONED
from research_core.document.questions import unbraced
from research_core.document.records import Finding
from research_core.document.wording import own_words
from research_core.errors import BadReply, WrongCall
from research_core.limits import Allowance
from research_core.named_files import named_files, without_names
from research_core.pages.tables import is_row
from research_core.quoting import best_lines
from research_core.text.addresses import addresses_in, without_addresses
from research_core.text.sentences import sentences
from research_core.text.terms import terms

OPENING = "These are its opening sentences, quoted without a model. Nothing was summarised."
OPENING_LINES = 5
_GIST = "summarise summarize summary read open describe say tell give please page article document"
NO_MATCH = "No sentence matches the question."
CANNOT_JUDGE = "It is not a quote, and it takes a model to judge other words."
_AND = re.compile(r"(?:and|what about|how about) ", re.IGNORECASE)
_PART = re.compile(r"\b(?:section|clause|article|chapter|page|slide) \d+(?:\.\d+)*", re.IGNORECASE)
_DIFFERENCES = re.compile(
    r"\b(?:what(?: has|'s)? changed|changes|diff(?:er|erences?)?)\b", re.IGNORECASE
)
_PLAIN: dict[str, Any] = {"language": "en", "about_now": False, "unclear": None}


class QuotesModel:
    async def reply(self, request: Request[R], allowance: Allowance) -> R:
        return request.reply_type.model_validate(_reply(request).model_dump())


def _reply(request: Request[Any]) -> Reply:
    match request:
        case PlanRequest():
            lookups = _lookups(request)
            return Plan(**_PLAIN, lookups=lookups, calculations=[], reply=[], look_again=False)
        case OutlineRequest():
            sections = [
                OutlineSection(heading=lookup.ask, lookups=[lookup], calculations=[])
                for lookup in _lookups(request)
            ]
            return Outline(**_PLAIN, perspectives=[], sections=sections)
        case ReadRequest():
            reading = _read(request)
            return WiderReading(**dict(reading), also=[]) if request.others else reading
        case ReplanRequest():
            return Replan(
                lookups=[], calculations=[], drop=[], reply=[], next="research", conclusion=None
            )
        case WriteRequest():
            asked = {question["id"] for question in request.questions}
            own = [f for f in request.findings if asked & set(f["related_questions"])]
            claims = [_claim(finding) for finding in own if not finding.get("in_table")]
            return Draft(
                paragraphs=[claims],
                bullets=[],
                table=None,
                short_answer="",
                parts=[],
                verdict="partial",
                covered=[],
            )
        case SectionRequest():
            paragraphs = [[_claim(finding)] for finding in request.findings]
            return SectionDraft(paragraphs=paragraphs, bullets=[], table=None, covered=[])
        case ChangesRequest():
            return Explanations(changes=[])
        case CheckRequest():
            numbers = range(1, len(request.assertions) + 1)
            return ClaimCheck(
                verdicts=[Verdict(claim=n, follows=False, why_not=CANNOT_JUDGE) for n in numbers]
            )
        case ReviewRequest():
            return Review(note="", close=[], ask=[], merge=[])
        case RethinkRequest():
            return Rethink(note="", search=[], close=[])
        case SummaryRequest():
            return Summary(summary=" ".join(message[:80] for message in request.messages)[:400])
        case ChoiceRequest():
            return Choice(step=1)
        case CalculateRequest():
            return _working(request.problem)
    raise BadReply("This needs a model that can reason; set OPENAI_API_KEY or OPENAI_BASE_URL.")


def _lookups(planning: PlanningRequest[Any]) -> list[Lookup]:
    """Each sentence of the request, under the next free id, in the files or pages that it names."""
    document, catalogue = planning.document, planning.places.catalogue
    request = " ".join(unbraced(reduce(_followed_up, document["requests"])).split())
    first, named = next_question_id(document), named_files(request, catalogue)
    if len(named) == 2 and _DIFFERENCES.search(without_names(request, catalogue)):
        pair = sorted(named, key=lambda path: request.lower().find(PurePath(path).stem.lower()))
        return [Lookup(id=first, ask=request, how="compare", where=pair, part=None, words=[])]
    asked = [sentence for sentence in sentences(request) if terms(without_addresses(sentence))]
    addresses = reduce(_addresses_after, document["requests"], list[str]())
    if (part := _part_asked_for(without_names(request, catalogue))) and not addresses:
        return [Lookup(id=first, ask=request, how="read", where=named, part=part, words=[])]
    return [
        Lookup(
            id=f"Q{number}",
            # Without words to match, a page is shown from its start.
            ask=" ".join(addresses)
            if addresses and _asks_for_the_gist(sentence)
            else without_names(sentence, catalogue) or sentence,
            how="find",
            where=[*addresses_in(sentence), *named_files(sentence, catalogue)]
            or [*addresses, *named],
            part=None,
            words=[],
        )
        for number, sentence in enumerate(asked or [request], id_number(first))
    ]


def _asks_for_the_gist(question: str) -> bool:
    return set(terms(without_addresses(question))) <= set(terms(_GIST))


def _part_asked_for(question: str) -> str:
    """ "What does section 4.2 say?" has no word that the section itself would have."""
    part = _PART.search(question)
    return part[0] if part and _asks_for_the_gist(question.replace(part[0], " ")) else ""


def _addresses_after(earlier: list[str], request: str) -> list[str]:
    return addresses_in(request) or (earlier if _AND.match(request) else [])


def _followed_up(earlier: str, request: str) -> str:
    """For "And in 2021?": the earlier question with its numbers, or else its names, replaced."""
    if not (opening := _AND.match(request)):
        return request
    added = request[opening.end() :]
    replaced = r"\d+" if re.search(r"\d", added) else r"(?<= )[A-Z]\S*"
    return f"{re.sub(replaced, '', without_addresses(earlier)).rstrip('?. ')} {added}"


def _read(request: ReadRequest) -> Reading:
    question, why = without_addresses(request.question["question"]), UNREASONED
    if "addresses" in request.question and _asks_for_the_gist(question):
        lines = [line["text"] for line, _ in request.lines()]
        prose_first = sorted(range(len(lines)), key=lambda at: is_row(lines[at]))
        best, why = prose_first[:OPENING_LINES], OPENING
    elif own := _lines_of_its_part(request):
        best, why = own[:OPENING_LINES], OPENING
    else:
        best = best_lines(question, request.passages)
    return Reading(
        found=[at + 1 for at in best],
        answer=[],
        gathered=False,
        gap=Gap(
            verdict="partial" if best else "miss",
            why=why if best else NO_MATCH,
            method=None,
            ask=[],
            open=[],
            words=[],
        ),
    )


def _lines_of_its_part(request: ReadRequest) -> list[int]:
    """Those of the section or page that was asked for, else the clause that has its number."""
    if not (part := _PART.fullmatch(request.question.get("part", ""))):
        return []
    kind, number = map(re.escape, part[0].split())
    names_it = re.compile(rf"(?:^|> |\b{kind} ){number}\b", re.IGNORECASE).search
    opens_it = re.compile(rf"(?:{kind} {number}\b|{number}[.)] )", re.IGNORECASE).match
    lines = list(enumerate(request.lines()))
    within = [at for at, (_, source) in lines if names_it(source["locator"])]
    return within or [at for at, (line, _) in lines if opens_it(line["text"])]


def _claim(finding: Finding) -> DraftClaim:
    return DraftClaim(text=own_words(finding), findings=[finding["id"]])


def _working(problem: str) -> Working:
    try:
        return Working(steps=[Arithmetic(**step) for step in parse(problem)], why_not=None)
    except WrongCall as error:
        return Working(steps=[], why_not=str(error))
