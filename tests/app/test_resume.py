"""Whatever stops a run, a resume repeats nothing that was finished.

Runs use --fresh, so that neither the library nor the page cache can hide a repeat.
"""

import asyncio
import os
import random
import signal
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from research_app.threads.history import steps
from research_app.threads.sqlite import Saver
from tests.app.threads_lab import (
    BASED,
    BUILT,
    CHAIN,
    OPENED,
    PEOPLE,
    QUESTION,
    folder_of_the_chain,
    follow_up,
    hang_model,
    hang_search,
    ids,
    knows_the_chain,
    searched,
    thread,
)
from tests.fakes.chat import error
from tests.fakes.loopback import Response
from tests.lab import asked, plan
from tests.processes import Command, run, undated, wait_until

WHOLE_RUN = ["Plan", "Reading", "Reading", "Reading"]


@pytest.fixture(autouse=True)
def chain(lab):
    knows_the_chain(lab)


def start(*flags, name="t", sources=("--search", "perplexity"), **options):
    flags = *sources, "--fresh", "--json", *flags
    return Command("ask", QUESTION, "--thread", name, *flags, **options)


def logged(name="t"):
    return asyncio.run(steps(thread(name))) if thread(name).checkpoints.exists() else []


def reads(question):
    return lambda call: call.schema.endswith("Reading") and asked(call) == question


def test_ctrl_c_stops_a_slow_search_and_keeps_the_document(lab):
    search, command = hang_search(lab, BASED), start()
    assert search.reached.wait(60)
    stopped = command.send(signal.SIGINT).wait(20)  # the search would take 30
    assert (stopped.status, stopped.json["stop_reason"]) == (1, "interrupted")
    assert ids(stopped.json["research_document"]["findings"]) == ["F1"]
    assert "research resume t" in stopped.err
    assert (lab.schemas, searched(lab)) == (["Plan", "Reading"], [BUILT, BASED])
    assert run("resume", "t", "--json").json["short_answer"] == "48,210"
    assert (lab.schemas, searched(lab)) == (WHOLE_RUN, [BUILT, BASED, BASED, PEOPLE])


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_of_parallel_reads_only_the_one_in_flight_is_repeated(lab, how):
    lab.says("Plan", plan(*CHAIN))
    read, command = hang_model(lab, reads(BASED)), start()
    assert read.reached.wait(60)
    wait_until(lambda: saved_replies() == 3)  # the plan and two reads
    command.send(how).wait(20)
    assert lab.resume("t").result["status"] == "answered"
    counts = Counter(asked(call) for call in lab.chat.calls if call.schema.endswith("Reading"))
    assert counts == {BUILT: 1, BASED: 2, PEOPLE: 1}
    assert sorted(searched(lab)) == sorted(CHAIN)


def saved_replies():
    with closing(sqlite3.connect(thread("t").checkpoints)) as database:
        query = "SELECT count(*) FROM writes WHERE channel = '__return__'"
        return database.execute(query).fetchone()[0]


def test_of_parallel_searches_only_the_one_in_flight_is_repeated(lab):
    lab.says("Plan", plan(*CHAIN))
    search, command = hang_search(lab, BASED), start()
    assert search.reached.wait(60)
    wait_until(lambda: [step["node"] for step in logged()].count("search_node") == 2)
    command.send().wait()
    before = logged()
    resumed = lab.resume("t")
    assert Counter(searched(lab)) == {BUILT: 1, BASED: 2, PEOPLE: 1}
    lines = [step["line"] for step in [*before, *resumed.steps]]
    assert [step["line"] for step in logged()] == lines


class DieAtSave:
    """Has the command kill itself as it is about to save for the n-th time."""

    def __init__(self, number):
        self.left = number

    def __call__(self):
        for name in ("aput", "aput_writes"):
            setattr(Saver, name, self._counted(getattr(Saver, name)))

    def _counted(self, save):
        def counted(*arguments):
            self.left -= 1
            if not self.left:
                os.kill(os.getpid(), signal.SIGKILL)
            return save(*arguments)

        return counted


@pytest.mark.parametrize("save", [2, 3, 4, *random.Random(5).sample(range(5, 110), 4)])
def test_a_killed_run_resumes_to_the_document_of_an_unbroken_one(lab, save):
    assert start(before=DieAtSave(save)).wait().status == -signal.SIGKILL
    resumed = lab.resume("t")
    assert len(lab.chat.calls) + len(searched(lab)) <= len(WHOLE_RUN) + len(CHAIN) + 1
    assert undated(resumed.document) == undated(lab.ask(QUESTION, fresh=True).document)


@pytest.mark.parametrize("named_by", ["flag", "environment"])
def test_files_killed_before_the_first_checkpoint_never_reach_the_web(lab, monkeypatch, named_by):
    folder = folder_of_the_chain()
    with monkeypatch.context() as first_shell:
        if named_by == "environment":
            first_shell.setenv("RESEARCH_DOCS", str(folder))
        start(sources=["--docs", folder] if named_by == "flag" else [], before=DieAtSave(1)).wait()
    assert not logged()
    assert lab.resume("t").result["short_answer"] == "48,210"
    assert lab.ask(follow_up(lab), "t").result["short_answer"] == "1931"
    assert not lab.search.received


@pytest.mark.parametrize(("limit", "low"), [("max_searches", 1), ("max_model_calls", 3)])
def test_a_spent_limit_is_resumed(lab, limit, low):
    assert lab.ask(QUESTION, "t", fresh=True, **{limit: low}).result["stop_reason"] == limit
    resumed = run("resume", "t", f"--{limit.replace('_', '-')}", 20, "--json")
    assert (resumed.status, resumed.json["status"]) == (0, "answered")
    assert [schema for schema in lab.schemas if schema not in ("Draft", "ClaimCheck")] == WHOLE_RUN
    assert searched(lab) == CHAIN


def test_a_model_outage_costs_no_search(lab, monkeypatch):
    monkeypatch.setenv("RESEARCH_RETRY_SECONDS", "0.1")
    lab.chat.reply = lambda call: error(503) if reads(BASED)(call) else lab.reply(call)
    assert lab.ask(QUESTION, "t", fresh=True).result["stop_reason"] == "fault"
    lab.chat.reply = lab.reply
    lab.chat.calls.clear()
    assert lab.resume("t").result["short_answer"] == "48,210"
    assert ([asked(call) for call in lab.chat.calls], searched(lab)) == ([BASED, PEOPLE], CHAIN)


def test_a_search_outage_is_no_miss_and_is_tried_again(lab, monkeypatch):
    monkeypatch.setenv("RESEARCH_RETRY_SECONDS", "0.1")
    lab.search.results = lambda query: Response("", 503) if query == BASED else lab.results(query)
    stopped = lab.ask(QUESTION, "t", fresh=True)
    assert (stopped.result["stop_reason"], stopped.document["unhelpful_searches"]) == ("fault", [])
    lab.search.results = lab.results
    assert lab.resume("t").result["short_answer"] == "48,210"
    assert [schema for schema in lab.schemas if schema not in ("Draft", "ClaimCheck")] == WHOLE_RUN
    assert lab.search.queries == CHAIN


def test_resuming_a_finished_thread_spends_nothing(lab):
    finished = lab.ask(QUESTION, "t")
    again = lab.resume("t")
    assert (again.result, again.steps, lab.schemas) == (finished.result, [], WHOLE_RUN)


def test_a_refused_call_leaves_a_killed_thread_as_it_was(lab):
    search, command = hang_search(lab, BASED), start()
    assert search.reached.wait(60)
    command.send().wait()
    before = logged()
    assert run("reject", "t", "F9").status == 2
    assert run("resume", "t", "--feedback", "Use Ely.").status == 2
    assert logged() == before
    assert lab.resume("t").document["requests"] == [QUESTION]
    assert lab.schemas == WHOLE_RUN


def test_one_process_drives_a_thread_at_a_time(lab):
    search, command = hang_search(lab, BASED), start()
    assert search.reached.wait(60)
    others = Command("resume", "t"), Command("ask", OPENED, "--thread", "t"), Command("delete", "t")
    for other in others:
        assert (other.wait().status, "another process" in other.err) == (1, True)
    assert run("threads", "--json").json[0]["status"] == "running"
    assert "still running" in run("show", "t").out
    search.released.set()
    assert command.wait().json["short_answer"] == "48,210"
    assert lab.schemas == WHOLE_RUN


def test_many_processes_share_a_new_home(lab):
    commands = [Command("ask", QUESTION, "--json") for _ in range(5)]
    assert [command.wait().json["short_answer"] for command in commands] == ["48,210"] * 5
    assert [row["status"] for row in run("threads", "--json").json] == ["answered"] * 5


def test_a_kill_after_feedback_approves_nothing_unseen(lab):
    lab.says("Plan", plan(BUILT, reply="Q1"), plan(OPENED, reply="Q1"))
    lab.ask(QUESTION, "t", review=True)
    replanning = hang_model(lab, lambda call: True)
    command = Command("resume", "t", "--feedback", "I meant its opening.")
    assert replanning.reached.wait(60)
    command.send().wait()
    assert lab.resume("t").result["review"]["plan"] == [f"Q1 {OPENED}"]
    assert lab.resume("t", "yes").result["short_answer"] == "1931"
