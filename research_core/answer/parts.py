"""The parts of a laid-out answer. Their text is plain and on one line; each format escapes it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from unicodedata import bidirectional

from research_core.answer.columns import column_runs
from research_core.document.tables import Gap
from research_core.pages import Cells

SIGNATURE = "— research-graph"  # in every saved report, so that none is ever taken for a source
MOST_MARKS = 3  # side by side; more are shown as one


@dataclass(frozen=True)
class Quote:
    text: str
    before: str  # the sentence before it, or its table's caption
    header: tuple[Cells, ...] = ()
    rows: tuple[Cells, ...] = ()  # empty for prose

    def slices(self) -> Iterator[tuple[list[Cells], list[Cells]]]:
        """The header and rows in runs of columns that fit a page, each with the rows' labels."""
        for run in column_runs([*self.header, *self.rows], len(self.header)):
            header, rows = (
                [tuple(row[at] for at in run) for row in part] for part in (self.header, self.rows)
            )
            yield header, rows


@dataclass(frozen=True)
class Mark:
    """A citation: "1" for a reference, with the quotes meant, or "C1" for a calculation."""

    label: str
    quotes: tuple[Quote, ...] = ()
    findings: tuple[str, ...] = ()  # by which the live view opens the file


@dataclass(frozen=True)
class Statement:
    text: str
    marks: tuple[Mark, ...] = ()


@dataclass(frozen=True)
class Reference:
    label: str
    title: str
    address: str
    is_link: bool
    details: Sequence[str]  # locator, date, the day it was remembered from
    quotes: Sequence[Quote] = ()
    file_link: str = ""  # opens a local file, at its page if it has pages
    findings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Working:
    """How a figure was calculated."""

    label: str
    title: str
    shown: str
    formula: str
    inputs: Mapping[str, Statement]  # by the name that the formula uses
    samples: Sequence[Quote] = ()  # of the rows that a query counted


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Lead:
    """The short answer."""

    statement: Statement


@dataclass(frozen=True)
class Paragraph:
    statements: Sequence[Statement]


@dataclass(frozen=True)
class Quotation:
    quote: Quote
    marks: tuple[Mark, ...]


@dataclass(frozen=True)
class Bullets:
    statements: Sequence[Statement]


@dataclass(frozen=True)
class Plotted:
    value: float
    statement: Statement


@dataclass(frozen=True)
class Series:
    """Figures of one unit, as a chart draws them."""

    names: Sequence[str]
    periods: Sequence[str]
    figures: Mapping[tuple[str, str], Plotted]  # by name and period; some may be missing


@dataclass(frozen=True)
class Cell:
    statement: Statement
    number: float | None = None
    gap: Gap | None = None

    @property
    def value(self) -> str | int | float:
        if self.number is None:
            return self.statement.text
        return int(self.number) if float(self.number).is_integer() else self.number


@dataclass(frozen=True)
class Grid:
    """A table that is part of the answer itself, unlike one that is quoted."""

    title: Statement
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    chart: Series | None = None

    @cached_property
    def numeric(self) -> list[bool]:
        """For each column, whether it holds numbers. The first names its row."""
        return [
            at > 0 and self.is_mostly(at, lambda cell: cell.number is not None)
            for at in range(len(self.columns))
        ]

    def is_mostly(self, column: int, test: Callable[[Cell], bool]) -> bool:
        """At least half of the cells that say something. One year does not make dates numeric."""
        stated = [
            cell for row in self.rows if (cell := row[column]).statement.text and not cell.gap
        ]
        return 2 * sum(map(test, stated)) >= max(len(stated), 1)


Element = Heading | Lead | Paragraph | Quotation | Bullets | Grid


@dataclass(frozen=True)
class Answer:
    title: str
    is_report: bool
    language: str
    right_to_left: bool
    words: Mapping[str, str]
    blocks: Sequence[Element]
    workings: Sequence[Working]
    references: Sequence[Reference]

    @property
    def grids(self) -> list[Grid]:
        return [block for block in self.blocks if isinstance(block, Grid)]

    def runs_leftwards(self, text: str) -> bool:
        """An Arabic sentence does even if it opens with a Latin name; an English quote does not."""
        return self.right_to_left and any(bidirectional(c) in ("R", "AL") for c in text)


def bundles(marks: Sequence[Mark]) -> dict[str, tuple[Mark, ...]]:
    """Citations by the label that is shown: each its own, or one such as "C1, 2–6" for many."""
    if len(marks) <= MOST_MARKS:
        return {mark.label: (mark,) for mark in marks}
    ordered = sorted(marks, key=lambda mark: (mark.label.isdecimal(), _number(mark)))
    spans = []
    for _, run in groupby(
        enumerate(ordered), lambda at: (at[1].label.isdecimal(), _number(at[1]) - at[0])
    ):
        first, *others = (mark.label for _, mark in run)
        spans.append("–".join([first, *others[-1:]]))
    return {", ".join(spans): tuple(ordered)}


def _number(mark: Mark) -> int:
    return int(mark.label.removeprefix("C"))
