"""A formula may name several figures of one look-up, as in {Q1: sales 2024}."""

import re

import pytest

from tests.folders import folder
from tests.graph.test_analysis import analysis
from tests.graph.test_planned_formulas import ACCOUNTS, FIGURES
from tests.lab import calculation, lookup, page, plan, reading


def named_figures(lab, tmp_path, text, formula, cells, *, also=True):
    """One look-up in one file. `cells` has each figure by its name in the formula."""
    (tmp_path / "accounts.md").write_text(text)

    def read_all(call):
        def of(name):
            return reading(call, cells[name])

        first, *others = re.findall(r"^(?:Question )?(Q\d+): (.*?) \(", call.prompt, re.MULTILINE)
        if call.schema != "WiderReading":
            return of(first[1])
        answered = [
            {"id": id_, "found": of(name)["found"], "answer": of(name)["answer"]}
            for id_, name in others
        ]
        return of(first[1]) | {"also": answered if also else []}

    lab.says("Reading", read_all)
    place = lookup("What do the accounts say?", words=["sales"])
    lab.says("Plan", plan(place, calculation("Ratio", formula), reply="Q2"))
    return lab.ask("What is the ratio?", docs=[str(tmp_path / "accounts.md")]).result


@pytest.mark.parametrize(("also", "reads"), [(True, 1), (False, 3)])
def test_the_figures_of_one_place_share_a_search_and_a_read(lab, tmp_path, also, reads):
    formula = "({Q1: Profit} - abs({Q1: Investment})) / {Q1: Sales} * 100"
    answered = named_figures(lab, tmp_path, ACCOUNTS, formula, FIGURES, also=also)
    assert (answered["status"], answered["short_answer"]) == ("answered", "11.51%")
    assert lab.schemas == ["Plan", *["Reading"] * reads]
    assert answered["usage"]["searches"] == reads
    assert "bases may differ" not in answered["answer"]


SPANS = """| | Three months ended June 30, 2024 | Year ended June 30, 2024 |
|---|---|---|
| Sales | 810 | 3,200 |
| Profit | 95 | 400 |
"""
BY_REGION = """| | 2024 |
|---|---|
| Sales | |
| Coast | 3,200 |
| Profit | |
| Coast | 400 |
"""
RECAST = """# Results

| | 2024 |
|---|---|
| Sales | 3,200 |

# Results as first reported

| | 2023 |
|---|---|
| Sales | 2,500 |
"""


@pytest.mark.parametrize(
    ("text", "one", "other", "named"),
    [
        (SPANS, "95", "3,200", "Profit (Three months ended June 30, 2024); Sales (Year ended"),
        (SPANS, "400", "3,200", None),
        (RECAST, "3,200", "2,500", "Sales (Results); Sales (Results as first reported)."),
        (BY_REGION, "400", "3,200", None),
        (RECAST.replace("as first reported", "2023"), "3,200", "2,500", None),
    ],
)
def test_a_ratio_on_two_bases_within_a_file_says_so(lab, tmp_path, text, one, other, named):
    cells = {"one": one, "other": other}
    answer = named_figures(lab, tmp_path, text, "{Q1: one}/{Q1: other}", cells)["answer"]
    assert ("bases may differ" in answer) == bool(named)
    assert not named or f"Ratio uses figures whose bases may differ: {named}" in answer


def test_what_a_look_up_asks_beside_its_figures_reaches_the_writer(lab):
    lab.otherwise = [page("Sales were 200 crates.\n\nThe harvest came early.")]
    also = [{"id": "Q2", "found": [1], "answer": ["200 crates"]}]
    lab.says("Reading", lambda call: reading(call, "The harvest came early", also=also))
    place = lookup("What were the sales, and why?")
    lab.says("Plan", plan(place, calculation("Twice the sales", "2*{Q1: sales}")))
    answered = lab.ask("Explain twice the sales.").result
    assert answered["status"] == "answered" and answered["usage"]["searches"] == 1
    assert "The harvest came early" in answered["answer"] and "400" in answered["answer"]


def from_two_margins(lab, name, formula, factor="*100"):
    cells = {"profit 2024": "5,349", "sales 2024": "32,765"}
    cells |= {"profit 2023": "4,858", "sales 2023": "31,657"}

    def figure(call):
        cell = cells[re.search(r"Question Q\d+: (\w+ \d+)", call.prompt)[1]]
        return reading(call, f"${cell} million", quoting=[cell])

    lab.says("Reading", figure)
    margins = [
        calculation(f"Margin in {year}", f"{{Q1: profit {year}}}/{{Q1: sales {year}}}{factor}")
        for year in (2024, 2023)
    ]
    lab.says("Plan", plan("Accounts?", *margins, calculation(name, formula), reply="Q4"))
    answered = lab.ask("How did the margin move?", docs=folder(a=ACCOUNTS)).result
    assert answered["status"] == "answered" and not {"Analysis", "Draft"} & set(lab.schemas)
    return [claim["text"] for claim in answered["claims"]]


@pytest.mark.parametrize(("sign", "verdict"), [(">", "yes"), ("<", "no")])
def test_a_comparison_of_two_results_gives_the_verdict_with_no_writer(lab, sign, verdict):
    claims = from_two_margins(lab, "As asked", f"{{Q2}}{sign}{{Q3}}")
    assert claims[:3] == [
        f"As asked: {verdict}.",
        "Margin in 2024: 16.33%.",
        "Margin in 2023: 15.35%.",
    ]


def test_a_change_between_two_results_is_in_points_and_keeps_its_years(lab):
    claims = from_two_margins(lab, "Change, FY2023 to FY2024", "{Q2}-{Q3}")
    assert claims[0] == "Change, FY2023 to FY2024: 0.98 percentage points."


@pytest.mark.parametrize(
    ("name", "factor", "shown"),
    [
        ("Change in percentage points", 100, "0.98 percentage points"),
        ("Change to the nearest basis point", 10000, "98 basis points"),
    ],
)
def test_a_change_between_two_ratios_is_in_the_points_that_it_names(lab, name, factor, shown):
    now, then = (f"{{Q1: profit {year}}}/{{Q1: sales {year}}}" for year in (2024, 2023))
    assert from_two_margins(lab, name, f"({now}-{then})*{factor}")[0] == f"{name}: {shown}."


@pytest.mark.parametrize("formula", ["{Q2}-{Q3}", "{Q2}-{Q1: profit 2023}/{Q1: sales 2023}"])
@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("Change in percentage points", "0.98 percentage points"),
        ("Change to the nearest basis point", "98 basis points"),
        ("Change", "0.0098"),
    ],
)
def test_earlier_results_that_are_fractions_give_the_points_named(lab, formula, name, shown):
    assert from_two_margins(lab, name, formula, factor="")[0] == f"{name}: {shown}."


@pytest.mark.parametrize(
    ("caption", "rows", "shown"),
    [
        ("In millions of dollars", ("Euro", "Japanese yen"), ["$1,120 million"]),
        ("In millions of dollars", ("EUR", "Bank loans"), ["$1,120 million"]),
        (
            "In millions of dollars",
            ("Notes due in May (€750 million)", "Loans"),
            ["$1,120 million"],
        ),
        ("In millions", ("Euro notes", "Bank loans"), ["1,120 million"]),
        ("In millions", ("Notes (EUR)", "Loans, in euros"), ["€1,120 million"]),
        ("In millions", ("Notes (EUR)", "Loans (GBP)"), []),
        ("Balances", ("EUR", "GBP"), []),
    ],
)
def test_a_row_that_is_about_a_currency_need_not_be_in_it(lab, tmp_path, caption, rows, shown):
    text = f"{caption}\n\n| | 2024 |\n|---|---|\n| {rows[0]} | 812 |\n| {rows[1]} | 308 |\n"
    lab.says("Analysis", analysis(missing=["Q4"]))
    cells = {"First": "812", "Second": "308"}
    answered = named_figures(lab, tmp_path, text, "{Q1: First} + {Q1: Second}", cells)
    assert re.findall(r"^\[C1\] Ratio: (.*?) =", answered["answer"], re.MULTILINE) == shown


def test_rows_of_one_name_are_told_apart_by_the_label_above_them(lab, tmp_path):
    cells = {"one": "400", "other": "3,200"}
    answer = named_figures(lab, tmp_path, BY_REGION, "{Q1: one}/{Q1: other}", cells)["answer"]
    assert "`400` = Profit, Coast [" in answer and "`3,200` = Sales, Coast [" in answer


def test_a_look_up_for_one_amount_is_not_made_again_under_the_formula_s_name_for_it(lab):
    lab.knows("How many boats has Tarn?", "Tarn has 40 boats.", "40")
    lab.knows("How many boats has Vell?", "Vell has 25 boats.", "25")
    gap = calculation("Gap", "{Q1: number of boats}-{Q2: number of boats}")
    lab.says("Plan", plan(*lab.pages, gap))
    answered = lab.ask("Which has more boats, and why?").result
    assert lab.schemas.count("Reading") == 2 and "Gap: 15" in answered["answer"]
