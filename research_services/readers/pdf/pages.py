"""A PDF is skimmed for the index, and a page is laid out when it is read."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cached_property

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from research_core.pages import Content, Heading, Section, Table
from research_core.pages.sections import has_bare_amounts, lacks_scale
from research_services.readers import ocr
from research_services.readers.layout.grid import PrintedTable
from research_services.readers.layout.hyphens import mended
from research_services.readers.layout.page import PrintedPage, goes_on, unfinished_sentence
from research_services.readers.parsed import ParsedFile, TooLarge, Unreadable, label
from research_services.readers.pdf.marks import answers_on, strikes_on, with_answers
from research_services.readers.pdf.standing_notes import StandingNote, standing_note
from research_services.readers.pdf.words import words_of

MAX_PAGES = 2000
_PAGES_SAMPLED, _FEWEST_REPEATS = 8, 3
_REACH_OF_A_NOTE = 80  # pages; further on, a file has often turned to its annexes
_LONGEST_STAMP = 100  # characters that a scanner or a court may print on a scanned page


def read(data: bytes) -> ParsedFile:
    with _opened(data) as pdf:
        return pdf.parsed([pdf.laid_out(number) for number in pdf.numbers])


def skim(data: bytes) -> ParsedFile:
    with _opened(data) as pdf:
        return pdf.parsed([pdf.skimmed(number) for number in pdf.numbers])


def lay_out(data: bytes, numbers: Sequence[int]) -> list[Section]:
    with _opened(data) as pdf:
        return [pdf.laid_out(number) for number in numbers]


@contextmanager
def _opened(data: bytes) -> Iterator["_Pages"]:
    try:
        pdf = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise Unreadable("it is encrypted; save a copy without the password") from None
        raise
    with closing(pdf):
        pdf.init_forms()
        if len(pdf) > MAX_PAGES:
            raise TooLarge(f"it has more than {MAX_PAGES:,} pages; split it")
        yield _Pages(pdf)


class _Pages:
    def __init__(self, pdf: pdfium.PdfDocument) -> None:
        self._pdf = pdf
        self.numbers = range(1, len(pdf) + 1)
        self._bookmarks = _bookmarks(pdf)
        self._last_tables: dict[int, PrintedTable | None] = {0: None}  # that each page ends with
        self._texts: dict[int, tuple[str, bool]] = {}
        self._ends = {0: ""}  # the sentence that each page leaves unfinished
        self._scans: set[int] = set()
        self._recognised: set[int] = set()

    def parsed(self, sections: list[Section]) -> ParsedFile:
        """Without a title: programs fill that field with whatever is at hand."""
        read = {number for number in self._recognised if sections[number - 1].content}
        unread = len(self._scans - read)
        why = "no words were recognised" if ocr.is_installed() else ocr.HOW_TO_INSTALL
        if self._recognised and self._scans - self._recognised:
            why = f"only {ocr.MAX_PAGES} pages of a file are recognised"
        if unread and not any(section.content for section in sections):
            raise Unreadable(f"it is a scan with no text layer; {why}")
        gaps = [f"no text layer on {unread} of its {len(sections)} pages; {why}"] if unread else []
        if attached := self._pdf.count_attachments():
            gaps.append(f"{attached} attached to it; save each as a file of its own")
        return ParsedFile(sections, gap="; ".join(gaps) or None, pages=len(sections))

    def skimmed(self, number: int) -> Section:
        text, has_answers = self._plain(number)
        if has_answers or len(text) <= _LONGEST_STAMP:
            # Only bookmarks, as on the other pages: a named part must not end with its page.
            return replace(self.laid_out(number), headings=self._headings(number))
        first, _, rest = text.partition("\n")
        text = f"{rest}\n{first}" if self._is_running_head(first, number) else text
        return Section((mended(text),), f"page {number}", self._headings(number), rough=True)

    def laid_out(self, number: int) -> Section:
        """A table's header may stand many pages back."""
        pages = {number: self._printed(number)}
        start = number
        while pages[start].looks_back and start - 1 not in self._last_tables:
            start -= 1
            pages[start] = self._printed(start)
        for at in sorted(pages):
            section, self._last_tables[at] = pages[at].section(self._last_tables.get(at - 1))
        content = self._with_running_head_last(section.content, number)
        self._ends[number] = unfinished_sentence(section.content)
        note = self._standing_note(content, number)
        if note.text:
            content = tuple(
                replace(item, unit_note=note.text) if lacks_scale(item) else item
                for item in content
            )
        own = tuple(label(item.words) for item in content if isinstance(item, Heading))
        return replace(
            section,
            content=content,
            before=self._end_of(number - 1) if goes_on(content) else "",
            unit_note=note.text if note.holds_for_prose else "",
            locator=f"page {number}",
            headings=self._headings(number) or own[:3],
            recognised=number in self._recognised,
        )

    def _plain(self, number: int) -> tuple[str, bool]:
        """A page's text as it was drawn, and whether anything was filled in on it."""
        if number not in self._texts:
            with closing(self._pdf[number - 1]) as page:
                text = page.get_textpage().get_text_range().replace("\r", "").strip()
                self._texts[number] = text, any(answers_on(page))
        return self._texts[number]

    def _standing_note(self, content: Sequence[Content], number: int) -> StandingNote:
        """Looked for only where it is needed, since that reads many pages."""
        prose = (line for item in content if isinstance(item, str) for line in item.split(". "))
        if not (any(map(lacks_scale, content)) or any(map(has_bare_amounts, prose))):
            return StandingNote()
        pages = range(number, max(number - _REACH_OF_A_NOTE, 0), -1)
        return standing_note(self._plain(at)[0] for at in pages)

    def _end_of(self, number: int) -> str:
        if number not in self._ends:
            self._ends[number] = unfinished_sentence(self._printed(number).section(None)[0].content)
        return self._ends[number]

    def _printed(self, number: int) -> PrintedPage:
        with closing(self._pdf[number - 1]) as page:
            text = page.get_textpage()
            if _is_scan(page, text):
                self._scans.add(number)
                if ocr.is_installed() and len(self._recognised) < ocr.MAX_PAGES:
                    self._recognised.add(number)
                    image = page.render(scale=ocr.LONGEST_SIDE / max(page.get_size())).to_pil()
                    return PrintedPage(ocr.words_in(image))
            words = list(words_of(text, strikes_on(page, text)))
            return PrintedPage(with_answers(words, answers_on(page)))

    def _with_running_head_last(
        self, content: tuple[Content, ...], number: int
    ) -> tuple[Content, ...]:
        match content:
            case (Table(caption=line) as table, *rest) if self._is_running_head(line, number):
                return (replace(table, caption=""), *rest, line)
            case (Heading(words=line) | (str() as line), *rest) if self._is_running_head(
                line, number
            ):
                return (*rest, line)
        return content

    def _is_running_head(self, line: str, number: int) -> bool:
        """Such a line goes to the foot of its page, lest it be taken for the subject."""
        return number > 1 and bool(line) and self._first_lines[line.strip()] >= _FEWEST_REPEATS

    @cached_property
    def _first_lines(self) -> Counter[str]:
        """Of a few pages from all over the file."""
        sample = self.numbers[:: len(self._pdf) // _PAGES_SAMPLED + 1]
        return Counter(self._plain(at)[0].partition("\n")[0].strip() for at in sample)

    def _headings(self, number: int) -> tuple[str, ...]:
        """The bookmarks that start on a page and those above them, or else the one it is under."""
        own = [title for page, path in self._bookmarks if page == number for title in path]
        earlier = [path for page, path in self._bookmarks if page < number]
        return tuple(dict.fromkeys(own or (earlier[-1] if earlier else ())))


def _bookmarks(pdf: pdfium.PdfDocument) -> list[tuple[int, list[str]]]:
    """The page of each bookmark, and its title after those above it."""
    found, path = [], list[str]()
    for mark in pdf.get_toc():
        path = [*path[: mark.level], label(mark.get_title())]
        if (place := mark.get_dest()) and (index := place.get_index()) is not None:
            found.append((index + 1, path))
    return sorted(found, key=lambda pair: pair[0])


def _is_scan(page: pdfium.PdfPage, text: pdfium.PdfTextPage) -> bool:
    """Whether pictures fill much of a page with next to no text, or any of one with none."""
    if text.count_chars() > _LONGEST_STAMP:
        return False
    boxes = [image.get_bounds() for image in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])]
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    is_filled = covered > page.get_width() * page.get_height() / 2
    return covered > 0 and (is_filled or not text.get_text_range().strip())
