"""Lists and counts over every file show the rows that they rest on."""

import re
from datetime import datetime
from pathlib import Path

import pytest
from openpyxl import load_workbook

from tests.every_file import FIELDS, each, files_read, plan_table, stated, units
from tests.folders import folder
from tests.lab import calculation, lines, plan

STARTS = {"a": "2007-03-04", "b": "2012", "c": "2011-05", "d": "2014-01-02"}


def queried(lab, field, statement, docs):
    lab.says("Rows", stated)
    lab.says("Plan", plan(each(field), calculation("Which are they?", statement), reply="Q2"))
    return lab.ask("Which are they, of all the leases?", docs=docs).result


@pytest.mark.parametrize(("chosen", "answer"), [("file", "b.md"), ("count(*)", "1")])
def test_a_list_or_count_shows_the_value_for_which_each_file_was_taken(lab, chosen, answer):
    docs = folder(a="The wall is red.", b="The wall is red or blue.", c="It has none.")
    result = queried(lab, "wall", f"SELECT {chosen} FROM Q1 WHERE wall ILIKE '%blue%'", docs)
    taken, every = result["tables"]
    assert (result["short_answer"], taken["rows"]) == (answer, [["b.md", "red or blue"]])
    assert len(every["rows"]) == 3


def test_a_query_may_call_a_field_as_its_plan_did(lab):
    docs = folder(a="The wall colour is red.", b="The wall colour is Wall colour.")
    statement = """SELECT file FROM Q1 WHERE "Wall colour" = 'Wall colour'"""
    assert queried(lab, "wall colour", statement, docs)["short_answer"] == "b.md"
    assert set(lab.schemas) == {"Plan", "Rows"}


def test_a_list_keeps_the_order_of_its_query(lab):
    result = queried(lab, "rent", "SELECT file FROM Q1 ORDER BY rent DESC LIMIT 2", units(3))
    assert result["tables"][0]["rows"] == [["u0003.md", "$703"], ["u0002.md", "$702"]]


@pytest.mark.parametrize("condition", ["start >= '2012-01-01'", "year(start) > 2011"])
def test_a_date_that_is_only_a_year_falls_in_that_year(lab, condition):
    docs = folder(**{name: f"The start is {day}." for name, day in STARTS.items()})
    result = queried(lab, "start", f"SELECT file FROM Q1 WHERE {condition}", docs)
    assert result["tables"][0]["rows"] == [["b.md", "2012"], ["d.md", "2014-01-02"]]
    assert "for its first day" in result["answer"]


@pytest.mark.parametrize(("count", "ending"), [(12, "u0011.md; u0012.md"), (50, "Files: 50")])
def test_a_short_answer_names_all_of_the_files_or_counts_them(lab, count, ending):
    statement = f"SELECT file, rent FROM Q1 WHERE rent <= {700 + count} ORDER BY file"
    result = queried(lab, "rent", statement, units(count + 1))
    assert result["short_answer"].endswith(ending)
    assert result["tables"][0]["columns"] == ["File", "Rent"]


def test_a_value_for_every_file_is_answered_by_its_table_and_not_by_their_names(lab):
    result = queried(lab, "rent", "SELECT file, rent * 12 AS yearly FROM Q1", units(2))
    assert (result["status"], result["short_answer"]) == ("answered", "")
    assert result["tables"][0]["rows"] == [["u0001.md", 8412], ["u0002.md", 8424]]


def test_a_list_that_every_file_belongs_to_still_names_them(lab):
    result = queried(lab, "rent", "SELECT file FROM Q1 WHERE rent > 1 ORDER BY file", units(2))
    assert result["short_answer"] == "u0001.md; u0002.md"


def test_a_table_is_left_out_beside_the_same_with_more_columns(lab):
    lab.says("Rows", stated)
    wider = each("tenant", "rent", ask="Who pays what?")
    lab.says("Plan", plan(each("rent"), reply="Q1"), plan(wider, reply="Q1 Q2", first=2))
    lab.ask("What does each lease say?", "t", docs=units(2))
    tables = lab.ask("Add the tenant.", "t").result["tables"]
    assert [table["columns"] for table in tables] == [["File", "Tenant", "Rent"]]


def test_a_workbook_can_sum_a_column_of_amounts(lab):
    lab.says("Rows", stated)
    lab.says("Plan", plan(each("rent"), reply="Q1"))
    rents = ["$1,200", "€9.50", "$1.200 or so", "$13.2 billion", "7.5%"]
    docs = folder(**{f"u{n}": f"The rent is {rent}." for n, rent in enumerate(rents)})
    lab.command("ask", "What does each lease say?", "--docs", *docs, "--out", "rents.xlsx")
    cells = load_workbook("rents.xlsx").active["B"][1:]
    assert [(cell.value, cell.number_format) for cell in cells] == [
        (1200, '"$"#,##0'),
        (9.5, '"€"#,##0.00'),
        ("$1.200 or so", "General"),
        (13_200_000_000, '"$"#,##0'),
        (0.075, "0.00%"),
    ]


def test_a_calculation_left_open_over_a_filled_table_is_a_query_over_all_of_it(lab):
    select = {"question": "Q2", "select": "SELECT sum(rent) AS total FROM Q1"}
    lab.says("Statements", {"statements": [select]})
    result = queried(lab, "rent", None, units(60))
    assert (result["status"], result["short_answer"]) == ("answered", "$43,830")
    assert set(lab.schemas) == {"Plan", "Rows", "Statements"}
    assert "Q1 (60 rows)" in lab.prompts("Statements")[0].replace('"', "")


def test_a_query_that_fails_does_not_blame_the_table(lab):
    lab.says("Statements", {"statements": []})
    answer = queried(lab, "tenant", "SELECT sum(tenant) FROM Q1", units(2))["answer"]
    assert "- Which are they?\n" in answer and "could not be traced" not in answer


def test_code_counts_lists_and_ranks_over_the_table_in_the_same_plan(lab):
    lab.says("Rows", stated)
    count = calculation("How many pay over $702?", "SELECT count(*) AS n FROM Q1 WHERE rent > 702")
    top = calculation("Who pays most?", "SELECT tenant, file FROM Q1 ORDER BY rent DESC LIMIT 2")
    lab.says("Plan", plan(each(*FIELDS), count, top, reply="Q2 Q3"))
    result = lab.ask("How many pay over $702, and which 2 pay most?", docs=units(5)).result
    assert (result["status"], set(lab.schemas)) == ("answered", {"Plan", "Rows"})
    assert result["answer"].startswith(
        "**How many pay over $702? 3** [C1]\n\n**Who pays most? Firm 5"
    )
    counted, ranking, fields = result["tables"]
    assert [row[0] for row in counted["rows"]] == ["u0003.md", "u0004.md", "u0005.md"]
    assert ranking["rows"] == [["Firm 5", "u0005.md"], ["Firm 4", "u0004.md"]]
    assert [Path(place).name for (place,) in ranking["sources"]] == ["u0005.md", "u0004.md"]
    assert len(fields["rows"]) == 5


def test_a_later_query_on_the_table_counts_a_file_that_has_come_since(lab):
    plan_table(lab, *FIELDS)
    lab.ask("What does each lease say?", "t", docs=units(2))
    folder(late="The tenant is Latecomer. The rent is $97.")
    total = calculation("What is the total rent?", "SELECT sum(rent) AS total FROM Q1")
    lab.says("Plan", plan(total, reply="Q2", first=2))
    assert "1,500" in lab.ask("What is the total rent?", "t").result["short_answer"]
    assert files_read(lab) == ["late.md", "u0001.md", "u0002.md"]


def test_an_earlier_sum_is_not_given_again_once_a_file_has_come(lab):
    total = calculation("What is the total?", "SELECT sum(rent) FROM {Q1}")
    lab.says("Plan", plan(each(*FIELDS), total, reply="Q2"), plan(reply="Q2"))
    lab.says("Rows", stated)
    assert lab.ask("The total rent?", "t", docs=units(2)).result["short_answer"] == "$1,403"
    folder(z="The rent is $9,000.")
    result = lab.ask("And now?", "t").result
    assert (result["status"], result["short_answer"]) == ("answered", "$10,403")
    assert files_read(lab) == ["u0001.md", "u0002.md", "z.md"]


def test_a_writer_cannot_cite_a_sum_from_before_a_file_came(lab):
    total = calculation("What is the total?", "SELECT sum(rent) FROM {Q1}")
    lab.says("Plan", plan(each(*FIELDS), total, reply="Q2"), plan())
    lab.says("Rows", stated)
    lab.ask("The total rent?", "t", docs=units(2))
    folder(z="The rent is $9,000.")
    assert "1,403" not in lab.ask("And now?", "t").result["answer"]


def test_a_workbook_keeps_the_currency_of_a_query_and_has_real_dates(lab):
    days = ["2027-09-30", "1850-01-02", "2012"]
    docs = folder(**{f"u{n}": f"The rent is $70{n}. The start is {d}." for n, d in enumerate(days)})
    lab.says("Rows", stated)
    by_rent = calculation("By rent", "SELECT file, rent, start_text FROM Q1 ORDER BY rent DESC")
    lab.says("Plan", plan(each("rent", "start"), by_rent, reply="Q2"))
    lab.command("ask", "What does each lease say?", "--docs", *docs, "--out", "rents.xlsx")
    sheet = load_workbook("rents.xlsx").active
    assert (sheet["B2"].value, sheet["B2"].number_format) == (702, '"$"#,##0')
    assert [cell.value for cell in sheet["C"][1:]] == ["2012", "1850-01-02", datetime(2027, 9, 30)]


@pytest.mark.parametrize(("order", "tables"), [("file", 1), ("rent DESC", 2)])
def test_a_query_that_only_gives_the_table_back_does_not_print_it_again(lab, order, tables):
    statement = f"SELECT file, rent AS rent_now FROM Q1 ORDER BY {order}"
    answer = queried(lab, "rent", statement, units(3))["answer"]
    assert answer.count("\n| File | ") == tables and "\n| File | Rent |" in answer


@pytest.mark.parametrize(
    ("text", "total"),
    [
        ("| Part | Cost |\n|---|---|\n| Nut | $30 |\n| Nut | $30 |", "$60"),
        ("The Nut is $30.\n\n| Part | Cost |\n|---|---|\n| Nut | $30 |", "$30"),
        ("The Nut is $30. As agreed, the Nut costs $30.", "$30"),
    ],
)
def test_equal_rows_of_a_table_are_two_items_but_two_mentions_are_one(lab, text, total):
    def charges(call):
        found = [number for number, line in lines(call).items() if "$30" in line]
        return {"rows": [[{"field": "cost", "value": "$30", "lines": [n]}] for n in found * 2]}

    lab.says("Rows", charges)
    summed = calculation("In all?", "SELECT sum(cost) FROM Q1")
    lab.says("Plan", plan(each("cost", part="charge"), summed, reply="Q2"))
    assert lab.ask("What is charged?", docs=folder(a=text)).result["short_answer"] == total


@pytest.mark.parametrize(("column", "total"), [("Cost", "$60"), ("2024", "$30")])
def test_equal_rows_windows_apart_are_two_items_unless_they_restate_a_year(lab, column, total):
    def charges(call):
        found = [number for number, line in lines(call).items() if "$30" in line]
        return {"rows": [[{"field": "cost", "value": "$30", "lines": [n]}] for n in found]}

    between = [f"| A look at valve {n} of the long north pipe | free |" for n in range(300)]
    rows = [f"| Work | {column} |", "|---|---|", "| Oil | $30 |", *between, "| Oil | $30 |"]
    lab.says("Rows", charges)
    summed = calculation("In all?", "SELECT sum(cost) FROM Q1")
    lab.says("Plan", plan(each("cost", part="charge"), summed, reply="Q2"))
    asked = lab.ask("What is charged?", docs=folder(a="\n".join(rows)), context_tokens=4096)
    assert len(lab.prompts("Rows")) > 1
    assert asked.result["short_answer"] == total


def grants(lab, repeats):
    """Two grants of $30 and one of $5, of which the first is told again far below."""

    def rows(call):
        told = {n: re.match(r"The (.+) is (\$\d+)", line) for n, line in lines(call).items()}
        return {
            "rows": [
                [
                    {"field": f, "value": v, "lines": [n]}
                    for f, v in zip(("name", "sum"), m.groups(), strict=True)
                ]
                for n, m in told.items()
                if m
            ]
        }

    between = " ".join(f"Valve {n} of the long north pipe was looked at." for n in range(400))
    first = "The start grant is $30. The move grant is $30. The book grant is $5."
    text = f"{first} {between} The grant for starting is $30."
    lab.says("Rows", rows)
    lab.says("Repeats", {"repeats": [{"number": number, "of": of} for number, of in repeats]})
    summed = calculation("In all?", "SELECT sum(sum) FROM Q1")
    lab.says("Plan", plan(each("name", "sum", part="grant"), summed, reply="Q2"))
    return lab.ask("What is granted?", docs=folder(a=text), context_tokens=4096).result


def test_an_item_told_again_in_other_words_is_one_item(lab):
    assert grants(lab, [(4, 1)])["short_answer"] == "$65"
    (shown,) = lab.prompts("Repeats")
    assert "The grant for starting is $30." in shown and "book" not in shown


@pytest.mark.parametrize(
    ("repeats", "total"),
    [
        ([], "$95"),
        ([(3, 4)], "$95"),
        ([(2, 1)], "$95"),
        ([(9, 1)], "$95"),
        ([(4, 1), (1, 4)], "$65"),
    ],
    ids=["none", "another amount", "seen together", "no such item", "each of the other"],
)
def test_only_a_look_alike_from_another_window_is_left_out(lab, repeats, total):
    assert grants(lab, repeats)["short_answer"] == total
