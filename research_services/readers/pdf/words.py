"""The words on a PDF's page, and where they stand."""

import ctypes
import math
import re
from collections.abc import Iterator, Sequence

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from research_services.readers.layout.hyphens import AT_LINE_END
from research_services.readers.layout.lines import Span
from research_services.readers.symbols import symbol

_BOLD_NAME = re.compile(r"bold|black|heavy|demi|-medi$|cmbx", re.IGNORECASE)
_SYMBOL_FONT = re.compile("symbol|wingdings", re.IGNORECASE)
_ENDS_IN_FIGURE = re.compile(r"(?<![\d^])(?<!\^[-−–])[\d.,]+$")


def words_of(text: pdfium.PdfTextPage, strikes: Sequence[Span]) -> Iterator[Span]:
    """In the order in which they were drawn, without the characters that are struck out."""
    word: Span | None = None
    space = ""  # since the last character
    for index, glyph in _glyphs(text):
        if isinstance(glyph, str):
            space += glyph
        elif not (strikes and any(_strikes(stroke, glyph) for stroke in strikes)):
            if word and _adjoins(word, glyph, space):
                _extend(word, glyph)
            else:
                yield from [word] if word else []
                word = glyph
                word.bold = bool(_BOLD_NAME.search(_font(text, index)))
            space = ""
    if word:
        yield word


def _is_power(word: Span, glyph: Span) -> bool:
    height = word.top - word.bottom
    is_raised = glyph.bottom > word.bottom + height / 4 and glyph.top - glyph.bottom < height * 0.9
    is_number = glyph.text.isdigit() or glyph.text in "-−–"
    return is_raised and is_number and bool(_ENDS_IN_FIGURE.search(word.text[-9:]))


def _extend(word: Span, glyph: Span) -> None:
    if _is_power(word, glyph):
        word.text += "^"  # a footnote mark or a power must not join the figure before it
    word.text += glyph.text
    word.left, word.right = min(word.left, glyph.left), max(word.right, glyph.right)


def _glyphs(text: pdfium.PdfTextPage) -> Iterator[tuple[int, Span | str]]:
    """Each character, and where all but spaces stand. A page printed sideways is turned upright."""
    box, handle, count = pdfium.raw.FS_RECTF(), text.raw, text.count_chars()
    angles = [pdfium.raw.FPDFText_GetCharAngle(handle, i) for i in range(0, count, count // 15 + 1)]
    turns = [round(angle / math.pi * 2) % 4 for angle in angles]
    quarter_turns = max(range(4), key=turns.count)
    for index in range(count):
        character = chr(pdfium.raw.FPDFText_GetUnicode(handle, index))
        if "\ud800" <= character <= "\udfff":  # a rare character comes as two halves
            pair = character + chr(pdfium.raw.FPDFText_GetUnicode(handle, index + 1))
            character = pair.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        if "\uf020" < character <= "\uf0ff" and _SYMBOL_FONT.search(font := _font(text, index)):
            character = symbol(font, ord(character)) or character
        if character.isspace():
            yield index, character
        elif character >= " " or character == "\x02":
            pdfium.raw.FPDFText_GetLooseCharBox(handle, index, box)
            left, right, bottom, top = box.left, box.right, box.bottom, box.top
            for _ in range(quarter_turns):
                left, right, bottom, top = -top, -bottom, left, right
            yield index, Span(character.replace("\x02", AT_LINE_END), left, right, bottom, top)


def _adjoins(word: Span, glyph: Span, space: str) -> bool:
    """PDFium may see a space before a power, or a line's end between letters that touch."""
    height, gap = word.top - word.bottom, abs(glyph.left - word.right)
    if space:
        joins = space == "\r\n" and gap + abs(glyph.bottom - word.bottom) < 0.05 * height
    else:
        is_near = (
            word.left - 0.7 * height <= glyph.right and glyph.left <= word.right + 0.7 * height
        )
        joins = is_near and word.is_level_with(glyph)
    return joins or (gap < 0.2 * height and glyph.bottom < word.top and _is_power(word, glyph))


def _strikes(stroke: Span, glyph: Span) -> bool:
    if not stroke.left <= glyph.middle <= stroke.right:
        return False
    height = glyph.top - glyph.bottom or 1
    level = ((stroke.bottom + stroke.top) / 2 - glyph.bottom) / height
    return 0.36 < level < 0.62 and stroke.top - stroke.bottom < 0.3 * height


def _font(text: pdfium.PdfTextPage, index: int) -> str:
    name = ctypes.create_string_buffer(128)
    pdfium.raw.FPDFText_GetFontInfo(text.raw, index, name, len(name), None)
    return name.value.decode("latin-1")
