"""A section or a sheet around its quotes, as blocks that a page can draw."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from typing_extensions import TypedDict

from research_core.pages import Cells, Content, Heading, Section, Table
from research_services.readers import formats
from research_services.readers.sheets import content_of
from research_services.viewer.matching import Highlight, Searched, squashed, united

NEARBY = 20  # paragraphs or rows on each side of a quote
LONGEST_UNQUOTED = 6_000  # characters in a row
_read = lru_cache(maxsize=1)(formats.read)  # the next click is often on the same file


class Piece(NamedTuple):
    text: str
    is_quoted: bool


class DrawnRow(NamedTuple):
    number: int
    cells: Cells
    is_quoted: bool


class Drawn(TypedDict, total=False):
    """A heading, a paragraph or a table. An empty one stands for what is left out."""

    is_heading: bool
    pieces: list[Piece]
    caption: str
    header: Sequence[Cells]
    is_header_quoted: bool  # as a query cites the table that it counted
    rows: list[DrawnRow | None]


class Excerpt(TypedDict):
    number: int
    count: int
    locator: str
    is_marked: bool
    blocks: list[Drawn]


def excerpt_of(
    data: bytes, name: str, locator: str, quotes: Sequence[Highlight], number: int | None
) -> Excerpt:
    """The section that holds the quotes, unless `number` asks for another."""
    return _excerpt(_read(data, name).sections, locator, quotes, number)


def excerpt_of_large(path: Path, locator: str, quotes: Sequence[Highlight]) -> Excerpt:
    """Of a long table only the first rows and those near a quote are held."""
    from research_services.tables.staging import FIRST_ROWS, sheets_of  # DuckDB is slow to import

    steps = range(-NEARBY - 1, NEARBY + 2)
    wanted = {*range(FIRST_ROWS), *(q.row + step for q in quotes if q.row for step in steps)}
    last = max(wanted)
    short, long = sheets_of(path, Counter())
    sections = [section for section in short.sections if section.content]
    for rows in (rows for name, rows in long if name == locator):
        kept = dict(row for row in takewhile(lambda row: row[0] <= last, rows) if row[0] in wanted)
        sections = [Section.of(content_of(kept.values(), kept), locator)]
    return _excerpt(sections, locator, quotes, None) | {"number": 1, "count": 1}


def _excerpt(
    sections: Sequence[Section], locator: str, quotes: Sequence[Highlight], number: int | None
) -> Excerpt:
    if number is None:
        number = 1 + _place(sections, locator, quotes)
    section = sections[(number := min(max(number, 1), len(sections))) - 1]
    blocks = [_block(item, quotes) for item in section.content]
    marked = [at for at, block in enumerate(blocks) if _is_marked(block)]
    return Excerpt(
        number=number,
        count=len(sections),
        locator=section.locator,
        is_marked=bool(marked),
        blocks=[Drawn() if at is None else blocks[at] for at in _near(marked, len(blocks))],
    )


def _place(sections: Sequence[Section], locator: str, quotes: Sequence[Highlight]) -> int:
    """Several sections can bear one heading, so the words decide among them."""
    named = [at for at, section in enumerate(sections) if section.locator == locator]
    if len(named) == 1:
        return named[0]
    wanted = [squashed(quote.text) for quote in quotes]
    texts = {at: squashed(sections[at].text) for at in named or range(len(sections))}
    return max(texts, key=lambda at: sum(words in texts[at] for words in wanted))


def _block(item: Content, quotes: Sequence[Highlight]) -> Drawn:
    if isinstance(item, Table):
        header = {squashed("".join(row)) for row in item.header}
        return Drawn(
            caption=item.caption,
            header=item.header,
            is_header_quoted=any(squashed(quote.text) in header for quote in quotes),
            rows=_rows(item, quotes),
        )
    if isinstance(item, Heading):
        return Drawn(is_heading=True, pieces=_pieces(item.words, quotes))
    return Drawn(pieces=_pieces(item, quotes))


def _pieces(text: str, quotes: Sequence[Highlight]) -> list[Piece]:
    letters, pieces, done = squashed(text), [], 0
    here = [quote.text for quote in quotes if squashed(quote.text) in letters]
    for start, end in united(span for quote in here for span in Searched(text).whole(quote)):
        pieces += [Piece(_shortened(text[done:start]), False), Piece(text[start:end], True)]
        done = end
    return [*pieces, Piece(_shortened(text[done:]), False)]


def _shortened(text: str) -> str:
    half = LONGEST_UNQUOTED // 2
    return text if len(text) <= LONGEST_UNQUOTED else f"{text[:half]} … {text[-half:]}"


def _rows(table: Table, quotes: Sequence[Highlight]) -> list[DrawnRow | None]:
    wanted, numbers = {(squashed(q.text), q.row) for q in quotes}, {q.row for q in quotes}
    marked = {
        at
        for at, (number, cells) in enumerate(zip(table.numbers, table.rows, strict=True))
        if numbers & {number, None}
        and wanted & {(words := squashed("".join(cells)), number), (words, None)}
    }
    return [
        None if at is None else DrawnRow(table.numbers[at], table.rows[at], at in marked)
        for at in _near(marked, len(table.rows))
    ]


def _is_marked(block: Drawn) -> bool:
    parts = block.get("pieces") or block.get("rows") or []
    return block.get("is_header_quoted") or any(part and part.is_quoted for part in parts)


def _near(marked: Iterable[int], count: int) -> list[int | None]:
    """The places around the marked ones, or else the first. None stands for each gap."""
    spans = united((max(at - NEARBY, 0), min(at + NEARBY + 1, count)) for at in marked)
    places: list[int | None] = []
    for start, stop in (spans := spans or [(0, min(2 * NEARBY, count))]):
        places += [None, *range(start, stop)] if start > 0 else range(stop)
    return [*places, None] if spans[-1][1] < count else places
