"""A reader is shown whole sections of the right files, and the answer says how much was read."""

import re
from pathlib import Path

import pytest

from research_services.environment import Environment
from research_services.factory import settings_in_effect
from tests.fakes.chat import overflow
from tests.lab import (
    asked,
    calculation,
    draft,
    lines,
    lookup,
    page,
    plan,
    reading,
    replan,
    verdicts,
)


def folder(**files):
    for name, text in files.items():
        path = Path("files", name.replace("__", "/") + ".md")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return [str(Path("files").resolve())]


def filler(topic, sentences=40):
    return " ".join(
        f"The {topic} log notes routine entry {n} without remark." for n in range(sentences)
    )


def long_file(**sections):
    """Too long for one read, with these sections in the middle."""
    padding = [(f"Annex {n}", filler(f"annex{n}")) for n in range(12)]
    parts = [*padding[:6], *sections.items(), *padding[6:]]
    return "# Rules\n\n" + "\n\n".join(f"## {heading}\n\n{text}" for heading, text in parts)


def leases(count=24):
    return folder(
        **{
            f"unit{n:02}": f"# Lease\n\nThe monthly rent is ${700 + n}. {filler('upkeep', 30)}"
            for n in range(count)
        }
    )


def shown(call):
    return " ".join(lines(call).values())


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


@pytest.mark.parametrize("gathered", [True, False])
def test_a_ranking_from_some_of_the_files_is_partial_and_says_so_first(lab, gathered):
    lab.says("Plan", plan("What is the highest monthly rent?", reply="Q1"))
    highest = lambda call: max(re.findall(r"\$\d+", shown(call)))  # noqa: E731
    lab.says("Reading", lambda call: reading(call, highest(call), gathered=gathered))
    lab.says("Draft", lambda call: draft(call, covered=["Q1"]))
    result = lab.ask("What is the highest rent?", docs=leases()).result
    read = result["coverage"]["read_whole"]
    assert (result["status"], result["coverage"]["files"]) == ("partial", 24) and 0 < read < 24
    assert f"{read} of 24 files" in "".join(result["answer"].split("\n\n")[:2])
    assert re.search(r"shown \d+ of 24 matching sections", lab.prompts("Reading")[0])


def test_a_ranking_from_all_of_the_files_is_complete(lab):
    lab.says("Plan", plan("What is the highest monthly rent?", reply="Q1"))
    lab.says("Reading", lambda call: reading(call, "$703", gathered=True))
    result = lab.ask("What is the highest rent?", docs=leases(4)).result
    assert (result["status"], result["coverage"]["read_whole"]) == ("answered", 4)


@pytest.mark.parametrize(("how", "status"), [("find", "partial"), ("read", "answered")])
def test_a_long_list_is_whole_only_when_all_of_it_was_read(lab, how, status):
    items = "\n".join(f"- Permit Tern{n} was granted. {filler('permit', 5)}" for n in range(102))
    lab.says("Plan", plan(lookup("Which permits were granted?", how, ["D1"]), reply="Q1"))
    lab.says("Reading", lambda call: reading(call, *re.findall(r"Tern\d+", shown(call))))
    result = lab.ask("Which permits were granted?", docs=folder(p=f"# Permits\n\n{items}")).result
    assert result["status"] == status
    named = set(re.findall(r"Tern\d+", result["answer"]))
    assert (len(named) == 102) == (how == "read")


@pytest.mark.parametrize(
    ("question", "between", "status"),
    [
        ("What caused the flood?", "", "answered"),
        ("What caused the flood?", "The flood made the news.", "partial"),
        ("Why was there a flood?", "The flood made the news.", "answered"),
        ("What began the flood, and what fed it?", "The flood made the news.", "answered"),
    ],
)
def test_a_list_that_a_long_text_gives_in_one_place_is_whole(lab, question, between, status):
    causes = f"One cause of the flood was rain. {between} The other cause of the flood was thaw."
    said = f"We turn to the flood. {causes} So much for the flood."
    text = "\n\n".join([*map(filler, "abcdefghij"), said, *map(filler, "klmnopqrst")])
    lab.says("Plan", plan(lookup(question, where=["D1"]), reply="Q1"))
    lab.says("Reading", lambda call: reading(call, "was rain", "was thaw"))
    assert lab.ask(question, docs=folder(minutes=text)).result["status"] == status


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


def test_a_miss_is_explained_by_the_best_sections_and_not_by_those_read_after(lab):
    reasons = iter(["It names no price."])

    def miss(call):
        reply = reading(call, "nowhere", why=next(reasons, "Nothing is about mooring."))
        reply["gap"]["words"] = [f"annex{len(lab.chat.calls)}"]
        return reply

    lab.says("Plan", plan("What does mooring cost?"))
    lab.says("Reading", miss)
    docs = folder(r=long_file(Mooring="Mooring costs a sum."))
    document = lab.ask("What does mooring cost?", docs=docs).document
    assert lab.schemas[:3] == ["Plan", "Reading", "Reading"]
    assert document["unhelpful_searches"][0]["reason"] == "It names no price."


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


def test_a_readers_note_is_not_printed_once_another_finding_fills_the_gap(lab):
    lab.knows("What is a berth?", "A berth is a place to moor.", "a place to moor")
    lab.knows("What do berths cost?", "Berths cost $48.")

    def reader(call):
        if "cost" not in asked(call):
            return lab.usual_reply(call)
        return reading(call, "$48", verdict="partial", why="The sources do not define a berth.")

    lab.says("Plan", plan("What is a berth?", "What do berths cost?"))
    lab.says("Reading", reader)
    lab.says("Draft", lambda call: draft(call, covered=["Q2"]))
    result = lab.ask("What is a berth, and what does it cost?").result
    assert result["status"] == "answered" and "do not define" not in result["answer"]


@pytest.mark.parametrize(("land", "status"), [("Arden", "answered"), ("Brule", "partial")])
def test_an_estimate_stands_until_another_look_up_bears_it_out(lab, land, status):
    lab.knows("In which land was the poet born?", "The poet of Arden was born in Tarn.")
    lab.knows("In which land is Tarn?", f"Tarn is in {land}.", land)

    def reader(call):
        if "poet" not in asked(call):
            return lab.usual_reply(call)
        guess = reading(call, "Arden", verdict="partial", why="It does not say where Tarn is.")
        return guess | {"gap": guess["gap"] | {"method": "From the poet's nationality."}}

    lab.says("Plan", plan(*lab.pages))
    lab.says("Reading", reader)
    lab.says("Draft", lambda call: draft(call, covered=["Q1"]))
    assert lab.ask("In which land was the poet born?").result["status"] == status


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


@pytest.mark.parametrize(("lead", "given"), [("Tarn", "Tarn"), ("Ely", "")])
def test_a_best_lead_is_given_if_it_is_copied_and_is_marked_as_such(lab, lead, given):
    lab.knows("Where was Ida born?", "Ida went to school in Tarn.")
    lab.says("Plan", plan("Where was Ida born?", reply="Q1"))
    lab.says(
        "Reading", lambda call: reading(call, "Tarn", verdict="partial", why="Only her school.")
    )
    lab.says("Draft", lambda call: draft(call, lead, "partial"))
    lab.says("ClaimCheck", lambda call: verdicts(call, lead))
    result = lab.ask("Where was Ida born?").result
    assert (result["status"], result["short_answer"]) == ("partial", given)
    assert ("incomplete or inferred" in result["answer"].split("\n\n")[1]) == bool(given)


def test_no_evidence_says_where_it_looked_and_is_not_said_of_a_limit(lab):
    lab.says("Plan", plan(lookup("Who owns the zoo?", where=["unit01.md"])))
    ended = lab.ask("Who owns the zoo?", docs=leases(2)).result["answer"]
    assert "No evidence was found" in ended and "unit01.md" in ended and "research files" in ended
    stopped = lab.ask("Who owns the zoo?", docs=leases(2), max_searches=0).result["answer"]
    assert "No evidence" not in stopped and "--max-searches" in stopped


def test_no_figure_or_quote_of_a_file_enters_a_web_query(lab):
    docs = folder(pay="Jon Pell earns $84,000. He is under review for repeated late arrival.")
    lab.says(
        "Plan",
        plan(
            lookup("What does Jon Pell earn?", where=["files"]),
            lookup("Is {Q1} typical for the top 10 surveyors in 2026?", where=["perplexity"]),
            lookup("Law on 84k staff under review for repeated late arrival, {Q1}"),
        ),
    )
    lab.answers["What does Jon Pell earn?"] = ["$84,000"]
    lab.says("Reading", lambda call: reading(call, "$84,000", quoting=["Pell", "review"]))
    lab.ask("Is Jon Pell paid as the top 10 are?", docs=docs, search=["perplexity"])
    assert sorted(lab.search.queries) == [
        "Is typical for the top 10 surveyors in 2026?",
        "Law on staff",
    ]


def test_a_read_that_the_models_window_cuts_is_not_called_whole(lab):
    lab.says("Plan", plan(lookup("What is the rent?", "read", ["D1"]), reply="Q1"))
    lab.says("Reading", overflow(), lambda call: reading(call, "$700"))
    docs = folder(r=f"The rent is $700. {filler('upkeep', 200)} The rent is waived.")
    result = lab.ask("What is the rent?", docs=docs).result
    assert "waived" not in lab.prompts("Reading")[-1]
    assert (result["status"], result["coverage"]["read_whole"]) == ("partial", 0)


def test_ollamas_default_window_is_not_overrun(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:11434/v1")
    assert settings_in_effect(Environment.load()).context_tokens == 4_096
    assert (
        settings_in_effect(Environment.load(), {"context_tokens": 16_000}).context_tokens == 16_000
    )
