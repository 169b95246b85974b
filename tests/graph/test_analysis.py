"""Calculations through the real graph."""

import re

from tests.lab import page, plan, reading

REVENUE = {
    "Lumen Foods": ("100", "200", "400", "800"),
    "Orsk Works": ("1,000", "1,100", "1,210", "1,331"),
    "Tarn Mills": ("90", "80", "70", "60"),
}
STARTS = {3: 2, 5: 1, 10: 0}  # the column that each span starts in


def tag(call, written):
    return re.search(rf"(?<![\d,]){re.escape(written)}\[(x\d+)\]", call.prompt)[1]


def result(formula, question, label="Result", number=1, **more):
    blank = {"series": "", "period": "", "unit": ""}
    return (
        blank
        | {"id": f"r{number}", "question": question, "label": label, "formula": formula}
        | more
    )


def analysis(*results, points=(), missing=()):
    return {"points": list(points), "results": list(results), "missing": list(missing)}


def knows_two_towns(lab):
    lab.knows("Population of Tarn?", "Tarn has 48,210 people.", "48,210")
    lab.knows("Population of Ely?", "Ely has 20,112 people.", "20,112")
    lab.says("Plan", plan(*lab.pages, "=What is {Q1} less {Q2}?", reply="Q3"))


def difference(call, question="Q3"):
    return analysis(result(f"{tag(call, '48,210')} - {tag(call, '20,112')}", question))


def test_nine_growth_rates_take_one_call(lab):
    for name, row in REVENUE.items():
        header = "Revenue, in millions of dollars\n\n| Company | 2014 | 2019 | 2021 | 2024 |"
        table = f"{header}\n|---|---|---|---|---|\n| {name} | {' | '.join(row)} |"
        lab.pages[f"Revenue of {name}?"] = [page(table, url=f"https://pages.example/{name[:4]}")]
    lab.says("Plan", plan(*lab.pages, "=CAGR of {Q1}, {Q2} and {Q3}?", reply="Q4"))
    lab.says("Reading", lambda call: reading(call, "in millions of dollars", quoting=list(REVENUE)))

    def rates(call):
        wanted = [(name, span) for name in REVENUE for span in STARTS]
        results = []
        for number, (name, span) in enumerate(wanted, 1):
            old, new = (tag(call, REVENUE[name][at]) for at in (STARTS[span], 3))
            place = {"series": name, "period": f"{span} years"}
            results.append(result(f"cagr({old},{new},{span})", "Q4", "CAGR", number, **place))
        return analysis(*results)

    lab.says("Analysis", rates)
    ran = lab.ask("CAGR of Lumen Foods, Orsk Works and Tarn Mills over 3, 5 and 10 years")
    assert lab.schemas == ["Plan", "Reading", "Reading", "Reading", "Analysis"]
    assert (ran.result["status"], ran.result["dropped_claims"]) == ("answered", [])
    assert "Lumen Foods, CAGR, 3 years: 25.99%" in ran.result["short_answer"]
    assert "| 3 years | 5 years | 10 years |" in ran.result["answer"]
    assert ran.nodes.count("calculate_formula_node") == 9
    first = next(finding for finding in ran.document["findings"] if "calculation" in finding)
    point = first["calculation"]["points"][0]
    assert first["inputs"] == ["F1"]
    assert (point["value"], point["period"], point["unit"], point["scale"]) == (
        400,
        "2021",
        "$",
        "million",
    )


def test_the_pad_fills_in_node_by_node(lab):
    knows_two_towns(lab)
    lab.says("Analysis", difference)
    ran = lab.ask("How many more people has Tarn than Ely?")
    assert ran.result["short_answer"] == "28,098"
    pads = {step["node"]: step["scratch_pad"] for step in ran.steps if "scratch_pad" in step}
    assert pads["data_analysis_node"]["points"] == []
    assert [p["value"] for p in pads["gather_data_points_node"]["points"]] == [48210, 20112]
    assert pads["organize_data_node"]["table"] and not pads["organize_data_node"]["results"]
    assert pads["calculate_formula_node"]["results"]["r1"]["value"] == 28098
    assert pads["verify_results_node"]["checks"] == [{"name": "r1", "fault": ""}]
    assert pads["conclude_analysis_node"] is None


def test_a_refused_formula_is_repaired(lab):
    knows_two_towns(lab)
    lab.says("Analysis", analysis(result("x1 - 20000", "Q3")), difference)
    ran = lab.ask("How many more people has Tarn than Ely?")
    assert "No source gives the constant 20000" in lab.prompts("Analysis")[1]
    assert (ran.result["status"], ran.result["short_answer"]) == ("answered", "28,098")


def test_an_invented_figure_never_reaches_the_answer(lab):
    knows_two_towns(lab)
    lab.says("Analysis", analysis(result("x1 - x2", "Q3", "Gap of 77,123 people")))
    ran = lab.ask("How many more people has Tarn than Ely?")
    assert (ran.result["status"], lab.schemas.count("Analysis")) == ("partial", 2)
    assert "77,123" not in ran.result["answer"] + str(ran.document)


def test_a_missing_input_goes_back_to_research(lab):
    knows_two_towns(lab)
    lab.says("Plan", plan("Population of Tarn?", "=What is {Q1} less Ely's?", reply="Q2"))
    lacking = analysis(missing=[{"question": "Q2", "ask": "Population of Ely?"}])
    lab.says("Analysis", lacking, lambda call: difference(call, "Q2"))
    ran = lab.ask("How many more people has Tarn than Ely?")
    assert lab.schemas == ["Plan", "Reading", "Analysis", "Reading", "Analysis"]
    assert (ran.result["status"], ran.result["short_answer"]) == ("answered", "28,098")


def test_an_input_that_stays_missing_ends_in_a_partial_answer(lab):
    knows_two_towns(lab)
    lab.says("Analysis", analysis(missing=[{"question": "Q3", "ask": "Population of Oss?"}]))
    ran = lab.ask("How many more people has Tarn than Ely?")
    assert (ran.result["status"], lab.schemas.count("Analysis")) == ("partial", 2)
    assert [q["id"] for q in ran.document["closed_questions_partial"]] == ["Q3"]


def test_figures_in_the_question_need_no_search(lab):
    lab.says("Plan", plan("=What is 15% of $2,400?", reply="Q1"))
    lab.says("Analysis", analysis(result("x1 * x2 / 100", "Q1", unit="USD")))
    ran = lab.ask("What is 15% of $2,400?")
    assert (ran.result["short_answer"], ran.result["usage"]["searches"]) == ("$360", 0)
    assert ran.document["findings"][0]["source"]["origin"] == "user"


def test_stepwise_asks_before_each_step(lab):
    knows_two_towns(lab)
    lab.says("Analysis", difference)
    ran = lab.ask("How many more people has Tarn than Ely?", stepwise=True)
    chosen = [step for step in ran.steps if step["line"] == "The model chose the next step."]
    assert len(chosen) == 3  # the call that wrote the formulas came before the first step
    assert ran.document["closed_questions_complete"][-1]["answer"] == "28,098"


def test_a_run_that_a_limit_stops_is_resumed(lab):
    knows_two_towns(lab)
    lab.says("Analysis", difference)
    stopped = lab.ask("How many more people has Tarn than Ely?", "towns", max_model_calls=4)
    assert "The calculation waits for a resume." in [step["line"] for step in stopped.steps]
    resumed = lab.resume("towns", max_model_calls=20)
    assert (resumed.result["short_answer"], resumed.result["usage"]["searches"]) == ("28,098", 0)
