"""What holds of every file is not concluded from some of them."""

import pytest

from tests.every_file import units
from tests.folders import folder
from tests.lab import plan, reading


@pytest.mark.parametrize(
    ("question", "answer", "status"),
    [
        ("Does any lease forbid pets?", "yes", "answered"),
        ("Does any lease allow pets?", "no", "partial"),
        ("Do all leases forbid pets?", "yes", "partial"),
    ],
)
def test_one_file_proves_some_but_not_all_or_none(lab, question, answer, status):
    lab.says("Plan", plan(question, reply="Q1"))
    lab.says("Reading", lambda call: reading(call, answer, quoting=["Pets are"]))
    docs = units(30, "Pets are forbidden. " + "The floor is oak. " * 80)
    assert lab.ask(question, docs=docs).result["status"] == status


def test_a_ranking_lacks_the_file_that_cannot_be_read(lab):
    highest, own = "Which rent is the highest?", "What is the rent of Firm 2?"
    lab.answers |= {highest: ["$702"], own: ["$702"]}
    lab.says("Plan", plan(highest, reply="Q1"), plan(own, reply="Q1"))
    docs = units(2) and folder(**{"u3.pdf": "%PDF-1.4 and no more"})
    result = lab.ask(highest, docs=docs).result
    assert result["status"] == "partial" and "Read 2 of 3 files" in result["answer"]
    assert lab.ask(own, docs=docs).result["status"] == "answered"
