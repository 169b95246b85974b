"""A PDF's page as it is printed, and where on it the quotes stand."""

import base64
import io
from collections.abc import Iterator, Sequence
from contextlib import closing

import pypdfium2 as pdfium  # type: ignore[import-untyped]
from PIL import ImageOps
from typing_extensions import TypedDict

from research_services.readers.parsed import Unreadable
from research_services.viewer.matching import Highlight, Searched, united

LONGEST_SIDE = 2000  # pixels

Box = tuple[float, float, float, float]  # left, top, right and bottom, in pixels


class Picture(TypedDict):
    number: int
    count: int
    locator: str
    is_marked: bool
    png: str  # in base64
    size: tuple[int, int]
    printed: Box  # all but the empty margins
    boxes: list[Box]


def picture_of(data: bytes, number: int, quotes: Sequence[Highlight]) -> Picture:
    try:
        with closing(pdfium.PdfDocument(data)) as pdf:
            pdf.init_forms()
            return _picture(pdf, min(max(number, 1), len(pdf)), quotes)
    except pdfium.PdfiumError:
        raise Unreadable("its page cannot be drawn") from None


def _picture(pdf: pdfium.PdfDocument, number: int, quotes: Sequence[Highlight]) -> Picture:
    page = pdf[number - 1]
    bitmap, png = page.render(scale=LONGEST_SIDE / max(page.get_size())), io.BytesIO()
    (image := bitmap.to_pil().convert("RGB")).save(png, "PNG", compress_level=1)
    to_pixels = bitmap.get_posconv(page).to_bitmap  # which knows how the page is turned and cropped
    boxes = []
    for left, bottom, right, top in _quoted_boxes(page.get_textpage(), quotes):
        across, down = zip(to_pixels(left, top), to_pixels(right, bottom), strict=True)
        boxes.append((min(across), min(down), max(across), max(down)))
    return Picture(
        number=number,
        count=len(pdf),
        locator=f"page {number}",
        is_marked=bool(boxes),
        png=base64.b64encode(png.getvalue()).decode(),
        size=(bitmap.width, bitmap.height),
        printed=ImageOps.invert(image).getbbox() or (0, 0, image.width, image.height),
        boxes=boxes,
    )


def _quoted_boxes(text: pdfium.PdfTextPage, quotes: Sequence[Highlight]) -> Iterator[Box]:
    # One by one, since the page's text as a whole leaves some out and so shifts the rest.
    codes = (pdfium.raw.FPDFText_GetUnicode(text.raw, at) for at in range(text.count_chars()))
    searched = Searched("".join(map(chr, codes)))
    found = (searched.whole(quote.text) or searched.in_pieces(quote.text) for quote in quotes)
    for start, end in united(span for spans in found for span in spans):
        yield from map(text.get_rect, range(text.count_rects(start, end - start)))
