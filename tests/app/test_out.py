"""`--out` replaces only what the product wrote and nobody has edited, unless it is forced."""

from pathlib import Path

import pytest

from research_app.reports.files import write_report
from research_core.errors import WrongCall
from tests.fakes.chat import bad_key
from tests.lab import plan
from tests.processes import run

RENT = "What is the rent of the flat?"
QUOTING = ["--docs", "papers", "--model", "quotes"]
CALLS = {
    "ask": (["ask", RENT, *QUOTING], "mine.md"),
    "follow-up": (["ask", RENT, "--thread", "flat"], "papers/unread.md"),
    "resume": (["resume", "flat"], "mine.md"),
    "show": (["show", "flat"], "mine.html"),
    "export": (["export", "flat"], "mine.md"),
    "batch": (["batch", "q.txt", *QUOTING], "mine.csv"),
    "demo": (["demo", "calculator"], "mine.json"),
}


@pytest.fixture(autouse=True)
def flat(lab):
    Path("papers").mkdir()
    Path("papers/lease.txt").write_text("The rent of the flat is $700.")
    Path("q.txt").write_text(RENT)
    return lab.ask(RENT, "flat", docs=[str(Path("papers").absolute())], model="quotes").result


@pytest.mark.parametrize(("call", "out"), CALLS.values(), ids=CALLS)
def test_a_users_file_and_their_edits_stay_unless_forced(call, out):
    call, out = [*call, "--out", out], Path(out)
    out.write_text("Mine.")
    refused = run(*call)
    assert (refused.status, out.read_text()) == (2, "Mine.") and "--force" in refused.err
    assert run(*call, "--force").status == 0 and "Mine." not in out.read_text()
    assert run(*call).status == 0
    out.write_text(edited := out.read_text() + "A note.")
    assert (run(*call).status, out.read_text()) == (2, edited)


def test_a_file_that_appears_during_the_research_stays(lab):
    lab.says("Plan", lambda _: Path("a.md").write_text("Mine.") and plan(RENT, reply="Q1"))
    done = run("ask", RENT, "--docs", "papers", "--out", "a.md")
    assert (done.status, Path("a.md").read_text()) == (1, "Mine.")
    assert "saved in its thread" in done.err


def test_python_has_the_same_rule_and_an_empty_file_is_no_loss(flat):
    Path("a.md").touch()
    write_report(flat, "a.md")
    Path("a.md").write_text("Mine.")
    with pytest.raises(WrongCall, match="--force"):
        write_report(flat, "a.md")


@pytest.mark.parametrize("out", ["out.csv", "out.jsonl"])
def test_a_batch_that_fails_leaves_the_finished_answers_of_an_earlier_one(lab, out):
    assert run("batch", "q.txt", *QUOTING, "--out", out).status == 0
    finished = Path(out).read_bytes()
    lab.says("Plan", bad_key())
    again = ["batch", "q.txt", "--docs", "papers", "--fresh", "--out", out]
    failed = run(*again)
    assert (failed.status, Path(out).read_bytes()) == (1, finished)
    assert "lacks 1 of its answers" in failed.err
    lab.says("Plan", plan(RENT, reply="Q1"))
    assert run(*again).status == 0 and Path(out).read_bytes() != finished


def test_a_home_that_a_report_makes_is_private(flat, monkeypatch):
    monkeypatch.setenv("RESEARCH_HOME", "new")
    write_report(flat, "a.md")
    assert Path("new").stat().st_mode & 0o077 == 0
