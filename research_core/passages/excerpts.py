"""What a reader is shown: whole sections, as many of the best as fit."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import groupby, zip_longest

from research_core.limits import packed
from research_core.pages import Page, Passage
from research_core.pages.blocks import Block, blocks
from research_core.passages.hits import best_hits
from research_core.passages.selection import best_lines_of, passage_of, passage_tokens
from research_core.text.ranking import relevance

Place = tuple[str, str]  # an address and a locator
_SMALLEST_PART = 300  # tokens; less of a long section is not worth showing
_CROWDING = 3  # among rival pages, prose that would take a third of a read is cut to its best lines


def whole_passages(pages: Sequence[Page]) -> list[Passage]:
    return _whole(blocks(pages))


def windows(passages: Iterable[Passage], tokens: int) -> list[list[Passage]]:
    """All of the passages, in order, in windows of this size. A long one runs over several."""
    pieces = (piece for passage in passages for piece in _pieces(passage, tokens))
    return packed(pieces, passage_tokens, tokens)


def best_sections(
    query: str,
    tokens: int,
    *,
    ranked: Sequence[Page] = (),
    unranked: Sequence[Page] = (),
    in_parts: Collection[Place] = (),
) -> list[list[Passage]]:
    """Up to two excerpts of `tokens` each: the best sections, and the next best.

    `ranked` are sections, best first. `unranked` are whole pages, whose sections are ranked here.
    `in_parts` names the sections of which `ranked` may hold only a part.
    """
    pairs = zip_longest(_in_order(ranked), _by_match(query, unranked))
    waiting = [section for pair in pairs for section in pair if section]
    excerpts: list[list[Passage]] = []
    shown: set[Place] = set()
    rivals = _shares(query, unranked) if len(unranked) > 1 else {}
    for _ in range(2):
        seen = {line["text"] for read in excerpts for passage in read for line in passage["lines"]}
        excerpt, waiting = _filled(query, waiting, tokens, in_parts, rivals, seen)
        parted = {*(_place(section[0]) for section in waiting), *shown}
        shown = set(map(_place_of, excerpt))
        marked = [p | {"is_part": True} if _place_of(p) in parted else p for p in excerpt]
        excerpts += [marked] if marked else []
    return excerpts


def _filled(
    query: str,
    sections: list[list[Block]],
    room: int,
    in_parts: Collection[Place],
    rivals: Mapping[Page, float],
    seen: Collection[str],
) -> tuple[list[Passage], list[list[Block]]]:
    """An excerpt, and the sections that it had no room for."""
    excerpt: list[Passage] = []
    left_over, size = [], room
    for section in sections:
        is_too_long = sum(len(block.lines) for block in section) > size  # before lines are made
        passages = [] if is_too_long else _whole(section)
        is_too_long = is_too_long or _size(passages) > size
        is_part = _place(section[0]) in in_parts
        has_table = any(block.kind == "table" for block in section)
        crowds = section[0].page in rivals and not has_table
        crowds = crowds and (is_too_long or _size(passages) > size / _CROWDING)
        if crowds or (is_part and has_table) or is_too_long:
            if room < _SMALLEST_PART:
                left_over.append(section)
                continue
            share = int(size * rivals[section[0].page]) if crowds else size // 2
            passages = best_lines_of(query, section, min(room, share), seen if crowds else ())
            is_part = True
            if crowds:
                left_over.append(section)  # for its next best lines
        if _size(passages) > room and excerpt:
            left_over.append(section)
        else:
            excerpt += [passage | {"is_part": True} if is_part else passage for passage in passages]
            room -= _size(passages)
    return excerpt, left_over


def _shares(query: str, pages: Sequence[Page]) -> dict[Page, float]:
    """Of a read. Squared, so that the page about the subject far outweighs those that name it."""
    scores = [score**2 for score in relevance(query, [f"{p.title} {p.text}" for p in pages])]
    return {page: score / (sum(scores) or 1) for page, score in zip(pages, scores, strict=True)}


def _place(block: Block) -> Place:
    return block.page.address, block.locator


def _place_of(passage: Passage) -> Place:
    return passage["source"]["address"], passage["source"]["locator"]


def _in_order(pages: Sequence[Page]) -> list[list[Block]]:
    """The parts of one long table come as one section, at the place of the best."""
    sections: dict[Page, list[Block]] = {}
    for block in blocks(pages):
        sections.setdefault(block.page, []).append(block)
    return list(sections.values())


def _by_match(query: str, pages: Sequence[Page]) -> list[list[Block]]:
    """The sections with a matching line, each after its page's opening; then other openings."""
    layout = blocks(pages)
    sections = [list(run) for _, run in groupby(layout, lambda block: (block.page, block.heading))]
    home = {block: at for at, section in enumerate(sections) for block in section}
    openings: dict[Page, int] = {}
    for at, section in enumerate(sections):
        openings.setdefault(section[0].page, at)
    order: dict[int, None] = {}
    for hit in best_hits(query, layout):
        order |= dict.fromkeys([home[hit.block], openings[hit.block.page]])
    return [sections[at] for at in order | dict.fromkeys(openings.values())]


def _whole(layout: Iterable[Block]) -> list[Passage]:
    return [passage_of(block, range(len(block.lines))) for block in layout]


def _size(passages: list[Passage]) -> int:
    return sum(map(passage_tokens, passages))


def _pieces(passage: Passage, tokens: int) -> Iterator[Passage]:
    lines = passage["lines"]
    if len(lines) < 2 or passage_tokens(passage) <= tokens:
        yield passage
        return
    for half in (lines[: len(lines) // 2], lines[len(lines) // 2 :]):
        yield from _pieces(passage | {"lines": half}, tokens)
