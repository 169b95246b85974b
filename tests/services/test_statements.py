"""What a statement may do, what it gives back, and the caps on it."""

import pytest

from research_core.pages import Table
from research_core.tables.describe import described_alone
from research_core.tables.statement import BadQuery
from research_services.readers.workers import Job, Pool
from research_services.tables import loading, running, store
from tests.queries import Tables

SALES = """\
State,Year,Unit Cost,Units
Ohio,2023,"$1,200.50",3
Utah,2023,$300.25,4
Ohio,2024,$99.25,5
Iowa,2024,"$4,000.00",6
"""
STATES = "state,region\nOhio,East\nUtah,West\nIowa,East\n"


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    return Tables(tmp_path_factory.mktemp("tables"), sales=SALES, states=STATES)


def test_a_result_keeps_units_and_says_which_rows_it_counted(tables):
    query = tables.query(
        "SELECT year, sum(unit_cost) AS total_cost FROM sales JOIN states s USING (state) "
        "WHERE s.region = 'East' GROUP BY ALL ORDER BY 1"
    )
    assert query["columns"] == ["Year", "total cost"]
    assert query["rows"] == [["2023", "$1,200.50"], ["2024", "$4,099.25"]]
    assert query["numbers"] == [[None, 1200.5], [None, 4099.25]]
    sales, states = query["tables"]
    assert (sales["counted"], sales["rows"], states["counted"]) == (3, 4, 2)
    assert [row[0] for row in sales["sample"]] == ["2", "4", "5"]
    assert sales["sample"][0] == ["2", "Ohio", "2023", "$1,200.50", "3"]


def test_the_sample_of_a_ranking_is_the_rows_that_it_shows(tables):
    query = tables.query('SELECT * FROM sales ORDER BY "Unit Cost" DESC LIMIT 1')
    assert query["rows"][0][:4] == ["Iowa", "2024", "$4,000", "6"]
    assert [row[0] for row in query["tables"][0]["sample"]] == ["5"]


@pytest.mark.parametrize(
    "statement",
    [
        "SELECT max(CASE WHEN item = 'Item G' THEN cost END) / sum(cost) FROM items",
        "SELECT item, sum(cost) FROM items GROUP BY 1 ORDER BY 2 DESC LIMIT 1",
    ],
)
def test_the_sample_is_the_rows_that_the_statement_or_its_result_names(tmp_path, statement):
    items = "item,cost\n" + "".join(f"Item {name},{20 + n}\n" for n, name in enumerate("ABCDEFG"))
    (use,) = Tables(tmp_path, items=items).query(statement)["tables"]
    assert (use["counted"], use["sample"]) == (7, [["8", "Item G", "26"]])


@pytest.mark.parametrize(
    ("selected", "shown"),
    [
        ("100.0 * min(units) / sum(units) AS units_percent", "16.67%"),
        ("round(min(units) / sum(units) * 100, 3) AS share", "16.667%"),
        ("min(units) / sum(units) AS share", "0.1667"),
        ("100.0 * min(units) / sum(units) AS cents_per_share", "16.6667"),
        ("count(*) FILTER (100 * units > unit_cost) AS high_margin", "2"),
    ],
)
def test_a_result_is_in_percent_if_its_arithmetic_and_its_name_say_so(tables, selected, shown):
    statement = f"SELECT {selected} FROM sales"
    assert tables.rows(statement) == tables.rows(f"SELECT * FROM ({statement})") == [[shown]]


def test_a_plain_column_takes_commas_unless_it_is_whole_like_an_id(tmp_path):
    tables = Tables(tmp_path, deals="deal,worth\n104233,2500000.5\n104234,1200000\n")
    assert tables.rows("SELECT deal, worth FROM deals LIMIT 1") == [["104233", "2,500,000.5"]]


def test_an_empty_cell_is_left_out_of_a_sum_but_not_of_a_list(tmp_path):
    tables = Tables(tmp_path, items="item,cost\nNut,2\nBolt,\nPin,5\n")
    assert tables.query("SELECT sum(cost) FROM items")["notes"] == [
        "Left out of “cost”: 1 empty cell."
    ]
    assert tables.query("SELECT item, cost FROM items")["notes"] == []


def test_text_that_no_cell_holds_brings_the_real_values(tables):
    outcome = tables.outcome("SELECT sum(units) FROM sales WHERE state IN ('Utah', 'OH')")
    assert outcome["doubts"] == ["No state is 'OH'. state holds 'Ohio', 'Iowa', 'Utah'."]


@pytest.mark.parametrize(
    "statement",
    [
        "SELECT * FROM read_csv('{file}')",
        "SELECT * FROM '{file}'",
        "SELECT (SELECT content FROM read_text('{file}')) FROM sales",
        "COPY sales TO '{file}'",
        "SELECT count(*) FROM sales; COPY sales TO '{file}'",
        "ATTACH '{file}'",
        "SET enable_external_access = true",
        "DROP VIEW sales",
        "SELECT path FROM duckdb_databases(), sales",
        "SELECT path FROM system.main.duckdb_databases, sales",
        "WITH duckdb_databases AS (FROM duckdb_databases) SELECT path FROM duckdb_databases, sales",
        "SELECT current_setting('home_directory') || state FROM sales",
        "SELECT * FROM query('FROM duckdb_databases()'), sales",
        "DESCRIBE sales",
    ],
)
def test_a_query_reads_only_its_tables_and_writes_nothing(tables, tmp_path, statement):
    file = tmp_path / "private.csv"
    file.write_text("secret\n1\n")
    with pytest.raises(BadQuery):
        tables.query(statement.format(file=file))
    assert file.read_text() == "secret\n1\n"


@pytest.mark.parametrize(
    "statement",
    [
        "SELECT round(100.0 * count(*) FILTER (units > 4.5) / count(*), 2) FROM sales",
        "SELECT sum(CASE WHEN unit_cost > 987.65 THEN 1 ELSE 0 END) FROM sales",
        "SELECT quantile_cont(units, 0.25) AS q1, sum(unit_cost) / 1000 FROM sales",
        "WITH q AS (SELECT quantile_cont(units, 0.75) a FROM sales) "
        "SELECT count(*) FROM sales, q WHERE units < a * 1.75",
        "SELECT 'most', max(units) FROM sales UNION SELECT 'least', min(units) FROM sales",
        "SELECT regexp_extract(unit_cost_text, '(\\d{1,3})', 1), substr(state, 1, 20) FROM sales",
        "SELECT CASE WHEN units < 5 THEN '0-17' END, sum(units) * 1.19 FROM sales GROUP BY 1",
        "SELECT state, units - lag(units) OVER (ORDER BY _row) FROM sales",
        "SELECT year FROM sales a WHERE EXISTS (SELECT 1 FROM sales b WHERE b.units > a.units + 2)",
        "SELECT strftime(make_date(year, 1, 1) + INTERVAL 1 MONTH, '%Y-%m') FROM sales",
        "FROM (SELECT state, year, units FROM sales) PIVOT (sum(units) FOR year IN (2023, 2024))",
    ],
)
def test_sound_constants_pass(tables, statement):
    assert tables.rows(statement, "Add 19% tax, and band as 0-17.")


def test_a_table_without_rows_counts_to_zero(tmp_path):
    table, file = Table((), (("file", "flood"),)), tmp_path / "empty.duckdb"
    loading.load_tables({file: table})
    assert running.run("SELECT count(flood) FROM q1", {"q1": file}, [])["query"]["rows"] == [["0"]]
    assert described_alone(table).rows == 0


def test_a_header_shows_no_constant(tables):
    query = tables.query("SELECT count(*) FILTER (units < 987654) FROM sales")
    assert "987654" not in query["columns"][0]


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("SELECT a.units FROM {many}", "more than 1,000 rows"),
        ("SELECT repeat(state, units * 1000 * 100) FROM sales", "characters"),
        ("SELECT price FROM sales", "price"),
    ],
)
def test_refusals_name_their_cause(tables, statement, reason):
    many = ", ".join(f"sales {alias}" for alias in "abcdef")
    with pytest.raises(BadQuery, match=reason):
        tables.query(statement.format(many=many))


@pytest.mark.parametrize(
    ("seconds", "condition", "reason"),
    [
        (0.2, "list_reduce(range(units * 100000), lambda a, b: a + len(range(b))) > 0", "seconds"),
        (30, "len(repeat(state, units * 150000000)) > 0", "memory"),
    ],
)
def test_the_process_is_capped(tables, tmp_path, monkeypatch, seconds, condition, reason):
    monkeypatch.setattr(store, "QUERY_SECONDS", seconds)
    kept = store.TableStore(tmp_path, 1)
    monkeypatch.setattr(kept, "_file", tables.files.get)
    with pytest.raises(BadQuery, match=reason):
        kept.query(
            f"SELECT count(*) FROM sales WHERE {condition}", {"sales": "sales"}, [], Job(Pool())
        )
