"""A table too long for the index is searched in the database."""

from pathlib import Path

import openpyxl
import pytest
from openpyxl.comments import Comment
from openpyxl.styles import Font

from research_core.pages import Table
from research_core.text.terms import sought_words
from research_services.readers import formats, parsed
from research_services.tables.loading import load_file, load_tables
from research_services.tables.row_search import best_rows
from research_services.viewer import Highlight
from research_services.viewer.section import excerpt_of_large
from tests.lab import plan, reading


@pytest.fixture
def orders(lab, monkeypatch):
    monkeypatch.setattr(formats, "LARGE_CSV_BYTES", 1000)
    Path("data").mkdir()
    rows = "".join(f"{at},Town {at % 2},{at * 3}\n" for at in range(1000, 2000))
    Path("data/orders.csv").write_text(f"Prices exclude tax.\n\nOrder,Place,Price\n{rows}")
    Path("data/notes.txt").write_text("An order has a price and a place.")


def test_a_late_row_is_found_by_its_words_and_cited_by_its_number(lab, orders):
    lab.says("Plan", plan("What is the price of order 1987?", reply="Q1"))
    lab.says("Reading", lambda call: reading(call, "5961"))
    ran = lab.ask("What is the price of order 1987?", docs=["data"])
    result = ran.result
    assert (result["status"], result["short_answer"]) == ("answered", "5961")
    assert [finding["row"] for finding in ran.document["findings"]] == [991]


def test_a_cited_row_is_shown_among_its_neighbours(orders):
    quote = Highlight("| 1900 | Town 0 | 5700 |", 904)
    table = excerpt_of_large(Path("data/orders.csv"), "", [quote])["blocks"][-1]
    assert table["header"] == (("Order", "Place", "Price"),)
    assert [row and row.number for row in table["rows"]] == [None, *range(884, 925), None]
    assert [row.number for row in table["rows"] if row and row.is_quoted] == [904]


@pytest.mark.parametrize("asked", ["Which orders went to Town 1?", "Which prices are there?"])
def test_some_of_many_matching_rows_do_not_pass_for_all(lab, orders, asked):
    lab.says("Plan", plan(asked, reply="Q1"))
    lab.says("Reading", lambda call: reading(call, "1001"))
    lab.says("Statements", {"statements": [{"question": "Q1", "select": None}]})
    assert lab.ask(asked, docs=["data"]).result["status"] == "partial"


@pytest.mark.parametrize(
    ("asked", "language", "cell"),
    [
        ("Who paid 1200?", "en", "$1,200"),
        ("Which cities?", "en", "a city"),
        ("Where is ZURICH?", "en", "Zürich"),
        ("What of AT&T?", "en", "AT&T"),
        ("Is it the mart?", "en", "mart"),
        ("Wo ist die Strasse?", "de", "Straße"),
        ("Кто строил мосты?", "ru", "Мост"),
        ("谁在上海？", "zh", "我住在上海市"),
    ],
)
def test_a_word_is_found_in_the_forms_that_the_index_finds(tmp_path, asked, language, cell):
    others = ["12000", "velocity", "martin", "O'Neil's (x", "上山"]
    load_tables(
        {tmp_path / "t.duckdb": Table.of([["note"], *zip([*others, cell], strict=True)], 1)}
    )
    (found,) = best_rows([(tmp_path / "t.duckdb", sought_words(asked, language))])
    assert (found.rows[0], found.numbers[0]) == ((cell,), 6)


def test_a_long_sheet_is_read_as_it_looks_and_a_short_one_beside_it_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(parsed, "LONG_SHEET_BYTES", 5000)
    book = openpyxl.Workbook()
    long, short = book.active, book.create_sheet("Rates")
    for row in [("Port", "Boat", "Dues"), *(("Harlow", f"b{at}", at) for at in range(100))]:
        long.append(row)
    long.merge_cells("A2:A3")
    long["C4"].font, long["C5"], long["B2"].comment = Font(strike=True), "=1+1", Comment("Hm", "Jo")
    for row in [("Kind", "Rate"), ("Tug", 4), ("Barge", 9)]:
        short.append(row)
    short["B2"].comment = Comment("From May.", "Jo")
    book.save(tmp_path / "a.xlsx")
    entries, file = load_file(tmp_path / "a.xlsx", tmp_path, "key")
    assert [(e.name, e.rows) for e in entries] == [("sheet", 100), ("rates", 2)]
    assert all((tmp_path / f"{entry.key}.duckdb").is_file() for entry in entries)
    assert file.sections[0].tables[0].rows[1:3] == (("Harlow", "b1", "1"), ("Harlow", "b2", ""))
    assert "From May." in file.sections[1].text
    assert file.gap == "left out: 1 comment, 1 uncomputed formula, 1 struck-out cell"
