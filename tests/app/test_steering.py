"""Reviewing a plan, and editing the document by command."""

import pytest

from tests.app.threads_lab import (
    BASED,
    BUILT,
    CHAIN,
    OPENED,
    PEOPLE,
    QUESTION,
    ids,
    knows_the_chain,
    searched,
)
from tests.lab import page, plan
from tests.processes import run

UNCLEAR = {"ask": "The old bridge or the new one?", "assume": "The old bridge is meant."}


@pytest.fixture(autouse=True)
def chain(lab):
    knows_the_chain(lab)


@pytest.fixture
def edit(lab):
    """Research the chain. Then each call edits it and returns the document."""
    lab.ask(QUESTION, "t", fresh=True)
    lab.chat.calls.clear()
    lab.search.received.clear()

    def edit(command, *words):
        done = run(command, "t", *words, "--json")
        assert (done.status, done.json["stop_reason"]) == (0, "edited"), done.err
        assert not lab.chat.calls and not lab.search.received
        return done.json["research_document"]

    return edit


def statuses(document):
    return [finding["status"] for finding in document["findings"]]


def test_a_plan_waits_until_it_is_approved(lab):
    assert run("ask", QUESTION, "--thread", "t", "--review", "--search", "perplexity").status == 3
    assert run("resume", "t").status == 3
    assert f"Q1 {BUILT}" in run("show", "t").out and not searched(lab)
    assert run("resume", "t", "--approve", "--json").json["short_answer"] == "48,210"
    assert lab.schemas.count("Plan") == 1


def test_feedback_makes_a_new_plan_that_waits_too(lab):
    lab.says("Plan", plan(BUILT, reply="Q1"), plan(OPENED, reply="Q1"))
    lab.ask("Tell me about Vell Bridge.", "t", review=True)
    corrected = run("resume", "t", "--feedback", "I meant its opening.", "--json")
    assert (corrected.status, corrected.json["review"]["plan"]) == (3, [f"Q1 {OPENED}"])
    assert lab.resume("t", "yes").result["short_answer"] == "1931"
    assert ["I meant its opening." in prompt for prompt in lab.prompts("Plan")] == [False, True]
    assert searched(lab) == [OPENED]


def test_an_ambiguous_question_is_put_to_the_user(lab):
    lab.says("Plan", plan(OPENED, reply="Q1", unclear=UNCLEAR), plan(OPENED, reply="Q1"))
    assert UNCLEAR["ask"] in lab.ask(OPENED, "t", review=True).result["review"]["message"]
    lab.resume("t", "The new one.")
    assert "The new one." in lab.prompts("Plan")[1]
    assert lab.resume("t", "yes").result["assumption"] == ""


def test_unattended_it_states_its_assumption_and_goes_on(lab):
    lab.says("Plan", plan(OPENED, reply="Q1", unclear=UNCLEAR))
    result = lab.ask(OPENED).result
    assert (result["status"], UNCLEAR["assume"] in result["answer"]) == ("answered", True)


def test_rejecting_reopens_what_rests_on_the_finding(lab, edit):
    document = edit("reject", "f2")
    assert statuses(document)[:2] == ["active", "withdrawn"]
    assert ids(document["open_questions"]) == ["Q2", "Q3"]
    shown = run("show", "t", "--json").json
    assert "based in Tarn" not in shown["answer"] and shown["status"] != "answered"
    lab.pages[BASED].append(page("The seat of Orsk Works is Tarn."))
    resumed = lab.resume("t")
    assert resumed.result["short_answer"] == "48,210"
    active = [f["quote"] for f in resumed.document["findings"] if f["status"] == "active"]
    assert "The seat of Orsk Works is Tarn." in active
    assert "Orsk Works is based in Tarn." not in active


def test_a_rejected_quote_does_not_come_back_from_the_library(lab, edit):
    assert not searched(lab) and lab.ask(QUESTION, "adopter").result["usage"]["searches"] == 0
    lab.chat.calls.clear()
    assert run("reject", "adopter", "F2").status == 0
    remembered = [f["quote"] for f in lab.ask(QUESTION).document["findings"] if "remembered" in f]
    assert "Vell Bridge was built by Orsk Works." in remembered
    assert "Orsk Works is based in Tarn." not in remembered


def test_a_reopened_question_is_searched_again(lab, edit):
    (reopened,) = edit("reopen", "Q3", "That", "census is old.")["open_questions"]
    assert (reopened["id"], reopened["reopened"]) == ("Q3", "That census is old.")
    lab.knows(PEOPLE, "Tarn now has 51,002 people.", "51,002")
    assert (lab.resume("t").result["short_answer"], searched(lab)) == ("51,002", [PEOPLE])


def test_an_added_question_is_researched_on_resume(lab, edit):
    assert edit("add", OPENED)["open_questions"][0]["question"] == OPENED
    assert "1931" in lab.resume("t").result["answer"]
    assert searched(lab) == [OPENED]


def test_evidence_is_a_finding_or_the_users_own_words(edit):
    edit("evidence", "Q3", "F2")
    document = edit("evidence", "Q3", "The mayor told me the same.")
    assert document["closed_questions_complete"][2]["evidence"] == ["F3", "F2", "F4"]
    assert document["findings"][3]["source"]["origin"] == "user"


def test_a_merged_finding_stands_for_its_inputs_and_falls_with_them(edit):
    edit("evidence", "Q3", "Tarn has 48,210 people, says the mayor.")
    document = edit("merge", "F3", "F4")
    assert statuses(document)[2:] == ["superseded", "superseded", "active"]
    assert document["closed_questions_complete"][2]["evidence"] == ["F5"]
    document = edit("reject", "F3")
    assert (statuses(document)[4], ids(document["open_questions"])) == ("withdrawn", ["Q3"])


def test_a_refused_edit_leaves_no_trace(lab, edit):
    before = [run(command, "t").out for command in ("export", "log")]
    for command, *words in (["reject", "F9"], ["reopen", "Q9"], ["add", CHAIN[0]], ["merge", "F1"]):
        assert run(command, "t", *words).status == 2
    assert [run(command, "t").out for command in ("export", "log")] == before
    assert not lab.resume("t").steps
