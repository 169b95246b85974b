"""PDFs with a text layer: a section for each page."""

import re
from collections.abc import Iterator
from contextlib import closing

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from research_core.pages import Section
from research_services.readers.layout import Line, page_content
from research_services.readers.parsed import ParsedFile, Unreadable, label

MAX_PAGES = 2000

# Programs fill the title with whatever is at hand.
_NO_TITLE = re.compile(r"^untitled|^microsoft word|^powerpoint pres|\.\w{3,4}$", re.IGNORECASE)
_LINE_END_HYPHENS = "\x02\ufffe"


def read(data: bytes) -> ParsedFile:
    with closing(_open(data)) as pdf:
        if len(pdf) > MAX_PAGES:
            raise Unreadable(f"it has more than {MAX_PAGES:,} pages; split it")
        texts, scanned = [], []
        header: list[str] = []
        for number, page in enumerate(pdf, 1):
            with closing(page):
                texts.append(page_content(list(_lines(page.get_textpage())), header))
                if not texts[-1] and any(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])):
                    scanned.append(number)
        title = pdf.get_metadata_value("Title")
    if scanned and not any(texts):
        raise Unreadable("it is a scan with no text layer; run OCR on it first")
    return ParsedFile(
        [Section.of(text, f"page {number}") for number, text in enumerate(texts, 1)],
        "" if _NO_TITLE.search(title) else label(title),
        gap=f"no text layer on {len(scanned)} of its {len(texts)} pages" if scanned else None,
        pages=len(texts),
    )


def _open(data: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise Unreadable("it is encrypted; save a copy without the password") from None
        raise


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
