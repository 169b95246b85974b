"""What the user's own edits do to an answer."""

import pytest

from research_core.errors import WrongCall
from tests.lab import page, plan

WHO = "Who built Vell Bridge?"


@pytest.fixture
def asked_once(lab):
    lab.knows(WHO, "", "Orsk Works")
    lab.pages[WHO] = [page("Orsk Works built Vell Bridge."), page("Orsk Works built the bridge.")]
    lab.says("Plan", plan(WHO, reply="Q1"))
    return lab.ask(WHO, "t")


def test_merged_quotes_that_are_found_again_are_said_once(lab, asked_once):
    lab.ask("/merge F1 F2", "t")
    lab.ask("/reopen Q1", "t")
    ran = lab.resume("t")
    assert [claim["findings"] for claim in ran.result["claims"]] == [["F3"]]
    assert len(ran.document["findings"]) == 3


@pytest.mark.parametrize("typed", ["/rejct F1", "/help", "/"])
def test_an_unknown_command_lists_the_edits_and_costs_nothing(lab, asked_once, typed):
    with pytest.raises(WrongCall, match="The edits are: /reject FINDING"):
        lab.ask(typed, "t")
    assert lab.schemas == ["Plan", "Reading"]


def test_a_cancelled_plan_researches_nothing(lab):
    lab.says("Plan", plan(WHO, reply="Q1"))
    lab.ask(WHO, "t", review=True)
    ran = lab.resume("t", "Cancel.")
    assert (ran.result["stop_reason"], ran.document["open_questions"]) == ("cancelled", [])
    assert not lab.search.received
