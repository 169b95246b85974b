"""A request that is itself a SELECT needs no plan, and so no model."""

import re

from nodes.run import Run
from nodes.state import Update
from nodes.turn import Turn, halted
from research_core.document.contents import twin_of
from research_core.document.edits import Edits
from research_core.document.records import Method
from research_core.tables.binding import with_placeholders
from research_core.tables.statement import is_select, tidied

# Prose may also open with "Select", but seldom in capitals, and it does not go on like SQL.
_SURELY_SQL = re.compile(
    r"[\s(]*(?:SELECT(?!.*\?$)|(?i:with\b|select (?:distinct )?(?:\*|\w+\("
    r"|(?!(?:the|an?|which|all|one|only|some) ).+ from "
    r"[\w\"{}]+(?:$| (?:\w+ )?(?:where|group by|order by|limit|join)\b))))"
)


def is_typed_query(request: str) -> bool:
    return is_select(request) and bool(_SURELY_SQL.match(tidied(request)))


def plan_query(run: Run) -> Update:
    statement = with_placeholders(tidied(run.document["requests"][-1]))
    edits, method = Edits(run.document), Method(formula=statement)
    question = edits.draft_question(statement, "calculation", method=method) | {"by_user": True}
    if twin := twin_of(run.document, statement, method):
        edits.take_up(twin, "calculation")
    if not (asked := twin["id"] if twin else edits.ask(question)):
        reason = edits.refused[0]["reason"]
        return run.step("The query cannot be run.", halted(reason, "wrong_call"))
    return run.step(
        "The request is a query, so it is its own plan.",
        Turn(planned=True, asked=[asked], reply=[asked]),
        kind="planned",
        data={"questions": 1},
        **run.queue(edits),
    )
