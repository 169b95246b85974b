"""A query's result in the forms that the document needs: an answer, quoted rows and a table."""

import re
from collections.abc import Iterator, Sequence

from research_core.document.records import Finding, Item
from research_core.document.tables import CitedTable, TableCell
from research_core.pages.tables import write_row
from research_core.quantities.scales import stated_scale
from research_core.tracing.evidence import Query

NO_ROWS = "No rows"
ROWS_IN_AN_ANSWER = 10
LONGEST_ANSWER = 300  # characters
ROWS_IN_WORDS = 40  # as a model is shown them
MOST_ITEMS = 101  # one more than a repeat takes, so that it knows when it leaves some out
_EITHER_NOTATION = re.compile(r"(?<![\d.,])\d{1,3}(?:(,)|\.)\d{3}(?![\d.,])")


def is_empty(query: Query) -> bool:
    return not any(map(any, query["rows"]))


def is_table(query: Query) -> bool:
    return not is_empty(query) and len(query["rows"]) * len(query["columns"]) > 1


def items_of(query: Query) -> list[Item]:
    """What {Q1} stands for: the first column, unless the result is one row of figures."""
    rows, numbers = query["rows"], query["numbers"]
    if len(rows) == 1 and len(rows[0]) > 1 and numbers[0][0] is not None:
        cells = zip(query["columns"], rows[0], strict=True)
        return [Item(key=[name], value=cell) for name, cell in cells if cell]
    return [Item(key=[], value=row[0]) for row in rows[:MOST_ITEMS] if row[0]]


def answer_of(query: Query, most_rows: int = ROWS_IN_AN_ANSWER) -> str:
    """One line. Where whole rows would make it long, the table has them and it names them."""
    whole = _with_scale(query, most_rows)
    if len(whole) <= LONGEST_ANSWER or len(query["rows"]) == 1:
        return whole
    labels = [*dict.fromkeys(row[0] for row in query["rows"] if row[0])]
    return "; ".join(labels[:most_rows]) + ("; …" if len(labels) > most_rows else "") or whole


def only_names_rows(query: Query) -> bool:
    """Whether its one line is one column of several, which says nothing of what the rest hold."""
    return len(query["columns"]) > 1 and answer_of(query) != _with_scale(query, ROWS_IN_AN_ANSWER)


def _with_scale(query: Query, most_rows: int) -> str:
    whole = _in_words(query, most_rows)
    if len(query["columns"]) <= 2 and (scale := stated_scale(query["columns"][-1])):
        whole += f" (in {scale}s)" if scale not in whole and not is_empty(query) else ""
    return whole


def _in_words(query: Query, most_rows: int) -> str:
    if is_empty(query):
        return NO_ROWS
    rows, names = query["rows"], query["columns"]
    if len(rows) == 1 and len(names) > 1:
        return "; ".join(_named(names, rows[0]))
    # A bare number names no row: "3: 14".
    lead = f"{names[0]} " if query["numbers"][0][0] is not None else ""
    lines = (
        f"{lead}{label or '–'}: {', '.join(_named(names[1:], rest) if rest[1:] else rest)}"
        if any(rest)
        else label
        for label, *rest in rows[:most_rows]
    )
    return "; ".join(filter(None, lines)) + ("; …" if len(rows) > most_rows else "")


def _named(names: Sequence[str], cells: Sequence[str]) -> Iterator[str]:
    return (f"{name}: {cell}" for name, cell in zip(names, cells, strict=True) if cell)


def content_of(query: Query) -> str:
    rows, names = query["rows"], query["columns"]
    if len(rows) == 1 and len(names) > 1:
        return answer_of(query)
    count = f" ({len(rows):,} rows)" if len(rows) > ROWS_IN_WORDS else ""
    return f"{', '.join(names)}{count}: {_in_words(query, ROWS_IN_WORDS)}"


def as_quotes(finding: Finding) -> list[Finding]:
    """Each row of a result as if it were quoted, so that it is traced and tagged like one."""
    if not (query := finding.get("query")):
        return [finding]
    context = write_row(query["columns"])
    rows = (
        map(_in_one_notation, *pair) for pair in zip(query["rows"], query["numbers"], strict=True)
    )
    counts = [f"{use['counted']} of {use['rows']} rows were counted." for use in query["tables"]]
    return [
        *(finding | {"quote": write_row(row), "context": context} for row in rows),
        finding | {"quote": " ".join(counts)},
    ]


def _in_one_notation(cell: str, number: float | None) -> str:
    """Beside "Rio de Janeiro", 1,234 would be read as in Portuguese."""
    if number is None:
        return cell
    return _EITHER_NOTATION.sub(lambda m: m[0].replace(",", "") if m[1] else f"{m[0]}0", cell)


def cited_table(finding: Finding, title: str) -> CitedTable:
    query = finding["query"]
    rows = [[*map(_cell, *pair)] for pair in zip(query["rows"], query["numbers"], strict=True)]
    return CitedTable(title=title, columns=query["columns"], rows=rows, findings=[finding["id"]])


def _cell(text: str, number: float | None) -> TableCell:
    cell = TableCell(text=text, findings=[])
    return cell if number is None else cell | {"number": number}
