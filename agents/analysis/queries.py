"""The analysis reasoner's turn when its pad holds queries. The plan has written most of them."""

from nodes.analysis.queries import kept, new_work, steps_for, tables_for
from nodes.run import Run
from nodes.state import Update
from nodes.turn import failed
from prompts.tables import Attempt, QueryRequest
from research_core.analysis.pad import QueryWork, ScratchPad
from research_core.document.contents import open_by_id
from research_core.tables.binding import with_placeholders
from research_core.tables.record import FIRST_ROWS
from research_core.tables.statement import TOO_MANY_ROWS, names_in, tidied


async def direct_queries(run: Run, pad: ScratchPad) -> Update:
    """A query that failed or found nothing goes back once, with the reason."""
    queries = pad["queries"]
    faulty = {asked: work for asked, work in queries.items() if work["faults"] and work["repairs"]}
    if pad["steps"] or not faulty:
        line = f"The statements stand. Steps still queued: {len(pad['steps'])}."
        return run.step(line, kind="routine")
    outcome = await run.model.ask(await _request(run, faulty))
    if outcome.stop_reason:
        return run.step("Could not get a statement.", failed(outcome.failure))
    written = {s.question: s.select for s in outcome.reply.statements} if outcome.reply else {}
    queries = queries | {asked: _repaired(faulty[asked], written.get(asked)) for asked in faulty}
    steps = steps_for(queries)
    line = f"The model looked at the statements again. Rewritten: {max(0, len(steps) - 1)}."
    pad = pad | {"queries": queries, "steps": steps}
    return run.step(line, failed(outcome.failure), **kept(pad))


async def _request(run: Run, faulty: dict[str, QueryWork]) -> QueryRequest:
    questions = open_by_id(run.document)
    tables = [
        table
        for asked, work in faulty.items()
        for table in await tables_for(run, questions[asked], work["statement"])
    ]
    attempts = [
        Attempt(asked, questions[asked]["question"], work["statement"], work["faults"])
        for asked, work in faulty.items()
    ]
    request = run.document["requests"][-1]
    return QueryRequest(request=request, attempts=attempts, tables=list(dict.fromkeys(tables)))


def _repaired(work: QueryWork, select: str | None) -> QueryWork:
    """A statement that comes back as it was keeps its result: the answer is then "none"."""
    statement = with_placeholders(tidied(select or ""))
    if not statement:
        return work | {"repairs": 0, "query": None}
    if statement == work["statement"]:
        return work | {"repairs": 0}
    is_cut = TOO_MANY_ROWS in work["faults"] and "limit" in names_in(statement)
    limitations = [FIRST_ROWS] if is_cut else []
    return new_work(statement, work["repairs"] - 1) | {"limitations": limitations}
