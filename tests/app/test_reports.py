import json
import os
import subprocess
import sys
from io import BytesIO
from pathlib import Path

import docx
import pytest

from research_app.reports.files import check_destination, report_bytes, write_report
from research_core.errors import ResearchError, WrongCall
from research_core.text.plain import plain_text
from tests.answers import MARKUP, claim, growth, quoted, result, saying_everywhere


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
    assert [path.name for path in tmp_path.iterdir()] == [name]
    assert Path(name).read_bytes().startswith(start)


def test_json_is_the_whole_result_and_markdown_is_its_answer_under_the_question():
    report = saying_everywhere(MARKUP[-1])
    assert json.loads(report_bytes(report, "json")) == report
    brief = growth()
    assert report_bytes(brief, ".md").decode() == f"# {brief['question']}\n\n{brief['answer']}\n"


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
        write_report(growth(), "a.md")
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
    assert [len(table.columns) for table in document.tables] == [63, 7]
