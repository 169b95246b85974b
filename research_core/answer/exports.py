"""An answer's tables as values, with the sources of each row: for programs and spreadsheets."""

from collections.abc import Iterable, Iterator, Sequence

from research_core.answer.parts import (
    Answer,
    Bullets,
    Cell,
    Grid,
    Lead,
    Mark,
    Paragraph,
    Quotation,
    Statement,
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


def _value(cell: Cell) -> str | int | float | None:
    if cell.gap:
        return NOT_READ if cell.gap == "not_read" else None
    return cell.value
