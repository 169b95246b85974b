import datetime
import io
import zipfile
from email.message import EmailMessage
from pathlib import Path

import pytest

from research_services.readers import formats
from research_services.readers.parsed import Unreadable
from research_services.sources.files.parts import PART_CHARACTERS, split
from tests.services.samples import (
    ENCRYPTION,
    SCANNED_PAGE,
    docx,
    drawn,
    paragraph,
    pdf,
    xlsx,
    zipped,
)

CITIES = "| City | Growth |\n|---|---|\n| Köln | 1,5 |\n| Lyon | 2 |"


def read(name, content):
    return formats.read(content.encode() if isinstance(content, str) else content, name)


def outline(parsed):
    return [(each.locator, each.text, " ".join(each.headings)) for each in parsed.sections]


def text_of(name, content):
    return "\n\n".join(section.text for section in read(name, content).sections)


def test_markdown_is_cut_at_its_headings():
    document = read(
        "a.md",
        '---\ntitle: "Plan: 2024"\ndate: 2024-03-01\n---\nCosts\n=====\nLow.\n\n'
        "```\n# a comment\n```\n## Cities\nGrowth:\n\nCity|Growth\n-|-\nKöln|1,5\nLyon|2\n",
    )
    assert (document.title, document.date) == ("Plan: 2024", "2024-03-01")
    assert outline(document) == [
        ("Costs", "# Costs\n\nLow.\n\n```\n# a comment\n```", "Costs"),
        ("Cities", f"## Cities\n\nGrowth:\n{CITIES}", "Costs Cities"),
    ]


def test_an_ambiguous_date_is_not_guessed():
    assert read("a.md", "---\ndate: 01/02/2024\n---\nText.").date is None


def test_html_loses_its_menus_and_link_targets():
    document = read(
        "a.HTM",
        """<title>Lakes</title><meta name="Date" content="2023-04-21T10:00Z">
        <div><a href="/">Home</a> <a href="/shop">Shop</a></div><nav>Menu</nav>
        <h1>Baikal</h1><script>track()</script><p hidden>Secret</p>
        <p>It holds 2×10<sup>13</sup> m3 of <a href="http://x.test">water</a>.<sup>
        <a href="#note">[1]</a></sup><img src="a.png" alt="A lake"></p>
        <ul class="menu"><li><p>Omul, $9</p></ul><footer>Imprint</footer>""",
    )
    assert (document.title, document.date) == ("Lakes", "2023-04-21")
    assert [section.text for section in document.sections] == [
        "# Baikal\n\nIt holds 2×10^13 m3 of water.\n\n- Omul, $9"
    ]


def test_html_tables_keep_caption_and_merged_cells():
    html = """<table><caption>Sales</caption>
        <tr><th rowspan=2>Region<th colspan=2>Units<tr><th>2023<th>2024
        <tr><td rowspan=2>North<td>1<td>2<tr><td>3<td>4|5</table>"""
    assert text_of("a.html", html) == (
        "Sales\n| Region | Units | Units |\n| Region | 2023 | 2024 |\n|---|---|---|\n"
        "| North | 1 | 2 |\n| North | 3 | 4\\|5 |"
    )


def test_a_table_used_for_layout_is_prose():
    html = "<table><tr><td><h1>News</h1><p>One.</p><td>Two.<tr><td>Three.<td></table>"
    assert text_of("a.html", html) == "# News\n\nOne.\n\nTwo.\n\nThree."


@pytest.mark.parametrize(
    "content",
    [
        'City,Growth\nKöln,"1,5"\nLyon,2\n',
        "City;Growth\r\nKöln;1,5\r\nLyon;2\r\n".encode("cp1252"),
        "City\tGrowth\nKöln\t1,5\nLyon\t2".encode("utf-16"),
        "sep=;\n;City;Growth;\n\n;Köln;1,5;\n;;;\n;Lyon;2;\n",
    ],
)
def test_csv_as_people_save_it(content):
    assert text_of("a.CSV", content) == CITIES


def test_rows_above_a_header_are_its_caption():
    content = "# Cities, ranked\nSource:;Census\n\nCity;Growth\nKöln;1,5\nLyon;2\n\nEstimates."
    assert text_of("a.csv", content) == f"Cities, ranked — Source: Census\n{CITIES}\n\nEstimates."


def test_a_gap_starts_a_new_table_only_before_a_new_header():
    content = "Item,2024\nCash,5\n\nDebts\n\nLoan,7\n\nCity,Area\nLyon,48\n"
    assert text_of("a.csv", content) == (
        "| Item | 2024 |\n|---|---|\n| Cash | 5 |\n| Debts |  |\n| Loan | 7 |\n\n"
        "| City | Area |\n|---|---|\n| Lyon | 48 |"
    )


def test_data_is_not_mistaken_for_a_header():
    assert (
        text_of("a.csv", "Köln,1.5\nLyon,2") == "|  |  |\n|---|---|\n| Köln | 1.5 |\n| Lyon | 2 |"
    )


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (0.07, "0.0%", "7%"),
        (12.5, '0.0"%"', "12.5%"),
        (0.1 + 0.2, "General", "0.3"),
        (1200000, "#,##0", "1200000"),
        (1200000, "#,##0.0,,", "1.2"),
        (1200000, '0.0,,"M"', "1.2M"),
        (12.5, '$0.0"m"', "$12.5m"),
        (450, '$#,##0"K"', "$450K"),
        (2400, '"CHF" #,##0', "CHF 2400"),
        (9100, "#,##0 [$kr-414]", "9100 kr"),
        (12, '0 "kg"', "12 kg"),
        (2.5, 'General" t"', "2.5 t"),
        (0.5, ".00", "0.5"),
        (0.5, "# ?/?", "0.5"),
        (12345, "0.00E+00", "12345"),
        (-370, '_("$"* #,##0_);_("$"* \\(#,##0\\);_("$"* "-"_);_(@_)', "-$370"),
        (0, '_("$"* #,##0_);_("$"* \\(#,##0\\);_("$"* "-"_);_(@_)', "$0"),
        (0, '"Yes";;"No"', "No"),
        (2500, '[>=1000000]0.0,,"M";[>=1000]0.0,"K";0', "2.5K"),
        (2025550143, "(000) 000-0000", "(202) 555-0143"),
        (1.5625, "[h]:mm", "37:30"),
        (45352, "mmm yyyy", "Mar 2024"),
        (-5.5, "[$€-407]#,##0.00", "-€5.5"),
        (5, "[$-409]0", "5"),
        (501, "00000", "00501"),
        (45322, "dd/mm/yyyy", "2024-01-31"),
        (datetime.datetime(2024, 1, 31, 9, 30), "m/d/yy h:mm", "2024-01-31 09:30:00"),
    ],
)
def test_a_cell_keeps_the_meaning_of_its_format(value, number_format, shown):
    content = xlsx([["Name", "Value"], ["A", value]], {"B2": number_format})
    assert text_of("a.xlsx", content).endswith(f"| A | {shown} |")


def test_a_sheet_keeps_its_title_and_merged_cells():
    rows = [["Report"], ["Region", "Units"], [None, "Q1", "Q2"], ["North", 1, 2], [None, 3, 4]]
    content = xlsx(rows, merged=["A1:C1", "B2:C2", "A4:A5"], cells={"XFD1048576": "Stray"})
    (section,) = read("a.xlsx", content).sections
    assert section.locator == "sheet Sales"
    assert section.text == (
        "Report\n| Region | Units | Units |\n|  | Q1 | Q2 |\n|---|---|---|\n"
        "| North | 1 | 2 |\n| North | 3 | 4 |\n\nStray"
    )


@pytest.mark.parametrize(
    ("stored", "gap"),
    [
        ('<c r="B2"><f>1+2</f><v/></c>', "1 of its formulas have no saved value"),
        ('<c r="B2"><f>1-1</f><v>0</v></c>', ""),
        ('<c r="B2" t="str"><f>""</f><v></v></c>', ""),
    ],
)
def test_a_formula_without_a_saved_value_is_a_gap(stored, gap):
    typed = zipfile.ZipFile(io.BytesIO(xlsx([["Name", "Value"], ["A", 7]])))
    with zipfile.ZipFile("a.xlsx", "w") as book:
        for name in typed.namelist():
            book.writestr(
                name, typed.read(name).replace(b'<c r="B2" t="n"><v>7</v></c>', stored.encode())
            )
    parsed = formats.read(Path("a.xlsx").read_bytes(), "a.xlsx")
    assert (parsed.gap or "").partition(";")[0] == gap


def test_word_headings_and_tables():
    rows = [["City", "Growth"], ["Köln", "1,5"], ["Lyon", "2"]]
    cells = ("".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in row) for row in rows)
    table = f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"
    document = read("a.docx", docx(paragraph("Cities", "Heading1"), paragraph("Table 1"), table))
    assert document.title == "Cities"
    assert outline(document) == [("Cities", f"# Cities\n\nTable 1\n{CITIES}", "Cities")]


def test_pdf_lines_become_sentences():
    page = drawn(
        "History",
        "The bridge over the river was opened to traffic in the spring of",
        "1932 by the mayor, who had argued for years about its con-",
        "struction.",
    )
    assert text_of("a.pdf", pdf(page)) == (
        "History\n\nThe bridge over the river was opened to traffic in the spring of 1932 by the "
        "mayor, who had argued for years about its construction."
    )


def test_a_pdf_table_keeps_empty_cells_and_carries_its_header_to_the_next_page():
    rows = [["Rent", "1 200", ""], ["Sale", "", "300"], ["Fee", "5", "6"]]
    document = read("a.pdf", pdf(drawn("Ledger", ["Item", "Out", "In"], *rows), drawn(*rows)))
    table = "| Item | Out | In |\n|---|---|---|\n"
    table += "| Rent | 1 200 |  |\n| Sale |  | 300 |\n| Fee | 5 | 6 |"
    assert outline(document) == [("page 1", f"Ledger\n{table}", ""), ("page 2", table, "")]


BOMB = zipped({"content.xml": " " * 31 * 2**20})
UNREADABLE = [
    ("scan.pdf", pdf(SCANNED_PAGE), "scan with no text layer"),
    ("locked.pdf", pdf(drawn("Secret"), trailer=ENCRYPTION), "encrypted"),
    ("long.pdf", pdf(*[""] * 2001), "more than 2,000 pages"),
    ("page.pdf", b"<html>Not found</html>", "damaged"),
    ("locked.xlsx", b"\xd0\xcf\x11\xe0" + bytes(600), "encrypted"),
    ("bomb.docx", docx(" " * 13 * 2**20), "unpacks to more than"),
    ("cut.docx", docx(paragraph("Text"))[:100], "damaged"),
    ("binary.txt", bytes(range(256)) + bytes(50) + b"x", "not text"),
    ("empty.csv", b"", "empty"),
    ("blank.md", b" \n", "no text"),
    *[(f"cut.{kind}", docx(paragraph("Text"))[:100], "damaged") for kind in ("pptx", "odt", "ods")],
    *[(f"other.{kind}", docx(paragraph("Text")), "damaged") for kind in ("pptx", "odt", "ods")],
    *[(f"bomb.{kind}", BOMB, "unpacks to more than") for kind in ("pptx", "odt", "ods")],
    ("locked.odt", zipped({"META-INF/manifest.xml": "<a><encryption-data/></a>"}), "encrypted"),
    ("cut.xls", b"\xd0\xcf\x11\xe0" + bytes(600), "damaged"),
    ("noise.eml", bytes(range(1, 256)), "damaged"),
    ("cut.json", b'{"a":\n[1,', "not valid JSON .line 2"),
    ("deep.json", b"[" * 200_000, "too much memory"),
    ("open.csv", b'Part,Note,Price\nBolt,"6 inch,4\nNut,small,2\nPipe,"long",9\n', "on line 2"),
    ("last.csv", b'Part,Price\nNut,2\n"Bolt,4\nPipe,9\n', "on line 3"),
    ("two.csv", b'Part,Size,Price\nBolt,"6,4\nNut,1,2\nPipe,12",9\n', "on line 2"),
    ("old.doc", b"text", "not named as"),
]


@pytest.mark.parametrize(("name", "content", "reason"), UNREADABLE, ids=[u[0] for u in UNREADABLE])
def test_an_unreadable_file_has_a_reason(name, content, reason):
    with pytest.raises(Unreadable, match=reason):
        read(name, content)


def test_each_part_of_a_long_table_repeats_heading_caption_and_header():
    top = "# Sales\n\nIn euros\n| Shop | Sum |\n|---|---|\n"
    rows = [f"| Shop {number} | {number} |" for number in range(500)]
    parts = [part.text for part in split(*read("a.md", top + "\n".join(rows)).sections)]
    assert len(parts) > 3
    assert [row for part in parts for row in part.removeprefix(top).split("\n")] == rows


def test_long_prose_is_cut_between_sentences_and_nothing_is_lost():
    text = " ".join(f"Dr. No counted {number}.5 boats." for number in range(500))
    parts = [part.text for part in split(*read("a.txt", text).sections)]
    assert " ".join(parts) == text
    assert all(part.endswith("boats.") and len(part) <= PART_CHARACTERS for part in parts)


def test_a_section_keeps_the_links_in_its_content():
    html = """<base href="https://x.test/a/"><nav><a href="/">Home</a></nav><h1>Lakes</h1>
        <p>See <a href="b.html">the <b>list</b></a> and <a href="#top">above</a>.</p>
        <table><tr><th>Lake<th>Depth<tr><td><a href="/c">Baikal</a><td>1642</table>"""
    (section,) = read("a.html", html).sections
    assert section.links == (
        ("the list", "https://x.test/a/b.html"),
        ("Baikal", "https://x.test/c"),
    )


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("It costs <s>$80</s> $55.", "It costs $55."),
        ('It costs <b style="text-decoration: line-through">$80</b> $55.', "It costs $55."),
        ("<style>p .was{text-decoration:line-through}</style><p><i class=was>$80</i> $55", "$55"),
        ("<input type=checkbox>Passed <input type=radio checked>Failed", "☐ Passed ☒ Failed"),
        ('Sum: <input value="12"> <select><option>kg<option selected>t</select>', "Sum: 12 t"),
        ("<ol start=4 type=i><li>Pay<li>Leave</ol>", "iv. Pay\n\nv. Leave"),
        ("<math><mn>2</mn><mo>×</mo><msup><mn>10</mn><mn>3</mn></msup></math> kg", "2×10^3 kg"),
        ("<meta charset=ISO-8859-2>w Łodzi".encode("iso-8859-2"), "w Łodzi"),
        ("<meta charset=ISO-8859-2>w Łodzi".encode(), "w Łodzi"),
        ("<meta charset=nonsense>£5".encode("cp1252"), "£5"),
    ],
)
def test_a_web_page_is_read_as_it_looks(html, text):
    assert text_of("a.html", html) == text


def test_markdown_loses_link_targets_and_what_is_struck_out():
    text = (
        "# [Fees](a.md)\n\n1. See [the **list**][1]: ~~$80~~$55.\n1. ![Map](m.png)Pay.\n\n[1]: b.md"
    )
    assert text_of("a.md", text) == "# Fees\n\n1. See the **list**: $55.\n2. Pay."


@pytest.mark.parametrize(
    "rows",
    [
        "Name|Born|Died|Books\n-|-|-|-\nAda|1815|1852|none\nAlan|1912|1954|3",
        "Name||Town|Books\n-|-|-|-\nAda|Dr|London|\nAlan|Dr|Leeds|3",
        "| | |\n|-|-|\n|Ada|London|\n|Alan|Leeds|",
    ],
)
def test_the_first_row_of_data_is_not_taken_for_a_header(rows):
    (table,) = read("a.md", rows).sections[0].tables
    assert [row[0] for row in table.rows] == ["Ada", "Alan"]


def test_a_cell_with_several_lines_is_one_row_with_the_number_that_a_spreadsheet_shows():
    (table,) = (
        read("a.csv", 'Parts\n\nPart,Note\nBolt,"long,\nthin" \nNut,"6"" wide"').sections[0].tables
    )
    assert (table.rows, table.numbers) == ((("Bolt", "long, thin"), ("Nut", '6" wide')), (4, 5))


def test_json_records_are_a_table_and_other_values_have_their_path():
    text = """{"boats": [{"name": "Tern", "hull": {"m": 1.50}},
        {"name": "Auk", "crew": ["Al", "Bo"]}],
        "port": {"name": "Vell", "open": true}}"""
    assert text_of("a.json", text) == (
        "port.name: Vell\n\nport.open: true\n\n## boats\n\n"
        "| name | hull.m | crew |\n|---|---|---|\n| Tern | 1.50 |  |\n| Auk |  | Al; Bo |"
    )


def test_an_email_is_read_with_its_attachments():
    earlier, message = EmailMessage(), EmailMessage()
    earlier["Subject"] = "Offer"
    earlier.set_content("Z Łodzi.", charset="iso-8859-2")
    message["From"], message["Subject"] = "Zoë <zoe@x.test>", "Kettles"
    message["Date"] = "Tue, 02 Jan 2024 10:00:00 +0100"
    message.set_content("It costs $80 $55.")
    message.add_alternative("<p>It costs <s>$80</s> $55.</p>", subtype="html")
    message.add_attachment(pdf(drawn("Pay by May.")), "application", "pdf", filename="terms.pdf")
    message.add_attachment(b"noise", "audio", "mpeg", filename="call.mp3")
    message.add_attachment(earlier)
    parsed = read("a.eml", message.as_bytes())
    assert (parsed.title, parsed.date) == ("Kettles", "2024-01-02")
    assert parsed.sections[0].content[0] == "From: Zoë <zoe@x.test>"
    assert [(section.locator, section.content[-1]) for section in parsed.sections] == [
        ("message", "It costs $55."),
        ("attachment terms.pdf, page 1", "Pay by May."),
        ("attachment message.eml, message", "Z Łodzi."),
    ]
    assert parsed.gap.startswith("attachment call.mp3: it is not named as")


def test_a_second_header_row_may_stand_above_dates_and_units():
    text = "```csv\nBoat,Boat,Load\nName,Built,Most\nTern,2024-03-15,12 kg\n,2023-01-02,9 kg\n```\n"
    (table,) = read("a.csv", text).sections[0].tables
    assert (len(table.header), table.numbers) == (2, (4, 5))
