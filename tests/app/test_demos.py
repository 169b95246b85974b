import asyncio
import json
import re
import shutil
import subprocess
import sys
import tempfile
from datetime import date
from pathlib import Path

import pytest
from click.testing import CliRunner
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.store.memory import InMemoryStore

import phase1_agent
import phase3_agent
from research_app.cli import research
from research_app.demos import check, play
from research_services.demos import DEMO_NOTICE, case_named, cases
from research_services.demos import case as demos
from research_services.environment import Environment
from research_services.form import SettingsForm
from tests.fakes.langsmith import FakeLangSmith
from tests.lab import Ran, plan
from tests.processes import run

NAMES = [case.name for case in cases()]
GRAPHS = {"phase1": phase1_agent.graph, "phase3": phase3_agent.graph}


def played(name, environment=None, **options):
    async def events():
        return [event async for event in play(name, environment or Environment({}), **options)]

    return Ran(asyncio.run(events()))


def problems(name, ran):
    found = check(case_named(name), ran.nodes, ran.result)
    return {aspect: each for aspect, each in found.items() if each}


def command(*arguments):
    """In this process, so that it sees a patched folder of cases."""
    return CliRunner().invoke(research, ["demo", *arguments], standalone_mode=False)


@pytest.fixture(scope="module")
def plays():
    return {name: played(name) for name in NAMES}


@pytest.fixture
def copied(tmp_path, monkeypatch):
    monkeypatch.setattr(demos, "FOLDER", shutil.copytree(demos.FOLDER, tmp_path / "elsewhere"))
    return demos.FOLDER


def change(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


@pytest.mark.parametrize("name", NAMES)
def test_a_case_goes_as_its_data_file_expects(plays, name):
    assert problems(name, plays[name]) == {}
    assert "model-written" in case_named(name).recording.read_text("utf-8").splitlines()[0]


@pytest.mark.parametrize("graph", GRAPHS)
def test_together_the_cases_visit_every_node(plays, graph):
    visited = {node for case in cases() if case.graph == graph for node in plays[case.name].nodes}
    assert visited == GRAPHS[graph].nodes.keys() - {"__start__"}


def test_the_settings_offer_exactly_these_cases():
    assert SettingsForm.model_json_schema()["properties"]["demo"]["enum"] == [*sorted(NAMES), None]


def test_the_graphs_load_no_demo():
    script = "import sys, phase1_agent, phase3_agent; print(*sys.modules)"
    root = Path(phase3_agent.__file__).parent
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=root, text=True).split()
    assert "research_services.form" in loaded and "research_services.demos" not in loaded


def test_the_answer_and_every_source_are_labelled(plays):
    assert plays["calculator"].result["notice"] == DEMO_NOTICE
    for name in ("games", "cities", "growth", "leases"):
        assert DEMO_NOTICE in plays[name].result["answer"]
        sources = [found["source"] for found in plays[name].document["findings"] if found["source"]]
        assert sources and all(source["title"].endswith("(sample)") for source in sources)


@pytest.mark.parametrize(
    ("name", "file", "old", "new"),
    [
        ("games", "pages/roblox.md", "$3.6", "$3.7"),
        ("cities", "pages/san-francisco.md", "47 square", "49 square"),
        ("growth", "pages/orlando.md", "$340,000", "$341,000"),
        ("calculator", "case.toml", "72 centimetres", "73 centimetres"),
    ],
)
def test_the_check_fails_when_a_figure_is_changed(copied, name, file, old, new):
    change(copied / name / file, old, new)
    done = command(name, "--check", "--json")
    assert done.return_value == 1
    assert "has no reply to this" in json.loads(done.stdout)["problems"][name]["answer"][0]


def test_the_check_fails_on_a_change_that_no_prompt_shows(copied):
    (copied / "games/pages/aside.md").write_text("# Zebras (sample)\n\nZebras: 12.\n")
    assert list(problems("games", played("games"))) == ["samples"]


@pytest.mark.parametrize(
    ("aspect", "old", "new"),
    [
        ("route", '"conclusion_node"', '"conclusion_node", "search_node"'),
        ("route", "searches_at_once = ", "searches_at_once = 1"),
        ("document", "conflicts = 1", "conflicts = 2"),
        ("document", 'state = "partial"', 'state = "complete"'),
        ("answer", 'answer = ["27,666.67"', 'answer = ["7,666.67"'),
    ],
)
def test_the_check_fails_on_another_expectation(plays, copied, aspect, old, new):
    change(copied / "cities/case.toml", old, new)
    assert list(problems("cities", plays["cities"])) == [aspect]


def test_nothing_of_the_users_reaches_a_replay_and_nothing_is_left(
    lab, copied, monkeypatch, tmp_path
):
    class Later(date):
        @classmethod
        def today(cls):
            return cls(2099, 7, 1)

    monkeypatch.setattr("nodes.run.date", Later)
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    wild = {"DOCS": "missing", "MAX_SEARCHES": "0", "MAX_TOKENS": "many", "STEPWISE": "1"}
    wild |= {"LENGTH": "report", "REPLAY": "missing", "RECORD": "taped", "DEMO": "growth"}
    Path(".env").write_text("".join(f"RESEARCH_{name}={value}\n" for name, value in wild.items()))
    for name in ("games", "calculator"):
        assert problems(name, played(name, Environment.load())) == {}
    assert lab.chat.received == lab.search.received == []
    assert sorted(path.name for path in tmp_path.iterdir()) == [".env", "elsewhere", "scratch"]
    assert not any(scratch.iterdir())


class Studio:
    """The graph as a server runs it: settings as context, with the server's saver and store."""

    def __init__(self, graph):
        self.store = InMemoryStore()
        self.graph = GRAPHS[graph].copy({"checkpointer": InMemorySaver(), "store": self.store})

    def says(self, text, **settings):
        thread = {"configurable": {"thread_id": "one"}}
        turn = self.graph.ainvoke(
            {"messages": [("user", text)]}, thread, context=SettingsForm(**settings)
        )
        self.state = asyncio.run(turn)
        return self.state["messages"][-1].text


def test_on_a_server_any_message_plays_the_case_whatever_else_is_set(lab):
    studio = Studio("phase3")
    assert "phase1 graph" in studio.says("hello", demo="calculator")
    answer = studio.says("go", demo="games", max_searches=1, stepwise=True, search=["tavily"])
    assert DEMO_NOTICE in answer and studio.state["conclusion"]["status"] == "partial"
    assert studio.state["messages"][0].text == case_named("games").question
    for settings in ({}, {"demo": "games"}, {"demo": "cities"}):
        assert "start a new thread" in studio.says("And in 2023?", **settings)
    assert lab.chat.received == lab.search.received == studio.store.list_namespaces() == []


def test_a_demo_leaves_a_thread_with_research_as_it_was(lab):
    lab.says("Plan", plan("Who built Vell?", reply="Q1"))
    lab.knows("Who built Vell?", "Orsk built Vell.", "Orsk")
    studio = Studio("phase3")
    studio.says("Who built Vell?")
    before = studio.state["research_document"]
    assert "start a new thread" in studio.says("go", demo="games")
    assert studio.state["research_document"] == before
    assert "Orsk" in studio.says("Who was it again?")


def test_on_a_server_the_calculator_plays_its_case():
    studio = Studio("phase1")
    assert "phase3 graph" in studio.says("go", demo="games")
    assert studio.says("go", demo="calculator", max_model_calls=0) == "35 metres"
    assert DEMO_NOTICE in studio.state["messages"][-2].text
    assert studio.says("2 + 3") == "5"


def test_the_command_lists_plays_and_checks():
    assert [case["name"] for case in run("demo", "--json").json["cases"]] == NAMES
    shown = run("demo", "cities", "--json", "--out", "cities.html")
    assert (shown.status, shown.json["status"]) == (0, "partial") and DEMO_NOTICE in shown.err
    assert "replies are recorded" in Path("cities.html").read_text("utf-8")
    checked = run("demo", "--check")
    assert checked.status == 0 and re.findall(r"^(\w+): route", checked.out, re.M) == NAMES


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["chess"], "games, cities"),
        (["games", "--live"], "OPENAI_API_KEY"),
        (["games", "--pace", "-1"], "--pace"),
        (["games", "--langsmith"], "--check"),
        (["--check", "--langsmith"], "LANGSMITH_API_KEY"),
        (["--out", "all.md"], "Name a case"),
    ],
)
def test_a_wrong_call_gets_one_sentence(arguments, said):
    done = run("demo", *arguments)
    assert done.status == 2 and said in done.err and done.err.count("\n") == 1


def test_live_asks_the_model_and_searches_only_the_samples(lab):
    question = "How much did the video game Roblox earn in 2024?"
    lab.says("Plan", plan(question, reply="Q1"))
    lab.answers[question] = ["$3.6 billion"]
    ran = played("games", Environment.load(), live=True)
    assert ran.result["short_answer"] == "$3.6 billion" and DEMO_NOTICE not in ran.result["answer"]
    assert lab.schemas == ["Plan", "Reading"] and lab.search.received == []


def test_the_checks_are_traced_and_filed_in_langsmith(monkeypatch):
    monkeypatch.setattr("research_app.langsmith.runs.PATIENCE_SECONDS", 60)
    with FakeLangSmith() as collector:
        for name, value in collector.environment.items():
            monkeypatch.setenv(name, value)
        done = command("--check", "--langsmith")
    assert done.return_value == 0 and done.stderr.count("Trace: ") == len(NAMES)
    assert [example["inputs"]["case"] for example in collector.examples.values()] == NAMES
    assert len(collector.feedback) == 4 * len(NAMES)
    assert all(each["score"] == 1 for each in collector.feedback)
    calls = collector.spans(run_type="llm")
    assert calls and all(
        call["extra"]["metadata"]["usage_metadata"]["total_tokens"] for call in calls
    )
    assert all(collector.runs[call["parent_run_id"]]["name"].startswith("ask_") for call in calls)
