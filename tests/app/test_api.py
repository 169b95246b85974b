import asyncio
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import research_app
from research_core.settings import Settings
from tests.lab import plan

QUESTION = "When did Vell Bridge open?"


@pytest.fixture
def bridge(lab):
    lab.knows(QUESTION, "Vell Bridge opened in 1931.", "1931")
    lab.says("Plan", plan(QUESTION, reply="Q1"))
    return lab


def test_the_result_is_the_json_object(bridge):
    result = research_app.ask(QUESTION, search="tavily")
    assert result["short_answer"] == "1931"
    assert bridge.command("resume", result["thread"]) == (result, 0)


@pytest.mark.anyio
async def test_it_works_where_a_loop_is_running(bridge):
    assert asyncio.get_running_loop()
    assert research_app.ask(QUESTION)["short_answer"] == "1931"
    events = [event async for event in research_app.stream(QUESTION, fresh=True)]
    assert (events[0]["type"], events[-1]["result"]["short_answer"]) == ("opened", "1931")


def test_leaving_a_stream_stops_the_run_and_resume_finishes_it(bridge):
    pages, left = bridge.pages[QUESTION], threading.Event()
    bridge.pages[QUESTION] = lambda _: left.wait(20) and pages
    run = research_app.stream(QUESTION)
    for event in run:
        if event.get("node") == "search_node":
            break
    left.set()
    assert bridge.schemas == ["Plan"]
    assert research_app.resume(run.thread)["short_answer"] == "1931"
    assert bridge.schemas == ["Plan", "Reading"]


def test_a_plan_is_approved_by_resume(bridge):
    assert (
        research_app.ask(QUESTION, thread="mine", search="perplexity", review=True)["status"]
        == "waiting"
    )
    assert research_app.resume("mine", "yes")["status"] == "answered"


@pytest.mark.parametrize("docs", ["notes", Path("notes"), [Path("notes/a.txt")], ("notes",)])
def test_paths_may_be_relative_one_or_many(docs, tmp_path):
    Path("notes").mkdir()
    Path("notes/a.txt").write_text("Vell Bridge opened in 1931.")
    (finding,) = research_app.ask(QUESTION, docs=docs)["research_document"]["findings"]
    assert finding["source"]["address"] == str(tmp_path / "notes/a.txt")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"max_costs": 1}, "no option 'max_costs'; use max_cost"),
        ({"max_cost": -1}, "max-cost"),
        ({"docs": "missing"}, "missing"),
        ({"docs": []}, "docs is empty"),
        ({"docs": ""}, "docs takes"),
        ({"thread": "../up"}, "cannot name a thread"),
    ],
)
def test_a_wrong_call_is_refused_by_name(lab, options, cause):
    with pytest.raises(research_app.WrongCall, match=cause):
        research_app.ask(QUESTION, **options)
    assert not lab.chat.calls


def test_the_options_are_the_settings():
    assert set(research_app.Options.__annotations__) == set(Settings.model_fields) - {
        "demo",
        "pace",
    }


def test_importing_is_light_and_a_half_read_stream_lets_a_script_end(bridge):
    script = f"""
import sys, research_app
assert "pydantic" not in sys.modules
events = iter(research_app.stream({QUESTION!r}))
print(next(events)["type"])
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
    assert (done.returncode, done.stdout.strip(), done.stderr) == (0, b"opened", b"")
