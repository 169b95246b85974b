"""Pictures of text, read offline by RapidOCR if the `ocr` extra is installed."""

import io
import os
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from statistics import median
from typing import TYPE_CHECKING, Any

from research_services.readers import watchdog
from research_services.readers.layout.lines import Span
from research_services.readers.layout.page import PrintedPage
from research_services.readers.parsed import ParsedFile, TooLarge, Unreadable

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PAGES = 100  # of one file
MAX_MEGAPIXELS = 60
MAX_MEMORY_MB = 2000
LONGEST_SIDE = 1600  # pixels
HOW_TO_INSTALL = "install research-graph[ocr] to read it"


def is_installed() -> bool:
    return find_spec("rapidocr") is not None


def read(data: bytes) -> ParsedFile:
    """A picture, or each page of a TIFF."""
    from PIL import Image, ImageOps, ImageSequence

    if not is_installed():
        raise Unreadable(f"it is a picture; {HOW_TO_INSTALL}")
    Image.MAX_IMAGE_PIXELS = None  # checked below, before anything is unpacked
    picture = Image.open(io.BytesIO(data), formats=["PNG", "JPEG", "TIFF", "WEBP"])
    count = getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1
    if count > MAX_PAGES:
        raise TooLarge(f"it has more than {MAX_PAGES} pages; split it")
    sections = []
    for number, frame in zip(range(1, count + 1), ImageSequence.Iterator(picture), strict=False):
        if frame.width * frame.height > MAX_MEGAPIXELS * 10**6:
            raise TooLarge(f"it has more than {MAX_MEGAPIXELS} megapixels; make it smaller")
        section, _ = PrintedPage(words_in(ImageOps.exif_transpose(frame))).section(None)
        sections.append(replace(section, locator=f"page {number}", recognised=True))
    return ParsedFile(sections, pages=count)


def words_in(image: "Image") -> Iterator[Span]:
    """Phrases rather than words, all of one height: a box's size says little of the type's."""
    watchdog.renew(MAX_MEMORY_MB)
    image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    is_blank = image.getcolors(maxcolors=1) is not None
    if is_blank or not getattr(found := _engine()(image), "txts", None):
        return
    boxes = [box.tolist() for box in found.boxes]  # the corners, clockwise from the top left
    height = 0.8 * median(box[3][1] - box[0][1] for box in boxes)
    slant = median((box[1][1] - box[0][1]) / (box[1][0] - box[0][0] or 1) for box in boxes)
    phrases = []
    for text, box in zip(found.txts, boxes, strict=True):
        level = -sum(y - slant * x for x, y in box) / 4
        left, right = box[0][0] + height / 4, box[1][0] - height / 4
        phrases += [Span(text.strip(), left, right, level, level + height)] if text.strip() else []
    yield from sorted(phrases, key=lambda phrase: -phrase.top)


@cache
def _engine() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime  # type: ignore[import-untyped]
    from rapidocr import RapidOCR

    onnxruntime.disable_telemetry_events()
    # Files are already read side by side, one to a core.
    threads = {"EngineConfig.onnxruntime.intra_op_num_threads": 1}
    return RapidOCR(params={"Global.log_level": "critical", **threads})
