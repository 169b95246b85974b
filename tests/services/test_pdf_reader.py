import io
import os

import pypdfium2
import pytest
from PIL import Image

from research_core.pages import Heading, Page
from research_core.pages.blocks import blocks
from research_services.readers import formats, ocr
from research_services.readers.parsed import Unreadable
from tests.services.samples import SCANNED_PAGE, drawn, pdf, placed

FILLER = (
    "The harbour board met four times this year and heard the pilots on each occasion, at length."
)
HARLOW = [
    "The Harlow depot opened in 1998 and",
    "now employs 48 people, most of whom",
    "live in the village. Its yearly budget",
    "for repairs is set by the board at",
    "$12,000 and is seldom spent.",
]
BRENN = [
    "The Brenn depot opened in 2011 and",
    "has a staff of 17 who work in two",
    "shifts. Its yearly budget for fuel is",
    "much larger and stands at about",
    "$95,000 according to the auditor.",
]
needs_ocr = pytest.mark.skipif(
    not (ocr.is_installed() or os.environ.get("CI")), reason="the ocr extra is not installed"
)


def pages(*drawings, **more):
    return formats.read(pdf(*drawings, **more), "a.pdf").sections


def table_on(drawing):
    (table,) = pages(drawing)[0].tables
    return table


@pytest.mark.parametrize("order", [lambda at: at[0], lambda at: -at[1]], ids=["columns", "rows"])
def test_two_columns_of_prose_stay_apart_however_they_are_drawn(order):
    columns = [(50, HARLOW), (320, BRENN)]
    lines = [(x, 700 - 14 * at, line) for x, column in columns for at, line in enumerate(column)]
    (page,) = pages(placed(*sorted(lines, key=order)))
    assert page.content == (" ".join(HARLOW), " ".join(BRENN))


@pytest.mark.parametrize(
    ("head", "tail", "word"),
    [
        ("chat", "optimized", "chat-optimized"),
        ("frame", "work", "framework"),
        ("pre", "2020", "pre-2020"),
    ],
)
def test_a_hyphen_at_a_lines_end_stays_if_it_belongs_to_the_word(head, tail, word):
    data = pdf(drawn(f"{FILLER} It is a {head}-", f"{tail} thing."))
    assert f"a {word} thing" in formats.read(data, "a.pdf").sections[0].text


STATEMENT = placed(
    (50, 750, "Balance sheet", "B 14"),
    (50, 734, "(in millions, except per share)"),
    (352, 716, "Year ended"),
    *[(310, 703, "June 30,"), (320, 692, "2024"), (410, 703, "June 30,"), (420, 692, "2023")],
    (50, 675, "Assets"),
    (50, 662, "Current assets:"),
    *[
        (50, 649, "Cash"),
        (300, 649, "$"),
        (325, 649, "1,671"),
        (400, 649, "$"),
        (425, 649, "2,148"),
    ],
    (50, 636, "Ships and cranes, net of"),
    *[(60, 625, "depreciation"), (325, 625, "(370"), (347, 625, "\\)"), (425, 625, "9,004")],
    (50, 595, "Debts"),
    *[(50, 582, "Loans" + " ." * 38), (333, 582, "224"), (439, 582, "55")],
).replace("((370", "(\\(370")


def test_a_statement_keeps_its_years_its_scale_and_its_wrapped_labels():
    (page,) = pages(STATEMENT)
    (table,) = page.tables
    assert page.content[0] == Heading(2, "Balance sheet")
    assert table.header == (("", "Year ended June 30, 2024", "Year ended June 30, 2023"),)
    assert table.scale == "million"
    assert [row for row in table.rows if row[1]] == [
        ("Cash", "$1,671", "$2,148"),
        ("Ships and cranes, net of depreciation", "(370)", "9,004"),
        ("Loans", "224", "55"),
    ]


def test_years_that_are_centred_beside_their_figures_stay_over_them():
    years = placed((380, 700, "2018"), (463, 700, "2017"))
    rows = [(50, "Tax"), (405, "29%"), (488, "35%")]
    body = placed(*[(x, y, text) for y in (686, 672) for x, text in rows])
    assert table_on(years + body).header == (("", "2018", "2017"),)


def test_a_second_part_of_a_table_stands_under_the_same_years():
    stock = [
        ["Stock", "", "2024", "2023"],
        ["Oil", "", "1898", "1720"],
        ["Rope", "", "1510", "1205"],
    ]
    plant = [["", "Life"], ["Cranes", "15", "1123", "1171"], ["Tugs", "30", "3940", "3679"]]
    _, lower = pages(drawn(*stock, "", "", "", "", *plant))[0].tables
    assert lower.header == (("", "Life", "2024", "2023"),)


def test_a_sentence_between_rows_starts_another_table():
    votes = [
        ["For", "", "", "", "901"],
        ["Against", "", "", "", "110"],
        ["Abstain", "", "", "", "8"],
    ]
    captions = [f"\\({at}\\) The members voted as follows on the plan:" for at in (1, 2)]
    (page,) = pages(drawn(captions[0], *votes, captions[1], *votes))
    assert [(table.caption[:3], len(table.rows)) for table in page.tables] == [
        ("(1)", 3),
        ("(2)", 3),
    ]


def test_rows_with_much_room_between_them_are_one_table():
    rows = [LEDGER[0], LEDGER[1], LEDGER[3]]
    spaced = [line for row in rows for line in (row, "", "", "", "")]
    assert table_on(drawn(*spaced)) == table_on(drawn(*rows))


@pytest.mark.parametrize("read", [formats.read, formats.skim])
def test_a_running_head_neither_opens_nor_heads_a_page(read):
    page = placed((50, 770, "Annual report", "B 14")) + drawn(FILLER, FILLER)
    first, second, _ = read(pdf(page, page, page), "a.pdf").sections
    assert first.text.lstrip("# ").startswith("Annual report")
    assert (second.text[:11], second.text[-13:], second.headings) == (
        "The harbour",
        "Annual report",
        (),
    )


def test_a_running_head_is_no_caption():
    tables = [page.tables[0] for page in pages(*[drawn("Contents", *LEDGER)] * 3)]
    assert [table.caption for table in tables[1:]] == ["", ""]


def test_a_footnote_mark_is_no_figure_and_does_not_part_a_table():
    marks = placed((72, 741, "\\(1\\)", "F 6"), (302, 728, "\\(2\\)", "F 6"))
    assert table_on(drawn(*LEDGER) + marks).rows[:2] == (("Rent(1)", "12", ""), ("Sale", "", "30"))


LEDGER = [["Item", "Out", "In"], ["Rent", "12", ""], ["Sale", "", "30"], ["Fee", "5", "6"]]


def test_a_table_that_is_drawn_a_column_at_a_time_keeps_its_rows():
    rows = [["Item", "2024", "2023"], ["Rent", "12", "11"], ["Sale", "30", "28"], ["Fee", "5", "6"]]
    cells = [(50 + 120 * x, 700 - 13 * y, rows[y][x]) for x in range(3) for y in range(4)]
    assert table_on(placed(*cells)) == table_on(drawn(*rows))


def test_a_title_that_is_drawn_last_still_heads_its_table():
    assert table_on(drawn(*LEDGER) + placed((50, 765, "Fees in thousands"))).scale == "thousand"


def test_a_page_that_is_printed_sideways_is_read_upright():
    assert table_on("0 1 -1 0 780 0 cm " + drawn(*LEDGER)) == table_on(drawn(*LEDGER))


def test_a_table_keeps_its_columns_and_scale_over_many_pages():
    rest = drawn(["Wages", "7", ""], ["Quill", "", "554"])
    data = pdf(drawn(FILLER, "In thousands", *LEDGER), rest, rest, drawn(FILLER, FILLER), rest)
    whole = formats.read(data, "a.pdf").sections
    (table,) = whole[2].tables
    assert (table.header, table.rows[1]) == ((("Item", "Out", "In"),), ("Quill", "", "554"))
    assert (table.scale, table.numbers) == ("thousand", (6, 7))
    assert not whole[4].tables
    assert formats.lay_out(data, "a.pdf", [3, 5, 1]) == [whole[2], whole[4], whole[0]]


def test_a_skimmed_page_has_its_words():
    (page,) = formats.skim(pdf(drawn(FILLER, *LEDGER)), "a.pdf").sections
    assert page.rough
    assert "Sale 30" in page.text


def test_a_filled_form_is_read_with_its_answers():
    def field(rect, entries):
        return f"<</Type/Annot/Subtype/Widget/P 3 0 R/Rect[{rect}]{entries}>>"

    box = "/FT/Btn/AP<</N<</Yes 103 0 R>>>>"
    fields = [
        field("130 744 250 762", "/FT/Tx/T(amount)/V(1,284.50)"),
        field("50 735 60 746", f"{box}/T(a)/V/Off/AS/Off"),
        field("150 735 160 746", f"{box}/T(b)/V/Yes/AS/Yes"),
        "<</Length 0/BBox[0 0 10 10]>>\nstream\n\nendstream",
    ]
    labels = placed(
        (50, 750, "Amount claimed:"), (64, 737, "Paid"), (164, 737, "Refused"), (50, 600, FILLER)
    )
    listed = "[100 0 R 101 0 R 102 0 R]"
    data = pdf(
        labels, catalog=f"/AcroForm<</Fields{listed}>>", first_page=f"/Annots{listed}", more=fields
    )
    for read in (formats.read, formats.skim):
        assert read(data, "a.pdf").sections[0].content[:2] == (
            "Amount claimed: 1,284.50",
            "☐ Paid ☒ Refused",
        )


@pytest.mark.parametrize(
    ("stroke", "left"),
    [("100 752.8 m 116.7 752.8 l S", "$750."), ("100 748.5 m 116.7 748.5 l S", "$900750.")],
    ids=["struck", "underlined"],
)
def test_text_that_is_struck_out_is_left_out(stroke, left):
    text = placed((44, 750, "The rent is"), (94.4, 750, "$900750."))
    assert pages(f"{text} 0.5 w {stroke}")[0].text.replace(" ", "") == f"Therentis{left}"


def test_bookmarks_are_the_outline_and_metadata_is_no_title():
    marks = [
        "<</First 101 0 R/Last 101 0 R>>",
        "<</Title(Accounts)/Parent 100 0 R/Dest[5 0 R/Fit]/First 102 0 R/Last 102 0 R>>",
        "<</Title(Debts)/Parent 101 0 R/Dest[7 0 R/Fit]>>",
    ]
    more = {"catalog": "/Outlines 100 0 R", "trailer": "/Info<</Title(System Model)>>"}
    parsed = formats.skim(pdf(*[drawn(FILLER, FILLER)] * 4, more=marks, **more), "a.pdf")
    assert parsed.title == ""
    assert [page.headings for page in parsed.sections] == [
        (),
        ("Accounts",),
        *[("Accounts", "Debts")] * 2,
    ]


def test_a_line_in_bold_is_a_heading_and_can_still_be_quoted():
    sections = pages(placed((50, 750, "Vell Shipping Ltd", "B 10"), (50, 730, FILLER)))
    (block,) = blocks([Page.of(sections, address="a", title="")])
    assert sections[0].headings == ("Vell Shipping Ltd",)
    assert block.lines == ["Vell Shipping Ltd", FILLER]


def picture(kind):
    page = pypdfium2.PdfDocument(pdf(drawn("The mooring fee is $1,284.50 a year.", "", *LEDGER)))[0]
    page.render(scale=3, crop=(30, 660, 260, 20)).to_pil().save(stream := io.BytesIO(), kind)
    return stream.getvalue()


@needs_ocr
def test_a_picture_is_recognised_and_its_quotes_say_so():
    sections = formats.read(picture("PNG"), "fee.png").sections
    assert sections[0].content[0] == "The mooring fee is $1,284.50 a year."
    assert ("Sale", "", "30") in sections[0].tables[0].rows
    assert Page.of(sections, address="a", title="").citation()["recognised"]


@needs_ocr
def test_a_scan_is_recognised():
    (page,) = formats.skim(picture("PDF"), "fee.pdf").sections
    assert (page.recognised, page.rough) == (True, False)
    assert "$1,284.50" in page.text


def test_without_the_extra_the_notice_names_it(monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    for name, data in {"a.png": picture("PNG"), "a.pdf": picture("PDF")}.items():
        with pytest.raises(Unreadable, match=r"research-graph\[ocr\]"):
            formats.read(data, name)
    assert "1 of its 2 pages" in formats.skim(pdf(drawn(FILLER), SCANNED_PAGE), "a.pdf").gap


@needs_ocr
def test_a_huge_picture_is_refused_before_it_is_unpacked():
    Image.new("1", (9000, 9000)).save(stream := io.BytesIO(), "PNG")
    with pytest.raises(Unreadable, match="megapixels"):
        formats.read(stream.getvalue(), "a.png")


def test_a_sentence_that_runs_over_a_page_keeps_its_start():
    first = placed(
        (50, 700, FILLER),
        (50, 688, "The dredging of the outer basin, which was put off twice, cost the board"),
        (300, 40, "1"),
    )
    data = pdf(first, placed((50, 700, "$2 million in all.")), placed((50, 700, FILLER)))
    second, third = formats.lay_out(data, "a.pdf", [2, 3])
    (block,) = blocks([Page.of([second], address="a", title="")])
    assert (
        block.line(0)["context"]
        == "The dredging of the outer basin, which was put off twice, cost the board …"
    )
    assert not third.before
    assert formats.read(data, "a.pdf").sections[1:] == [second, third]


def test_a_blank_to_fill_in_does_not_end_a_paragraph():
    start = "This deed is made on the day written below between the Harbour and Dredging Board of"
    (page,) = pages(placed((50, 700, start), (50, 688, "Harlow and"), (200, 688, "(the Tenant).")))
    assert page.content == (f"{start} Harlow and (the Tenant).",)


def test_names_of_narrow_columns_that_run_together_are_parted():
    header = [(50, 700, "Port"), (200, 700, "Dues 2024"), (250, 700, "Dues 2023")]
    rows = [("Harlow", "1,200", "1,100"), ("Brenn", "3,400", "3,300"), ("Orrin", "5,600", "5,500")]
    cells = [
        (x, 686 - 14 * at, cell)
        for at, row in enumerate(rows)
        for x, cell in zip((50, 223, 273), row, strict=True)
    ]
    assert table_on(placed(*header, *cells)).header == (("Port", "Dues 2024", "Dues 2023"),)


def test_names_that_are_drawn_last_under_a_group_stay_in_a_tall_header():
    tall = [(190, 732, "Stock"), (330, 724, "Total"), (330, 712, "paid"), (330, 700, "capital")]
    tall += [(400, 712, "All"), (400, 700, "funds")]
    late = [(160, 712, "Shares"), (160, 700, "held"), (230, 700, "Amount")]
    cells = [
        (x, 686 - 14 * at, cell)
        for at, port in enumerate(("Harlow", "Brenn", "Orrin"))
        for x, cell in zip((50, 160, 235, 333, 400), (port, *["1,200"] * 4), strict=True)
    ]
    (header,) = table_on(placed(*tall, *late, *cells)).header
    assert header[1:] == ("Stock Shares held", "Stock Amount", "Total paid capital", "All funds")


def test_a_note_on_all_tables_scales_later_tables_of_money_that_state_none():
    def table(corner, sign):
        rows = [("Dredging", f"{sign}411", f"{sign}247"), ("Pilots", "35", "29")]
        return drawn((corner, "2024", "2023"), *rows)

    note = placed((50, 700, "Unless noted, tabular dollars are in millions."))
    later = table("Item", "$"), table("In thousands", "$"), table("Staff", "")
    sections = pages(table("Item", "$"), note, *later)
    scales = [table.scale for section in sections for table in section.tables]
    assert scales == ["", "million", "thousand", ""]


RULE = "\\(Dollars in millions, except per share\\)"
PROSE = "The accounts are drawn up on the same basis as in each of the earlier years."


@pytest.mark.parametrize(
    ("page", "scale"),
    [
        (["Notes to the accounts", RULE, "Note 1: Policies", PROSE], "million"),
        ([f"Review of the year {RULE}", PROSE], "million"),
        (["Income", RULE, ("Item", "2024"), ("Fees", "$12"), PROSE], ""),
        (["Fees \\(in millions\\)", PROSE], ""),
        (["Below is a tabular summary of the fees, in millions."], ""),
    ],
)
def test_a_rule_under_a_title_holds_for_later_pages_but_one_table_keeps_its_own(page, scale):
    later = drawn(("Item", "2024", "2023"), ("Dredging", "$411", "$247"), ("Pilots", "35", "29"))
    (table,) = pages(drawn(*page), later)[1].tables
    assert table.scale == scale


@pytest.mark.parametrize(
    ("between", "scale"),
    [
        (["Note 2: Fees", "December 31: Closing", "Note 3: Costs"], "million"),
        (["Item 9. Changes", "Item 10. Officers"], ""),
    ],
)
def test_a_rule_ends_with_the_text_that_it_heads(between, scale):
    later = drawn(("Item", "2024", "2023"), ("Dredging", "$411", "$247"), ("Pilots", "35", "29"))
    first = drawn("Notes to the accounts", RULE, "Note 1: Policies", PROSE)
    (table,) = pages(first, drawn(*between), later)[2].tables
    assert table.scale == scale
