"""What a finding keeps of a query. It is plain JSON, like the rest of the document."""

from typing_extensions import TypedDict


class TableUse(TypedDict):
    name: str
    version: str  # of its content
    rows: int
    counted: int  # those that met the statement's conditions
    header: list[str]  # of the sample: the columns that the statement names
    sample: list[list[str]]  # each a row's number, then its cells as they were written


class Query(TypedDict):
    statement: str
    columns: list[str]
    rows: list[list[str]]  # as shown
    numbers: list[list[float | None]]  # the same cells unrounded, where they are amounts
    tables: list[TableUse]
    notes: list[str]  # what was left out, and what could be read in two ways


class Outcome(TypedDict):
    """A result, with what speaks against filing it as it is."""

    query: Query
    is_empty: bool
    doubts: list[str]  # texts that were sought and are in no cell, each with the column's values
    guesses_order: bool  # it reads dates whose order of day and month the table leaves open
