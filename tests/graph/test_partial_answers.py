"""An answer says how much was read, and what it lacks."""

import re

import pytest

from tests.fakes.chat import overflow
from tests.folders import filler, folder, leases, long_file, shown
from tests.lab import (
    asked,
    draft,
    lookup,
    plan,
    reading,
    verdicts,
)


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


@pytest.mark.parametrize(
    ("question", "status"),
    [("What are the toll, fine and fee?", "answered"), ("What are the mooring sums?", "partial")],
)
def test_figures_that_a_question_names_one_by_one_are_no_open_list(lab, question, status):
    sums = {name: f"The mooring {name} is $5." for name in ("toll", "fine", "fee")}
    lab.says("Plan", plan(lookup(question, where=["D1"]), reply="Q1"))
    lab.says("Reading", lambda call: reading(call, *(f"mooring {name} is $5" for name in sums)))
    assert lab.ask(question, docs=folder(r=long_file(**sums))).result["status"] == status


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


def test_a_read_that_the_models_window_cuts_is_not_called_whole(lab):
    lab.says("Plan", plan(lookup("What is the rent?", "read", ["D1"]), reply="Q1"))
    lab.says("Reading", overflow(), lambda call: reading(call, "$700"))
    docs = folder(r=f"The rent is $700. {filler('upkeep', 200)} The rent is waived.")
    result = lab.ask("What is the rent?", docs=docs).result
    assert "waived" not in lab.prompts("Reading")[-1]
    assert (result["status"], result["coverage"]["read_whole"]) == ("partial", 0)
