"""Lines become headings and paragraphs."""

import re
from collections.abc import Iterator

from research_core.pages import Heading
from research_core.pages.headers import UNIT_NOTE
from research_services.readers.layout.hyphens import AT_LINE_END, mended
from research_services.readers.layout.lines import LIST_MARK, PrintedLine

_PARAGRAPH_GAP = 1.0  # in heights of the line's type
_LONGEST_HEADING = 120  # characters
_LARGE, _LARGER = 1.15, 1.45  # times the height of the page's usual type
_SENTENCE_END = tuple(".:;!?。！？")
_SPACE_IN_CJK = re.compile(r"(?<=[\u3001-\u9fff，]) (?=[\u3001-\u9fff])")
_UNFINISHED = re.compile(r"(?:,|\b(?:a|an|and|at|by|for|from|in|is|of|on|or|the|to|was))$")


def prose_of(lines: list[PrintedLine], usual_height: float) -> Iterator[Heading | str]:
    for paragraph in _paragraphs(lines):
        texts = (
            line.text + (" " if line.text[-1] != "-" or line.text[-2:] == " -" else "")
            for line in paragraph
        )
        text = _SPACE_IN_CJK.sub("", mended("".join(texts))).strip()
        size = paragraph[0].height / usual_height
        stands_out = size > _LARGE or (size > 0.9 and all(line.bold for line in paragraph))
        if stands_out and _could_head(text):
            yield Heading(1 if size > _LARGER else 2 if size > _LARGE else 3, text)
        else:
            yield text


def _could_head(text: str) -> bool:
    is_sentence = text.endswith((".", ",", ";")) and len(text.split()) > 5
    is_note = text[0] == "(" or text[0].islower() or UNIT_NOTE.search(text)
    has_word = re.search(r"[^\W\d]{2}", text)
    return bool(has_word) and len(text) <= _LONGEST_HEADING and not (is_sentence or is_note)


def _paragraphs(lines: list[PrintedLine]) -> list[list[PrintedLine]]:
    paragraphs: list[list[PrintedLine]] = []
    for at, line in enumerate(lines):
        full_width = max(near.width for near in lines[max(at - 3, 0) : at + 2])
        if at and _continues(lines[at - 1], line, full_width):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    return paragraphs


def _continues(above: PrintedLine, line: PrintedLine, full_width: float) -> bool:
    """Whether a line only begins because the one above it ran out of room."""
    is_unfinished = not above.text.endswith(_SENTENCE_END)
    first = line.text.split()[0]
    is_mark = LIST_MARK.fullmatch(first)
    is_item = is_mark and (len(line.cells) > 1 or len(first) == 1 or not is_unfinished)
    is_page_number = line.text.isdigit() and line.left > above.left + 5 * line.height
    is_heading = line.bold and not (above.bold or is_unfinished)
    is_under_heading = above.bold and not line.bold and above.width < 0.9 * full_width
    if above.text.endswith(AT_LINE_END):
        return True
    if is_item or is_page_number or is_heading or is_under_heading:
        return False
    is_close = line.is_under(above, _PARAGRAPH_GAP)
    if is_unfinished and first[0].islower() and (is_close or above.width > 12 * above.height):
        return True
    is_full = above.width > max(0.75 * full_width, 12 * above.height)
    is_running_text = is_unfinished and len(above.words) > 12 * len(above.cells)  # with a blank
    return (
        is_close
        and abs(line.height - above.height) < 0.2 * above.height
        and (is_full or bool(_UNFINISHED.search(above.text)))
        and (is_running_text or not (_is_spaced(above) or _is_spaced(line)))
    )


def _is_spaced(line: PrintedLine) -> bool:
    return len(line.cells) - bool(LIST_MARK.fullmatch(line.cells[0].text)) > 1
