"""Exporting a thread and importing it into another home."""

import json
from pathlib import Path

import pytest

from research_app.transfer import export_text, read_export
from tests.app.threads_lab import (
    BASED,
    PEOPLE,
    QUESTION,
    folder_of_the_chain,
    follow_up,
    hang_model,
    knows_the_chain,
    searched,
    thread,
)
from tests.processes import Command, run

FILE = Path("thread.md")


@pytest.fixture
def move(lab, monkeypatch, tmp_path):
    """Export thread t, then be someone with an empty home."""
    knows_the_chain(lab)

    def move():
        assert run("export", "t", "--out", FILE).status == 0
        monkeypatch.setenv("RESEARCH_HOME", str(tmp_path / "elsewhere"))
        lab.search.received.clear()
        lab.chat.calls.clear()
        return FILE.read_text("utf-8")

    return move


def rewrite(change):
    """Change the saved state, and give the file a checksum that matches."""
    name, state = read_export(FILE)
    change(state)
    FILE.write_text(export_text(name, "# Edited", json.dumps(state)), "utf-8")


def test_an_import_is_shown_resumed_and_followed_up(lab, move):
    ran = lab.ask(f"{QUESTION} 橋\n---\n```", "t")
    text = move()
    assert text.startswith("---\nformat: research-graph thread\n") and "**F3** (high)" in text
    assert "sk-lab" not in text and "pplx-" not in text
    FILE.write_bytes(text.replace("\n", " \r\n").encode("utf-8-sig"))
    assert run("import", FILE).out == "t\n"
    assert run("show", "t", "--json").json == lab.resume("t").result == ran.result
    assert not lab.chat.calls
    assert lab.ask(follow_up(lab), "t").result["short_answer"] == "1931"
    assert f"User: {QUESTION}" in lab.prompts("Plan")[0] and "48,210" in lab.prompts("Plan")[0]


def test_a_killed_thread_goes_on_elsewhere_without_searching_again(lab, move):
    read = hang_model(lab, lambda call: f"Q2: {BASED}" in call.prompt and len(searched(lab)) == 2)
    command = Command("ask", QUESTION, "--thread", "t", "--search", "perplexity")
    assert read.reached.wait(60)
    command.send().wait()
    move()
    assert "research resume moved" in run("import", FILE, "--as", "moved").err
    resumed = lab.resume("moved")
    assert (resumed.result["short_answer"], resumed.document["requests"]) == ("48,210", [QUESTION])
    assert (lab.schemas, searched(lab)) == (["Reading", "Reading"], [PEOPLE])


def test_a_waiting_thread_still_waits(lab, move):
    lab.ask(QUESTION, "t", review=True)
    move()
    run("import", FILE)
    assert (lab.resume("t").result["status"], searched(lab)) == ("waiting", [])


DAMAGE = {
    "a changed figure": (lambda text: text.replace("48,210", "48,211", 1), "checksum"),
    "cut short": (lambda text: text[: len(text) // 2], "checksum"),
    "a newer format": (lambda text: text.replace("version: 2", "version: 3", 1), "newer format"),
    "broken front matter": (lambda text: text.replace("thread: t", "thread: [", 1), "front matter"),
    "another file": (lambda _: "# Notes\n", "not an exported thread"),
    "empty": (lambda _: "", "not an exported thread"),
}


def test_a_damaged_file_is_refused_by_name_and_changes_nothing(lab, move):
    lab.ask(QUESTION, "t")
    text = move()
    for kind, (damage, reason) in DAMAGE.items():
        FILE.write_text(damage(text), "utf-8")
        done = run("import", FILE)
        assert (done.status, FILE.name in done.err, reason in done.err) == (2, True, True), kind
    FILE.write_text(text, "utf-8")
    rewrite(lambda state: state["research_document"].update(findings="none"))
    assert "saved state" in run("import", FILE).err
    assert not thread("t").folder.exists()


def test_an_import_replaces_no_thread(lab, move):
    lab.ask(QUESTION, "t")
    move()
    own = lab.ask(follow_up(lab, 1), "t")
    done = run("import", FILE)
    assert (done.status, "--as" in done.err) == (2, True)
    assert lab.resume("t").result == own.result


def test_a_thread_of_files_waits_until_its_sources_are_named(lab, move):
    folder = folder_of_the_chain()
    lab.ask(QUESTION, "t", docs=[str(folder)], max_searches=1)
    move()
    run("import", FILE)
    assert run("add", "t", "Who painted it?").status == 0
    for call in (["resume", "t"], ["ask", "--thread", "t", "And the tunnel?"]):
        done = run(*call)
        assert (done.status, "--docs" in done.err) == (2, True)
    assert (
        read_export(FILE)[1]["searched_files"]
        and '"searched_files": true' in run("export", "t").out
    )
    assert not lab.chat.calls
    assert "48,210" in run("ask", "--thread", "t", "--docs", folder, "/resume").out
    assert lab.ask(follow_up(lab, 5), "t").result["short_answer"] == "1931"
    run("import", FILE, "--as", "named", "--docs", folder)
    assert lab.resume("named").result["short_answer"] == "48,210"
    assert not lab.search.received


def test_a_file_chooses_no_source_model_or_limit(lab, move):
    lab.ask(QUESTION, "t", search=["tavily"], model="dear")
    move()
    chosen = {"docs": [str(folder_of_the_chain())], "search": ["tavily"], "model": "dear"}
    rewrite(lambda state: state["settings"].update(chosen, max_searches=0))
    run("import", FILE)
    source = lab.ask(follow_up(lab), "t").document["findings"][-1]["source"]
    assert source["origin"] == "perplexity"
    assert "dear" not in {call.model for call in lab.chat.calls}


def test_an_import_and_its_forks_add_nothing_to_the_library(lab, move):
    lab.ask(QUESTION, "t", max_searches=2)
    move()
    run("import", FILE)
    run("library", "forget", "--all")
    assert lab.resume("t", max_searches=5).result["short_answer"] == "48,210"
    run("fork", "t", 1, "--as", "copy")
    assert lab.resume("copy").result["short_answer"] == "48,210"
    assert run("library", "list", "--json").json == []
    run("delete", "t")
    lab.ask(QUESTION, "t")
    assert len(run("library", "list", "--json").json) == 3
