"""What was added to a page's text: the answers in a form, and lines that strike words out."""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from research_services.readers.layout.lines import Span

_raw = pdfium.raw
_BOXES = (_raw.FPDF_FORMFIELD_CHECKBOX, _raw.FPDF_FORMFIELD_RADIOBUTTON)
_THICKEST_STROKE = 7  # points, through a slide's large type
_TYPE_HEIGHT = 11  # points, taken for an answer
_MOST_STROKES = 400  # a page with more is a drawing


def answers_on(page: pdfium.PdfPage) -> Iterator[Span]:
    """Filled fields, boxes whether ticked or not, and notes."""
    for index in range(_raw.FPDFPage_GetAnnotCount(page)):
        with _annotation(page, index) as annotation:
            is_hidden = _raw.FPDFAnnot_GetFlags(annotation) & _raw.FPDF_ANNOT_FLAG_HIDDEN
            if not is_hidden and (text := " ".join(_said(page, annotation).split())):
                _raw.FPDFAnnot_GetRect(annotation, box := _raw.FS_RECTF())
                low, high = sorted((box.bottom, box.top))
                top = min(high, max((low + high + _TYPE_HEIGHT) / 2, high - _TYPE_HEIGHT / 2))
                yield Span(text, box.left, box.right, top - _TYPE_HEIGHT, top)


def with_answers(words: list[Span], answers: Iterator[Span]) -> list[Span]:
    """Each answer goes beside the nearest word on its line, or else under the nearest above."""
    for answer in sorted(answers, key=lambda answer: (-answer.top, answer.left)):
        level = [at for at, word in enumerate(words) if word.is_level_with(answer)]
        above = [at for at, word in enumerate(words) if word.bottom > answer.bottom]
        if level:
            at = max(level, key=lambda at: words[at].overlap(answer))
            answer.bottom, answer.top = words[at].bottom, words[at].top
            words.insert(at + (words[at].left < answer.left), answer)
        else:
            at = min(above, key=lambda at: (words[at].bottom, -at), default=-1)
            words.insert(at + 1, answer)
    return words


def strikes_on(page: pdfium.PdfPage, text: pdfium.PdfTextPage) -> list[Span]:
    """Thin lines with text at both ends. A table's rule or a chart's axis runs on past it."""
    strokes = list(_struck_by_reviewers(page))
    drawn = []
    for path in page.get_objects([_raw.FPDF_PAGEOBJ_PATH], max_depth=1):
        left, bottom, right, top = path.get_bounds()
        if top - bottom < _THICKEST_STROKE and right - left > max(2.5, top - bottom):
            drawn.append(Span("", left, right, bottom, top))
    for stroke in drawn[:_MOST_STROKES]:
        level = (stroke.bottom + stroke.top) / 2
        ends = (stroke.left + 3, stroke.right - 3)
        if all(text.get_index(x, level, 6, 0.1) is not None for x in ends):
            strokes.append(stroke)
    return strokes


def _struck_by_reviewers(page: pdfium.PdfPage) -> Iterator[Span]:
    for index in range(_raw.FPDFPage_GetAnnotCount(page)):
        with _annotation(page, index) as annotation:
            if _raw.FPDFAnnot_GetSubtype(annotation) == _raw.FPDF_ANNOT_STRIKEOUT:
                for line in range(_raw.FPDFAnnot_CountAttachmentPoints(annotation)):
                    _raw.FPDFAnnot_GetAttachmentPoints(
                        annotation, line, at := _raw.FS_QUADPOINTSF()
                    )
                    xs, ys = (at.x1, at.x2, at.x3, at.x4), (at.y1, at.y2, at.y3, at.y4)
                    yield Span("", min(xs), max(xs), sum(ys) / 4, sum(ys) / 4)


def _said(page: pdfium.PdfPage, annotation: object) -> str:
    kind, form = _raw.FPDFAnnot_GetSubtype(annotation), page.formenv
    if kind in (_raw.FPDF_ANNOT_FREETEXT, _raw.FPDF_ANNOT_TEXT):
        note = _string(_raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
        return f"[Comment: {note}]" if note and kind == _raw.FPDF_ANNOT_TEXT else note
    if kind != _raw.FPDF_ANNOT_WIDGET:
        return ""
    if not form:
        return _string(_raw.FPDFAnnot_GetStringValue, annotation, b"V")
    if _raw.FPDFAnnot_GetFormFieldType(form, annotation) in _BOXES:
        return "☒" if _raw.FPDFAnnot_IsChecked(form, annotation) else "☐"
    options = range(_raw.FPDFAnnot_GetOptionCount(form, annotation))
    chosen = [at for at in options if _raw.FPDFAnnot_IsOptionSelected(form, annotation, at)]
    labels = [_string(_raw.FPDFAnnot_GetOptionLabel, form, annotation, at) for at in chosen]
    return ", ".join(labels) or _string(_raw.FPDFAnnot_GetFormFieldValue, form, annotation)


def _string(function: Callable[..., int], *arguments: object) -> str:
    size = function(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    function(*arguments, ctypes.cast(buffer, ctypes.POINTER(_raw.FPDF_WCHAR)), size)
    return buffer.raw.decode("utf-16-le", "replace").rstrip("\0")


@contextmanager
def _annotation(page: pdfium.PdfPage, index: int) -> Iterator[object]:
    annotation = _raw.FPDFPage_GetAnnot(page, index)
    try:
        yield annotation
    finally:
        _raw.FPDFPage_CloseAnnot(annotation)
