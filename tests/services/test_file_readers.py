import datetime
import io
import zipfile
from pathlib import Path

import pytest

from research_services.readers import formats
from research_services.readers.parsed import Unreadable
from research_services.sources.files.parts import PART_CHARACTERS, split
from tests.services.samples import ENCRYPTION, SCANNED_PAGE, docx, drawn, paragraph, pdf, xlsx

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
        (1200000, '0.0,,"M"', "1200000"),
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
    assert (formats.read_file(Path("a.xlsx")).gap or "").partition(";")[0] == gap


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
