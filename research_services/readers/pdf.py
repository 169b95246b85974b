"""PDFs with a text layer: a section for each page."""

from collections.abc import Iterator, Sequence
from contextlib import closing

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from research_core.pages import Section
from research_services.readers.layout import Line, page_content
from research_services.readers.parsed import ParsedFile, Unreadable

MAX_PAGES = 2000

_LINE_END_HYPHENS = "\x02\ufffe"


def read(data: bytes) -> ParsedFile:
    with closing(_open(data)) as pdf:
        return _parsed(pdf, _laid_out(pdf, range(1, len(pdf) + 1)))


def skim(data: bytes) -> ParsedFile:
    with closing(_open(data)) as pdf:
        return _parsed(pdf, [_skimmed(pdf, number) for number in range(1, len(pdf) + 1)])


def lay_out(data: bytes, numbers: Sequence[int]) -> list[Section]:
    with closing(_open(data)) as pdf:
        return [_laid_out(pdf, range(max(number - 1, 1), number + 1))[-1] for number in numbers]


def _skimmed(pdf: pdfium.PdfDocument, number: int) -> Section:
    with closing(pdf[number - 1]) as page:
        text = page.get_textpage().get_text_range().replace("\r", "").replace("\ufffe", "").strip()
    return Section((text,) if text else (), f"page {number}", rough=True)


def _laid_out(pdf: pdfium.PdfDocument, numbers: range) -> list[Section]:
    sections = []
    header: list[str] = []
    for number in numbers:
        with closing(pdf[number - 1]) as page:
            content = page_content(list(_lines(page.get_textpage())), header)
        sections.append(Section.of(content, f"page {number}"))
    return sections


def _parsed(pdf: pdfium.PdfDocument, sections: list[Section]) -> ParsedFile:
    """Without a title: programs fill that field with whatever is at hand."""
    blank = (pdf[index] for index, section in enumerate(sections) if not section.content)
    scanned = sum(any(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])) for page in blank)
    if scanned and not any(section.content for section in sections):
        raise Unreadable("it is a scan with no text layer; run OCR on it first")
    gap = f"no text layer on {scanned} of its {len(pdf)} pages"
    return ParsedFile(sections, gap=gap if scanned else None, pages=len(pdf))


def _open(data: bytes) -> pdfium.PdfDocument:
    try:
        pdf = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise Unreadable("it is encrypted; save a copy without the password") from None
        raise
    if len(pdf) > MAX_PAGES:
        raise Unreadable(f"it has more than {MAX_PAGES:,} pages; split it")
    return pdf


def _lines(text: pdfium.PdfTextPage) -> Iterator[Line]:
    """Lines in the order they were drawn, which keeps the columns of an article apart."""
    line, box, handle = Line(), pdfium.raw.FS_RECTF(), text.raw
    for i in range(text.count_chars()):
        character = chr(pdfium.raw.FPDFText_GetUnicode(handle, i))
        if "\ud800" <= character <= "\udfff":  # a rare character comes as two halves
            pair = character + chr(pdfium.raw.FPDFText_GetUnicode(handle, i + 1))
            character = pair.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        if character.isspace():
            line.add_space()
        elif character in _LINE_END_HYPHENS:
            line.hyphenated = True
        elif character >= " ":
            pdfium.raw.FPDFText_GetLooseCharBox(handle, i, box)
            if not line.reaches(box.bottom, box.top):
                yield line
                line = Line()
            line.add(character, box.left, box.bottom, box.right, box.top)
    if line.cells:
        yield line
