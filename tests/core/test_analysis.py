"""Data points, formulas and their checks, from a quote to a filed finding."""

import pytest

from research_core.analysis.inputs import inputs_for
from research_core.analysis.pad import new_pad, upgraded
from research_core.analysis.record import file_results
from research_core.analysis.steps import finish, with_proposal
from research_core.document.contents import empty_document, quoted_roots
from research_core.document.edits import Edits, plain_items
from research_core.pages import Page
from research_core.pages.blocks import blocks

SALES = """In millions of dollars, except per share
| | 2021 | 2024 |
| Sales | 1,000 | 1,331 |
| Loss | (20) | (5) |
| Earnings per share | 1.50 | 2.25 |"""
BIRTHS = "Ada was born on 10 December 1815.", "Bo was born on March 2, 1820."
TOWNS = "Tarn has 48,210 people.", "Oss has 1.2 million people."


def researched(*texts, answer=("see the quotes",)):
    edits = Edits(empty_document() | {"requests": ["How did it change over 5 years?"]})
    edits.ask(edits.draft_question("Which figures?", "lookup"))
    edits.ask(edits.draft_question("What follows from {Q1}?", "calculation"))
    found = [
        edits.quote(block.line(at), block.page.citation(), "Q1", "high")
        for block in blocks([Page(address=text, title="", text=text) for text in texts])
        for at in range(len(block.lines))
    ]
    edits.close("Q1", plain_items(answer), found)
    return edits.document


def analysed(document, *formulas, points=(), **fields):
    """The last formula answers the question, and those before it are steps."""
    blank = {"question": None, "label": "Result", "series": "", "period": "", "unit": ""}
    results = [blank | {"id": f"r{at}", "formula": f} for at, f in enumerate(formulas, 1)]
    results[-1] |= {"question": "Q2"} | fields
    said = [
        {"tag": f"x{at}", "label": "", "period": "", "unit": ""} | point
        for at, point in enumerate(points, 1)
    ]
    proposal = {"points": said, "results": results, "missing": []}
    pad = finish(with_proposal(new_pad(["Q2"], "1900-01-01"), proposal), document)
    return file_results(pad, document)


def answer(edits):
    assert edits.refused == []
    return edits.document["closed_questions_complete"][-1]["answer"]


def refusal(edits):
    assert not any("calculation" in finding for finding in edits.document["findings"])
    assert edits.document["open_questions"] == []
    return " ".join(edits.objections())


def test_figures_and_whole_dates_are_tagged():
    (line,) = inputs_for(researched("On 3 May 2020 the A380 cost $1.2 billion.[4]"), ["Q2"])
    assert line.tagged() == "On 3 May 2020[x1] the A380 cost $1.2 billion[x2].[4]"


@pytest.mark.parametrize(
    ("formula", "unit", "shown"),
    [
        ("x2 - x1", "", "$331 million"),
        ("x3 + x4", "", "-$25 million"),
        ("x6 - x5", "", "0.75"),
        ("mean(x1, x2)", "USD billion", "$1,165.5 million"),
        ("growth(x1, x2)", "", "33.1%"),
        ("cagr(x1, x2, 3)", "", "10%"),
        ("(x2 / x1) ^ (1 / 3) - 1", "%", "10%"),
        ("abs(x3) / x1", "%", "2%"),
        ("100 * abs(x3) / x1", "%", "2%"),
        ("100 / 4 * abs(x3) / x1", "%", "0.5%"),
        ("x3 * -100 / x1", "%", "2%"),
        ("max(x1, x2)", "", "$1,331 million"),
        ("largest(x1, x2)", "", "2024"),
        ("count(x1 > 0, x3 > 0, x4 > 0)", "", "1"),
        ("x2 > x1", "", "yes"),
    ],
)
def test_formulas_on_a_table(formula, unit, shown):
    assert answer(analysed(researched(SALES), formula, unit=unit)) == shown


@pytest.mark.parametrize(
    ("formula", "shown"),
    [
        ("days(x1, x2)", "1,544 days"),
        ("years(x1, x2)", "4 years"),
        ("years(x1, today)", "84 years"),
        ("earliest(x2, x1)", "Ada"),
        ("descending(x1, x2)", "Bo; Ada"),
    ],
)
def test_formulas_on_dates(formula, shown):
    points = [{"label": "Ada"}, {"label": "Bo"}]
    assert answer(analysed(researched(*BIRTHS), formula, points=points)) == shown


def test_code_converts_scales():
    assert answer(analysed(researched(*TOWNS), "x1 + x2")) == "1.25 million"


def test_the_items_of_a_list_are_counted():
    document = researched("She wrote Vell, Orsk and Tarn.", answer=["Vell", "Orsk", "Tarn"])
    assert answer(analysed(document, "count(x1, x2, x3)")) == "3"


def test_a_result_on_results_reaches_the_quotes():
    edits = analysed(researched(SALES), "x1 + x3", "x2 + x4", "r2 - r1")
    assert answer(edits) == "$346 million"
    roots = quoted_roots(edits.document, [edits.document["findings"][-1]["id"]])
    assert [root["id"] for root in roots] == ["F2", "F3"]  # the two rows


def test_a_merged_finding_is_cited_in_place_of_its_inputs():
    edits = Edits(researched(TOWNS[0], "In all, 48,210 live in Tarn."))
    merged = edits.merge(["F1", "F2"])
    assert analysed(edits.document, "x1 * 2").document["findings"][-1]["inputs"] == [merged]


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        ("x1 ** x2", "too large"),
        ("x3 ** 0.5", "not a real number"),
        ("x1 / (x2 - x2)", "divides by zero"),
        ("x1 .number", "not a usable tag"),
        ("x1.x2", "listed functions"),
        ("sum(x1, sum)", "not a usable tag"),
        ("cagr(x1)", "listed functions"),
        ("x1" + " + x1" * 300, "at most 800"),
        ("-" * 790 + "x1", "too large"),
        ("x1 # 4711", "listed functions"),
        ("x1 > x2 > 4711", "two values at a time"),
        ("7 * 9", "must use a data point"),
        ("x1 * 4711", "No source gives"),
        ("x1 + 7", "no source gives"),
        ("x1 * 2 * 3 * 7 * 11", "No source gives"),
        ("x1 / x1 * 7 * 11", "does not depend"),
        ("x1 / 1000", "Code converts scales"),
        ("growth(x1, x2) * 100", "percentage already"),
        ("growth(x1, x2) + x1", "mixes units"),
        ("cagr(x1, x2, 5)", "3 years apart"),
        ("cagr(x2, x1, 3)", "-3 years apart"),
        ("(x2 / x1) ** (1 / 5) - 1", "3 years apart"),
    ],
    ids=lambda text: text[:24],
)
def test_refused_formulas(formula, reason):
    assert reason in refusal(analysed(researched(SALES), formula))


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"label": "5-year CAGR"}, "3 years apart"),
        ({"period": "2019 to 2024"}, "names 2019"),
        ({"period": "47 shops"}, '"47"'),
        ({"series": "see https://evil.example/x"}, "web address"),
        ({"points": [{"label": "Sales of 77 shops"}]}, '"77"'),
        ({"points": [{"period": "2024"}]}, "for 2021, not for 2024"),
        ({"points": [{"unit": "EUR"}]}, "in $, not in €"),
        ({"points": [{"unit": "USD billion"}]}, "in millions, not in billions"),
    ],
)
def test_what_a_model_says_about_a_value_is_checked(fields, reason):
    assert reason in refusal(analysed(researched(SALES), "cagr(x1, x2, 3)", **fields))


def test_a_model_cannot_add_a_scale_or_a_percent_sign():
    points = [{"unit": "million people"}]
    assert answer(analysed(researched(*TOWNS), "x1 * 2", points=points)) == "96,420 people"
    assert answer(analysed(researched(*TOWNS), "x1 * 2", unit="%")) == "96,420"


def test_currencies_and_unstated_scales_do_not_mix():
    costs = researched("It cost $5 million.", "It cost €4 million.")
    assert "mixes units" in refusal(analysed(costs, "x1 + x2"))
    tables = researched("| | 2020 | 2019 |\n| Sales | $900 | $800 |", SALES)
    assert "mixes scales" in refusal(analysed(tables, "growth(x1, x3)"))
    tables = researched("| | 2020 | 2019 |\n| Wear | 90 | 80 |", SALES)
    assert "mixes scales" in refusal(analysed(tables, "x1 / x3 * 100", unit="%"))
    assert "mixes scales" in refusal(analysed(tables, "x4 / mean(x1, x3)"))
    assert answer(analysed(researched("It cost $2 million.", "Fees were $150."), "x1 + x2"))


@pytest.mark.parametrize(
    ("columns", "shown"),
    [
        ("Year to June 30, 2020 | Year to July 1, 2019 (In millions)", "180 million"),
        ("Staff 2020 | Costs 2019 (In millions)", "180"),
    ],
)
def test_a_scale_over_one_period_holds_for_the_others(columns, shown):
    table = researched(f"| | {columns} |\n|---|---|---|\n| North | 90 | 80 |")
    assert answer(analysed(table, "x1 * 2")) == shown


@pytest.mark.parametrize(
    ("notes", "shown"),
    [
        ("Amounts are in thousands.", "100 thousand"),
        ("Amounts are in thousands. Loans are in millions.", "100"),
        ("It is used in millions of homes.", "100"),
    ],
)
def test_a_table_takes_the_one_scale_that_its_page_states(notes, shown):
    page = f"| | 2020 | 2019 |\n| Sales | 900 | 800 |\n\n{notes}"
    assert answer(analysed(researched(page), "x1 - x2")) == shown


@pytest.mark.parametrize(
    "day", ["03/15/2021", "15/03/2021", "15-Mar-2021", "15. März 2021", "2021年3月15日"]
)
def test_dates_are_read_as_people_write_them(day):
    document = researched(f"Start: {day} .", "It ended on 20 March 2021.")
    assert answer(analysed(document, "days(x1, x2)")) == "5 days"


def test_a_date_that_can_be_read_two_ways_gets_no_tag():
    (line,) = inputs_for(researched("On 03/04/2021 it had 7 sites."), ["Q2"])
    assert line.tagged() == "On 03/04/2021 it had 7[x1] sites."


def test_units_agree_by_what_they_mean():
    document = researched("Vell is 5 km long.", "The other is 7 kilometres long.")
    points = [{"unit": "km"}, {"unit": "kilometres"}]
    assert answer(analysed(document, "x1 + x2", points=points)) == "12 km"
    document = researched("Vell draws 5 mW.", "The other draws 7 MW.")
    points = [{"unit": "mW"}, {"unit": "MW"}]
    assert "mixes units" in refusal(analysed(document, "x1 + x2", points=points))


def test_a_pad_that_format_1_stored_midway_is_finished():
    document = researched(*TOWNS)
    result = {"id": "r1", "question": "Q2", "label": "Both", "formula": "x1 + x2"}
    results = [result | {"series": "", "period": "", "unit": ""}]
    stored = new_pad(["Q2"], "1900-01-01") | {
        "proposal": {"points": [], "results": results, "missing": []},
        "step": "",
        "steps": ["gather", "organize", "calculate r1", "verify"],
    }
    assert answer(file_results(finish(upgraded(stored), document), document)) == "1.25 million"


def test_a_scale_that_is_asked_for_is_applied_once_and_never_rounds_a_value_away():
    asking = {"requests": ["In USD billions, to one decimal place?"]}
    document = researched("It cost $1,577,000,000.", "A share costs $2.54.") | asking
    assert "Code converts scales" in refusal(analysed(document, "x1 / 1e9"))
    assert answer(analysed(document, "x1 * 1")) == "$1.6 billion"
    assert answer(analysed(document, "x2 * 1")) == "$2.5"


@pytest.mark.parametrize("label", ["Plant (PP&E)", "Resin (PP)"])
def test_an_abbreviation_in_a_rows_label_is_not_percentage_points(label):
    table = researched(f"| (Millions) | 2020 | 2019 |\n|---|---|---|\n| {label} | 90 | 80 |")
    assert answer(analysed(table, "x1 * 2")) == "180 million"


@pytest.mark.parametrize(
    ("note", "rows", "shown"),
    [
        ("In millions, except per share", "| Basic | $1.25 | $1.10 |", "$2.5"),
        ("In millions", "| Earnings per share: | | |\n| Basic | $1.25 | $1.10 |", "$2.5"),
        ("In millions", "| Fees | $1.25 | $1.10 |", "$2.5 million"),
        ("In millions, except per share", "| Shares used per share | 47 | 48 |", "94 million"),
        ("In millions, except share data", "| Average shares held | 47 | 48 |", "94"),
    ],
)
def test_what_a_scale_leaves_out_is_known_by_its_label_its_group_or_its_cents(note, rows, shown):
    table = researched(f"| ({note}) | 2020 | 2019 |\n|---|---|---|\n{rows}")
    assert answer(analysed(table, "x1 * 2")).replace(".50", ".5") == shown


def test_an_amount_per_share_in_a_rows_label_is_not_the_rows_own():
    table = researched("| (Millions) | 2020 |\n|---|---|\n| Paid ($4.44 per share) | 47 |")
    assert answer(analysed(table, "x2 * 2")) == "$94 million"
