"""What of a query may go to the web, once a thread has seen the user's files."""

import re
from collections.abc import Iterable

from research_core.document.places import FILES, OWN_NETWORK
from research_core.document.records import Document
from research_core.quantities.figures import figures_in
from research_core.text.terms import words

QUOTED_WORDS = 5  # this many in a row are a quote; a name is shorter
_PRIVATE = (FILES, OWN_NETWORK)


def has_read_files(document: Document) -> bool:
    return any(f["source"] and f["source"]["origin"] in _PRIVATE for f in document["findings"])


def for_the_web(query: str, document: Document, previews: Iterable[str] = ()) -> str:
    """The query without any figure that only a file can have given, or any run of a file's words.

    Figures are allowed rather than forbidden, so one that was rounded or worked out goes too.
    `previews` is what else the planner saw of the files.
    """
    public, private = list(document["requests"]), list(previews)
    for finding in document["findings"]:
        source = finding["source"]
        texts = private if source and source["origin"] in _PRIVATE else public
        texts += [finding["quote"], finding["context"]]
        if "query" in finding:  # of a page's table too, which costs a search some words at worst
            private += [" ".join(row) for row in finding["query"]["rows"]]
    return _without_quotes(_without_figures(query, public), _runs(private) - _runs(public))


def _without_figures(query: str, public: list[str]) -> str:
    allowed = {figure.meanings[0].size for text in public for figure in figures_in(text)}
    for figure in reversed(figures_in(query)):
        if figure.kind != "year" and figure.meanings[0].size not in allowed:
            query = query[: figure.start] + query[figure.end :]
    return query


def _without_quotes(query: str, quotes: set[tuple[str, ...]]) -> str:
    pieces = re.findall(r"\S+", query)
    owned = [(word, at) for at, piece in enumerate(pieces) for word in words(piece)]
    quoted: set[int] = set()
    for start in range(len(owned)):
        run = owned[start : start + QUOTED_WORDS]
        if tuple(word for word, _ in run) in quotes:
            quoted.update(at for _, at in run)
    return " ".join(piece for at, piece in enumerate(pieces) if at not in quoted)


def _runs(texts: list[str]) -> set[tuple[str, ...]]:
    return {
        tuple(said[start : start + QUOTED_WORDS])
        for said in map(words, texts)
        for start in range(len(said) - QUOTED_WORDS + 1)
    }
