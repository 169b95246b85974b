"""Listing, showing, logging, forking and deleting threads."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.app.threads_lab import (
    BASED,
    OPENED,
    PEOPLE,
    QUESTION,
    follow_up,
    hang_search,
    ids,
    knows_the_chain,
    searched,
    thread,
)
from tests.processes import Command, run, undated


@pytest.fixture
def ran(lab):
    knows_the_chain(lab)
    return lab.ask(QUESTION, "t", fresh=True)


def listed(*words):
    return [(row["thread"], row["status"]) for row in run("threads", *words, "--json").json]


def test_threads_are_listed_newest_first_and_searched(lab, ran):
    follow_up(lab, 1)
    lab.ask(OPENED, "later")
    assert listed() == [("later", "answered"), ("t", "answered")]
    assert listed("ÓRSK", "48,210") == [("t", "answered")]
    assert listed("orsk", "1931") == []
    assert run("threads").out.splitlines()[0].endswith(OPENED)


def test_listing_imports_neither_the_engine_nor_pydantic(ran):
    command = [sys.executable, "-X", "importtime", "-m", "research_app", "threads", "tarn"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert QUESTION in done.stdout
    assert "langgraph" not in done.stderr and "pydantic" not in done.stderr


@pytest.mark.parametrize("content", ['{"thr', "{}", '{"format_version": 3}'])
def test_a_damaged_thread_hides_no_other_and_can_be_deleted(ran, content):
    thread("bad").folder.mkdir()
    (thread("bad").folder / "thread.json").write_text(content)
    assert listed() == [("t", "answered"), ("bad", "damaged")]
    assert (run("show", "bad").status, run("delete", "bad").status) == (1, 0)
    assert listed() == [("t", "answered")]


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_text("no database" * 99)])
def test_damaged_checkpoints_are_named(ran, damage):
    damage(thread("t").checkpoints)
    resumed = run("resume", "t")
    assert (resumed.status, "checkpoints.sqlite" in resumed.err) == (1, True)
    assert run("show", "t", "--json").json == ran.result


def test_a_killed_thread_is_unfinished_and_shows_what_it_found(lab):
    knows_the_chain(lab)
    search, command = (
        hang_search(lab, BASED),
        Command("ask", QUESTION, "--thread", "t", "--search", "perplexity"),
    )
    assert search.reached.wait(60)
    command.send().wait()
    assert listed() == [("t", "unfinished")]
    shown = run("show", "t").out
    assert "**F1** (high) Vell Bridge was built" in shown and f"**Q2** (open) {BASED}" in shown
    assert run("show", "t", "--out", "answer.md").status == 2


def test_show_prints_the_answer_and_the_ids(ran):
    shown = run("show", "t", "--out", "answer.md").out
    assert shown.startswith(ran.result["answer"])
    assert f"- **Q3** (answered) {PEOPLE}\n  - 48,210 (F3)" in shown
    assert "48,210" in Path("answer.md").read_text()
    assert run("show", "t", "--json").json == ran.result


def test_the_log_holds_every_step_and_all_that_was_spent(ran):
    logged = [json.loads(line) for line in run("log", "t", "--json").out.splitlines()]
    assert logged == [step | {"number": number} for number, step in enumerate(ran.steps, 1)]
    for kind in ("searches", "model_calls", "input_tokens"):
        assert sum(step["spent"][kind] for step in logged) == ran.result["usage"][kind]
    assert "model calls: 1" in run("log", "t").out.splitlines()[1]


def test_a_fork_goes_on_from_its_step_and_leaves_the_original(lab, ran):
    step = ran.nodes.index("close_question_complete_node") + 1
    assert run("fork", "t", step, "--as", "copy").out == "copy\n"
    assert len(run("log", "copy").out.splitlines()) == step
    assert ids(run("show", "copy", "--json").json["research_document"]["findings"]) == ["F1"]
    lab.search.received.clear()
    assert undated(lab.resume("copy").document) == undated(ran.document)
    assert searched(lab) == [BASED, PEOPLE]
    assert lab.resume("t").result == ran.result


def test_a_fork_at_the_end_of_a_turn_takes_another_follow_up(lab, ran):
    lab.ask(follow_up(lab), "t")
    run("fork", "t", len(ran.steps), "--as", "copy")
    assert run("show", "copy", "--json").json == ran.result | {"thread": "copy"}
    assert lab.ask("Its opening?", "copy").document["requests"] == [QUESTION, "Its opening?"]


@pytest.mark.parametrize("arguments", [[0], [999], [1, "--as", "t"], [1, "--as", "../up"]])
def test_a_wrong_fork_changes_nothing(ran, arguments):
    assert run("fork", "t", *arguments).status == 2
    assert [folder.name for folder in thread("t").folder.parent.iterdir()] == ["t"]


def test_deleting_a_thread_deletes_its_library_entries(lab, ran):
    follow_up(lab, 1)
    lab.ask(OPENED, "kept")
    assert run("delete", "t").status == 0
    assert [folder.name for folder in thread("t").folder.parent.iterdir()] == ["kept"]
    assert [entry["question"] for entry in run("library", "list", "--json").json] == [OPENED]


@pytest.mark.parametrize("command", ["show", "log", "delete", "export", "fork 1", "reject F1"])
def test_a_missing_thread_is_named(command):
    name, *more = command.split()
    done = run(name, "nowhere", *more)
    assert (done.status, "no thread nowhere" in done.err) == (2, True)
