"""From files to queries: names, large files, and the store."""

import asyncio
import json
from pathlib import Path

import duckdb
import openpyxl
import pytest

from research_services.environment import Environment
from research_services.readers import formats
from research_services.sources.files.source import FileSource
from research_services.sources.tables import Tables
from tests.processes import run

ROWS = [("Köln", f"0{at}", at * 1000 + 0.5) for at in range(1, 301)]


@pytest.fixture(autouse=True)
def data(lab):
    Path("data").mkdir()


def query(statement, name):
    async def asked():
        environment = Environment.load()
        files = FileSource(["data"], environment)
        tables = Tables(environment.home, files)
        try:
            await files.catalogue()
            return await tables.query(statement, await tables.called([name], []), {}, [])
        finally:
            await files.aclose()

    return asyncio.run(asked())["query"]


def stored():
    return list(Environment.load().home.glob("tables/*/*"))


def save_csv():
    lines = [
        f"{town};{code};{cost:_.1f}".replace(".", ",").replace("_", ".")
        for town, code, cost in ROWS
    ]
    lines[250:250] = [""]
    text = "\r\n".join(["Costs", "", "Town;Code;Cost", *lines, "Total;;45.150.150,0"])
    Path("data/costs.csv").write_bytes(text.encode("cp1252"))


def save_workbook():
    book = openpyxl.Workbook()
    for row in [["Costs"], [], ["Town", "Code", "Cost"], *ROWS[:250], [], *ROWS[250:]]:
        book.active.append(row)
    book.active.append(["Total", None, 45_150_150])
    book.save("data/costs.xlsx")


@pytest.mark.parametrize("save", [save_csv, save_workbook])
@pytest.mark.parametrize("readers_limit", [50, 0.001])
def test_a_large_file_reads_as_a_small_one_does(monkeypatch, save, readers_limit):
    monkeypatch.setattr(formats, "MAX_FILE_MB", readers_limit)
    save()
    result = query("SELECT max(town), min(code), sum(cost), max(_row) FROM costs", "costs")
    assert result["rows"] == [["Köln", "01", "45,150,150", "304"]]
    assert result["notes"] == ["Left out as a total: row 305 (Total)."]


def test_a_row_of_a_large_file_whose_cells_slipped_is_left_out(monkeypatch):
    monkeypatch.setattr(formats, "MAX_FILE_MB", 0.001)
    Path("data/t.csv").write_text("name,cost\n" + "nut,2\n" * 300 + "bolt,1,200\n")
    result = query("SELECT sum(cost) FROM t", "t")
    assert result["rows"] == [["600"]]
    assert result["notes"] == ["Left out for having more cells than the header: row 302."]


def test_parquet_and_json_lines():
    records = [{"item": {"name": name}, "cost": 1.125, "day": "03/04/2024"} for name in "ab"]
    Path("data/a[1].jsonl").write_text("\n".join(map(json.dumps, records)))
    duckdb.execute("COPY (SELECT 1.125 AS cost FROM range(4)) TO 'data/b.parquet'").fetchall()
    lines = query("SELECT max(item_name), sum(cost), any_value(day) FROM a_1", "a_1")
    assert lines["rows"] == [["b", "2.25", "03/04/2024"]]
    assert query("SELECT sum(cost) FROM b", "b")["rows"] == [["4.5"]]


def test_files_lists_each_table_by_its_name_without_loading_it():
    for path in ("2023/Net Sales.csv", "2024/Net Sales.csv", "Staff-List.csv"):
        Path("data", path).parent.mkdir(exist_ok=True)
        Path("data", path).write_text("Start Date,Pay %\n2024-01-05,12.5%\n")
    Path("data/broken.parquet").write_text("no")
    save_workbook()
    listed = {file["path"]: file for file in run("files", "--docs", "data", "--json").json}
    names = [table["name"] for file in listed.values() for table in file["tables"]]
    assert names == ["2023_net_sales", "2024_net_sales", "staff_list", "costs_sheet"]
    assert listed["Staff-List.csv"]["tables"][0]["columns"] == [
        {"name": "start_date", "type": "date"},
        {"name": "pay_pct", "type": "number"},
    ]
    assert "damaged" in listed["broken.parquet"]["problem"]
    assert stored() == []


def test_a_table_is_loaded_once_and_does_not_outlive_its_file():
    Path("data/t.csv").write_text("name,cost\nnut,2\n")
    query("SELECT sum(cost) FROM t", "t")
    (first,) = stored()
    identity = first.stat().st_ino
    query("SELECT count(*) FROM t", "t")
    assert first.stat().st_ino == identity
    Path("data/t.csv").write_text("name,cost\nnut,3\n")
    assert query("SELECT sum(cost) FROM t", "t")["rows"] == [["3"]]
    assert not first.exists()


def test_a_damaged_copy_is_loaded_again():
    Path("data/t.csv").write_text("name,cost\nnut,2\n")
    query("SELECT sum(cost) FROM t", "t")
    stored()[0].write_bytes(stored()[0].read_bytes()[:9000])
    assert query("SELECT sum(cost) FROM t", "t")["rows"] == [["2"]]
