"""What a source returns, and the pieces of it that a model is shown."""

from dataclasses import dataclass
from typing import NotRequired

from typing_extensions import TypedDict


class Citation(TypedDict):
    """Where a quote came from."""

    address: str  # a URL, or a file's absolute path
    title: str
    locator: str  # "page 3", "sheet Sales" or a heading; empty for a whole page
    date: str | None  # YYYY-MM-DD, when the source states one
    origin: str  # the source's name: "files", "perplexity", ...
    version: str  # changes when a file does; empty for the web


@dataclass(frozen=True, kw_only=True)
class Page:
    """A web page or one part of a file, as text with `#` headings and `|` table rows."""

    address: str
    title: str
    text: str
    locator: str = ""
    date: str | None = None
    origin: str = ""
    version: str = ""

    def citation(self) -> Citation:
        return Citation(
            address=self.address,
            title=self.title,
            locator=self.locator,
            date=self.date,
            origin=self.origin,
            version=self.version,
        )


class Line(TypedDict):
    """One sentence or table row: the unit that a finding quotes."""

    text: str
    # One per row of text: the page's title, then the sentence before,
    # or a table's caption and all its header rows.
    context: str


class Passage(TypedDict):
    """Neighbouring lines of one page."""

    source: Citation
    header: str  # a table's caption and header rows; empty for prose
    lines: list[Line]
    is_cut: NotRequired[bool]  # more rows of this table match than are here
