"""What of a query may go to the web, once a thread has seen the user's files or systems."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal

import regex  # type: ignore[import-untyped]

from research_core.document.places import FILES, MCP, OWN_NETWORK
from research_core.document.records import Document
from research_core.pages import Passage
from research_core.quantities.figures import figures_in
from research_core.text.english import MONTHS, STOP_WORDS
from research_core.text.terms import words

SHORTEST_QUOTE = 3  # words in a row; fewer are a term, which is what a look-up is about
LONGEST_NAME = 4  # words; more with capitals are a heading
_LOCAL = (FILES, OWN_NETWORK)
_PRIVATE = (*_LOCAL, MCP)
# What gives a figure away once it is cut out: the rest of its id, or of its date.
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_WHOLE = re.compile(
    rf"\b(?:{_DAY} (?:of )?(?:{MONTHS})|(?:{MONTHS}) {_DAY})\b(?:,? \d{{4}}\b)?"
    r"|[\w+]+(?:[-./:@,][\w+]+)*",
    re.ASCII,
)
_CAPITALISED = regex.compile(r"\p{Lu}[\w&'’-]*(?:(?: of| and| &|,)? \p{Lu}[\w&'’-]*)+")

Words = tuple[str, ...]


def for_the_web(
    query: str, document: Document, services: Sequence[str], previews: Sequence[str], today: date
) -> str:
    """The query without any figure that only a file can have given, or any quote of a file.

    Figures are allowed rather than forbidden, so one that was rounded or worked out goes too.
    `previews` is what else the planner saw of the files. If all of the `services` that get the
    query are the user's own systems, they may be told what such a system said.
    """
    secret = _LOCAL if all(name.startswith(MCP) for name in services) else _PRIVATE
    if not previews and not any(origin.startswith(secret) for origin in _origins(document)):
        return query
    public, private = list(document["requests"]), list(previews)
    stated: list[str] = []  # without headers and titles
    for finding in document["findings"]:
        source = finding["source"]
        texts = private if source and source["origin"].startswith(secret) else public
        texts += [finding["quote"], finding["context"]]
        stated += [finding["quote"]] if texts is private else []
        if "query" in finding:  # of a page's table too, which costs a search some words at worst
            rows = [" | ".join(row) for row in finding["query"]["rows"]]
            private += rows
            stated += rows
    by_the_calendar = {Decimal(today.year), Decimal(today.year - 1)} - _sizes(stated)
    query = _without_quotes(query, _quotes(private, public))
    return _without_figures(query, public, _sizes(public) | by_the_calendar)


def quotes_private_text(
    text: str, shown: Iterable[Passage], given: Sequence[str], is_beside_the_web: bool
) -> bool:
    """For a reader's own question. It saw lines that no finding holds, so no later check can.

    With files alone only a long quote counts, in case the thread is given a search later.
    """
    private = [p for p in shown if p["source"]["origin"].startswith(_PRIVATE)]
    quotes = _quotes([line["text"] for passage in private for line in passage["lines"]], given)
    runs = (run for _, run in _runs(words(text)) if is_beside_the_web or len(run) > LONGEST_NAME)
    return not quotes.isdisjoint(runs)


def _origins(document: Document) -> Iterator[str]:
    yield from (f["source"]["origin"] for f in document["findings"] if f["source"])
    for search in document["unhelpful_searches"]:  # its notes reach the planner
        yield from search["source"].split(", ")


def _sizes(texts: Sequence[str]) -> set[Decimal]:
    return {figure.meanings[0].size for text in texts for figure in figures_in(text)}


def _without_figures(query: str, public: list[str], allowed: set[Decimal]) -> str:
    cut = {
        at
        for figure in figures_in(query)
        if figure.meanings[0].size not in allowed
        for at in range(figure.start, figure.end)
    }
    for whole in _WHOLE.finditer(query):
        is_mailbox = "@" in whole[0] and not any(whole[0] in text for text in public)
        if is_mailbox or cut.intersection(range(*whole.span())):
            cut.update(range(*whole.span()))
    return " ".join("".join(c for at, c in enumerate(query) if at not in cut).split())


def _without_quotes(query: str, quotes: set[Words]) -> str:
    pieces = query.split()
    owned = [(word, at) for at, piece in enumerate(pieces) for word in words(piece)]
    quoted = {
        at
        for start, run in _runs([word for word, _ in owned])
        if run in quotes
        for _, at in owned[start : start + len(run)]
    }
    return " ".join(piece for at, piece in enumerate(pieces) if at not in quoted)


def _quotes(private: Sequence[str], public: Sequence[str]) -> set[Words]:
    """The runs of words that only the private texts have, but for names."""
    runs = {run for text in private for run in _quotable(text)}
    return runs - {run for text in public for _, run in _runs(words(text))}


def _quotable(text: str) -> Iterator[Words]:
    """A run that starts or ends with a word such as "of" is a shorter one in its sentence."""
    names = [name for name in map(words, _CAPITALISED.findall(text)) if len(name) <= LONGEST_NAME]
    of_names = {run for name in names for _, run in _runs(name)}
    for _, run in _runs(said := words(text)):
        is_sentence = len(run) == len(said) and text.endswith(".")
        is_full = STOP_WORDS.isdisjoint((run[0], run[-1])) or len(run) > LONGEST_NAME
        if is_sentence or (is_full and run not in of_names):
            yield run


def _runs(said: Sequence[str]) -> Iterator[tuple[int, Words]]:
    for length in range(SHORTEST_QUOTE, LONGEST_NAME + 2):
        for start in range(len(said) - length + 1):
            yield start, tuple(said[start : start + length])
