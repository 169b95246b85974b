"""`research mcp` in a process of its own, with the SDK's client."""

import os
import sys
import threading
from pathlib import Path

import pytest

from research_app.cli import research
from research_core.errors import WrongCall
from tests.fakes.chat import bad_key
from tests.lab import plan

mcp = pytest.importorskip("mcp")

QUESTION = "When did Vell Bridge open?"


def client(*flags, **options):
    arguments = ["-m", "research_app", "mcp", *flags]
    server = mcp.StdioServerParameters(command=sys.executable, args=arguments, env={**os.environ})
    return mcp.Client(server, **options)


@pytest.mark.anyio
@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_client_gets_progress_and_a_compact_answer(lab, mode):
    lab.knows(QUESTION, "Vell Bridge opened in 1931.", "1931")
    lab.says("Plan", plan(QUESTION, reply="Q1"))
    steps = []

    async def on_progress(progress, total, message):
        steps.append(message)

    async with client(mode=mode) as session:
        (tool,) = (await session.list_tools()).tools
        reply = await session.call_tool(
            "research", {"question": QUESTION}, progress_callback=on_progress
        )
        answer = reply.structured_content
        follow_up = {"question": "And when was that?", "thread": answer["thread"]}
        again = await session.call_tool("research", follow_up)
        lab.says("Plan", bad_key())
        refused = await session.call_tool("research", {"question": "Who built it?"})
    assert set(tool.input_schema["properties"]) == {"question", "thread"}
    assert set(tool.output_schema["properties"]) == set(answer)
    assert answer["short_answer"] == "1931" and "1931" in reply.content[0].text
    assert [source["address"] for source in answer["sources"]] == [lab.pages[QUESTION][0]["url"]]
    assert any(step.startswith("Searched") for step in steps)
    assert again.structured_content["thread"] == answer["thread"]
    assert refused.is_error and "OPENAI_API_KEY" in refused.content[0].text


@pytest.mark.anyio
async def test_a_client_names_no_folder_or_foreign_thread_and_raises_no_limit(lab, tmp_path):
    for name, year in (("offered", 1931), ("private", 1888)):
        (tmp_path / f"{name}.md").write_text(f"Vell Bridge opened in {year}.")
    private = str(Path.cwd() / "private.md")
    lab.says("Plan", plan(QUESTION, "Who built Vell Bridge?"))
    lab.knows(QUESTION, "", "1931", "1888")
    async with client("--docs", "offered.md", "--max-searches", "1") as session:
        more = {"question": QUESTION, "docs": [private], "max_searches": 9}
        answer = (await session.call_tool("research", more)).structured_content
        foreign = await session.call_tool("research", {"question": QUESTION, "thread": "mine"})
        empty = await session.call_tool("research", {"question": " "})
    assert answer["stop_reason"] == "max_searches"
    assert "1931" in answer["answer"] and "1888" not in answer["answer"]
    assert foreign.is_error and "did not start that thread" in foreign.content[0].text
    assert empty.is_error and "question is empty" in empty.content[0].text


def test_without_the_extra_one_sentence_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    with pytest.raises(WrongCall, match=r"research-graph\[mcp\]"):
        research.main(["mcp"], standalone_mode=False)


@pytest.mark.anyio
async def test_a_long_run_returns_in_time_and_is_picked_up_by_its_thread(lab):
    released = threading.Event()
    lab.knows(QUESTION, "Vell Bridge opened in 1931.", "1931")
    lab.says("Plan", lambda _: released.wait(60) and plan(QUESTION, reply="Q1"))
    async with client("--wait", "0.3") as session:
        first = await session.call_tool("research", {"question": QUESTION})
        again = {"thread": first.structured_content["thread"]}
        other = await session.call_tool("research", again | {"question": "Who built it?"})
        repeated = await session.call_tool("research", again | {"question": QUESTION})
        released.set()
        for _ in range(200):
            answer = (await session.call_tool("research", again)).structured_content
            if answer["status"] != "running":
                break
    assert not first.is_error and again["thread"] in first.content[0].text
    assert first.structured_content["status"] == repeated.structured_content["status"] == "running"
    assert other.is_error and "still running" in other.content[0].text
    assert answer["short_answer"] == "1931" and lab.schemas == ["Plan", "Reading"]
