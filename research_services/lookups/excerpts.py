"""What a look-up asks of the sources, and what it brings back."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from research_core.catalogue import Catalogue, cut_places
from research_core.document.records import Method
from research_core.pages import Page, Passage
from research_core.text.addresses import without_addresses


@dataclass(frozen=True)
class Wanted:
    question: str
    method: Method
    web_query: str  # the question, less what must not leave the machine
    tokens: int  # of one read
    vouched: frozenset[str] = frozenset()  # addresses that may be private

    def query(self, phrases: Sequence[str] = ()) -> str:
        """What text is ranked by. An address says where to look, and not what for."""
        phrases = phrases or self.method.get("phrases", [])
        return " ".join([without_addresses(self.question), *phrases])


@dataclass(frozen=True)
class Excerpts:
    batches: list[list[Passage]]  # each is one read
    found: int  # how many pages or sections came back
    served_by: list[str]
    matching: int = 0  # sections of the files that match, shown or not
    cost_usd: float = 0.0
    faults: list[str] = field(default_factory=list)  # of sources that failed while others served
    is_all: bool = False  # the batches are the whole scope; else the best, then the next best
    pages: list[Page] = field(default_factory=list)  # of the web, which the batches are from

    def with_cuts(self, catalogue: Catalogue) -> "Excerpts":
        """The first rows of a large table must not pass for all. Those found have no number."""
        cut = cut_places(catalogue.files)

        def is_first_rows(passage: Passage) -> bool:
            place = passage["source"]["address"], passage["source"]["locator"]
            return place in cut and "number" in passage

        def marked(p: Passage) -> Passage:
            return p | {"is_cut": True, "is_part": True} if is_first_rows(p) else p

        if not any(is_first_rows(passage) for batch in self.batches for passage in batch):
            return self
        batches = [list(map(marked, batch)) for batch in self.batches]
        return replace(self, batches=batches, is_all=False)
