"""What the analysis subagent's nodes do for a calculation that is a SELECT. None asks a model."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from nodes.run import Run
from nodes.state import Update
from nodes.turn import Turn, halted
from research_core.analysis.pad import PadStep, QueryWork, ScratchPad, TableSource
from research_core.catalogue import TableEntry
from research_core.document.contents import active_findings, asked_this_turn, open_by_id
from research_core.document.edits import Edits
from research_core.document.places import FILES
from research_core.document.query_results import answer_of
from research_core.document.questions import references
from research_core.document.records import Question
from research_core.errors import ResearchError
from research_core.pages import Citation, Line
from research_core.pages.page import PageOffer
from research_core.pages.tables import is_row, write_row
from research_core.tables import record
from research_core.tables.binding import bind, table_of
from research_core.tables.describe import described_alone
from research_core.tables.names import Offered
from research_core.tables.statement import BadQuery, is_select, names_in
from research_core.text.addresses import addresses_in
from research_core.text.plain import abridged
from research_services.sources.tables import Tables

ROWS_ON_THE_PAD = 12
MOST_NAMES = 20  # in a message
LONGEST_DOUBT = 160  # characters, in the log
CELLS_UNREAD = "The file was read only in part, so cells that were left out as empty may not be."
MOST_PAGES = 5
MOST_SECONDS = 60


async def queries_among(run: Run, ready: Sequence[Question]) -> dict[str, QueryWork]:
    """Those that the plan wrote a SELECT for, and those that were left open over a table."""
    queries = {}
    for question in ready:
        statement = question.get("formula", "")
        is_fresh = not statement and not question.get("attempts")
        if is_select(statement) or (
            is_fresh and (_filled_for(run, question) or await tables_behind(run, question))
        ):
            repairs = 1 if statement else 2
            queries[question["id"]] = new_work(statement, 0 if question.get("by_user") else repairs)
    return queries


def new_work(statement: str, repairs: int) -> QueryWork:
    faults = [] if statement else ["It has no statement yet."]
    return QueryWork(
        statement=statement, repairs=repairs, query=None, sources=[], faults=faults, limitations=[]
    )


def steps_for(queries: dict[str, QueryWork]) -> list[PadStep]:
    waiting = [asked for asked, work in queries.items() if not (work["query"] or work["faults"])]
    steps = [PadStep(kind="calculate", result=asked) for asked in waiting]
    return [*steps, PadStep(kind="verify", result="")] if steps else []


def kept(pad: ScratchPad) -> Update:
    """Watchers see results, but no statement until it has passed."""
    shown = pad.copy()
    del shown["queries"]
    return {"workings": pad, "scratch_pad": shown}


async def run_query(run: Run, pad: ScratchPad) -> Update:
    asked = pad["step"]["result"]
    work, question = pad["queries"][asked], open_by_id(run.document)[asked]
    try:
        async with asyncio.timeout(run.seconds_left()):
            work = await _answered(run, work, question.get("by_user", False))
    except BadQuery as refused:
        work = work | {"faults": [str(refused)]}
    except TimeoutError:
        return run.step(f"Time ran out in the query for {asked}.", {"stop_reason": "max_seconds"})
    except ResearchError as error:
        return run.step(f"Could not query for {asked}.", halted(str(error)))
    pad = pad | {"queries": pad["queries"] | {asked: work}}
    if not (query := work["query"]):
        return run.step(f"The query for {asked} failed. {record.in_public(work)}", **kept(pad))
    pad["table"] = [query["columns"], *query["rows"][:ROWS_ON_THE_PAD]]
    counted = sum(use["counted"] for use in query["tables"])
    return run.step(f"{asked} = {answer_of(query)}. Rows counted: {counted:,}.", **kept(pad))


def verify_queries(run: Run, pad: ScratchPad) -> Update:
    """A result or a failure was told when the query ran, so only a doubt is news."""
    doubts = [
        f"{asked} ran{', and the model will look at it again' if work['repairs'] else ''}. "
        + abridged(record.in_public(work | {"faults": work["faults"][:1]}), LONGEST_DOUBT)
        for asked, work in pad["queries"].items()
        if work["query"] and work["faults"]
    ]
    if not doubts:
        return run.step("Checked the queries.", kind="routine")
    return run.step(" ".join(doubts))


def conclude_queries(run: Run, pad: ScratchPad) -> Update:
    edits, notes = Edits(run.document), Turn(news=dict(run.turn["news"]))
    for asked, work in pad["queries"].items():
        is_unfinished = work["repairs"] if work["faults"] else not work["query"]
        if is_unfinished or record.file_query(edits, asked, work) or not work["statement"]:
            continue
        if open_by_id(run.document)[asked].get("by_user"):
            reason = " ".join(["The query cannot be run.", *work["faults"]])
            notes |= halted(reason, "wrong_call")
            edits = Edits(run.document)
        else:
            notes["news"][asked] = f"{asked}: its query failed. {record.in_public(work)}"
    findings = sum(operation["op"] == "add_finding" for operation in edits.operations)
    line = f"Concluded the queries. Findings to file: {findings}."
    return run.step(line, notes, **run.queue(edits) | {"workings": None, "scratch_pad": None})


async def tables_behind(
    run: Run, question: Question, tables: Tables | None = None
) -> list[Offered]:
    """The tables of which a look-up could read only some rows."""
    rows = [f for fs in record.rows_read_in_part(run.document, question).values() for f in fs]
    if not rows:
        return []
    addresses = dict.fromkeys(row["source"]["address"] for row in rows if row["source"])
    offered = await (tables or (await _tables(run))[0]).at(addresses)
    return [t for t in offered if any(write_row(t.entry.top_row) in f["context"] for f in rows)]


def _filled_for(run: Run, question: Question) -> list[str]:
    """The look-ups under it that filled a table of fields. A formula would see only some cells."""
    filled = run.document.get("field_tables", {})
    under = question["depends_on"] or [each["id"] for each in asked_this_turn(run.document)]
    return [q for q in under if q in filled and filled[q]["kind"] == "fields"]


async def tables_for(run: Run, question: Question, statement: str) -> list[TableEntry]:
    """What a model needs to see to write this question's statement."""
    tables, pages = await _tables(run)
    offered = [*(await tables.called(names_in(statement), _cited(run))).values()]
    offered += await tables_behind(run, question, tables)
    entries = [table.entry for table in offered]
    for asked in dict.fromkeys([*references(statement), *_filled_for(run, question)]):
        try:
            entries.append(described_alone(table_of(run.document, asked))._replace(name=asked))
        except BadQuery:
            continue
    others = await tables.for_planning(run.document["requests"][-1], pages)
    return list(dict.fromkeys([*entries, *(table.entry for table in others)]))


async def open_pages_with_tables(run: Run) -> list[str]:
    """Those that the request names, and those whose rows the thread quotes. Gives the addresses.

    Their tables are kept in memory only. One that cannot be read is left for a look-up to report.
    """
    sources = await run.sources()
    requests = run.document["requests"]
    typed = addresses_in("\n".join(requests))
    quoted = {
        source["address"]: source
        for finding in active_findings(run.document)
        if (source := finding["source"]) and source["origin"] != FILES and is_row(finding["quote"])
    }
    addresses = [*dict.fromkeys([*addresses_in(requests[-1]), *reversed(quoted)])][:MOST_PAGES]
    opening = [
        sources.addresses.typed(address, run.context.vouched)
        if address in typed
        else sources.addresses.offered(_again(quoted[address]))
        for address in addresses
        if address in typed or not sources.tables.has_page(address)
    ]
    with suppress(TimeoutError):
        async with asyncio.timeout(min(MOST_SECONDS, run.seconds_left())):
            await asyncio.gather(*opening, return_exceptions=True)
    return addresses


def _again(source: Citation) -> PageOffer:
    return PageOffer(label="", address=source["address"], beside=source, is_link=False)


async def _tables(run: Run) -> tuple[Tables, list[str]]:
    """With the addresses of the pages that were opened for them."""
    sources = await run.sources()
    await sources.catalogue()  # a resumed run has yet to look at the files
    return sources.tables, await open_pages_with_tables(run)


def _cited(run: Run) -> list[str]:
    """The addresses of this thread: those that it quotes, and those that the user typed."""
    quoted = (f["source"]["address"] for f in active_findings(run.document) if f["source"])
    return [*dict.fromkeys(quoted), *addresses_in("\n".join(run.document["requests"]))]


async def _answered(run: Run, work: QueryWork, by_user: bool) -> QueryWork:
    document, (tables, _) = run.document, await _tables(run)
    bound = bind(work["statement"], document)
    offered = await tables.called(names_in(bound.statement) - bound.tables.keys(), _cited(run))
    try:
        outcome = await tables.query(
            bound.statement, offered, bound.tables, [*document["requests"], *bound.values]
        )
    except BadQuery as refused:
        hint = await _hint(tables, offered, document["requests"][-1]) if by_user else ""
        raise BadQuery(f"{refused} {hint}".strip()) from None
    query = outcome["query"]
    read = [use["name"] for use in query["tables"]]
    sources = [_source(tables, name, offered[name]) for name in read if name in offered]
    if reason := record.rejection(document, "" if by_user else bound.statement, sources):
        raise BadQuery(reason)
    faults, limitations = outcome["doubts"], list(work["limitations"])
    if outcome["guesses_order"] and not by_user:
        limitations.append(record.ORDER_ASSUMED)
    files = (await (await run.sources()).catalogue()).files
    paths = {source["path"] for source in sources}
    if outcome["meets_empty_cells"] and any(f.problem for f in files if f.path in paths):
        limitations.append(CELLS_UNREAD)
    if faults and not work["repairs"] and not by_user:
        limitations.append(record.FOUND_NOTHING)
    return work | {"query": query, "sources": sources, "faults": faults, "limitations": limitations}


def _source(tables: Tables, name: str, table: Offered) -> TableSource:
    context = "\n".join(filter(None, [table.source["title"], table.entry.caption]))
    header = Line(text=write_row(table.entry.top_row), context=context)
    return TableSource(name=name, source=table.source, header=header, path=tables.path_of(table))


async def _hint(tables: Tables, named: dict[str, Offered], request: str) -> str:
    """What a user needs to correct a statement."""
    if named:
        name, table = next(iter(named.items()))
        columns = [column.name for column in table.entry.columns]
        more = ", …" if len(columns) > MOST_NAMES else ""
        return f"{name} has {', '.join(columns[:MOST_NAMES])}{more}."
    names = [table.entry.name for table in await tables.for_planning(request)]
    if not names:
        return "Name files with tables after --docs; `research files` lists their tables."
    return f"The tables are {', '.join(names[:MOST_NAMES])}; `research files` lists them all."
