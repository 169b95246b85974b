"""What a new user meets first: the help, the examples, and progress in a pipe."""

import re
from pathlib import Path

from research_app.cli import research
from tests.lab import research as command
from tests.processes import run


def test_the_help_lists_each_command_once_in_a_section(lab):
    out = run("--help").out
    assert sorted(re.findall(r"(?m)^  ([a-z]+)  ", out)) == sorted(research.commands)
    assert re.search(r"Research:\n  ask ", out)


def test_the_help_imports_nothing_slow(monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    imported = {line.rpartition("|")[2].strip() for line in command("--help").stderr.splitlines()}
    assert "research_app.cli" in imported
    assert not imported & {"pydantic", "langgraph", "research_core.tracing"}


def test_examples_replace_nothing(lab):
    assert run("examples").status == 0
    assert len(list(Path("examples/leases").iterdir())) == 12
    Path("examples/sales.csv").write_text("Mine.")
    again = run("examples")
    assert (again.status, Path("examples/sales.csv").read_text()) == (2, "Mine.")
    assert "name a new folder" in again.err


def test_a_pipe_gets_the_news_and_the_log_keeps_every_step(lab):
    Path("vell.txt").write_text("The Vell Bridge opened in 1931.")
    asking = ("When did the Vell Bridge open?", "--docs", "vell.txt", "--model", "quotes")
    progress = run("ask", *asking, "--thread", "t").err
    assert "Filed F1" in progress
    assert "memory_agent_executor" not in progress
    assert "memory_agent_executor" in run("log", "t").out
