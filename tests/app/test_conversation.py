"""Follow-ups, the conversation in a terminal, and what keeps a long one small."""

import os
import pty
import select
import subprocess
import sys

import pytest

from research_core.document import agenda
from tests.app.threads_lab import (
    BUILT,
    OPENED,
    QUESTION,
    folder_of_the_chain,
    follow_up,
    knows_the_chain,
    searched,
)
from tests.lab import page, plan
from tests.processes import run


@pytest.fixture(autouse=True)
def chain(lab):
    knows_the_chain(lab)


def test_a_follow_up_builds_on_the_document(lab):
    lab.ask(QUESTION, "t")
    done = run("ask", follow_up(lab), "--thread", "t", "--json").json
    assert (done["short_answer"], done["usage"]["searches"]) == ("1931", 1)
    assert len(done["research_document"]["findings"]) == 4
    assert f"User: {QUESTION}" in lab.prompts("Plan")[1] and "48,210" in lab.prompts("Plan")[1]


def test_a_follow_up_inherits_sources_model_and_limits(lab):
    lab.ask(QUESTION, "t", search=["tavily"], model="mine", max_searches=3)
    lab.says("Plan", plan(OPENED, *(f"Who painted the {x}?" for x in ("arch", "pier", "rail"))))
    ran = lab.ask("And the rest?", "t")
    assert (ran.result["stop_reason"], ran.result["usage"]["searches"]) == ("max_searches", 3)
    assert {call.model for call in lab.chat.calls} == {"mine"}
    assert {request.path for request in lab.search.received} == {"/tavily/search"}


def test_naming_files_in_a_follow_up_turns_the_web_off(lab):
    lab.ask(QUESTION, "t")
    ran = lab.ask(follow_up(lab), "t", docs=[str(folder_of_the_chain())])
    assert (ran.result["short_answer"], OPENED in searched(lab)) == ("1931", False)


def test_a_conversation_in_a_terminal(lab):
    ours, theirs = pty.openpty()

    def say(text, expected):
        os.write(ours, text.encode())
        seen = b""
        while not (expected.encode() in seen and seen.endswith((b"? ", b": "))):
            assert select.select([ours], [], [], 60)[0], seen.decode()
            seen += os.read(ours, 65536)

    command = [
        sys.executable,
        "-m",
        "research_app",
        "ask",
        "--thread",
        "t",
        "--review",
        "--search",
        "perplexity",
    ]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        try:
            say("", "Ctrl-D")
            say(f"{QUESTION}\n", "Your reply")
            say("\n", "Answered.")
            say("/reject F9\n", "no finding F9")
            say(f"{follow_up(lab)}\n", "Your reply")
            say("yes\n", "Answered.")
            os.write(ours, b"\x04")
            assert process.wait(60) == 0
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
    result = lab.resume("t").result
    assert (result["short_answer"], len(result["research_document"]["requests"])) == ("1931", 2)


def test_old_messages_are_summarised_once_in_growing_spans(lab):
    lab.ask(QUESTION, "t")
    lab.says("Plan", plan())
    lab.says("Summary", {"summary": "The first part."}, {"summary": "The second part."})
    for letter in "abcdefghijklmn":
        lab.ask(f"Say it again, as in variant {letter}.", "t")
    spans = [
        prompt.count("User: ") + prompt.count("Assistant: ") for prompt in lab.prompts("Summary")
    ]
    assert spans == [5, 10]
    last = lab.prompts("Plan")[-1]
    assert "The first part." in last and "The second part." in last
    assert "User: Say it again, as in variant i." in last and "variant b." not in last


def test_reflection_merges_duplicates_in_a_long_document(lab, monkeypatch):
    monkeypatch.setattr(agenda, "LONG_DOCUMENT", 2)
    said = "Vell Bridge was built by Orsk Works."
    lab.knows("Which firm made Vell Bridge?", "", "Orsk Works")
    lab.pages["Which firm made Vell Bridge?"] = [page(said, url="https://other.example/vell")]
    lab.says("Plan", plan(BUILT, "Which firm made Vell Bridge?"))
    merge = [["F1", "F2"]]
    lab.says("Review", lambda call: lab.usual_reply(call) | {"merge": merge})
    ran = lab.ask(BUILT)
    assert [f["status"] for f in ran.document["findings"]] == ["superseded", "superseded", "active"]
    assert "other.example" in ran.result["answer"] and "pages.example" in ran.result["answer"]
