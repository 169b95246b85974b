"""What a source returns, the pieces of it that a model is shown, and those it may ask for."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NotRequired, final

from typing_extensions import TypedDict

from research_core.pages.sections import Section
from research_core.text.languages import ENGLISH, language_of


class Citation(TypedDict):
    """Where a quote came from."""

    address: str  # a URL, or a file's absolute path
    title: str
    locator: str  # "page 3", "sheet Sales" or a heading; empty for a whole page
    date: str | None  # YYYY-MM-DD, when the source states one
    origin: str  # the source's name: "files", "perplexity", ...
    version: str  # changes when a file does; empty for the web
    credit: NotRequired[str]  # a paper's authors, year, venue and DOI
    recognised: NotRequired[bool]  # it was read from a picture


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
    number: int = 0  # its place in its file, from 1
    credit: str = ""
    whole: str = ""  # the address of the full text, if this is only a snippet or an abstract
    links: tuple[tuple[str, str], ...] = field(default=(), compare=False)  # words and address
    # What a reader made of it. Without them, `text` is parsed.
    sections: tuple[Section, ...] = field(default=(), compare=False, repr=False)
    file_language: str = field(default=ENGLISH, compare=False)

    @classmethod
    def of(cls, sections: Iterable[Section], **fields: Any) -> "Page":
        sections = tuple(sections)
        return cls(text="\n\n".join(each.text for each in sections), sections=sections, **fields)

    @cached_property
    def language(self) -> str:
        """Its own, or else its file's: a short section may show none."""
        own = language_of(self.text)
        return self.file_language if own == ENGLISH else own

    def citation(self) -> Citation:
        citation = Citation(
            address=self.address,
            title=self.title,
            locator=self.locator,
            date=self.date,
            origin=self.origin,
            version=self.version,
        )
        if any(section.recognised for section in self.sections):
            citation["recognised"] = True
        return citation | {"credit": self.credit} if self.credit else citation


class Line(TypedDict):
    """One sentence or table row: the unit that a finding quotes."""

    text: str
    # One per row of text: the page's title, then the sentence before,
    # or a table's caption and all its header rows.
    context: str
    row: NotRequired[int]  # a table row's number, as its sheet shows it


class Passage(TypedDict):
    """Neighbouring lines of one page."""

    source: Citation
    header: str  # a table's caption and header rows; empty for prose
    lines: list[Line]
    heading: NotRequired[str]
    is_cut: NotRequired[bool]  # more rows of this table match than are here
    is_part: NotRequired[bool]  # its section is not all here
    number: NotRequired[int]  # of its section in its file


@final
class SectionOffer(TypedDict):
    label: str
    path: str
    number: int  # of the section in its file


@final
class PageOffer(TypedDict):
    label: str
    address: str
    beside: Citation  # of the page that led here
    is_link: bool  # else it is the rest of that page, or the full text of that abstract


Offer = SectionOffer | PageOffer
