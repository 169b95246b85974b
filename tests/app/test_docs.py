"""The docs' commands run, their links lead somewhere, and the README's graph is the real one."""

import re
import shlex
import shutil
from pathlib import Path

import docx
import pytest

from docs.graph import README, mermaid
from research_app.cli import research
from tests.fakes.langsmith import FakeLangSmith
from tests.lab import page, plan
from tests.processes import run

ROOT = README.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
SERVERS = {"ui", "studio", "mcp", "--server"}  # these never end, and have tests of their own


def code_of(path):
    blocks = re.findall(
        r"(?ms)^```(?:sh|console)?\n(.*?)^```$|^```\w+\n.*?^```$", path.read_text("utf-8")
    )
    return "".join(blocks)


def commands_in(path):
    lines = re.findall(r"(?m)^[ $]*(?:uv run (?:-\S+ \S+ )*)?research (.*?)&?$", code_of(path))
    return [shlex.split(line, comments=True) for line in lines]


def anchors_of(path):
    headings = re.findall(r"(?m)^#+ (.*)$", path.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.fixture
def desk(lab, monkeypatch):
    """The files and services that the examples speak of."""
    for folder in ("samples", "notes", "invoices"):
        shutil.copytree(ROOT / "samples", folder)
    meeting = docx.Document()
    meeting.add_paragraph("The repair cost 40 euros.")
    meeting.save("notes/meeting.docx")
    Path("questions.csv").write_text("question\nWhen did the Vell Bridge open?\n")
    lab.otherwise = [page("The Vell Bridge opened in 1931.")]
    lab.says("Plan", plan("When did the bridge open?"))
    monkeypatch.setenv("RESEARCH_MODEL", "quotes")
    with FakeLangSmith() as langsmith:
        yield langsmith


@pytest.mark.parametrize("path", [*filter(commands_in, PAGES)], ids=lambda path: path.name)
def test_the_commands_on_a_page_run_in_order(path, desk, monkeypatch):
    for arguments in commands_in(path):
        if "--langsmith" in arguments:
            for name, value in desk.environment.items():
                monkeypatch.setenv(name, value)
        if SERVERS.intersection(arguments):
            research.commands[arguments[0]].make_context("research", arguments[1:])
        else:
            done = run(*arguments)
            assert done.status == (3 if "--review" in arguments else 0), (arguments, done.err)


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_and_make_targets_exist(path):
    text = path.read_text("utf-8")
    prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", text)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", prose):
        linked = path.parent / (target or path.name)
        assert linked.exists(), target
        assert not anchor or anchor in anchors_of(linked), (target, anchor)
    for target in re.findall(r"(?m)(?:^|`)make ([a-z-]+)", text):
        assert f"\n{target}:" in (ROOT / "Makefile").read_text(), target


def test_the_readme_draws_the_real_graph_and_lists_every_page():
    text = README.read_text("utf-8")
    assert mermaid() in text, "Run: python -m docs.graph"
    assert [path.name for path in ROOT.glob("docs/*.md") if f"docs/{path.name}" not in text] == []
