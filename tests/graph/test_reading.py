"""A reader is shown whole sections of the right files, and can ask for more."""

import re

import pytest

from research_services.environment import Environment
from research_services.factory import settings_in_effect
from tests.folders import filler, folder, leases, long_file, shown
from tests.lab import (
    asked,
    calculation,
    lines,
    lookup,
    page,
    plan,
    reading,
    replan,
)


def test_the_last_paragraph_of_a_section_is_read_with_it(lab):
    levy = (
        f"Every firm pays the levy. {filler('payment', 25)}\n\n"
        "None of this holds for anyone with under five staff."
    )
    lab.says("Plan", plan("Does the levy apply to a small firm?", reply="Q1"))
    lab.says("Reading", lambda call: reading(call, "no", quoting=["None of this"]))
    result = lab.ask(
        "Does the levy apply to a small firm?", docs=folder(r=long_file(Levy=levy))
    ).result
    assert (result["status"], result["short_answer"].lower()) == ("answered", "no")
    assert "under five staff" in result["answer"]


def test_a_named_file_is_the_only_one_read_and_its_answer_is_no_other_files(lab):
    docs = folder(
        **{f"terms-{y}": f"# Terms\n\nNotice is {d} days." for y, d in ((2024, 30), (2025, 60))}
    )
    question = "How long is the notice?"
    lab.says("Reading", lambda call: reading(call, re.search(r"\d+ days", shown(call))[0]))
    for thread, name, days in (("t", "2024", 30), ("t", "2025", 60), ("u", "2024", 30)):
        first = 2 if (thread, name) == ("t", "2025") else 1
        where = lookup(question, where=[f"terms-{name}.md"])
        lab.says("Plan", plan(where, reply=f"Q{first}", first=first))
        result = lab.ask(f"{question} Answer for terms-{name}.md only", thread, docs=docs).result
        assert result["short_answer"] == f"{days} days"
    assert "terms-2025.md" in lab.prompts("Plan")[0] and "60" not in lab.prompts("Reading")[0]


@pytest.mark.parametrize("name", ["willow", "willow__lease"])
def test_a_file_is_found_by_its_name_or_folder_alone(lab, name):
    leases()
    docs = folder(**{name: f"# Lease\n\nThe monthly rent is $1,234. {filler('upkeep', 30)}"})
    lab.says("Plan", plan("What is the rent in the Willow lease?", reply="Q1"))
    lab.says("Reading", lambda call: reading(call, "$1,234"))
    assert lab.ask("The rent in the Willow lease", docs=docs).result["short_answer"] == "$1,234"
    assert "willow" in lab.prompts("Reading")[0].partition("\n")[0]


def test_files_that_the_request_leaves_aside_are_named_by_their_first_word(lab):
    firms = ("Orsk", "Lumen", "TarnMills", "Ely")
    docs = folder(
        **{
            f"{firm}_{year}": f"Staff: {year - 1900}."
            for firm in firms
            for year in range(2020, 2025)
        }
    )
    lab.says("Plan", plan(lookup("How many staff had Lumen in 2021?", where=["Lumen*"])))
    lab.ask("Had Tarn Mills more staff than the lamp maker?", docs=docs)
    listed = lab.prompts("Plan")[0]
    assert "TarnMills_2024.md" in listed and "Lumen*" in listed and "Lumen_2021" not in listed
    assert "Lumen_2021" in lab.prompts("Reading")[0] and "Orsk" not in lab.prompts("Reading")[0]


def test_a_formula_names_several_figures_of_one_look_up_and_each_is_asked_apart(lab):
    docs = folder(accounts="| Item | 2024 |\n|---|---|\n| Sales | 900 |\n| Staff | 12 |")
    ratio = calculation("Sales a head", "{Q1: sales 2024} / {Q1: staff 2024}")
    lab.says("Plan", plan("Orsk accounts", ratio, reply="Q2"))
    lab.says("Reading", lambda call: reading(call, "900" if "sales" in asked(call) else "12"))
    result = lab.ask("What were Orsk's sales a head?", docs=docs).result
    assert (result["short_answer"], lab.schemas) == ("75", ["Plan", "Reading", "Reading"])


def test_a_file_that_is_not_there_is_sent_back_and_never_sought_on_the_web(lab):
    lab.says("Plan", plan(lookup("What is the rent?", where=["oak.md"])))
    lab.ask("The rent in oak.md?", docs=leases(2), search=["perplexity"])
    assert "no such file" in lab.prompts("Plan")[1] and lab.search.queries == []


@pytest.mark.parametrize("how", [{"how": "read", "part": "section 6.2"}, {"words": ["6.2"]}])
def test_a_numbered_section_is_opened(lab, how):
    docs = folder(r=long_file(**{"6.1 Keys": "Keys are red.", "6.2 Pets": "Cats may stay."}))
    lab.says("Plan", plan(lookup("What does section 6.2 say?", where=["D1"], **how), reply="Q1"))
    lab.says("Reading", lambda call: reading(call, "Cats may stay"))
    result = lab.ask("What does section 6.2 say?", docs=docs).result
    assert (result["status"], result["short_answer"]) == ("answered", "Cats may stay")


@pytest.mark.parametrize("name", ["AT&T", "C#", "C++"])
def test_a_name_with_a_sign_in_it_is_found_first(lab, name):
    leases()
    docs = folder(
        **{f"n{at}": f"{n} is item {at}." for at, n in enumerate(["AT&T", "C#", "C++", "C"])}
    )
    lab.says("Plan", plan(f"What is {name}?"))
    lab.ask(f"What is {name}?", docs=docs)
    assert lines(lab.chat.calls[1])[1].startswith(f"{name} is")


def test_what_windows_find_apart_is_read_once_more_together(lab):
    text = f"# Start\n\nDogs are allowed.\n\n{long_file()}\n\n# End\n\nDogs are banned after dusk."
    lab.says("Plan", plan(lookup("Are dogs allowed at night?", "read", ["D1"]), reply="Q1"))

    def reader(call):
        return reading(call, "no" if "banned" in shown(call) else "yes", quoting=["Dogs"])

    lab.says("Reading", reader)
    result = lab.ask("Are dogs allowed at night?", docs=folder(r=text)).result
    assert list(lines(lab.chat.calls[-2]).values()) == [
        "Dogs are allowed.",
        "Dogs are banned after dusk.",
    ]
    assert (result["short_answer"].lower(), result["coverage"]["read_whole"]) == ("no", 1)


@pytest.mark.parametrize("way", ["open", "words"])
def test_a_reader_asks_for_more_without_the_orchestrator(lab, way):
    sections = {"Mooring": "Mooring costs the sum in the schedule.", "Schedule": "Berths: $48."}
    docs = folder(r=long_file(**sections))

    def reader(call):
        if "$48" in shown(call):
            return reading(call, "$48", quoting=["$48", "Mooring costs"])
        reply = reading(call, quoting=["Mooring costs"], verdict="partial", why="No sum.")
        handle = re.findall(r"^(M\d+) .*Schedule", call.prompt, re.MULTILINE)
        reply["gap"][way] = handle if way == "open" else ["berths"]
        return reply

    lab.says("Plan", plan("What does mooring cost?", reply="Q1"))
    lab.says("Reading", reader)
    result = lab.ask("What does mooring cost?", docs=docs).result
    assert lab.schemas == ["Plan", "Reading", "Reading"]
    assert (result["status"], len(result["claims"])) == ("answered", 2)


def test_a_reader_asks_for_more_twice_at_most_and_never_of_the_web(lab):
    def greedy(call):
        reply = reading(call, "a sum", quoting=["Mooring"], verdict="partial", why="No sum.")
        reply["gap"]["words"] = [f"annex{len(lab.chat.calls)}"]
        return reply

    lab.says("Plan", plan("What does mooring cost?"))
    lab.says("Reading", greedy)
    docs = folder(r=long_file(Mooring="Mooring costs a sum."))
    lab.ask("What does mooring cost?", docs=docs, search=["perplexity"])
    assert lab.schemas.count("Reading") == 3 and len(lab.search.queries) == 1


def test_a_figure_that_one_look_up_found_serves_its_sibling(lab):
    opened, length = "When did Vell Bridge open?", "How long is Vell Bridge?"
    lab.knows(opened, "Vell Bridge, 412 metres long, opened in 1931.", "1931")
    lab.answers[length] = ["412 metres"]
    lab.says("Plan", plan(opened, length, reply="Q1 Q2"))
    result = lab.ask("When did Vell Bridge open, and how long is it?").result
    assert result["status"] == "answered" and "412 metres" in result["short_answer"]
    assert lab.schemas == ["Plan", "Reading", "Reading"]


def test_an_articles_opening_comes_with_its_matching_section(lab):
    article = f"Ida Orsk was an engineer.\n\n{long_file(Bridges='She designed a span at Vell.')}"
    lab.otherwise = [page(article, "Orsk")]
    lab.says("Plan", plan("Who designed the span at Vell?"))
    lab.ask("Who designed the span at Vell?")
    assert "Ida Orsk was an engineer." in shown(lab.chat.calls[1])


def test_rewording_changes_the_search_and_not_the_question(lab):
    lab.says("Plan", plan("When did Vell Bridge open?", reply="Q1"))
    lab.says("Replan", replan("Vell inauguration", reply="Q1"))
    lab.pages["Vell inauguration"] = [page("Vell was inaugurated in 1931.")]
    lab.says("Reading", lambda call: reading(call, "1931"))
    assert lab.ask("When did Vell Bridge open?").result["short_answer"] == "1931"
    assert asked(lab.chat.calls[-1]) == "When did Vell Bridge open?"


def test_new_phrases_for_the_same_question_make_a_new_web_query(lab):
    opened = "When did Vell Bridge open?"
    lab.says("Plan", plan(lookup(opened, words=["opened"]), reply="Q1"))
    lab.says("Replan", replan(lookup(opened, words=["Vell Bridge", "inaugurated"]), reply="Q1"))
    lab.ask(opened)
    assert lab.search.queries == [opened, "Vell Bridge inaugurated"]


def test_a_readers_own_words_cost_no_call_when_only_the_writer_needs_its_quotes(lab):
    lab.knows("Why did Vell close?", "Rust had eaten the deck.")
    lab.says("Plan", plan("Why did Vell close?"))
    lab.says("Reading", lambda call: reading(call, "Corrosion", quoting=["Rust"]))
    ran = lab.ask("Why did Vell close?")
    assert lab.schemas == ["Plan", "Reading", "Draft", "ClaimCheck"]
    assert ran.result["status"] == "answered" and "Corrosion" not in str(ran.events)


def test_each_item_in_a_readers_own_words_is_held_by_its_own_quote(lab):
    lab.otherwise = [page("Vell had a rusted deck. Vell lost its traffic to the ferry.")]
    lab.says("Plan", plan("Why did Vell close?"))
    lab.says("Reading", lambda call: reading(call, "Bad deck", "New ferry", quoting=["Vell"]))
    (closed,) = lab.ask("Why did Vell close?").document["closed_questions_complete"]
    assert "rusted deck" in closed["answer"] and "the ferry" in closed["answer"]


def test_ollamas_default_window_is_not_overrun(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:11434/v1")
    assert settings_in_effect(Environment.load()).context_tokens == 4_096
    assert (
        settings_in_effect(Environment.load(), {"context_tokens": 16_000}).context_tokens == 16_000
    )


@pytest.mark.parametrize(("model", "is_first"), [("tiny-local", True), ("gpt-6.2-sol", False)])
def test_a_weak_reader_gets_its_rule_before_the_lines(lab, model, is_first):
    lab.knows("When did Vell Bridge open?", "Vell Bridge opened in 1931.", "1931")
    lab.says("Plan", plan("When did Vell Bridge open?", reply="Q1"))
    assert lab.ask("When did Vell Bridge open?", model=model).result["short_answer"] == "1931"
    before, after = lab.prompts("Reading")[0].split("opened in 1931")
    assert ("worked out" in before, "worked out" in after) == (is_first, not is_first)
