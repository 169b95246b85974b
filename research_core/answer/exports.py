"""An answer's tables as values, with the sources of each row: for programs and spreadsheets."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from research_core.answer.parts import (
    Answer,
    Bullets,
    Cell,
    Grid,
    Heading,
    Lead,
    Mark,
    Paragraph,
    Quotation,
    Statement,
    Working,
)
from research_core.document.tables import ResultTable

NOT_READ = "not read"


class RowSources:
    """Spells citations out, for formats that have no list of references."""

    def __init__(self, answer: Answer) -> None:
        self._references = {reference.label: reference for reference in answer.references}
        self._workings = {working.label: working for working in answer.workings}

    def of_row(self, grid: Grid, row: Sequence[Cell]) -> list[str]:
        marks = [mark for cell in row for mark in cell.statement.marks] or grid.title.marks
        return list(dict.fromkeys(self._named(marks)))

    def of_inputs(self, working: Working) -> Iterator[str]:
        for name, value in working.inputs.items():
            yield " · ".join([f"{name} = {value.text}", *dict.fromkeys(self._named(value.marks))])

    def _named(self, marks: Iterable[Mark]) -> Iterator[str]:
        for mark in marks:
            if working := self._workings.get(mark.label):
                yield from self._named(m for value in working.inputs.values() for m in value.marks)
                if not working.inputs:
                    yield working.formula
            else:
                reference = self._references[mark.label]
                yield " · ".join([reference.address, *reference.details])


def result_tables(answer: Answer) -> list[ResultTable]:
    sources = RowSources(answer)
    return [
        ResultTable(
            title=grid.title.text,
            columns=list(grid.columns),
            rows=[[_value(cell) for cell in row] for row in grid.rows],
            sources=[sources.of_row(grid, row) for row in grid.rows],
        )
        for grid in answer.grids
    ]


def statements_as_grid(answer: Answer) -> Grid:
    """What a spreadsheet holds of an answer that has no table."""
    statements: list[Statement] = []
    for block in answer.blocks:
        match block:
            case Lead(statement):
                statements.append(statement)
            case Paragraph() | Bullets():
                statements += block.statements
            case Quotation(quote, marks):
                statements.append(Statement(quote.text, marks))
    return Grid(Statement(answer.title), [answer.title], [[Cell(said)] for said in statements])


def calculation_rows(answer: Answer) -> list[list[str]]:
    """What each query or formula gave, its text and its inputs; then the answer's notes."""
    sources, words = RowSources(answer), answer.words
    titles = {mark.label: grid.title.text for grid in answer.grids for mark in grid.title.marks}
    rows = [
        [
            titles.get(working.label) or f"{working.title}: {working.shown}",
            working.formula,
            "\n".join(sources.of_inputs(working)),
        ]
        for working in answer.workings
    ]
    for heading, block in pairwise(answer.blocks):
        if heading == Heading(words["notes"]) and isinstance(block, Bullets):
            rows += [[words["notes"], note.text, ""] for note in block.statements]
    return [[words["figures"], words["calculations"], words["references"]], *rows]


def _value(cell: Cell) -> str | int | float | None:
    if cell.gap:
        return NOT_READ if cell.gap == "not_read" else None
    return cell.value
