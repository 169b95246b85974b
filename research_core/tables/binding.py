"""Puts earlier answers into a statement: {Q1} as a value or a list, and FROM {Q1} as a table."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from research_core.document.contents import answers, evidence_for, findings_by_id
from research_core.document.questions import PLACEHOLDER
from research_core.document.records import Document
from research_core.each.showing import queried
from research_core.pages import Table
from research_core.quantities.figures import figures_in
from research_core.quantities.periods import dates_in
from research_core.quantities.scales import SCALES
from research_core.tables.columns import sql_name
from research_core.tables.statement import QUOTED, BadQuery, quoted_text
from research_core.tracing.evidence import Query

_AS_TABLE = re.compile(r'(\b(?:from|join) )(?:(Q\d+)\b|"(Q\d+)")', re.IGNORECASE)
_PIECE = re.compile(rf"(?P<text>{QUOTED})|(?P<from>\b(?:from|join) )?{PLACEHOLDER.pattern}", re.I)


class Bound(NamedTuple):
    statement: str
    tables: dict[str, Table]  # by name
    values: list[str]  # that were put in, and so have a source


def with_placeholders(statement: str) -> str:
    """FROM Q1 depends on Q1 as {Q1} does, unless the statement itself defines that name."""

    def braced(match: re.Match[str]) -> str:
        name = match[2] or match[3]
        is_own = re.search(rf'\b{name}"? as ?\(', statement, re.IGNORECASE)
        return match[0] if is_own or name[0] == "q" else f"{match[1]}{{{name}}}"

    return _AS_TABLE.sub(braced, statement)


def bind(statement: str, document: Document) -> Bound:
    bound = Bound("", {}, [])

    def values(match: re.Match[str]) -> list[str | float]:
        found = _values(document, match["id"].upper())
        bound.values.extend(map(_written, found))
        return found

    def as_text(match: re.Match[str]) -> str:
        return ", ".join(map(_written, values(match))).replace("'", "''")

    def piece(match: re.Match[str]) -> str:
        if match["text"]:
            return PLACEHOLDER.sub(as_text, match[0]) if match[0][0] == "'" else match[0]
        if match["from"] or statement.startswith(".", match.end()):
            bound.tables[match["id"].lower()] = table_of(document, match["id"].upper())
            return f"{match['from'] or ''}{match['id'].upper()}"
        return ", ".join(map(_literal, values(match)))

    statement = _PIECE.sub(piece, statement)
    return bound._replace(statement=_with_column_names(statement, bound.tables.values()))


def _with_column_names(statement: str, tables: Iterable[Table]) -> str:
    """A plan names its fields in words, and may query them so: "End date" is end_date."""
    columns = {sql_name(name) for table in tables for name in table.header[0]}

    def named(quoted: re.Match[str]) -> str:
        name = sql_name(quoted[0])
        return f'"{name}"' if quoted[0][0] == '"' and name in columns else quoted[0]

    return re.sub(QUOTED, named, statement)


def table_of(document: Document, asked: str) -> Table:
    if table := document.get("field_tables", {}).get(asked):
        header, cells = queried(document, table)
        rows = [[cell["text"] for cell in row] for row in cells]
    elif query := _query_of(document, asked):
        header, rows = query["columns"], query["rows"]
    else:
        items = answers(document).get(asked, [])
        header, rows = ["key", "value"], [[", ".join(i["key"]), i["value"]] for i in items]
    if not rows and not table:  # files that hold no item still count to zero
        raise BadQuery(f"{asked} has no answer.")
    return Table(tuple(map(tuple, rows)), (tuple(header),), numbers=(*range(1, len(rows) + 1),))


def _query_of(document: Document, asked: str) -> Query | None:
    findings = findings_by_id(document)
    queries = (findings[cited].get("query") for cited in evidence_for(document, [asked]))
    return next(filter(None, queries), None)


def _values(document: Document, asked: str) -> list[str | float]:
    """Of a query, its whole first column, unrounded."""
    if query := _query_of(document, asked):
        cells = zip(query["rows"], query["numbers"], strict=True)
        found = [row[0] if numbers[0] is None else numbers[0] for row, numbers in cells if row[0]]
    else:
        found = [_value(item["value"]) for item in answers(document).get(asked, [])]
    if not found:
        raise BadQuery(f"{asked} has no answer.")
    return found


def _value(answer: str) -> str | float:
    dates, figures = list(dates_in(answer)), figures_in(answer)
    if len(dates) == 1 and dates[0].year and not dates[0].ambiguous:
        return dates[0].iso
    is_figure = len(figures) == 1 and not figures[0].start and not re.match(r"0\d", answer)
    if dates or not is_figure or figures[0].kind not in ("quantity", "year"):
        return answer
    return float(figures[0].value * SCALES[figures[0].scale])


def _written(value: str | float) -> str:
    return value if isinstance(value, str) else repr(value).removesuffix(".0")


def _literal(value: str | float) -> str:
    if isinstance(value, str):
        return quoted_text(value)
    return f"({_written(value)})" if value < 0 else _written(value)
