"""What goes wrong with real files: long tables, missing years and edits between questions."""

from pathlib import Path

from tests.lab import lines, plan, reading
from tests.processes import run


def table(rows, header="Country,Year,Output"):
    Path("data").mkdir(exist_ok=True)
    Path("data/output.csv").write_text("\n".join([header, *rows]))
    return [str(Path("data").resolve())]


def yearly():
    return [
        f"{name},{year},{year * at}"
        for at, name in enumerate(("Tarn", "Ely"), 3)
        for year in range(1990, 2024)
    ]


def test_an_answer_from_some_of_a_tables_matching_rows_is_partial(lab):
    docs = table([f"Tarn,ash,{700 + n}" for n in range(1200)], "Town,Tree,Height")
    lab.says("Plan", plan("Height of each tree in Tarn", reply="Q1"))
    lab.says("Reading", lambda call: reading(call, "700"))
    result = lab.ask("List the heights of the trees in Tarn", docs=docs).result
    assert "not shown" in lab.prompts("Reading")[0]
    assert result["status"] == "partial"
    assert "only some of them" in result["answer"]


def test_one_row_of_a_long_table_is_a_complete_answer(lab):
    lab.says("Plan", plan("Output of Ely in 2001", reply="Q1"))
    lab.says("Reading", lambda call: reading(call, "8004"))
    assert lab.ask("Ely's output in 2001?", docs=table(yearly())).result["status"] == "answered"


def test_a_question_about_each_year_of_a_span_is_shown_the_years_between(lab):
    lab.says("Plan", plan("Output of Ely each year from 2015 to 2019"))
    lab.ask("Ely's output each year from 2015 to 2019", docs=table(yearly()))
    shown = " ".join(lines(lab.chat.calls[1]).values())
    assert all(f"Ely | {year}" in shown for year in range(2015, 2020))


def test_equal_values_all_stay_in_a_list(lab):
    lab.says("Plan", plan("Output of Tarn", reply="Q1"))
    lab.says("Reading", lambda call: reading(call, "40", "40"))
    docs = table(["Tarn,2020,40", "Tarn,2021,40"])
    assert lab.ask("Tarn's outputs", docs=docs).result["short_answer"] == "40; 40"


def test_without_a_model_another_years_row_is_not_quoted(lab):
    choices = {"docs": table(yearly()), "model": "quotes"}
    assert lab.ask("What was the output of Ely in 1950?", **choices).result["claims"] == []


def test_without_a_model_a_follow_up_changes_the_year_or_the_name(lab):
    lab.ask("What was the output of Ely in 2001?", "t", docs=table(yearly()), model="quotes")
    assert "| Ely | 2002 |" in lab.ask("And in 2002?", "t").result["claims"][0]["text"]
    assert "| Tarn | 2002 |" in lab.ask("What about Tarn?", "t").result["claims"][0]["text"]


def test_a_changed_file_is_read_again_and_its_old_value_is_not_cited(lab):
    lab.says("Plan", plan("Output of Tarn in 2020", reply="Q1"))
    lab.says("Reading", lambda call: reading(call, "40"), lambda call: reading(call, "155"))
    lab.ask("Tarn's output in 2020?", "t", docs=table(["Tarn,2020,40"]))
    table(["Tarn,2020,155"])
    result = lab.ask("Tarn's output in 2020?", "t").result
    assert result["short_answer"] == "155"
    assert [claim["findings"] for claim in result["claims"]] == [["F2"]]


def test_a_ranking_over_a_table_in_many_parts_is_partial(lab):
    rows = [f"Town{town},{year},{town + 500}" for town in range(200) for year in range(1990, 2024)]
    lab.says("Plan", plan("Largest output in 2023", reply="Q1"))
    lab.says("Reading", lambda call: reading(call, next(iter(lines(call).values())).split()[1]))
    assert lab.ask("Largest output in 2023?", docs=table(rows)).result["status"] == "partial"


def test_out_replaces_no_source_and_its_report_never_becomes_one(lab):
    table(["Tarn,2020,40"])
    Path("data/notes.md").write_text("Mine.")
    ask = "ask", "Output of Tarn in 2020?", "--docs", "data", "--model", "quotes", "--json", "--out"
    assert run(*ask, "data/notes.md").status == 2
    assert Path("data/notes.md").read_text() == "Mine."
    assert run(*ask, "data/report.md").status == 0
    again = run(*ask, "data/report.md")
    assert (again.status, again.json["coverage"]["skipped"][0]["path"]) == (0, "report.md")
    assert "report.md" not in str(again.json["research_document"])


def test_a_glob_after_docs_and_a_broken_settings_file_are_refused(lab):
    table(["Tarn,2020,40"])
    Path("more.csv").write_text("a,b")
    assert "--docs before more.csv" in run("ask", "Why?", "--docs", "data", "more.csv").err
    Path(".env").write_text("RESEARCH_DOCS: my files")
    assert "line 1 of .env" in run("ask", "Why?").err
    assert lab.search.queries == []
