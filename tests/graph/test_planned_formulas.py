"""A formula in the plan needs no further model call, unless its figures are in doubt."""

import pytest

from tests.folders import folder
from tests.graph.test_analysis import analysis, result, tag
from tests.lab import asked, calculation, lookup, page, plan, reading, replan

ACCOUNTS = """Accounts, in millions of dollars

| | 2024 | 2023 |
|---|---|---|
| Sales | 32,765 | 31,657 |
| Profit | 5,349 | 4,858 |
| Investment | (1,577) | (1,373) |
"""
FIGURES = {"Sales": "32,765", "Profit": "5,349", "Investment": "(1,577)"}


def ask(lab, request, formula, name="Result", **answers):
    """Q1 is the sales, Q2 the profit and Q3 the investment."""
    for row, cell in FIGURES.items():
        lab.pages[f"{row} in 2024?"] = [page(ACCOUNTS)]
        lab.answers[f"{row} in 2024?"] = (answers.get(row, f"${cell} million"), cell)
    lab.says("Reading", lambda call: read(lab, call))
    lab.says("Plan", plan(*lab.pages, calculation(name, formula), reply="Q4"))
    return lab.ask(request).result


def read(lab, call):
    answer, cell = next(
        found for asked, found in lab.answers.items() if f": {asked}" in call.prompt
    )
    return reading(call, answer, quoting=[cell])


@pytest.mark.parametrize(
    ("request_", "formula", "shown"),
    [
        ("Sales over profit?", "{Q1}/{Q2}", "6.13"),
        ("Sales over profit, to one decimal place?", "{Q1}/{Q2}", "6.1"),
        ("The margin, to 3 decimals?", "{Q2}/{Q1}*100", "16.325%"),
        ("The margin, to the nearest whole number?", "100 * {Q2} / {Q1}", "16%"),
        ("The margin, to the nearest percent?", "100 * {Q2} / {Q1}", "16%"),
        ("The margin, to the nearest basis point?", "100 * {Q2} / {Q1}", "16.33%"),
        ("Costs, to the nearest billion?", "{Q1}-{Q2}", "$27 billion"),
        ("Costs in USD billions, to the nearest million?", "{Q1}-{Q2}", "$27.42 billion"),
        ("Sales over the nearest rival's profit?", "{Q1}/{Q2}", "6.13"),
        ("How far are sales above profit?", "({Q1} - {Q2}) / {Q2}", "512.54%"),
        ("The yearly rate from profit to sales?", "({Q1}/{Q2})**(1/3)-1", "82.97%"),
        ("Costs?", "{Q1}-{Q2}", "$27,416 million"),
        ("Costs, in USD billions?", "{Q1}-{Q2}", "$27.42 billion"),
        ("Investment in USD billions, to one decimal place?", "abs({Q3})", "$1.6 billion"),
        ("Sales in USD billions?", "{Q1}/1000", "$32.77 billion"),
        ("Sales in USD thousands?", "{Q1}/1000", "$32,765,000 thousand"),
        ("What is 10% of sales?", "{Q1}*0.1", "$3,276.5 million"),
    ],
)
def test_a_planned_formula_is_worked_out_as_asked_with_no_call(lab, request_, formula, shown):
    answered = ask(lab, request_, formula)
    assert (answered["status"], answered["short_answer"]) == ("answered", shown)
    assert lab.schemas == ["Plan", "Reading", "Reading", "Reading"]


@pytest.mark.parametrize("formula", ["{Q2}/{Q1}*100", "{Q2}/{Q1}"])
def test_a_percentage_to_the_nearest_basis_point_is_still_a_percentage(lab, formula):
    name = "Margin in percent, to the nearest basis point"
    assert ask(lab, "The margin?", formula, name)["short_answer"] == "16.33%"


def test_the_formula_is_shown_with_its_values_and_their_sources(lab):
    answer = ask(lab, "The margin?", "{Q2}/{Q1}*100", "What is the profit margin?")["answer"]
    assert "Profit margin: 16.33% = `5,349 million ÷ 32,765 million × 100`" in answer
    assert "- `5,349 million` = Profit, 2024 ($) [1]" in answer
    assert answer.count("| 2024 | 2023 |") == answer.count("| Profit |") == 1


@pytest.mark.parametrize(
    ("formula", "answers"),
    [
        ("{Q2}-{Q3}", {}),  # which would add the investment, as its source writes it negative
        ("{Q2}-abs({Q3})", {"Profit": "about $5.3 billion"}),
        ("{Q2}-abs({Q3})-4711", {}),
        ("x1 + abs({Q2}) + abs({Q3})", {}),
        ("{Q2} less abs({Q3})", {}),
    ],
)
def test_a_model_is_asked_when_a_figure_or_the_formula_is_in_doubt(lab, formula, answers):
    lab.says(
        "Analysis",
        lambda call: analysis(result(f"{tag(call, '5,349')} + {tag(call, '(1,577)')}", "Q4")),
    )
    assert ask(lab, "What is left?", formula, **answers)["short_answer"] == "$3,772 million"
    assert lab.schemas.count("Analysis") == 1


def test_a_result_keeps_its_unit(lab):
    lab.knows("Length of the road?", "The road is 120 km long.", "120 km")
    lab.knows("Time of the drive?", "The drive takes 2 hours.", "2 hours")
    sums = calculation("Speed", "{Q1}/{Q2}"), calculation("There and back", "2*{Q1}")
    lab.says("Plan", plan(*lab.pages, *sums, reply="Q3 Q4"))
    assert (
        lab.ask("How fast, and how far?").result["short_answer"]
        == "Speed: 60 km per hour; There and back: 240 km"
    )


@pytest.mark.parametrize("other", ["2023.md", "2024.md"])
def test_a_ratio_across_files_says_so(lab, tmp_path, other):
    folder = tmp_path / "reports"
    folder.mkdir()
    (folder / "2024.md").write_text("Profit was $5 million.\n")
    with (folder / other).open("a") as file:
        file.write("\nSales were $20 million.\n")
    lab.answers = {"Profit?": ("$5 million",), "Sales?": ("$20 million",)}
    margin = calculation("Margin", "{Q1}/{Q2}*100")
    lab.says("Plan", plan(lookup("Profit?"), lookup("Sales?"), margin, reply="Q3"))
    answered = lab.ask("What is the margin?", docs=[str(folder)]).result
    assert (answered["status"], answered["short_answer"]) == ("answered", "25%")
    note = "Margin uses figures whose bases may differ: 2024.md; 2023.md."
    assert (note in answered["answer"]) == (other == "2023.md")


def test_a_cost_that_only_feeds_a_calculation_gets_its_brackets_back_with_no_check(lab):
    answered = ask(lab, "What is left?", "{Q2}-abs({Q3})", Investment="$1,577 million")
    assert answered["short_answer"] == "$3,772 million"
    assert lab.schemas == ["Plan", "Reading", "Reading", "Reading"]


def test_a_bare_cell_gets_its_scale_with_no_check(lab):
    lab.knows("Sales in 2024?", ACCOUNTS, "32,765")
    lab.says("Plan", plan("Sales in 2024?", reply="Q1"))
    assert lab.ask("Sales in 2024?").result["short_answer"] == "32,765 million"
    assert lab.schemas == ["Plan", "Reading"]


def test_a_figure_in_both_a_table_and_a_sentence_is_one_figure(lab):
    text = "In millions\n\n| | 2024 | 2023 |\n|---|---|---|\n| Stock | 685 | 736 |\n\n# Notes\n\n"
    lab.pages["Stock in 2024?"] = [page(f"{text}Stock in 2024 was $685 million.")]
    lab.says("Reading", lambda call: reading(call, "$685 million", quoting=["685"]))
    lab.says("Plan", plan(*lab.pages, calculation("Twice that", "{Q1}*2"), reply="Q2"))
    assert lab.ask("Twice the stock?").result["short_answer"] == "$1,370 million"
    assert lab.schemas == ["Plan", "Reading"]


def test_a_figure_from_a_sentence_is_labelled_by_its_question(lab):
    lab.knows("What is the population of Tarn?", "Tarn has 48,210 people.", "48,210")
    lab.says("Plan", plan(*lab.pages, calculation("Twice that", "{Q1}*2"), reply="Q2"))
    assert "- `48,210` = Population of Tarn [1]" in lab.ask("Twice Tarn?").result["answer"]


@pytest.mark.parametrize("name", ["Los Angeles, Las Vegas", "EST-1008", "Rio de Janeiro", "A van"])
def test_a_name_that_looks_foreign_does_not_make_a_decimal_comma(lab, name):
    lab.knows("Staff?", f"| Site | Staff |\n|---|---|\n| {name} | 1,234 |", "1,234")
    lab.says("Plan", plan("Staff?", calculation("Twice that", "{Q1}*2"), reply="Q2"))
    assert lab.ask("Twice that?").result["short_answer"] == "2,468"


@pytest.mark.parametrize(
    ("formula", "stands", "shown"),
    [
        ("{Q1}*{Q2}", False, "$30 million"),
        ("{Q1}*(1+{Q2})", False, "$30 million"),
        ("{Q1}/({Q1}*2)-{Q2}", False, "$30 million"),
        ("{Q1}/100*{Q2}", True, "$30 million"),
        ("{Q1}*(100-{Q2})/100", True, "$170 million"),
    ],
)
def test_a_percentage_is_never_applied_as_a_whole_number(lab, formula, stands, shown):
    def rewritten(call):
        return analysis(result(f"{tag(call, '$200 million')}*{tag(call, '15%')}/100", "Q3"))

    lab.knows("Sales?", "Sales were $200 million.", "$200 million")
    lab.knows("Margin?", "The margin was 15%.", "15%")
    lab.says("Plan", plan(*lab.pages, calculation("Result", formula), reply="Q3"))
    lab.says("Analysis", rewritten)
    assert lab.ask("What is the result?").result["short_answer"] == shown
    assert ("Analysis" not in lab.schemas) == stands


def test_a_weighted_mean_of_percentages_is_a_percentage_already(lab):
    for question, figure in {"A?": "$100", "B?": "$300", "C?": "10%", "D?": "20%"}.items():
        lab.knows(question, f"Figure {question[0]} was {figure}.", figure)
    mean = calculation("Mean rate, in percent", "({Q1}*{Q3}+{Q2}*{Q4})/({Q1}+{Q2})")
    lab.says("Plan", plan(*lab.pages, mean, reply="Q5"))
    assert lab.ask("What is the mean rate?").result["short_answer"] == "17.5%"


def test_a_total_that_is_printed_only_in_parts_is_planned_again_as_a_sum(lab):
    def read_parts(call):
        if asked(call) == "Total stock?":
            assert "has to be worked out" in call.prompt
            return reading(call, quoting=["Parts", "Goods"], verdict="miss", why="Only its parts.")
        return reading(call, "$12" if asked(call).startswith("parts") else "$30")

    lab.says("Reading", read_parts)
    lab.says("Plan", plan("Total stock?", reply="Q1"))
    total = calculation("Stock", "{Q2: parts}+{Q2: goods}")
    lab.says("Replan", replan("Stock by kind?", total, first=2, reply="Q3", drop=["Q1"]))
    answered = lab.ask("Total stock?", docs=folder(a="Parts were $12. Goods were $30.")).result
    assert (answered["status"], answered["short_answer"]) == ("answered", "$42")


@pytest.mark.parametrize(
    ("written", "twice", "is_noted"),
    [
        ("$3,350", "$6,700", False),
        ("$3.350", "$6,700", False),
        ("3,35 €", "€6.7", False),
        ("3,350 €", "€6.7", True),
        ("R$3,350", "6.7", True),
    ],
)
def test_the_language_alone_makes_no_silent_decimal_comma(lab, written, twice, is_noted):
    lab.knows("Renta?", f"La renta mensual del local es de {written} por el contrato.", written)
    lab.says("Plan", plan("Renta?", calculation("Twice that", "{Q1}*2"), reply="Q2"))
    result = lab.ask("Twice that?").result
    assert twice in result["short_answer"]
    assert ("could mean thousands" in result["answer"]) == is_noted


def test_results_that_are_the_reply_are_each_said_once_with_their_unit_once(lab):
    lab.knows("Sales?", "Sales were $200.", "$200")
    lab.knows("Profit?", "Profit was $50.", "$50")
    results = calculation("Margin, percent", "{Q2}/{Q1}"), calculation("Costs", "{Q1}-{Q2}")
    lab.says("Plan", plan(*lab.pages, *results, reply="Q3 Q4"))
    answer = lab.ask("Margin and costs?").result["answer"].partition("## Calculations")[0]
    assert "**Margin: 25%**" in answer and (answer.count("25%"), answer.count("$150")) == (1, 1)
