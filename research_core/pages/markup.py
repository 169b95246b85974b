"""Read text with `#` headings and `|` table rows, as search services and plug-ins return it."""

import re
from collections.abc import Iterator
from itertools import groupby

from research_core.pages.headers import MOST_HEADER_ROWS
from research_core.pages.prose import is_fence
from research_core.pages.sections import LONGEST_LABEL, Content, Heading
from research_core.pages.tables import Table, is_row, read_row

_HEADING = re.compile(r"#{1,6} ")
_RULE = re.compile(r"\|[-|: ]*+")
_GAP = "[...]"  # search services put this between the chunks of a snippet


def parse(text: str) -> Iterator[Content]:
    in_code = False

    def kind(row: str) -> str:
        nonlocal in_code
        row = row.strip()
        in_code ^= is_fence(row)
        if row == _GAP or (_HEADING.match(row) and len(row) <= LONGEST_LABEL and not in_code):
            return "heading"
        return "table" if is_row(row) else "prose" if row else "blank"

    for name, rows in groupby(text.replace(_GAP, f"\n{_GAP}\n").splitlines(), kind):
        if name == "prose":
            yield "\n".join(rows)
        elif name == "table":
            yield _table([row.strip() for row in rows])
        elif name == "heading":
            for marks, _, words in (row.strip().partition(" ") for row in rows):
                yield Heading(marks.count("#"), words.strip("# "))


def _table(rows: list[str]) -> Table:
    rules = (i for i, row in enumerate(rows) if "--" in row and _RULE.fullmatch(row))
    marked = next((i for i in rules if 0 < i < MOST_HEADER_ROWS), None)
    return Table.of((() if _RULE.fullmatch(row) else read_row(row) for row in rows), marked)
