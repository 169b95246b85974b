import datetime
import io

import pptx
import pytest
import xlwt
from openpyxl.comments import Comment
from openpyxl.styles import Font
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from research_services.readers import formats
from research_services.readers.parsed import TooLarge
from research_services.tables.loading import load_file
from tests.services.samples import docx, open_document, paragraph, xlsx, zipped


def run(text, look=""):
    return f"<w:r><w:rPr>{look}</w:rPr><w:t>{text}</w:t></w:r>"


def lines(data, name="a.docx"):
    return [item for section in formats.read(data, name).sections for item in section.content]


def box(state):
    return (
        f'<w:sdt><w:sdtPr><w:checkbox><w:checked w:val="{state}"/></w:checkbox></w:sdtPr></w:sdt>'
    )


OLD_BOX = (
    "<w:r><w:fldChar><w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData></w:fldChar></w:r>"
)
POWER = "<m:sSup><m:e><m:t>10</m:t></m:e><m:sup><m:t>3</m:t></m:sup></m:sSup>"
RATIO = "<m:f><m:num><m:t>a+b</m:t></m:num><m:den><m:t>2</m:t></m:den></m:f>"
GONE = '<w:style w:styleId="Gone"><w:rPr><w:dstrike/></w:rPr></w:style>'


@pytest.mark.parametrize(
    ("runs", "text"),
    [
        (run("$") + run("900", "<w:strike/>") + run("750"), "$750"),
        (
            run("$") + run("900", '<w:rStyle w:val="Gone"/>') + run("750", '<w:strike w:val="0"/>'),
            "$750",
        ),
        (f"{run('$')}<w:del>{run('900')}</w:del><w:ins>{run('750')}</w:ins>", "$750"),
        (run("Pay.") + run(" We would take less.", "<w:vanish/>"), "Pay."),
        (box(0) + run(" Passed ") + box(1) + run(" Failed"), "☐ Passed ☒ Failed"),
        (OLD_BOX + run(" Failed"), "☒ Failed"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0FE"/></w:r>' + run(" Failed"), "☒ Failed"),
        (f"<m:oMath><m:t>2.5×</m:t>{POWER}</m:oMath>{run(' kg')}", "2.5×10^3 kg"),
        (f"<m:oMath>{RATIO}</m:oMath>", "(a+b)/2"),
        (
            run("10") + run("6", '<w:vertAlign w:val="superscript"/>') + run(" &lt;b&gt;"),
            "10^6 <b>",
        ),
    ],
)
def test_word_text_is_read_as_it_looks(runs, text):
    assert lines(docx(f"<w:p>{runs}</w:p>", styles=GONE)) == [text]


def test_clauses_have_the_numbers_that_word_shows():
    kinds = [("decimal", "%1."), ("decimal", "%1.%2"), ("lowerLetter", "(%3)")]
    levels = "".join(
        f'<w:lvl w:ilvl="{at}"><w:numFmt w:val="{kind}"/><w:lvlText w:val="{form}"/></w:lvl>'
        for at, (kind, form) in enumerate(kinds)
    )
    numbering = f"""<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>
        <w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>
        <w:num w:numId="2"><w:abstractNumId w:val="0"/>
        <w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride></w:num>"""
    styles = """<w:style w:styleId="Part"><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr>
        <w:outlineLvl w:val="0"/></w:pPr></w:style>"""

    def clause(text, depth, list_id=1):
        place = f'<w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/>'
        return f"<w:p><w:pPr><w:numPr>{place}</w:numPr></w:pPr>{run(text)}</w:p>"

    body = [paragraph("Supply", "Part"), clause("Weekly", 1), paragraph("Price", "Part")]
    body += [clause("Pay", 1), clause("in cash", 2), clause("by May", 2), clause("Annex", 0, 2)]
    sections = formats.read(docx(*body, numbering=numbering, styles=styles), "a.docx").sections
    assert [(section.locator, section.content[1:]) for section in sections] == [
        ("1. Supply", ("1.1 Weekly",)),
        ("2. Price", ("2.1 Pay", "(a) in cash", "(b) by May", "7. Annex")),
    ]


def test_notes_boxes_comments_and_headers_are_content():
    frame = f"<w:txbxContent>{paragraph('Keep dry.')}</w:txbxContent>"
    twice = f"<w:Choice>{frame}</w:Choice><w:Fallback>{frame}</w:Fallback>"
    marks = f"""<w:r><w:footnoteReference w:id="2"/><w:commentReference w:id="2"/>
        <w:AlternateContent>{twice}</w:AlternateContent><w:object/></w:r>"""
    data = docx(
        f"<w:p>{run('It is $5.')}{marks}</w:p>",
        footnotes=f'<w:footnote w:id="2">{paragraph("Before tax.")}</w:footnote>',
        comments=f'<w:comment w:id="2" w:author="Jo">{paragraph("Too low.")}</w:comment>',
        header=paragraph("Draft of 3 May") + paragraph("1"),
    )
    assert lines(data) == [
        "It is $5.[1]",
        "Note [1]: Before tax.",
        "Comment by Jo: Too low.",
        "Keep dry.",
        "Draft of 3 May",
    ]
    assert formats.read(data, "a.docx").gap == "left out: 1 embedded file"


def test_a_merged_word_cell_stands_in_each_of_its_rows():
    def row(first, second, look=""):
        cells = f"<w:tcPr>{look}</w:tcPr>{paragraph(first)}</w:tc><w:tc>{paragraph(second)}"
        return f"<w:tr><w:tc>{cells}</w:tc></w:tr>"

    rows = (
        row("Port", "Fee")
        + row("Vell", "5", '<w:vMerge w:val="restart"/>')
        + row("", "7", "<w:vMerge/>")
    )
    (table,) = lines(docx(f"<w:tbl>{rows}</w:tbl>"))
    assert table.rows == (("Vell", "5"), ("Vell", "7"))


def test_open_document_text_is_read_as_it_looks():
    styles = """<style:style style:name="Gone">
        <style:text-properties style:text-line-through-style="solid"/></style:style>
        <text:list-style style:name="L"><text:list-level-style-number text:level="1"
        style:num-format="a" style:num-prefix="(" style:num-suffix=")"/></text:list-style>"""
    note = "<text:note><text:note-body><text:p>Before tax.</text:p></text:note-body></text:note>"
    rent = f'Rent is $<text:span text:style-name="Gone">900</text:span>750.{note}'
    items = "".join(
        f"<text:list-item><text:p>{t}</text:p></text:list-item>" for t in (rent, "Pay.")
    )
    body = f'<text:h>Lease</text:h><text:list text:style-name="L">{items}</text:list>'
    data = open_document(f"<office:text>{body}</office:text>", styles)
    assert formats.read(data, "a.odt").title == "Lease"
    assert lines(data, "a.odt")[1:] == ["(a) Rent is $750.[1]", "Note [1]: Before tax.", "(b) Pay."]


def test_an_open_document_equation_keeps_its_power():
    formula = '<frame><object href="./Object 1"/></frame>'
    body = f"<a><body><text><p>It holds {formula} kg.</p></text></body></a>"
    power = "<msup><mn>10</mn><mn>3</mn></msup><annotation>10^{3}</annotation>"
    data = zipped({"content.xml": body, "Object 1/content.xml": f"<math>{power}</math>"})
    assert lines(data, "a.odt") == ["It holds 10^3 kg."]


def test_slides_are_cited_by_number_with_their_tables_charts_and_notes():
    deck = pptx.Presentation()
    first, hidden, last = (deck.slides.add_slide(deck.slide_layouts[1]) for _ in range(3))
    first.shapes.title.text, first.placeholders[1].text = "Harbour plan", "Dredge by May"
    first.notes_slide.notes_text_frame.text = "It may slip."
    hidden.shapes.title.text = "Old plan"
    hidden.element.set("show", "0")
    figures = CategoryChartData(number_format="0%")
    figures.categories = ["2023", "2024"]
    figures.add_series("Growth", [0.07, 0.125])
    last.shapes.add_chart(XL_CHART_TYPE.LINE, 0, 900, 500, 500, figures)
    grid = last.shapes.add_table(2, 2, 0, 100, 500, 500).table
    for cell, text in zip(grid.iter_cells(), ["Port", "Fee", "Vell", "5"], strict=True):
        cell.text = text
    deck.save(stream := io.BytesIO())
    parsed = formats.read(stream.getvalue(), "a.pptx")
    assert (parsed.title, parsed.pages, parsed.gap) == (
        "Harbour plan",
        3,
        "left out: 1 hidden slide",
    )
    assert (
        parsed.sections[0].text
        == "# Harbour plan\n\nDredge by May\n\nSpeaker’s notes: It may slip."
    )
    assert (parsed.sections[1].text, parsed.sections[2].locator) == ("", "slide 3")
    assert [table.rows for table in parsed.sections[2].tables] == [
        (("Vell", "5"),),
        (("2023", "7%"), ("2024", "12.5%")),
    ]


STAFF = [["Name", "Salary", "Desk"], ["Mira", 71000, "D4"], ["Old", 1, "D1"], ["Jon", 64000, "D9"]]
LEFT_OUT = "left out: 1 hidden row, 1 hidden column, 1 hidden sheet"


def hide(book):
    book.active.column_dimensions["B"].hidden = book.active.row_dimensions[3].hidden = True
    book.create_sheet("Scratch").sheet_state = "hidden"


def old_workbook():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Sales")
    for at, row in enumerate(STAFF):
        for column, value in enumerate(row):
            sheet.write(at, column, value)
    sheet.col(1).hidden = sheet.row(2).hidden = True
    book.add_sheet("Scratch").visibility = 1
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def open_workbook(rows, columns=""):
    hidden = (
        '<style:style style:name="H"><style:table-properties table:display="false"/></style:style>'
    )
    sheets = f'<table:table table:name="Sales">{columns}{rows}</table:table>'
    sheets += '<table:table table:style-name="H"/>'
    return open_document(f"<office:spreadsheet>{sheets}</office:spreadsheet>", hidden)


def open_row(cells, row="", cell=""):
    inside = "".join(
        f"<table:table-cell {cell}><text:p>{t}</text:p></table:table-cell>" for t in cells
    )
    return f"<table:table-row {row}>{inside}</table:table-row>"


COLLAPSED = 'table:visibility="collapse"'
WORKBOOKS = {
    "a.xlsx": xlsx(STAFF, change=hide),
    "a.xls": old_workbook(),
    "a.ods": open_workbook(
        "".join(open_row(row, COLLAPSED * (row[0] == "Old")) for row in STAFF),
        f"<table:table-column/><table:table-column {COLLAPSED}/>",
    ),
}


@pytest.mark.parametrize("name", WORKBOOKS)
def test_what_a_workbook_hides_is_left_out_and_said(name):
    parsed = formats.read(WORKBOOKS[name], name)
    ((table,),) = [section.tables for section in parsed.sections]
    assert (table.rows, table.numbers) == ((("Mira", "D4"), ("Jon", "D9")), (2, 4))
    assert parsed.gap == LEFT_OUT


def test_a_workbook_that_is_streamed_leaves_out_and_says_the_same(tmp_path):
    (tmp_path / "a.xlsx").write_bytes(WORKBOOKS["a.xlsx"])
    _, parsed = load_file(tmp_path / "a.xlsx", tmp_path, "key")
    assert parsed.sections[0].tables[0].rows == (("Mira", "D4"), ("Jon", "D9"))
    assert parsed.gap == "left out: 1 hidden sheet, 1 hidden row, 1 hidden column"


def test_a_streamed_row_that_a_filter_hides_is_data(tmp_path):
    def change(book):
        book.active.auto_filter.ref = "A1:C4"
        book.active.auto_filter.add_filter_column(0, ["Jon"])
        book.active.row_dimensions[2].hidden = True

    (tmp_path / "a.xlsx").write_bytes(xlsx(STAFF, change=change))
    assert load_file(tmp_path / "a.xlsx", tmp_path, "key")[0][0].rows == 3


def test_rows_that_a_filter_hides_are_data_and_a_struck_cell_is_not():
    def change(book):
        sheet = book.active
        sheet.auto_filter.ref = "A1:C4"
        sheet.auto_filter.add_filter_column(0, ["Jon"])
        sheet.row_dimensions[2].hidden = True
        sheet["B3"].font, sheet["B4"].comment = Font(strike=True), Comment("From May.", "Jo")

    parsed = formats.read(xlsx(STAFF, change=change), "a.xlsx")
    table, comment = parsed.sections[0].content
    assert [row[1] for row in table.rows] == ["71000", "", "64000"]
    assert (comment, parsed.gap) == (
        "Comment on 64000 in row 4: From May.",
        "left out: 1 struck-out cell",
    )


def test_an_old_workbook_keeps_its_formats():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Sales")
    cells = [
        (0.07, "0%"),
        (datetime.date(2024, 1, 31), "dd/mm/yy"),
        (1.5625, "[h]:mm"),
        (12, '0 "kg"'),
    ]
    for column, (value, code) in enumerate(cells):
        sheet.write(0, column, value, xlwt.easyxf(num_format_str=code))
    book.save(stream := io.BytesIO())
    assert lines(stream.getvalue(), "a.xls")[0].rows == (("7%", "2024-01-31", "37:30", "12 kg"),)


@pytest.mark.parametrize(
    "data", [b"<table><tr><th>Port<th>Fee<tr><td>Vell<td>5</table>", b"Port\tFee\nVell\t5\n"]
)
def test_an_export_that_is_only_named_xls_is_read_as_what_it_is(data):
    assert lines(data, "a.xls")[0].rows == (("Vell", "5"),)


@pytest.mark.parametrize(
    ("stored", "text", "read"),
    [
        ('office:value="1234.567"', "1.234,57 €", "1234.567 €"),
        ('office:value="0.0712" office:value-type="percentage"', "7%", "7.12%"),
        ('office:value="501"', "00501", "00501"),
        ('office:date-value="2024-02-01"', "01/02/24", "2024-02-01"),
    ],
)
def test_an_open_document_cell_is_not_rounded(stored, text, read):
    assert lines(open_workbook(open_row([text], cell=stored)), "a.ods") == [read]


def test_a_cell_that_repeats_without_end_is_refused_at_once():
    repeats = [f'table:number-{way}-repeated="999999"' for way in ("rows", "columns")]
    with pytest.raises(TooLarge, match="cells"):
        formats.read(open_workbook(open_row(["x"], *repeats)), "a.ods")
