"""Each failure is one sentence that says what to do, and `--json` still prints one object."""

import json

import pytest

from tests.fakes.chat import error
from tests.fakes.loopback import Response
from tests.lab import plan, research
from tests.processes import run

NOBODY_LISTENS = "http://127.0.0.1:9"


def fails(*arguments, status, advice):
    done = research(*arguments, "--json")
    result = json.loads(done.stdout)
    assert (done.returncode, result["status"]) == (status, "failed")
    (sentence,) = result["faults"]
    assert advice in sentence
    assert "\n" not in sentence and ". " not in sentence
    assert done.stderr.splitlines().count(sentence) == 1
    assert "Traceback" not in done.stderr
    assert "sk-lab" not in done.stdout + done.stderr
    return result


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["ask", "Why?", "--docs", "missing"], "check the path"),
        (["ask", " "], "write what you want"),
        (["ask"], "write what you want"),
        (["ask", "Why?", "--max-cost", "-1"], "Change --max-cost"),
        (["ask", "Why?", "--search", "nowhere"], "perplexity"),
        (["ask", "Why?", "--thread", "../up"], "use up to 60 letters"),
        (["ask", "Why?", "--out", "answer.exe"], ".md"),
        (["resume", "missing"], "`research threads`"),
        (["resume", "any", "--approve", "--feedback", "No."], "Give either"),
    ],
)
def test_a_wrong_call(arguments, advice):
    fails(*arguments, status=2, advice=advice)


def test_a_wrong_model_key(lab):
    lab.says("Plan", error(401, "Incorrect API key provided: sk-lab-0123456789."))
    result = fails(
        "ask",
        "Why?",
        "--thread",
        "keyless",
        "--search",
        "perplexity",
        status=1,
        advice="OPENAI_API_KEY",
    )
    assert (result["thread"], result["question"]) == ("keyless", "Why?")


def test_a_wrong_search_key(lab):
    lab.says("Plan", plan("Why?"))
    lab.pages["Why?"] = Response({"error": "Invalid key"}, 401)
    fails("ask", "Why?", status=1, advice="PERPLEXITY_API_KEY")


def test_an_unreachable_model(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", NOBODY_LISTENS)
    fails("ask", "Why?", status=1, advice="OPENAI_BASE_URL")


def test_an_unreachable_search():
    fails("ask", "Why is the sky blue?", status=1, advice="WIKIPEDIA_BASE_URL")


def test_a_report_that_cannot_be_written_still_leaves_one_object(lab, tmp_path):
    lab.knows("Who wrote Dune?", "Frank Herbert wrote Dune.", "Frank Herbert")

    def take_the_reports_place(_):
        (tmp_path / "answer.md").mkdir()
        return plan("Who wrote Dune?", reply="Q1")

    lab.says("Plan", take_the_reports_place)
    result, status = lab.command("ask", "Who wrote Dune?", "--out", "answer.md")
    assert (status, result["status"]) == (1, "answered")


def test_the_variable_for_json_holds_for_every_command(tmp_path):
    (tmp_path / ".env").write_text("RESEARCH_JSON=true\n")
    assert run("calc", "2 + 3").json["short_answer"] == "5"
    assert run("doctor").json["checks"]
    assert run("threads").json == []
    assert run("calc", "--no-such-flag").json["stop_reason"] == "wrong_call"
