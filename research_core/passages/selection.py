"""Choose the few passages of some pages that are worth a model's attention."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, groupby

from research_core.limits import estimate_tokens
from research_core.pages import Page, Passage
from research_core.pages.blocks import Block, blocks
from research_core.passages.hits import Hit, best_hits
from research_core.text.languages import language_of
from research_core.text.terms import is_foreign, is_stop_term, names, terms

_NUMBERING_TOKENS = 3  # what a prompt adds to each line and title
_STRONG = 0.5  # the share of the best score that the first batch asks for
_SMALL_BLOCK = 0.6  # a table or list that takes no more than this share of a batch stays whole


def best_passages(
    query: str, pages: Sequence[Page], batch_tokens: int = 1000
) -> list[list[Passage]]:
    """Up to two batches of passages, best first.

    The first holds only what comes close to the best match, so it is often far from full.
    """
    layout = blocks(pages)
    hits = best_hits(query, layout)
    hits += _foreign_openings(query, layout, hits)
    first, second = _Batch(batch_tokens), _Batch(batch_tokens)
    strong = _strong(hits)
    for hit in strong:
        first.take(hit)
    for hit in hits:
        if not first.shows(hit):
            second.take(hit)
    return [batch.passages(strong) for batch in (first, second) if batch.chosen]


def best_lines_of(
    query: str, section: list[Block], tokens: int, seen: Collection[str] = ()
) -> list[Passage]:
    """Of a section too long to show: its opening, and the best lines with their neighbours."""
    hits, batch = best_hits(query, section), _Batch(tokens)
    strong = _strong(hits)
    opening = [Hit(block, 0, 0.0) for block in section[:1] if block.kind != "table"]
    for hit in (*opening, *strong, *hits):
        if not batch.shows(hit) and hit.block.lines[hit.position] not in seen:
            batch.take(hit)
    return batch.passages(strong)


def names_subject(query: str, batch: list[Passage]) -> bool:
    """Whether a second batch is worth a model call after a miss.

    It is if one passage has half of the query's names or, lacking names, half of its terms.
    """
    for passage in batch:
        text = "\n".join(f"{line['text']}\n{line['context']}" for line in passage["lines"])
        language = language_of(text)
        asked = names(query, language) or set(terms(query, language))
        subject = {term for term in asked if not is_stop_term(term, language)}
        found = subject.intersection(terms(text, language))
        if (found and 2 * len(found) >= len(subject)) or is_foreign(text, query):
            return True
    return False


def passage_tokens(passage: Passage) -> int:
    """About what a passage costs in a prompt."""
    labels = [passage["source"]["title"], passage["source"]["locator"], passage["header"]]
    return _tokens([*labels, *(line["text"] for line in passage["lines"])])


def _foreign_openings(query: str, layout: list[Block], hits: list[Hit]) -> Iterator[Hit]:
    """No term can match a page in another language, but a model may still read it."""
    matched = {hit.block.page for hit in hits}
    for page, page_blocks in groupby(layout, lambda block: block.page):
        if page not in matched and is_foreign(page.text, query):
            yield Hit(next(page_blocks), position=0, score=0.0)


def _strong(hits: list[Hit]) -> list[Hit]:
    return [h for h in hits if h.score >= _STRONG * hits[0].score and not _outmatched(h, hits)]


def _outmatched(hit: Hit, hits: list[Hit]) -> bool:
    """Whether another row of the same table matches all that this row does, and more."""
    return hit.block.kind == "table" and any(
        other.block is hit.block and other.matched > hit.matched for other in hits
    )


class _Batch:
    """Lines chosen within a budget of tokens."""

    def __init__(self, tokens: int) -> None:
        self.size = self.room = tokens
        self.chosen: dict[Block, dict[int, int]] = {}  # each line's index, and its turn
        self._seen: set[tuple[str, ...]] = set()

    def shows(self, hit: Hit) -> bool:
        return hit.position in self.chosen.get(hit.block, ()) or _wording(hit) in self._seen

    def take(self, hit: Hit) -> None:
        """Add a hit with the lines around it, unless there is no room."""
        if _wording(hit) in self._seen:
            return
        for span in self._spans(hit):
            if (cost := self._cost(hit.block, span)) <= self.room:
                break
        if cost > self.room and self.chosen:
            return
        self.room -= cost
        turns = dict.fromkeys(span, len(self._seen))
        self.chosen[hit.block] = turns | self.chosen.get(hit.block, {})
        self._seen.add(_wording(hit))

    def passages(self, strong: list[Hit]) -> list[Passage]:
        """In the order in which their best lines were taken."""
        cut = {hit.block for hit in strong if hit.block.kind == "table" and not self.shows(hit)}
        runs = [
            (min(turns[index] for index in run), passage_of(block, run, is_cut=block in cut))
            for block, turns in self.chosen.items()
            for run in _runs(block, sorted(turns))
        ]
        return [passage for _, passage in sorted(runs, key=lambda pair: pair[0])]

    def _spans(self, hit: Hit) -> Iterator[range]:
        """The lines that would make a hit clear to a reader, then fewer."""
        kind, lines, position = hit.block.kind, hit.block.lines, hit.position
        if kind != "prose" and _is_small(lines, _SMALL_BLOCK * self.size):
            yield range(len(lines))
        if kind != "table":
            start = max(position - 1, 0)
            yield range(start, min(start + 3, len(lines)))
        yield range(position, position + 1)

    def _cost(self, block: Block, span: range) -> int:
        have = set(self.chosen.get(block, ()))
        joins = have if block.kind == "table" else have & {span.start - 1, *span, span.stop}
        labels = [] if joins else [block.title, block.locator, block.header]
        return _tokens([*labels, *(block.lines[index] for index in span if index not in have)])


def passage_of(block: Block, indexes: Sequence[int], *, is_cut: bool = False) -> Passage:
    source = block.page.citation()
    source["locator"] = block.locator
    passage = Passage(source=source, header=block.header, lines=[block.line(i) for i in indexes])
    if (heading := block.heading_over(indexes)) and passage["lines"][0]["text"] != heading:
        passage["heading"] = heading
    if block.page.number:
        passage["number"] = block.page.number
    return passage | {"is_cut": True} if is_cut else passage


def _wording(hit: Hit) -> tuple[str, ...]:
    """What is the same in a copy of this hit on another page."""
    around = hit.block.lines[max(hit.position - 1, 0) : hit.position + 2]
    return hit.block.header, hit.block.lines[hit.position], *around


def _is_small(lines: list[str], tokens: float) -> bool:
    return all(total <= tokens for total in accumulate(map(_line_tokens, lines)))


def _runs(block: Block, indexes: list[int]) -> Iterator[list[int]]:
    """Neighbouring lines. The rows of one table stay together, under one header."""
    if block.kind == "table":
        yield indexes
        return
    for _, run in groupby(enumerate(indexes), lambda pair: pair[1] - pair[0]):
        yield [index for _, index in run]


def _tokens(lines: Iterable[str]) -> int:
    return sum(_line_tokens(line) for line in lines if line)


@lru_cache(maxsize=4096)
def _line_tokens(line: str) -> int:
    return estimate_tokens(line) + _NUMBERING_TOKENS
