"""`research batch`, through the real graph."""

import csv
import json
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from research_app.cli import research
from research_app.commands.local import with_driver
from research_core.errors import ResearchError, WrongCall
from tests.fakes.chat import bad_key, error, no_credit
from tests.lab import plan

ARGUMENTS = ["batch", "q.txt", "--out", "out.jsonl"]


def question(number):
    return f"When did Bridge {number} open?"


def numbers_in(call):
    return [int(number) for number in re.findall(r"Bridge (\d+)", call.prompt)]


def planner(call):
    numbers = numbers_in(call)
    return plan(*map(question, numbers), reply="Q1" if len(numbers) == 1 else None)


@pytest.fixture
def bridges(lab, monkeypatch):
    monkeypatch.setenv("RESEARCH_RETRY_SECONDS", "0")
    monkeypatch.setenv("RESEARCH_FRESH", "1")
    for number in range(10, 50):
        lab.knows(question(number), f"Bridge {number} opened in 19{number}.", f"19{number}")
    lab.says("Plan", planner)
    return lab


def write(*numbers):
    Path("q.txt").write_text("\n".join(map(question, numbers)))


def batch(*flags):
    status = research.main([*ARGUMENTS, *map(str, flags)], standalone_mode=False)
    return status, [json.loads(line) for line in Path("out.jsonl").read_text().splitlines()]


def column(rows, name):
    return [row[name] for row in rows]


def test_rows_run_at_once_and_come_out_in_order(bridges):
    together = threading.Barrier(4, timeout=20)
    bridges.says("Plan", lambda call: (together.wait(), planner(call))[1])
    write(13, 12, 11, 10)
    status, rows = batch("--concurrency", 4, "--max-cost", 5)
    assert (status, column(rows, "short_answer")) == (0, ["1913", "1912", "1911", "1910"])
    alone, _ = bridges.command("resume", rows[0]["thread"])
    assert rows[0] == alone | {"state": "done"}


def test_a_table_keeps_its_columns_and_a_bad_row_sinks_no_other(bridges, capsys):
    Path("q.csv").write_text(f"id;question\nA;{question(10)}\nB;\n")
    status = research.main(["batch", "q.csv", "--out", "out.csv"], standalone_mode=False)
    with Path("out.csv").open(encoding="utf-8-sig", newline="") as file:
        good, bad = csv.DictReader(file)
    assert (good["id"], good["short_answer"], good["model_calls"]) == ("A", "1910", "2")
    assert good["sources"] == bridges.pages[question(10)][0]["url"]
    assert (status, bad["id"], bad["state"]) == (1, "B", "failed")
    printed = capsys.readouterr()
    assert not printed.out and "Line 3: The question is empty" in printed.err


def test_a_second_run_researches_only_what_is_new(bridges):
    write(10, 11)
    batch()
    Path("out.jsonl").unlink()
    write(12, 11, 10, 12)
    _, rows = batch("--max-cost", 9)
    assert column(rows, "short_answer") == ["1912", "1911", "1910", "1912"]
    assert sum(row["usage"]["model_calls"] for row in rows) == len(bridges.chat.calls) == 6
    for flags in (["--restart"], ["--model", "gpt-6-luna"]):
        assert not {*column(batch(*flags)[1], "thread")} & {*column(rows, "thread")}


def test_changed_documents_are_researched_again(capsys):
    write(10)
    Path("notes.md").write_text("Bridge 10 opened in 1910.")
    assert batch("--docs", "notes.md") == batch("--docs", Path("notes.md").absolute())
    Path("notes.md").write_text("Bridge 10 opened in 1888.")
    assert "1888" in batch("--docs", "notes.md")[1][0]["answer"]
    assert "have changed" in capsys.readouterr().err


def test_a_change_is_seen_in_files_that_lie_under_the_home_folder(bridges, monkeypatch):
    monkeypatch.setenv("RESEARCH_HOME", str(Path.cwd()))
    monkeypatch.setenv("RESEARCH_MODEL", "quotes")
    Path("papers").mkdir()
    write(10)
    for year in ("1910", "1888"):
        Path("papers/notes.md").write_text(f"Bridge 10 opened in {year}.")
        assert year in batch("--docs", "papers")[1][0]["answer"]


@pytest.mark.parametrize(
    ("flag", "total", "counted"),
    [
        ("--max-searches", 7, ["searches"]),
        ("--max-model-calls", 15, ["model_calls"]),
        ("--max-tokens", 9_000, ["input_tokens", "output_tokens"]),
        ("--max-cost", 0.05, ["cost_usd"]),
    ],
)
def test_a_limit_holds_for_the_whole_batch_over_all_its_runs(bridges, flag, total, counted):
    write(*range(10, 22))
    batch(flag, total)
    status, rows = batch(flag, total)
    assert total * 0.6 < sum(row["usage"][name] for row in rows for name in counted) <= total
    assert sum(row["usage"]["model_calls"] for row in rows) == len(bridges.chat.calls)
    assert sum(row["usage"]["searches"] for row in rows) == len(bridges.search.queries)
    done = column(rows, "state").count("done")
    assert (status, column(rows, "state")) == (1, ["done"] * done + ["pending"] * (12 - done))
    assert rows[-1]["stop_reason"] == flag[2:].replace("-", "_")
    status, rows = batch()
    assert (status, {*column(rows, "status")}, len(bridges.search.queries)) == (0, {"answered"}, 12)


def test_a_row_that_outgrows_its_share_gets_more(bridges):
    many = "Compare " + ", ".join(f"Bridge {number}" for number in range(20, 28))
    Path("q.txt").write_text("\n".join([many, *map(question, range(10, 14))]))
    status, rows = batch("--max-searches", 12)
    assert (status, {*column(rows, "status")}) == (0, {"answered"})
    assert rows[0]["usage"]["searches"] == 8


def test_time_is_a_limit_too(bridges):
    write(10, 11)
    bridges.says("Plan", lambda call: bridges.chat.closing.wait(20) and planner(call))
    _, rows = batch("--max-seconds", 0.5, "--concurrency", 1)
    assert [(row["state"], row["stop_reason"]) for row in rows] == [("pending", "max_seconds")] * 2
    bridges.says("Plan", planner)
    assert batch()[0] == 0


def test_a_failed_row_is_resumed_a_bounded_number_of_times(bridges):
    write(10)
    bridges.says("Reading", error(500))
    status, rows = batch("--retries", 1)
    assert (status, rows[0]["state"]) == (1, "failed")
    assert bridges.schemas == ["Plan", "Reading", "Reading"]
    bridges.says("Reading", error(500), bridges.usual_reply)
    assert batch()[1][0]["short_answer"] == "1910"
    assert bridges.schemas.count("Plan") == 1


@pytest.mark.parametrize("refusal", [bad_key(), no_credit()])
def test_a_bad_key_or_spent_credit_ends_the_batch(bridges, refusal, capsys):
    write(*range(10, 16))
    bridges.says("Plan", refusal)
    status, rows = batch("--concurrency", 1)
    assert (status, column(rows, "state")) == (1, ["failed"] * 3 + ["pending"] * 3)
    assert len(bridges.chat.calls) == 3 and "Stopped early" in capsys.readouterr().err
    bridges.says("Plan", planner)
    assert batch()[0] == 0


def test_a_plan_waits_for_review_and_is_picked_up_afterwards(bridges):
    write(10, 11)
    status, rows = batch("--review")
    assert (status, column(rows, "state")) == (3, ["waiting", "waiting"])
    bridges.resume(rows[0]["thread"], "yes")
    _, rows = batch("--review")
    assert column(rows, "state") == ["done", "waiting"]
    assert rows[0]["usage"]["model_calls"] == 2


def test_a_setting_that_no_row_can_use_is_one_wrong_call(bridges):
    write(10, 11)
    with pytest.raises(WrongCall, match="bing"):
        batch("--search", "bing")


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_a_stopped_batch_repeats_no_finished_call(bridges, stop):
    reached, stopped = threading.Event(), threading.Event()

    def hold_the_second_row(call):
        if 11 in numbers_in(call):
            reached.set()
            stopped.wait(60)
        return bridges.usual_reply(call)

    write(10, 11, 12)
    bridges.says("Reading", hold_the_second_row)
    command = [sys.executable, "-m", "research_app", *ARGUMENTS, "--concurrency", "1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert reached.wait(60)
            with pytest.raises(ResearchError, match="Another process"):
                batch()
            process.send_signal(stop)
            assert "Traceback" not in process.communicate(timeout=60)[1]
        finally:
            process.kill()
            stopped.set()
    assert Path("out.jsonl").exists() == (stop != signal.SIGKILL)
    status, rows = batch("--max-searches", 3)
    assert (status, column(rows, "short_answer")) == (0, ["1910", "1911", "1912"])
    assert (bridges.schemas.count("Plan"), len(bridges.search.queries)) == (3, 3)
    assert [row["usage"]["model_calls"] for row in rows] == [2, 2, 2]


def test_max_seconds_lifts_the_time_that_one_question_may_take(bridges):
    write(10)
    _, (row,) = batch("--max-seconds", 5_000)
    saved = with_driver(lambda driver: driver.state(driver.thread(row["thread"]))).values
    assert 4_000 < saved["settings"]["max_seconds"] <= 5_000


def test_a_row_that_met_a_questions_limit_goes_on_when_that_limit_is_named(bridges):
    Path("q.txt").write_text(" ".join(map(question, range(10, 42))))
    _, (row,) = batch()
    assert (row["stop_reason"], row["state"]) == ("max_searches", "done")
    assert batch()[1] == [row]
    _, (row,) = batch("--max-searches", 100)
    assert (row["stop_reason"], row["usage"]["searches"]) == ("finished", 32)
