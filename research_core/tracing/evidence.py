"""What a statement is traced to: a quote in its context, or a calculation on quoted values."""

from typing import NotRequired

from typing_extensions import TypedDict

from research_core.pages import Citation


class DataPoint(TypedDict):
    """A value that code took from a finding, for use in a formula."""

    name: str  # the variable in formulas
    label: str
    finding: str
    written: str  # as it stands in the quote
    value: float | str  # as written, before the scale; a date is YYYY-MM-DD
    period: str
    unit: str
    scale: str  # "", "thousand", "million", "billion" or "trillion"
    is_fraction: NotRequired[bool]  # an earlier result that is 0.05 for 5%


class Calculation(TypedDict):
    label: str
    formula: str
    points: list[DataPoint]
    value: float | str  # text for a ranking
    shown: str  # the value rounded, with its scale and unit: "12.4%"
    unit: str
    series: str  # results that share a series are one line of a chart; empty for none
    period: str
    given: NotRequired[list[str]]  # the user's figures that stand in the formula as constants
    is_fraction: NotRequired[bool]


class TableUse(TypedDict):
    name: str
    version: str  # the start of the SHA-256 of its file
    rows: int
    counted: int  # those that met the statement's conditions
    header: list[str]  # of the sample
    sample: list[list[str]]  # each a row's number, then its cells as they were written
    numbers: NotRequired[list[int]]  # of the rows counted, if the research built the table
    finding: NotRequired[str]  # that cites it, unless the research built it


class Query(TypedDict):
    """A SELECT over whole tables, and its result."""

    statement: str
    columns: list[str]
    rows: list[list[str]]  # as shown
    numbers: list[list[float | None]]  # the same cells unrounded, where they are amounts
    tables: list[TableUse]
    notes: list[str]  # what was left out, and what could be read in two ways


class Evidence(TypedDict):
    quote: str  # empty unless quoted
    context: str
    source: Citation | None
    row: NotRequired[int]  # the number of a quoted row, as its sheet shows it
    calculation: NotRequired[Calculation]
    query: NotRequired[Query]
