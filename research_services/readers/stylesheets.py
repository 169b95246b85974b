"""The elements that a page's own style sheets hide or strike out."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, SelectolaxError
from selectolax.lexbor import LexborNode as Node

_HIDES = re.compile(r"(?<![-\w])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.I)
_SHOWS = re.compile(r"(?<![-\w])(?:display\s*:\s*+(?!none)|visibility\s*:\s*visible)", re.I)
_STRIKES = re.compile(r"text-decoration[^;]{0,80}line-through", re.I)
_NAME = re.compile(r"[.#][-\w]+")
_MOST_SELECTORS = 200  # each takes a pass over the page


class _Rule(NamedTuple):
    selector: str
    declarations: str
    is_conditional: bool  # on the screen's width, or on printing

    @property
    def names(self) -> set[str]:
        """The classes and ids of the element that it styles."""
        return set(_NAME.findall(re.split(r"[\s>+~]", self.selector)[-1]))


class StyleSheets:
    def __init__(self, page: LexborHTMLParser) -> None:
        self._page = page
        sheets = page.css("style:not([media*=print i], noscript *)")
        self._rules = [rule for sheet in sheets for rule in _rules(sheet.text())]

    def struck(self) -> list[Node]:
        return self._styled(self._always(_STRIKES))

    def hidden(self) -> list[Node]:
        """Not what another rule can show, as one does a tab or the answer under a question."""
        showing = [rule for rule in self._rules if _SHOWS.search(rule.declarations) and rule.names]
        opens = {name for rule in showing for name in rule.names}
        nodes = self._styled([rule for rule in self._always(_HIDES) if not rule.names & opens])
        shown = {node.mem_id for node in self._styled(showing)} if nodes else set()
        return [
            node
            for node in nodes
            if node.mem_id not in shown
            and not _SHOWS.search(node.attributes.get("style") or "")
            and not node.css_first("math")  # formulas hide behind a picture of themselves
        ]

    def _always(self, effect: re.Pattern[str]) -> list[_Rule]:
        return [r for r in self._rules if not r.is_conditional and effect.search(r.declarations)]

    def _styled(self, rules: list[_Rule]) -> list[Node]:
        nodes = []
        for rule in rules[:_MOST_SELECTORS]:
            with suppress(SelectolaxError):
                nodes += [] if "::" in rule.selector else self._page.css(rule.selector)
        return nodes


def _rules(sheet: str) -> Iterator[_Rule]:
    heads: list[str] = []  # of the blocks that are open
    sheet = re.sub(r"/\*.*?(?:\*/|\Z)|<!--|-->", "", sheet, flags=re.DOTALL)
    for text, brace in re.findall(r"([^{}]*+)([{}]|\Z)", sheet):
        if brace == "{":
            heads.append(text.rpartition(";")[2])
        elif heads:
            selectors = re.split(r",(?![^()]{0,200}\))", heads.pop())
            is_conditional = any(head.split() != ["@media", "screen"] for head in heads[:9])
            yield from (_Rule(selector.strip(), text, is_conditional) for selector in selectors)
