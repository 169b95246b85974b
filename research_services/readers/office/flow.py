"""Running text on its way to HTML, with what stands beside it: notes, comments and boxes."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from html import escape

from research_core.pages import Section
from research_services.readers.html import content_of
from research_services.readers.parsed import Link, ParsedFile, not_read


class Flow:
    def __init__(self) -> None:
        self.unread: Counter[str] = Counter()
        self._asides: list[str] | None = None
        self._note_count = 0

    def with_asides(self, write: Callable[[], str]) -> str:
        """A paragraph or a table, and then its notes, so that the two are read together."""
        if self._asides is not None:
            return write()
        self._asides = asides = list[str]()
        html = write()
        self._asides = None
        return html + "".join(asides)

    def aside(self, html: str) -> str:
        """Returns what stands in its place."""
        if self._asides is None:
            return html
        self._asides.append(html)
        return ""

    def note(self, html: str) -> str:
        self._note_count += 1
        mark = f"[{self._note_count}]"
        return mark + self.aside(_led_by(f"Note {mark}:", html))

    def comment(self, author: str, html: str) -> str:
        return self.aside(_led_by(f"Comment by {escape(author) or 'a reviewer'}:", html))

    @staticmethod
    def paragraph(html: str, mark: str = "", heading_level: int = 0) -> str:
        tag = f"h{heading_level}" if heading_level else "p"
        return f"<{tag}>{escape(mark)} {html}</{tag}>" if html.strip() else ""


def parsed_flow(body: str, margins: list[str], unread: Counter[str]) -> ParsedFile:
    parsed = ParsedFile.outlined(content_of(body))
    repeated = (item for item in content_of("".join(margins)) if not isinstance(item, Link))
    lines = [item for item in dict.fromkeys(repeated) if not str(item).isdigit()]
    margin = [Section.of(lines, "page header or footer")] if lines else []
    return replace(parsed, sections=parsed.sections + margin, gap=not_read(unread))


def _led_by(words: str, html: str) -> str:
    return html.replace("<p>", f"<p>{words} ", 1)
