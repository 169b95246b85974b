"""An answer as a Word document, in Word's own styles so that it is easy to restyle."""

from collections.abc import Sequence
from datetime import UTC, datetime
from io import BytesIO
from typing import Any, assert_never

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.table import WD_TABLE_DIRECTION
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.part import Part
from docx.oxml.ns import nsdecls, qn
from docx.oxml.parser import OxmlElement, parse_xml
from docx.shared import Emu, Inches, Pt, RGBColor
from docx.text.paragraph import Paragraph as WordParagraph

from research_app.reports.chart import COLOURS, is_trend
from research_app.reports.templates import TEMPLATES
from research_core.answer.columns import column_runs, column_widths
from research_core.answer.parts import (
    SIGNATURE,
    Answer,
    Bullets,
    Element,
    Grid,
    Heading,
    Lead,
    Mark,
    Paragraph,
    Quotation,
    Quote,
    Reference,
    Series,
    Statement,
    Working,
    bundles,
)

ACCENT = RGBColor(0x1F, 0x5A, 0xA6)
TEXT_WIDTH = Inches(6.5)
LONGEST_PROPERTY = 255
TIED, LOOSE = "\xa0", " "  # between a text and its citations
PALETTE = ("3274C2", "DD8A1F", "23997F", "BD68A3", "CC5433", "7D8796")  # as in page.css
WIDTH, TALLEST = Inches(6), Inches(8)
_FRAME = f"""<w:drawing {nsdecls("w", "wp", "a", "c", "r")}><wp:inline>
<wp:extent cx="{WIDTH}" cy="{{height}}"/><wp:docPr id="{{number}}" name="Chart {{number}}"/>
<a:graphic><a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/chart">
<c:chart r:id="{{relation}}"/></a:graphicData></a:graphic></wp:inline></w:drawing>"""


def render_docx(answer: Answer) -> bytes:
    writer = _Writer(answer)
    writer.paragraph("Title", Statement(answer.title))
    for block in answer.blocks:
        writer.block(block)
    if answer.workings:
        writer.block(Heading(answer.words["calculations"]))
    for working in answer.workings:
        writer.working(working)
    if answer.references:
        writer.block(Heading(answer.words["references"]))
    for reference in answer.references:
        writer.reference(reference)
    writer.paragraph("Normal", Statement(SIGNATURE))
    file = BytesIO()
    writer.document.save(file)
    return file.getvalue()


class _Writer:
    def __init__(self, answer: Answer) -> None:
        self.document = docx.Document()
        self._answer = answer
        self._bookmarks = 0
        properties = self.document.core_properties
        properties.title, properties.language = answer.title[:LONGEST_PROPERTY], answer.language
        properties.author = properties.comments = ""
        properties.created = properties.modified = datetime.now(UTC)
        page = self.document.sections[0]
        page.left_margin = page.right_margin = Inches(1)
        styles = self.document.styles
        styles["Normal"].font.name = "Calibri"
        styles["Normal"].paragraph_format.space_after = Pt(6)
        styles["Title"].font.size = Pt(20)
        styles["Heading 1"].paragraph_format.space_after = Pt(4)
        styles["Caption"].font.size = Pt(11)
        styles["Caption"].paragraph_format.keep_with_next = True
        styles["Quote"].paragraph_format.left_indent = Pt(18)
        in_tables = styles.add_style("Table Text", WD_STYLE_TYPE.PARAGRAPH)
        in_tables.base_style, in_tables.font.size = styles["Normal"], Pt(9)
        in_tables.paragraph_format.space_after = Pt(2)
        for default in styles.element.xpath("w:docDefaults//w:lang"):
            default.set(qn("w:bidi" if answer.right_to_left else "w:val"), answer.language)
        # Looking a style up by name for each paragraph would take most of the time.
        self._style_ids = {style.name: style.style_id for style in styles}

    def block(self, block: Element) -> None:
        match block:
            case Heading(text):
                self.paragraph("Heading 1", Statement(text))
            case Lead(statement):
                lead = self.paragraph("Normal", statement).runs[0]
                lead.bold, lead.font.size = True, Pt(13)
            case Paragraph(statements):
                self.paragraph("Normal", *statements)
            case Bullets(statements):
                for statement in statements:
                    self.paragraph("List Bullet", statement)
            case Quotation(quote, marks):
                self._quote(quote, marks)
            case Grid():
                self._grid(block)
            case _:
                assert_never(block)

    def working(self, working: Working) -> None:
        line = self._entry(working.label, f"{working.title}: {working.shown}")
        line.add_run(f" = {working.formula}")
        for name, value in working.inputs.items():
            self.paragraph("List Bullet", Statement(f"{name} ="), value)
        for sample in working.samples:
            self._quote(sample, ())

    def reference(self, reference: Reference) -> None:
        line = self._entry(reference.label, reference.title)
        line.add_run().add_break()
        # Word takes "#page=2" after a file for a bookmark, and then opens nothing.
        if (
            target := reference.address
            if reference.is_link
            else reference.file_link.partition("#")[0]
        ):
            id_ = line.part.relate_to(target, RELATIONSHIP_TYPE.HYPERLINK, True)
            _link(line, reference.address, {"r:id": id_})
        else:
            line.add_run(reference.address)
        line.add_run("".join(f" · {detail}" for detail in reference.details))
        for quote in reference.quotes:
            self._quote(quote, ())

    def paragraph(self, style: str, *statements: Statement) -> WordParagraph:
        paragraph = self.document.add_paragraph()
        if any(self._answer.runs_leftwards(statement.text) for statement in statements):
            _add(paragraph._p.get_or_add_pPr(), "w:bidi")
        paragraph._p.style = self._style_ids[style]
        self._fill(paragraph, statements)
        return paragraph

    def _fill(
        self, paragraph: WordParagraph, statements: Sequence[Statement], gap: str = TIED
    ) -> None:
        for number, statement in enumerate(statements):
            text = (" " if number else "") + statement.text + (gap if statement.marks else "")
            run = paragraph.add_run(text)
            if self._answer.runs_leftwards(text):
                run.font.rtl = True
            for label, (first, *_) in bundles(statement.marks).items():
                _link(paragraph, f"[{label}]", {"w:anchor": f"cited_{first.label}"})

    def _entry(self, label: str, title: str) -> WordParagraph:
        """The first line of a reference or calculation, which its citations jump to."""
        line = self.paragraph("Normal", Statement(f"[{label}] {title}"))
        line.runs[0].bold = True
        spacing = line.paragraph_format
        spacing.keep_with_next, spacing.space_before, spacing.space_after = True, Pt(12), Pt(2)
        self._bookmarks += 1
        number = {"w:id": str(self._bookmarks)}
        _add(line._p, "w:bookmarkStart", number | {"w:name": f"cited_{label}"})
        _add(line._p, "w:bookmarkEnd", number)
        return line

    def _quote(self, quote: Quote, marks: tuple[Mark, ...]) -> None:
        rows = [*quote.header, *quote.rows]
        if not rows:
            self.paragraph("Quote", Statement(quote.text, marks))
            return
        if quote.before or marks:
            caption = self.paragraph("Quote", Statement(quote.before, marks))
            caption.paragraph_format.keep_with_next = True
        cells = [[Statement(cell) for cell in row] for row in rows]
        self._table(cells, len(quote.header), [at > 0 for at in range(len(rows[0]))])

    def _grid(self, grid: Grid) -> None:
        if grid.title.text or grid.title.marks:
            self.paragraph("Caption", grid.title)
        rows = [[cell.statement for cell in row] for row in grid.rows]
        self._table([[Statement(name) for name in grid.columns], *rows], 1, grid.numeric)
        if grid.chart:
            add_chart(self.paragraph("Normal"), grid.chart, grid.title.text)

    def _table(
        self, rows: Sequence[Sequence[Statement]], header_rows: int, numeric: Sequence[bool]
    ) -> None:
        """A table wider than the page goes on in another, so that no figure is broken."""
        # A citation on a line of its own is better than one more table.
        gap = min(TIED, LOOSE, key=lambda gap: len(column_runs(_measured(rows, gap), header_rows)))
        texts = _measured(rows, gap)
        for run in column_runs(texts, header_rows):
            table = self.document.add_table(0, len(run))
            table.style = "Light List Accent 1" if header_rows else "Table Grid"
            table.autofit = False
            if self._answer.right_to_left:
                table.table_direction = WD_TABLE_DIRECTION.RTL
            shares = column_widths([[row[at] for at in run] for row in texts])
            for column, share in zip(table.columns, shares, strict=True):
                column.width = Emu(int(TEXT_WIDTH * share))
            for number, row in enumerate(rows):
                cells = [(row[at], numeric[at]) for at in run]
                self._row(table.add_row(), cells, gap, is_header=number < header_rows)
            self.paragraph("No Spacing")  # or Word joins the table to the next one

    def _row(
        self, row: Any, cells: Sequence[tuple[Statement, bool]], gap: str, *, is_header: bool
    ) -> None:
        _add(row._tr.get_or_add_trPr(), "w:cantSplit")
        if is_header:
            _add(row._tr.get_or_add_trPr(), "w:tblHeader")
        for cell, (statement, is_number) in zip(row.cells, cells, strict=True):
            paragraph = cell.paragraphs[0]
            paragraph._p.style = self._style_ids["Table Text"]
            if is_header:
                paragraph.paragraph_format.keep_with_next = True
            if is_number:
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
            self._fill(paragraph, [statement], gap)


def _measured(rows: Sequence[Sequence[Statement]], gap: str) -> list[list[str]]:
    """Each cell's text, with room for a citation."""
    mark = "_____" if gap == TIED else " ____"
    return [[cell.text + mark if cell.marks else cell.text for cell in row] for row in rows]


def _link(paragraph: WordParagraph, text: str, target: dict[str, str]) -> None:
    run = paragraph.add_run(text)
    run.font.color.rgb = ACCENT
    _add(paragraph._p, "w:hyperlink", target).append(run._r)


def _add(parent: Any, tag: str, attributes: dict[str, str] | None = None) -> Any:
    """For the few elements that python-docx has no method for."""
    element = OxmlElement(tag, {qn(name): value for name, value in (attributes or {}).items()})
    parent.append(element)
    return element


def add_chart(paragraph: WordParagraph, series: Series, description: str) -> None:
    """As a chart that Word draws itself. python-docx has no charts, so this adds the part."""
    package = paragraph.part.package
    name = package.next_partname("/word/charts/chart%d.xml")
    part = Part(name, CONTENT_TYPE.DML_CHART, _chart_xml(series).encode(), package)
    height = Inches(3) if is_trend(series) else min(Pt(50 + 20 * len(series.figures)), TALLEST)
    relation = paragraph.part.relate_to(part, RELATIONSHIP_TYPE.CHART)
    frame = parse_xml(_FRAME.format(height=height, number=name.idx, relation=relation))
    next(frame.iter(qn("wp:docPr"))).set("descr", description)
    paragraph.add_run()._r.append(frame)


def _chart_xml(series: Series) -> str:
    names, periods, figures = series.names, series.periods, series.figures
    is_ranking = len(periods) == 1 or len(names) > COLOURS
    if is_ranking:
        plots = {period: [figures.get((name, period)) for name in names] for period in periods}
    else:
        plots = {name: [figures.get((name, period)) for period in periods] for name in names}
    return TEMPLATES.get_template("chart.xml").render(
        plots=plots,
        categories=names if is_ranking else periods,
        as_lines=is_trend(series),
        from_zero=not is_trend(series) and all(figure.value >= 0 for figure in figures.values()),
        colours=PALETTE,
    )
