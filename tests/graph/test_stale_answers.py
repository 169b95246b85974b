"""An answer is reused only while the files are the same."""

from pathlib import Path

import pytest

from tests.lab import lines, plan, reading
from tests.processes import run

RENT = "What is the current rent?"
LEASE = "The current rent is $700 a month."
AMENDMENT = "As amended, the current rent is $820 a month."


@pytest.fixture(autouse=True)
def folder(lab):
    def newest(call):
        return reading(call, "$820" if "$820" in str(lines(call)) else "$700")

    lab.says("Plan", plan(RENT, reply="Q1"))
    lab.says("Reading", newest)
    Path("flat/2023").mkdir(parents=True)
    Path("flat/2023/lease.txt").write_text(LEASE)


def rent(lab, thread=None, folder="flat"):
    ran = lab.ask(RENT, thread, docs=[str(Path(folder).resolve())])
    return ran.result["short_answer"], "search_node" in ran.nodes


@pytest.mark.parametrize("thread", [None, "t"])
def test_a_file_that_is_added_or_removed_changes_the_answer(lab, thread):
    assert [rent(lab, thread), rent(lab, thread)] == [("$700", True), ("$700", False)]
    Path("flat/amendment.txt").write_text(AMENDMENT)
    assert rent(lab, thread) == ("$820", True)
    Path("flat/amendment.txt").unlink()
    assert rent(lab, thread)[0] == "$700"


@pytest.mark.parametrize("thread", [None, "t"])
def test_a_subfolders_answer_is_not_the_folders(lab, thread):
    Path("flat/amendment.txt").write_text(AMENDMENT)
    assert rent(lab, thread, "flat/2023") == ("$700", True)
    assert rent(lab, thread) == ("$820", True)
    assert rent(lab, thread, "flat/2023")[0] == "$700"


def test_an_answer_from_the_web_does_not_stand_in_for_the_files(lab):
    Path("flat/amendment.txt").write_text(AMENDMENT)
    lab.knows(RENT, LEASE, "$700")
    first = lab.ask(RENT, search=["tavily"])
    both = lab.ask(RENT, search=["tavily"], docs=[str(Path("flat").resolve())])
    assert [ran.result["short_answer"] for ran in (first, both)] == ["$700", "$820"]


def test_a_follow_up_cannot_cite_what_was_found_before_a_file_was_added(lab):
    rent(lab, "t")
    Path("flat/amendment.txt").write_text(AMENDMENT)
    lab.says("Plan", plan(reply="Q1"))
    assert "$700" not in lab.ask("Remind me of the rent", "t").result["short_answer"]


def test_a_report_saved_among_the_files_sets_nothing_aside(lab):
    assert run("ask", RENT, "--docs", "flat", "--thread", "t", "--out", "flat/a.md").status == 0
    assert rent(lab, "t") == ("$700", False)


def test_an_answer_is_not_kept_for_files_that_came_while_it_was_found(lab):
    def amended_meanwhile(call):
        Path("flat/amendment.txt").write_text(AMENDMENT)
        return reading(call, "$700")

    lab.says("Reading", amended_meanwhile, lambda call: reading(call, "$820"))
    assert [rent(lab)[0], rent(lab)[0]] == ["$700", "$820"]
