"""A calculation that is a SELECT, from the plan to the answer."""

import hashlib
import html
from pathlib import Path

import docx
import openpyxl
import pytest

from agents.orchestrator.typed_query import is_typed_query
from research_core.errors import WrongCall
from tests.lab import calculation, draft, lookup, page, plan, reading
from tests.processes import run

SALES = """\
State,Year,Cost
Ohio,2022,"$1,200"
Utah,2023,$300
Ohio,2023,n/a
Iowa,2024,"$4,000"
Total,,"$5,500"
"""
TOTAL = "SELECT sum(cost) AS total_cost FROM sales"
RANKING = "SELECT state, sum(cost) AS cost FROM sales GROUP BY 1 ORDER BY 2 DESC"
DOCS = {"docs": ["data"]}


@pytest.fixture(autouse=True)
def data(lab):
    Path("data").mkdir()
    Path("data/sales.csv").write_text(SALES)


def queried(*statements, reply="Q1"):
    asks = (calculation(f"What is result {at}?", each) for at, each in enumerate(statements))
    return plan(*asks, reply=reply)


def corrected(select, question="Q1"):
    return {"statements": [{"question": question, "select": select}]}


def test_the_plan_writes_the_query_and_code_writes_the_answer(lab):
    lab.says("Plan", queried(TOTAL))
    ran = lab.ask("What is the total cost?", **DOCS)
    assert lab.schemas == ["Plan"]
    assert '"cost" integer $300 to $4,000' in lab.prompts("Plan")[0]
    assert (ran.result["status"], ran.result["short_answer"]) == ("answered", "$5,500")
    assert ran.result["coverage"]["read_whole"] == 1
    table, result = ran.document["findings"]
    assert (table["quote"], result["inputs"]) == ("| State | Year | Cost |", ["F1"])
    assert "calculate_formula_node" in ran.nodes


@pytest.mark.parametrize(
    ("formula", "stands"),
    [
        ("sum(rent * rate)", False),
        ("sum(rent * (1 + rate))", False),
        ("sum(rent * rate) / 100", True),
        ("sum(rent * rate) / sum(rent)", True),
    ],
)
def test_a_percentage_that_is_applied_as_a_whole_number_goes_back(lab, formula, stands):
    Path("data/rents.csv").write_text("Unit,Rent,Rate\nA,$1200,5%\nB,$800,12%\n")
    lab.says("Plan", queried(f"SELECT {formula} AS tax FROM rents"))
    lab.says("Statements", corrected("SELECT sum(rent * rate / 100) AS tax FROM rents"))
    result = lab.ask("What is the tax?", **DOCS).result
    assert (result["status"], lab.schemas == ["Plan"]) == ("answered", stands)
    assert stands or result["short_answer"] == "156"


def test_an_answer_in_parts_gives_each_value_once(lab):
    lab.says("Plan", queried(TOTAL, "SELECT max(cost) AS most FROM sales", reply="Q1 Q2"))
    answer = lab.ask("What is the total cost, and the highest?", **DOCS).result["answer"]
    body = answer.partition("\n## ")[0]
    assert (body.count("$5,500"), body.count("$4,000")) == (1, 1)


def test_a_plan_without_tables_is_told_nothing_of_sql(lab):
    Path("data/sales.csv").unlink()
    Path("data/note.txt").write_text("The rent is $700.")
    lab.says("Plan", plan("What is the rent?"))
    lab.ask("What is the rent?", **DOCS)
    assert "DuckDB" not in lab.prompts("Plan")[0]


@pytest.mark.parametrize(
    ("first", "reason"),
    [
        ("SELECT sum(price) FROM sales", '"price"'),
        ("SELECT sum(cost) FROM sales WHERE state = 'OH'", "state holds 'Ohio'"),
        ("SELECT cost FROM sales WHERE year = 2019", "year holds"),
    ],
)
def test_a_failed_or_empty_query_goes_back_with_the_reason(lab, first, reason):
    lab.says("Plan", queried(first))
    lab.says("Statements", corrected("SELECT sum(cost) FROM sales WHERE state = 'Ohio'"))
    result = lab.ask("What did Ohio cost?", **DOCS).result
    assert lab.schemas == ["Plan", "Statements"]
    assert reason in lab.prompts("Statements")[0]
    assert (result["status"], result["short_answer"]) == ("answered", "$1,200")


@pytest.mark.parametrize(("again", "status"), [("Texas", "answered"), ("TX", "partial")])
def test_none_is_the_answer_only_if_the_model_stands_by_its_query(lab, again, status):
    count = "SELECT count(*) FROM sales WHERE state = '{}'".format
    lab.says("Plan", queried(count("Texas")))
    lab.says("Statements", corrected(count(again)))
    assert lab.ask("How many sales were in Texas?", **DOCS).result["status"] == status
    assert lab.schemas.count("Statements") == 1


def test_an_invented_constant_is_printed_nowhere(lab):
    lab.says("Plan", queried("SELECT 987654 FROM sales"))
    lab.says("Statements", corrected("SELECT max(cost) * 0 + 987654 FROM sales"))
    ran = lab.ask("What is the profit?", **DOCS)
    assert ran.result["status"] == "unanswered"
    assert lab.schemas == ["Plan", "Statements", "Replan"]
    assert "987654" not in ran.result["answer"] + "".join(step["line"] for step in ran.steps)


def test_a_writer_may_state_a_result_and_no_other_figure(lab):
    claims = [{"text": f"Iowa cost {cost}.", "findings": ["F2"]} for cost in ("$4,000", "$4,100")]
    lab.says("Plan", queried(RANKING, reply=""))
    lab.says("Draft", lambda call: draft(call, "Iowa", claims=claims))
    result = lab.ask("Which state stands out?", **DOCS).result
    assert [claim["text"] for claim in result["claims"]] == ["Iowa cost $4,000."]


def test_a_writer_may_name_the_year_that_a_query_selects_but_not_as_an_amount(lab):
    said = ["Costs before 2025 came to $5,500.", "Costs came to $2025."]
    claims = [{"text": text, "findings": ["F2"]} for text in said]
    lab.says("Plan", queried(f"{TOTAL} WHERE year < 2025", reply=""))
    lab.says("Draft", lambda call: draft(call, "$5,500", claims=claims))
    result = lab.ask("What were the costs before 2025?", **DOCS).result
    assert [claim["text"] for claim in result["claims"]] == said[:1]


def test_a_result_feeds_a_look_up_and_its_answer_another_query(lab):
    Path("data/tax.txt").write_text("The tax rate of Iowa is 7.5%.")
    lab.answers["What is the tax rate of Iowa?"] = ("7.5%",)
    tax = calculation("What is the tax?", "SELECT cost * {Q2} / 100 FROM sales WHERE state = {Q1}")
    top = calculation("Which state cost most?", f"{RANKING} LIMIT 1")
    lab.says("Plan", plan(top, "What is the tax rate of {Q1}?", tax, reply="Q3"))
    result = lab.ask("What is the tax in the dearest state?", **DOCS).result
    assert (result["status"], result["short_answer"]) == ("answered", "300")


def test_a_result_can_be_queried_again(lab):
    lab.says("Plan", queried(RANKING, "SELECT count(*) FROM Q1 WHERE Q1.cost > 999", reply="Q2"))
    assert lab.ask("How many states are dear?", **DOCS).result["short_answer"] == "2"


def test_a_changed_table_withdraws_the_result(lab):
    lab.says("Plan", queried(TOTAL))
    lab.ask("What is the total cost?", "t", **DOCS)
    Path("data/sales.csv").write_text("State,Year,Cost\nOhio,2022,$7\n")
    ran = lab.ask("What is the total cost?", "t")
    assert ran.result["short_answer"] == "$7"
    assert [f["status"] for f in ran.document["findings"]] == ["superseded"] * 2 + ["active"] * 2


@pytest.mark.parametrize("rejected", ["F1", "F2"])
def test_a_rejected_table_or_result_does_not_come_back(lab, rejected):
    lab.says("Plan", queried(TOTAL))
    lab.says("Statements", corrected(TOTAL))
    lab.ask("What is the total cost?", "t", **DOCS)
    assert "5,500" not in lab.ask(f"/reject {rejected}", "t").result["answer"]
    assert "5,500" not in lab.resume("t").result["answer"]


def test_a_page_too_long_to_read_is_queried_whole(lab):
    rows = "\n".join(f"| Town {at} | {at * 7} |" for at in range(1, 901))
    text = f"| Town | People |\n|---|---|\n{rows}"
    lab.otherwise = [page(text, url="https://pages.example/towns")]
    lab.says("Plan", plan("How many people has each town?", "=What is {Q1} in all?", reply="Q2"))
    lab.says("Reading", lambda call: reading(call, quoting=["Town"], verdict="partial", why="Cut."))
    lab.says("Statements", corrected("SELECT sum(people) FROM towns", "Q2"))
    result = lab.ask("How many people live in all the towns?").result
    assert (result["status"], result["short_answer"]) == ("answered", "2,838,150")


def test_a_typed_select_needs_no_model_and_can_be_corrected(lab):
    where = f"{TOTAL} WHERE state = '{{}}'".format
    assert "No state is 'ohio'" in lab.ask(where("ohio"), "t", **DOCS).result["answer"]
    assert lab.ask(where("Ohio"), "t").result["short_answer"] == "$1,200"
    assert lab.schemas == []


def test_a_typed_select_that_fails_says_why_and_what_there_is(lab):
    done = run("ask", "SELECT price FROM sales", "--docs", "data", "--model", "quotes")
    assert done.status == 2
    assert "sales has state, year, cost" in done.out + done.err
    with pytest.raises(WrongCall, match="The tables are sales"):
        lab.ask("select * from sale", **DOCS)
    with pytest.raises(WrongCall, match="after --docs"):
        lab.ask(TOTAL)
    assert not lab.search.queries


@pytest.mark.parametrize(
    ("request_", "is_sql"),
    [
        ("select state, cost from sales order by 2", True),
        ("Select count(*) from sales", True),
        ("-- mine\nwith t as (select 1) select * from t", True),
        ("select distinct state from sales;", True),
        ("select cost * 2 as twice from sales", True),
        ("Select the best supplier from these offers", False),
        ("Select suppliers from Ohio that deliver on Sundays", False),
        ("SELECT Medical's revenue in 2023?", False),
        ("From sales, which state leads?", False),
        ("With whom did she work?", False),
    ],
)
def test_prose_is_not_taken_for_a_query(request_, is_sql):
    assert is_typed_query(request_) == is_sql


def test_the_citation_opens_the_statement_the_version_and_the_rows(lab):
    statement = f"{TOTAL} WHERE state = 'Ohio'"
    result = run("ask", statement, "--docs", "data", "--out", "a.html", "--json").json
    version = hashlib.sha256(SALES.encode()).hexdigest()[:12]
    for text in (result["answer"], html.unescape(Path("a.html").read_text())):
        assert statement in text
        assert f"sales.csv · 2 of 4 rows counted · version {version}" in text
        assert "Left out as a total: row 6 (Total)." in text
        assert "1 cell with no number" in text
    assert "| 4 | Ohio | 2023 | n/a |" in result["answer"]


def test_a_planned_formula_takes_its_figures_from_results(lab):
    share = calculation("What is Iowa's share?", "{Q2} / {Q1} * 100")
    selects = queried(TOTAL, f"{TOTAL} WHERE state = 'Iowa'")["calculations"]
    lab.says("Plan", plan(*selects, share, reply="Q3"))
    result = lab.ask("What is Iowa's share of the cost?", **DOCS).result
    assert (lab.schemas, result["short_answer"][:4]) == (["Plan"], "72.7")


def test_the_first_rows_of_a_large_table_are_not_read_as_all_of_it(lab):
    Path("data/parts.jsonl").write_text("".join(f'{{"part": "P{n}"}}\n' for n in range(300)))
    lab.says("Plan", plan(lookup("Which parts are there?", "read", ["parts.jsonl"]), reply="Q1"))
    lab.says("Reading", lambda call: reading(call, "P39"))
    result = lab.ask("Which parts are there?", **DOCS).result
    assert (result["status"], result["coverage"]["read_whole"]) == ("partial", 0)


def test_a_ranking_is_a_table_with_a_chart(lab):
    result = run("ask", RANKING, "--docs", "data", "--out", "a.html", "--json").json
    assert result["tables"][0]["rows"] == [["Iowa", 4000], ["Ohio", 1200], ["Utah", 300]]
    assert "<svg" in Path("a.html").read_text()


def test_what_was_left_out_is_said_of_a_result_that_is_a_table(lab):
    Path("data/sales.csv").write_text("State,Cost\nIowa,4\nOhio,5\nUtah,n/a\nTotal,9\n")
    answer = lab.ask("SELECT sum(cost), count(*) FROM sales", **DOCS).result["answer"]
    assert "Left out as a total: row 5" in answer and "1 cell with no number" in answer


def test_no_cell_or_result_goes_to_the_web(lab):
    Path("data/sales.csv").write_text("Deal,Cost\nquiet talks to buy the rival firm,4321\n")
    asks = "Is {Q1} a usual price?", "Who knows of quiet talks to buy the rival firm?"
    lookups = (lookup(ask, where=["perplexity"]) for ask in asks)
    lab.says("Plan", plan(calculation("What is the cost?", TOTAL), *lookups))
    lab.ask("Is our price usual?", search=["perplexity"], **DOCS)
    assert sorted(lab.search.queries) == ["Is a usual price?", "Who knows of"]


def test_a_result_that_was_cut_to_fit_is_partial(lab):
    every = f"SELECT a.state FROM {', '.join(f'sales {alias}' for alias in 'abcde')}"
    lab.says("Plan", queried(every))
    lab.says("Statements", corrected(f"{every} LIMIT 20"))
    result = lab.ask("List them all.", **DOCS).result
    assert result["status"] == "partial"
    assert "too many rows" in result["answer"]


def test_a_result_keeps_the_scale_of_its_table(lab):
    Path("data/sales.csv").write_text("(in millions),Cost\nRent,$12\nPay,$30\n")
    claims = [{"text": f"It cost {cost}.", "findings": ["F2"]} for cost in ("$42 million", "$42")]
    lab.says("Plan", queried(TOTAL, reply=""))
    lab.says("Draft", lambda call: draft(call, "$42 million", claims=claims))
    result = lab.ask("What did it cost?", **DOCS).result
    assert [claim["text"] for claim in result["claims"]] == ["It cost $42 million."]
    assert lab.ask(TOTAL, **DOCS).result["short_answer"] == "$42 (in millions)"
    assert lab.ask("SELECT count(cost) FROM sales", **DOCS).result["short_answer"] == "2"


def test_a_scale_that_a_results_name_has_is_not_said_again(lab):
    table = "Costs (in millions):\n\n| Item | Cost |\n|---|---|\n| Rent | 12 |\n| Pay | 30 |"
    Path("data/costs.md").write_text(table)
    for name in ("total", "total_in_millions"):
        result = lab.ask(f"SELECT sum(cost) AS {name} FROM costs", **DOCS).result
        assert result["claims"][0]["text"].count("in millions") == 1


def test_commas_that_could_be_decimal_ones_get_a_note(lab):
    Path("data/sales.csv").write_text('Item,Cost\nRent,"1,200"\nPay,"2,015"\n')
    result = lab.ask(TOTAL, **DOCS).result
    assert result["short_answer"] == "3,215" and "is read as whole numbers" in result["answer"]


def test_a_sum_over_formulas_with_no_saved_value_is_partial(lab):
    book = openpyxl.Workbook()
    for row in [("item", "cost"), ("a", 10), ("b", "=B2*2"), ("c", 5)]:
        book.active.append(row)
    book.save("book.xlsx")
    assert lab.ask("SELECT sum(cost) FROM book", docs=["book.xlsx"]).result["status"] == "partial"
    assert lab.ask("SELECT count(*) FROM book", docs=["book.xlsx"]).result["status"] == "answered"


STACKED = """\
Currency,Weight,FY 2019,FY 2018
USD,53.6,70.07,64.49
{row}
Growth,11.4,6.7,
"""


def test_a_table_stacked_under_another_is_queried_under_its_own_years(lab):
    Path("data/rates.csv").write_text(STACKED.format(row="Revenue,FY 2019,FY 2018,"))
    Path("data/sales.csv").unlink()
    asked = "SELECT fy_2019 FROM rates_{}"
    answers = [lab.ask(asked.format(n), **DOCS).result["short_answer"] for n in (1, 2)]
    assert answers == ["70.07", "11.4"]


def test_a_row_of_other_years_is_data(lab):
    Path("data/rates.csv").write_text(STACKED.format(row="Review,,2021,2020"))
    assert lab.ask("SELECT count(*) FROM rates", **DOCS).result["short_answer"] == "3"


def test_a_statement_may_ask_for_today(lab):
    later = "SELECT count(*) FROM sales WHERE year < year(current_date)"
    assert lab.ask(later, **DOCS).result["short_answer"] == "4"


def test_one_column_of_a_long_result_is_no_headline(lab):
    rows = (f"{kind},{site} Island,{40 + n}" for kind in "AB" for n, site in enumerate("CDEFGH"))
    Path("data/birds.csv").write_text("\n".join(["Kind,Site,Mass", *rows]))
    means = "SELECT kind, site, avg(mass) AS average_mass FROM birds GROUP BY 1, 2 ORDER BY 1, 2"
    lab.says("Plan", queried(means, "SELECT count(*) FROM birds", reply="Q1 Q2"))
    result = lab.ask("What is the mean mass by kind and site, and the count?", **DOCS).result
    assert (result["status"], result["short_answer"]) == ("answered", "12")
    assert [part["label"] for part in result["parts"]] == ["What is result 1?"]
    assert len(result["tables"][0]["rows"]) == 12


def test_a_workbook_has_the_query_and_no_empty_column_of_quotes(lab):
    run("ask", RANKING, "--docs", "data", "--out", "a.xlsx")
    result, calculations = (list(sheet.values) for sheet in openpyxl.load_workbook("a.xlsx"))
    assert result[0] == ("State", "Cost", "References — research-graph")
    _, (_, statement, source), *notes = calculations
    assert statement == RANKING
    assert "4 of 4 rows counted · version" in source and source.endswith("sales.csv")
    assert "Left out as a total: row 6 (Total)." in [note for _, note, _ in notes]


def test_each_half_of_a_wide_table_in_word_tells_its_rows_apart(lab):
    names = ",".join(f"measurement_{letter}" for letter in "abcdef")
    rows = (f"{site},{bird}{',1200' * 6}" for site in ("Ohio", "Utah") for bird in ("Tern", "Gull"))
    Path("data/wide.csv").write_text("\n".join([f"Site,Bird,{names}", *rows]))
    run("ask", "SELECT * FROM wide", "--docs", "data", "--out", "a.docx")
    for half in docx.Document("a.docx").tables[:2]:
        assert [cell.text for cell in half.rows[2].cells[:3]] == ["Ohio", "Gull", "1200"]


def test_progress_says_what_happened_and_counts_no_zero(lab):
    statement = RANKING.replace("GROUP", "WHERE state IN ('Ohio', 'Iowa', 'Texas') GROUP")
    lab.says("Plan", queried(statement))
    lab.says("Statements", corrected(RANKING))
    steps = lab.ask("What did each state cost?", **DOCS).steps
    doubted, passed = (step for step in steps if step["node"] == "verify_results_node")
    assert doubted["line"].startswith("Q1 ran, and the model will look at it again. No state is")
    assert (passed["kind"], steps[-1]["line"]) == ("routine", "Concluded: answered. Tables: 1.")
