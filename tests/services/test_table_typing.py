"""Columns are typed as people write them, and what is left out is said."""

import csv
import io
import random

import pytest

from research_core.pages import Section, Table
from research_core.tables.cells import number_in
from research_core.tables.describe import tables_in
from tests.queries import Tables


def as_csv(*rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def column(folder, *cells):
    rows = ((f"item {chr(97 + at % 26)}", cell) for at, cell in enumerate(cells))
    return Tables(folder, t=as_csv(("name", "x"), *rows))


@pytest.mark.parametrize(
    ("cells", "total"),
    [
        (["1.234,5", "2,25", "1.000"], "2,236.75"),
        (["$3,400", "$12.50", "($370)", "-$1"], "$3,041.50"),
        (["(370)", "1,000", "−5", "25-"], "600"),
        (["12%", "0.5 %"], "12.5%"),
        (["1 234,5 €", "10,00 €"], "€1,244.50"),
        (["1'234.50", "7"], "1,241.5"),
        (["$1.5m", "$450K", "$2 million"], "$3,950,000"),
        (["CHF 2400", "CHF 1.2M"], "1,202,400 CHF"),
        (["12 kg", "3.5 kg"], "15.5 kg"),
        (["24(a)", "1,200[3]", "6*"], "1,230"),
        (["1993[citation needed]", "7 [note 2]"], "2,000"),
        (["1e3", "2.5E-1", ".25", "+1"], "1,001.5"),
        (["１２３．５", "1"], "124.5"),
        (["0.125", "1.250"], "1.375"),
        (["12,34,567", "1"], "1,234,568"),
    ],
)
def test_figures_add_up_however_they_are_written(tmp_path, cells, total):
    query = column(tmp_path, *cells).query("SELECT sum(x) FROM t")
    assert (query["rows"], query["notes"]) == ([[total]], [])


def test_the_catalogue_and_the_database_read_every_cell_alike(tmp_path):
    rng = random.Random(7)
    forms = ["{:,.2f}", "${:,.0f}", "({:,.1f})", "-{:.3f}", "{:.0f}*", "$({:,.2f})", "${:.1f}k"]
    cells = [rng.choice(forms).format(10 ** rng.uniform(-1, 8)) for _ in range(300)]
    numbers = column(tmp_path, *cells).query("SELECT x FROM t")["numbers"]
    assert numbers == [[number_in(cell, "point")] for cell in cells]
    assert None not in [number for (number,) in numbers]


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        ("1,200 (unless the tenant objects)", 1200),
        ("-3.5 (from 2026-04-01)", -3.5),
        ("4 (if none is signed)", 4),
        ("4 (or 6 if renewed)", None),
        ("4 (or six if renewed)", None),
        ("4 (if sold); 6 (if not)", None),
        ("4 (in thousands)", None),
        ("4 (in EUR)", None),
        ("4 (per quarter)", None),
        ("4 (kg)", None),
    ],
)
def test_a_remark_in_brackets_is_passed_over_unless_it_bears_on_the_figure(tmp_path, cell, number):
    numbers = column(tmp_path, "10", "20", cell, "5").query("SELECT x FROM t")["numbers"]
    assert (numbers, number_in(cell, "point")) == ([[10], [20], [number], [5]], number)


def test_numbered_labels_stay_text(tmp_path):
    tables = column(tmp_path, "1 (not at all)", "2 (a little)")
    assert tables.rows("SELECT x FROM t") == [["1 (not at all)"], ["2 (a little)"]]


def test_cells_without_a_number_are_left_out_and_keep_their_text(tmp_path):
    tables = column(tmp_path, "10", "n/a", "", "20", "pending", "30")
    query = tables.query("SELECT avg(x) FROM t")
    assert query["rows"] == [["20"]]
    assert query["notes"] == [
        "Left out of “x”: 2 cells with no number, such as “n/a”, and 1 empty cell."
    ]
    assert tables.rows("SELECT name FROM t WHERE x_text = 'pending'") == [["item e"]]
    assert tables.query("SELECT count(name) FROM t")["notes"] == []


@pytest.mark.parametrize(
    "cells",
    [
        ["00501", "10001"],
        ["12", "A/5 21171", "PC 17599", "13", "14"],
        ["3 kg", "500 g"],
        ["1-2"] * 2,
    ],
)
def test_codes_stay_text(tmp_path, cells):
    assert column(tmp_path, *cells).rows("SELECT x FROM t") == [[cell] for cell in cells]


@pytest.mark.parametrize(
    ("cells", "note"),
    [(["$5", "€7"], "mixes $ and €"), (["1.234", "2.500"], "is read with a decimal point")],
)
def test_what_could_mislead_is_named(tmp_path, cells, note):
    (said,) = column(tmp_path, *cells).query("SELECT count(x) FROM t")["notes"]
    assert note in said


def test_twin_spellings_are_named_and_a_row_of_units_is_no_row(tmp_path):
    tables = Tables(tmp_path, t="region,mass\n,kg\nSouth,1\nsouth,2\nNorth,3\n")
    query = tables.query("SELECT count(*), count(DISTINCT region) FROM t")
    assert query["rows"] == [["3", "3"]]
    assert "as South and south" in query["notes"][-1]
    assert "as South and south" in tables.entries["t"].columns[0].note


def test_another_column_settles_the_decimal_mark(tmp_path):
    tables = Tables(tmp_path, t="Ort;Einwohner;Fläche\nAu;1.234;12,5\nOst;2.500;3,75\n")
    assert tables.rows("SELECT sum(einwohner), sum(fläche) FROM t") == [["3,734", "16.25"]]


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        (["03/04/2024", "13/04/2024"], "2024-04-03"),
        (["03/04/2024", "04/13/2024", "12/01/2024"], "2024-03-04"),
        (["3/4/24", "3/14/24"], "2024-03-04"),
        (["03.04.2024", "05.04.2024"], "2024-04-03"),
        (["15-May-2017", "2 September 2033", "Jun 3, 2020"], "2017-05-15"),
        (["2024-04-03T10:30:00+02:00", "2024-05-01 08:00"], "2024-04-03 10:30:00"),
        (["4/13/2024 1:05 PM", "5/1/2024 11:00 AM"], "2024-04-13 13:05:00"),
    ],
)
def test_dates(tmp_path, cells, first):
    query = column(tmp_path, *cells).query("SELECT min(x) FROM t")
    assert (query["rows"], query["notes"]) == ([[first]], [])


def test_an_open_order_of_day_and_month_is_named_not_guessed(tmp_path):
    tables = column(tmp_path, "03/04/2024", "05/06/2024")
    assert tables.entries["t"].columns[1].type == "text"
    outcome = tables.outcome("SELECT min(strptime(x, '%d/%m/%Y')) FROM t")
    assert "day/month or month/day" in outcome["query"]["notes"][0]
    assert outcome["guesses_order"]


REGIONS = """\
Sales by region
,2023,,2024,
Region,Units,Revenue,Units,Revenue
North,1,100,2,110
South,3,200,4,220
Subtotal,4,300,6,330
Region,Units,Revenue,Units,Revenue
East,5,400,6,440
Grand total,9,700,12,770
Source: the ledger,,,,
"""


def test_titles_headers_totals_and_notes_are_not_rows(tmp_path):
    tables = Tables(tmp_path, t=REGIONS)
    query = tables.query('SELECT count(*), sum("2024_revenue") FROM t')
    assert query["rows"] == [["3", "770"]]
    assert query["notes"][0] == "Left out as a total: rows 6 (Subtotal), 9 (Grand total)."
    assert tables.entries["t"].rows == query["tables"][0]["rows"] == 3
    assert tables.rows("SELECT \"2023_units\" FROM t WHERE region = 'Grand total'") == [["9"]]
    assert tables.rows("SELECT sum(\"2023_units\") FROM t WHERE region <> 'Subtotal'") == [["9"]]


@pytest.mark.parametrize(
    ("rows", "total", "note"),
    [
        ("BP,30\nShell,40\nTotal,25", "95", "Counted"),
        ("Total,70\nBP,30\nShell,40", "70", "Left out"),
        ("BP,30\nShell,40\nEni,5\n,75", "75", "Left out"),
        ("BP,30\nShell,40\nTotal,72", "70", "Left out"),
    ],
)
def test_a_total_is_told_by_its_figures(tmp_path, rows, total, note):
    query = Tables(tmp_path, t=f"firm,x\n{rows}\n").query("SELECT sum(x) FROM t")
    assert query["rows"] == [[total]]
    assert query["notes"][0].startswith(note)


def test_a_table_that_runs_over_pages_is_one():
    def page(number, header, *rows):
        return Section((Table.of([header, *rows], 1),), f"page {number}")

    pages = [
        page(1, ["Item", "Cost"], ["Nut", "2"]),
        page(2, ["Item", "Cost"], ["Bolt", "3"]),
        page(3, ["Site", "Staff"], ["Au", "9"]),
    ]
    found = [(part, locator, table.numbers) for part, locator, table in tables_in(pages)]
    assert found == [("p1", "pages 1-2", (1, 2)), ("p3", "page 3", (1,))]


@pytest.mark.parametrize(
    ("last", "total", "note"),
    [
        ("12 clubs,780,1560", "780", ""),
        ("Total clubs,760,1530", "780", ""),
        ("12 clubs,760,1530", "1,540", "'12 clubs' is a row, though it may be a total"),
        ("Giants,780,900", "1,560", ""),
    ],
)
def test_a_last_row_is_told_for_a_total_by_several_columns(tmp_path, last, total, note):
    rows = [f"Club {chr(64 + at)},{10 * at},{20 * at}" for at in range(1, 13)]
    tables = Tables(tmp_path, t="\n".join(["club,wins,games", *rows, last]))
    assert tables.rows("SELECT sum(wins) FROM t") == [[total]]
    assert tables.entries["t"].columns[0].note == note
    assert tables.rows(f"SELECT count(*) FROM t WHERE club = '{last.split(',')[0]}'") == [["1"]]


def test_columns_that_differ_only_in_a_sign_are_told_apart(tmp_path):
    columns = Tables(tmp_path, t="item,M,$M\nshares,4.1,114\n").entries["t"].columns
    assert [(c.name, c.note) for c in columns[1:]] == [("m", ""), ("m_2", "headed '$M'")]
