import csv
import json
import os
import subprocess
import sys
from io import BytesIO, StringIO
from pathlib import Path
from xml.etree import ElementTree

import docx
import openpyxl
import pytest

from research_app.reports.files import check_destination, report_bytes, write_report
from research_core.errors import ResearchError, WrongCall
from research_core.text.plain import plain_text
from tests.answers import MARKUP, claim, growth, quoted, ranking, rents, result, saying_everywhere


def word(report):
    return docx.Document(BytesIO(report_bytes(report, ".docx")))


def links(document):
    return [link.address for p in document.paragraphs for link in p.hyperlinks if link.address]


@pytest.mark.parametrize(
    ("name", "start"),
    [("a.md", b"# How fast"), ("a.JSON", b"{"), ("a.Docx", b"PK"), ("a.b.HTML", b"<!doctype")],
)
def test_the_extension_chooses_the_format(tmp_path, name, start):
    check_destination(name)
    assert not list(tmp_path.iterdir())
    write_report(growth(), name)
    assert [path.name for path in tmp_path.iterdir() if path.is_file()] == [name]
    assert Path(name).read_bytes().startswith(start)


def test_json_is_the_whole_result_and_markdown_is_its_answer_under_the_question():
    report = saying_everywhere(MARKUP[-1])
    assert json.loads(report_bytes(report, "json")) == report
    brief = growth()
    saved = f"# {brief['question']}\n\n{brief['answer']}\n\n— research-graph\n"
    assert report_bytes(brief, ".md").decode() == saved


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("a.pdf", "print the .html"),
        ("md", ".md, .json"),
        ("missing/a.md", "does not exist"),
        ("folder.md", "not a file"),
        ("a" * 300 + ".md", "Cannot write"),
    ],
)
def test_a_destination_that_cannot_work_is_refused(name, reason):
    Path("folder.md").mkdir()
    with pytest.raises(WrongCall, match=reason):
        check_destination(name)


def test_a_folder_that_cannot_be_written_is_refused(monkeypatch):
    def denied(*args, **options):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "touch", denied)  # file modes do not stop root
    with pytest.raises(WrongCall, match="Permission denied"):
        check_destination("a.md")


def test_a_failed_write_leaves_the_old_report_whole(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    Path("a.md").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(ResearchError, match="No space left"):
        write_report(growth(), "a.md", force=True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_replaced_report_keeps_its_permissions_and_its_link():
    Path("real.md").touch(mode=0o600)
    Path("link.md").symlink_to("real.md")
    write_report(growth(), "link.md")
    assert Path("real.md").read_text().startswith("# How fast")
    assert Path("real.md").stat().st_mode & 0o777 == 0o600


def test_the_heavy_libraries_wait_until_they_are_needed(pytestconfig):
    script = "import sys, research_app.reports.files; print({'docx', 'jinja2'} & set(sys.modules))"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=pytestconfig.rootpath)
    assert loaded.strip() == b"set()"


def test_docx_has_real_headings_tables_and_references():
    document = word(growth())
    headings = [p.text for p in document.paragraphs if p.style.name == "Heading 1"]
    assert headings[0] == "Where sources disagree"
    assert headings[-2:] == ["Calculations", "References"]
    series, quote = ([[c.text for c in row.cells] for row in t.rows] for t in document.tables[:2])
    assert series[2][:2] == ["Lumen Foods", "-4.3%\xa0[C2]"]
    assert quote[1] == ["Revenue", "4,120", "7,480", "9,905", "13,250"]
    assert links(document)[0] == "https://f1.example/page"
    body = document.element
    cited = set(body.xpath("//w:hyperlink/@w:anchor"))
    assert len(cited) == 14
    assert cited == set(body.xpath("//w:bookmarkStart/@w:name"))


@pytest.mark.parametrize("text", MARKUP)
def test_markup_stays_text_in_docx(text):
    document = word(saying_everywhere(text))
    assert document.paragraphs[0].text == plain_text(text)
    assert not links(document)


def test_docx_takes_a_long_question_and_a_table_wider_than_word_allows():
    wide = quoted("F1", "| a " * 70 + "|", before="| h " * 70 + "|")
    document = word(result([claim("Wide.", "F1")], [wide], question="Why? " * 800))
    assert max(len(table.columns) for table in document.tables) <= 63
    assert sum(len(table.columns) - 1 for table in document.tables) == 69


def test_docx_gives_each_figure_of_a_wide_row_room_for_all_its_digits():
    row = quoted(
        "F1", "| Sales " + "| 1204500 " * 13 + "|", before="| Year " + "| 2024 " * 13 + "|"
    )
    tables = word(result([claim("Wide.", "F1")], [row])).tables
    assert [table.cell(1, 0).text for table in tables] == ["Sales", "Sales"]
    assert min(cell.width.inches for table in tables for cell in table.rows[1].cells[1:]) > 0.65


@pytest.mark.parametrize(
    ("report", "kind", "categories", "values"),
    [
        (ranking("Vell", "Orsk", "Tarn"), "barChart", ["Vell", "Orsk", "Tarn"], 3),
        (ranking(*map(str, range(2001, 2009))), "lineChart", [*map(str, range(2001, 2009))], 8),
        (growth(), "barChart", ["3 years", "5 years", "10 years"] * 3, 9),
    ],
)
def test_docx_has_a_chart_of_a_ranking_or_a_series(report, kind, categories, values):
    document = word(report)
    (relation,) = document.element.xpath("//c:chart/@r:id")
    chart = ElementTree.fromstring(document.part.related_parts[relation].blob)
    assert [
        point.text for point in chart.iterfind(f".//{{*}}{kind}//{{*}}cat//{{*}}v")
    ] == categories
    assert len(chart.findall(".//{*}val//{*}v")) == values


def test_a_saved_report_links_to_a_file_at_its_page():
    assert links(word(rents()))[0] == "file:///leases/a%20%231.pdf"
    assert b'href="file:///leases/a%20%231.pdf#page=2"' in report_bytes(rents(), ".html")


def csv_rows(report):
    return list(csv.reader(StringIO(report_bytes(report, ".csv").decode("utf-8-sig"))))


def workbook(report):
    return openpyxl.load_workbook(BytesIO(report_bytes(report, ".xlsx")))


def test_a_spreadsheet_has_each_row_with_its_sources_and_quotes():
    header, first, second, third = csv_rows(rents())
    assert header == ["File", "Tenant", "Rent", "References", "Quotes — research-graph"]
    assert first == [
        "a #1.pdf",
        "Alder Freight",
        "4200",
        "/leases/a #1.pdf · page 2",
        "Tenant: The tenant is Alder Freight.\nRent: The rent is 4,200 a month.",
    ]
    assert (second[2], third[2]) == ("not stated", "not read")
    assert [cell.value for cell in workbook(rents())["Rents"][2]] == [*first[:2], 4200, *first[3:]]


@pytest.mark.parametrize("text", ["=1+1", "+SUM(A1)", "@cmd", "-2+3", "=HYPERLINK(A1)"])
def test_text_is_no_formula_in_a_spreadsheet(text):
    assert csv_rows(rents(text))[1][1] == f"'{text}"
    cell = workbook(rents(text)).active["B2"]
    assert (cell.value, cell.data_type) == (text, "s")


@pytest.mark.parametrize("text", MARKUP)
def test_any_text_can_name_a_sheet_and_fill_a_cell(text):
    assert workbook(saying_everywhere(text)).worksheets[0]["A1"].value == plain_text(text)


def test_several_tables_are_sheets_of_a_workbook_and_share_one_header_in_a_csv():
    both = growth(cited_tables=ranking("Vell", "Orsk")["cited_tables"])
    assert workbook(both).sheetnames == ["Rents", "What is each CAGR", "Calculations"]
    header, *rows = csv_rows(both)
    assert header[:5] == ["Table", "Town", "Units", "", "3 years"]
    assert [len(row) for row in rows] == [len(header)] * 5
    assert rows[3][3:5] == ["Lumen Foods", "-4.3"]
    assert rows[3][-2] == "https://f2.example/page · page 41 · 2026-02-04"


def test_an_answer_with_no_table_gives_its_statements_as_rows():
    report = result([claim("It is long.", "F1")], [quoted("F1", "It runs far.")])
    assert csv_rows(report)[1:] == [["It is long.", "https://f1.example/page", "It runs far."]]
