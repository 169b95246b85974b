"""False statements stay out of the answer, and true ones get in without a second try."""

import pytest

from research_app.reports.files import report_bytes
from tests.lab import calculation, draft, page, plan, reading, replan, verdicts

ASKED = "What does the record say?"


def read_as(lab, source, answer, request=ASKED):
    lab.otherwise = [page(f"The record says so. {source}")]
    lab.says("Plan", plan(ASKED, reply="Q1"))
    lab.says("Reading", lambda call: reading(call, answer, quoting=[source.splitlines()[-1]]))
    return lab.ask(request).result


def written_as(lab, source, *claims, request=ASKED, **choices):
    """The writer sends each claim in turn, and then repeats the last."""
    lab.otherwise = [page(source, title="The record")]
    lab.says("Plan", plan(ASKED))
    lab.says("Reading", lambda call: reading(call, "yes", quoting=[source.splitlines()[-1]]))
    drafts = [draft(None, "Yes", claims=[{"text": text, "findings": ["F1"]}]) for text in claims]
    lab.says("Draft", *drafts)
    return lab.ask(request, **choices).result


def texts(result):
    return [claim["text"] for claim in result["claims"]]


@pytest.mark.parametrize(
    ("source", "answer", "request_"),
    [
        ("It has 14 moons.", "Two", ASKED),
        ("Its result was -$5 million.", "$5 million", ASKED),
        ("It cost 5 million pounds.", "$5 million", ASKED),
        ("It has had staff since 2019.", "2,019 employees", ASKED),
        ("It is 12 miles long.", "12 km", ASKED),
        ("It gives thirty (30) days.", "30 months", ASKED),
        ("It is 40 degrees Fahrenheit.", "40 degrees Celsius", ASKED),
        ("It cost 500 PLN.", "500 CZK", ASKED),
        ("It covers 5 km2.", "5 km long", ASKED),
        ("It cost C$5 million.", "$5 million", ASKED),
        ("It costs $700 per month.", "$700 per week", ASKED),
        ("It is 412 metres long.", "900 metres", "Is it 900 metres?"),
    ],
)
def test_code_refuses_a_near_miss_whatever_the_claim_check_says(lab, source, answer, request_):
    result = read_as(lab, source, answer, request_)
    assert result["short_answer"] != answer
    assert answer in [claim["text"] for claim in result["dropped_claims"]]


def test_a_copied_answer_costs_no_check_and_is_spelt_as_its_source_spells_it(lab):
    result = read_as(lab, "It was made by McAdam and Sons.", "mcadam and sons")
    assert (result["short_answer"], lab.schemas) == ("McAdam and Sons", ["Plan", "Reading"])
    assert texts(result) == ["It was made by McAdam and Sons."]


@pytest.mark.parametrize(
    ("source", "answer", "follows"),
    [
        ("She was born in Austria.", "Australia", False),
        ("She is an American poet.", "United States", True),
        ("It may be renewed no later than May.", "no", False),
        ("It rose 5 percentage points.", "5%", False),
        ("Dogs are not at any time allowed.", "allowed", False),
        ("It may be renewed no later than May.", "Yes", True),
        ("In millions\n\n| | 2024 |\n|---|---|\n| Record profit | (5) |", "$5 million", False),
        ("In millions\n\n| | 2024 |\n|---|---|\n| Record staff | 75 |", "75", True),
    ],
)
def test_an_answer_in_the_readers_own_words_is_checked(lab, source, answer, follows):
    lab.says("ClaimCheck", lambda call: verdicts(call, *[answer] * (not follows)))
    result = read_as(lab, source, answer)
    assert (result["short_answer"] == answer) == follows
    assert lab.schemas[:3] == ["Plan", "Reading", "ClaimCheck"]
    assert lab.schemas.count("Reading") == 2 - follows


@pytest.mark.parametrize(("answer", "is_checked"), [("75", False), ("61", True)])
def test_a_cell_under_another_year_than_was_asked_is_checked(lab, answer, is_checked):
    asked = "How many shops did the record have in 2024?"
    lab.otherwise = [page("| Record | 2024 | 2023 |\n|---|---|---|\n| Shops | 75 | 61 |")]
    lab.says("Plan", plan(asked, reply="Q1"))
    lab.says("Reading", lambda call: reading(call, answer))
    lab.ask(asked)
    assert ("ClaimCheck" in lab.schemas) == is_checked


@pytest.mark.parametrize(
    ("asked", "shown"), [("What did shops make?", "75 million"), ("How many shops?", "75")]
)
def test_a_bare_cell_gets_its_tables_scale_unless_things_are_counted(lab, asked, shown):
    lab.otherwise = [page("In millions\n\n| | 2024 |\n|---|---|\n| Shops | 75 |")]
    lab.says("Plan", plan(asked, reply="Q1"))
    lab.says("Reading", lambda call: reading(call, "75"))
    assert lab.ask(asked).result["short_answer"] == shown


def test_a_claim_that_does_not_follow_is_repaired(lab):
    lab.says("ClaimCheck", lambda call: verdicts(call, "rose"))
    result = written_as(lab, "Sales fell 5%.", "Sales rose 5%.", "Sales dropped 5%.")
    assert (texts(result), result["status"]) == (["Sales dropped 5%."], "answered")
    assert lab.schemas[2:] == ["Draft", "ClaimCheck", "Draft", "ClaimCheck"]
    assert all("Sales fell 5%." in prompt for prompt in lab.prompts("ClaimCheck"))
    assert lab.chat.calls[3].model == lab.chat.calls[1].model != lab.chat.calls[2].model


@pytest.mark.parametrize(
    "check", [lambda call: verdicts(call, "rose"), {"verdicts": []}, "I would rather not."]
)
def test_a_claim_that_does_not_pass_gives_way_to_its_quote(lab, check):
    lab.says("ClaimCheck", check)
    result = written_as(lab, "Sales fell 5%.", "Sales rose 5%.")
    assert texts(result) == ["Sales fell 5%."]
    assert "rose" not in result["answer"]


def test_a_claim_is_not_printed_when_a_limit_leaves_no_call_to_check_it(lab):
    result = written_as(lab, "Sales fell 5%.", "Sales rose 5%.", max_model_calls=3)
    assert (texts(result), result["stop_reason"]) == (["Sales fell 5%."], "max_model_calls")


def test_a_conclusion_that_a_new_plan_carries_is_checked_too(lab):
    lab.knows(ASKED, "The record says that sales fell 5%.", "5%")
    lab.says("Plan", plan(ASKED, "Who keeps it?"))
    claims = [{"text": "Sales rose 5%.", "findings": ["F1"]}]
    lab.says("Replan", replan(next="conclude", conclusion=draft(None, "5%", "partial", claims)))
    lab.says("ClaimCheck", lambda call: verdicts(call, "rose"))
    assert "rose" not in lab.ask(ASKED).result["answer"]
    assert '"Sales rose 5%.": It does not follow' in lab.prompts("Draft")[0]


@pytest.mark.parametrize("verdict", ["answered", "partial"])
def test_the_check_is_told_of_a_short_answer_that_is_printed_as_a_guess(lab, verdict):
    lab.knows(ASKED, "The record says that she went to school in Tarn.", "Tarn")
    lab.says("Plan", plan(ASKED))
    lab.says("Draft", lambda call: draft(call, "Near Tarn", verdict))
    assert lab.ask(ASKED).result["short_answer"] == "Near Tarn"
    assert ('(likeliest)" is: Near Tarn' in lab.prompts("ClaimCheck")[0]) == (verdict == "partial")


def test_a_claim_on_a_calculation_may_use_a_name_from_the_title_of_its_source(lab):
    lab.knows(ASKED, "", "$700")
    lab.pages[ASKED] = [page("The record says the rent is $700.", title="7M report")]
    lab.says("Plan", plan(ASKED, calculation("What is twice that?", "{Q1} * 2")))
    claims = [{"text": "7M pays $1,400 in all.", "findings": ["F2"]}]
    lab.says("Draft", draft(None, "$1,400", claims=claims))
    assert texts(lab.ask("What is twice the rent?").result) == [claims[0]["text"]]


@pytest.mark.parametrize(
    ("source", "claim", "request_"),
    [
        ("Sales were $5 million.", "Its 10-K gives sales of $5 million.", "What is in the 10-K?"),
        ("The year ended 06/30/2023.", "Its year ends on June 30.", ASKED),
        ("It is final.", "PEP 584's status is final.", "What is the status of PEP 584?"),
        ("It sells tea, rice and salt.", "It sells three goods.", ASKED),
        ("It is 1912 m high.", "It is about 1,900 m high.", ASKED),
        ("It waits until `TT.after` holds.", "It waits for TT.after(si).", ASKED),
        ("Its first user was F1, a backend.", "Google's F1 used it first.", ASKED),
        ("It is 12 km long.", "It runs for 12 kilometres.", ASKED),
        ("It was signed on 03/15/2021.", "It dates from 15 March 2021.", ASKED),
        ("It was signed on 18-Apr-01.", "It dates from 18 April 2001.", ASKED),
        ("It was signed on 18.04.01.", "It dates from 2001-04-18.", ASKED),
        ("It was signed on 04-18-01.", "It dates from April 18, 2001.", ASKED),
        ("It covers 5 km2.", "Its area is 5 square kilometres.", ASKED),
        ("It boils at 40 C.", "It boils at 40 degrees Celsius.", ASKED),
        ("It runs at 60 km/h.", "It does 60 kilometres an hour.", ASKED),
        ("It cost 5 million pounds.", "It cost £5 million.", ASKED),
        ("Sales (Millions)\n\n| | 2024 |\n|---|---|\n| Tea | 75 |", "Tea made $75 million.", ASKED),
    ],
)
def test_a_sound_claim_is_not_sent_back(lab, source, claim, request_):
    result = written_as(lab, source, claim, request=request_)
    assert (texts(result), lab.schemas.count("Draft")) == ([claim], 1)


def test_a_question_is_searched_as_written_and_its_address_is_no_link(lab):
    question = "Did the S&P 500 pass 4,800 in 2099, as https://odd.example/a says?"
    lab.says("Plan", plan(question))
    result = lab.ask("How did shares do?").result
    assert lab.search.queries == [question]
    assert "`https://odd.example/a`" in result["answer"]
    assert 'href="https://odd' not in report_bytes(result, ".html").decode()


@pytest.mark.parametrize(("other", "merges"), [("145 people", False), ("120 workers", True)])
def test_findings_merge_only_if_each_states_the_figures(lab, other, merges):
    lab.otherwise = [page("The record says 120 people."), page(f"One record says {other}.")]
    lab.says("Plan", plan(ASKED, look_again=True))
    lab.says("Reading", lambda call: reading(call, "120 people", quoting=["record says"]))
    lab.says("Replan", replan(next="reflect"), replan(next="conclude"))
    lab.says("Review", {"note": "", "close": [], "ask": [], "merge": [["F1", "F2"]]})
    kinds = [finding["kind"] for finding in lab.ask(ASKED).document["findings"]]
    assert kinds == ["quoted", "quoted", *["merged"] * merges]


def test_a_claim_may_repeat_the_users_figure_that_a_calculation_used(lab):
    lab.knows(ASKED, "The record says the rent is $700.", "$700")
    lab.says("Plan", plan(ASKED, "=What is {Q1} after the rise?"))
    result = {"id": "r1", "question": "Q2", "label": "New rent", "formula": "x1 * 1.04"}
    results = [result | {"series": "", "period": "", "unit": ""}]
    lab.says("Analysis", {"points": [], "results": results, "missing": []})
    claims = [{"text": "After a 4% rise, $700 becomes $728.", "findings": ["F2"]}]
    lab.says("Draft", draft(None, "$728", claims=claims))
    assert texts(lab.ask("What is the rent after a 4% rise?").result) == [claims[0]["text"]]


def test_an_answer_that_code_writes_shows_whom_a_quote_means(lab):
    lab.knows("Where was Ada born?", "Ada was a poet. She was born in Tarn.", "Tarn")
    lab.says("Plan", plan("Where was Ada born?", reply="Q1"))
    answer = lab.ask("Where was Ada born?").result["answer"]
    assert "> Ada was a poet. She was born in Tarn. [1]" in answer
    assert answer.count("born in Tarn") == 1


@pytest.mark.parametrize(
    ("first", "second", "formula", "answer"),
    [
        ("12 km", "30 kilometres", "{Q1} + {Q2}", "42 km"),
        ("03/15/2021", "20 March 2021", "days({Q1}, {Q2})", "5 days"),
        ("US$5 million", "C$4 million", "{Q1} + {Q2}", ""),
    ],
)
def test_a_calculation_takes_two_spellings_of_one_measure_only(lab, first, second, formula, answer):
    lab.knows("What of Tarn?", f"Tarn gives {first} for it.", first)
    lab.knows("What of Ely?", f"Ely gives {second} for it.", second)
    lab.says("Plan", plan(*lab.pages, calculation("What follows?", formula), reply="Q3"))
    lab.says("Analysis", {"points": [], "results": [], "missing": []})
    lab.says("Draft", lambda call: draft(call, "", "partial"))
    assert lab.ask("What follows for Tarn and Ely?").result["short_answer"] == answer


@pytest.mark.parametrize(
    ("claim", "passes"),
    [
        ("Fees rose 12%.", True),
        ("Fees were $560 million.", True),
        ("Fees were 560%.", False),
        ("Fees were 480% in 2023.", False),
    ],
)
def test_a_percent_sign_on_the_first_row_speaks_for_its_column_alone(lab, claim, passes):
    table = [
        "| (in millions) | 2025 | 2024 | Change | 2023 |",
        "|---|---|---|---|---|",
        "| Sales | $1,250 | $1,000 | 25% | $900 |",
        "| Fees | 560 | 500 | 12 | 480 |",
    ]
    result = written_as(lab, "\n".join(table), claim)
    assert (claim in [each["text"] for each in result["claims"]]) == passes
