import asyncio
import io
import json
from pathlib import Path

import httpx
import pytest
from langchain_core.messages import HumanMessage, ToolMessage
from langchain_openai import ChatOpenAI

from benchmarks.relay import Relay, replying
from benchmarks.relay.__main__ import main
from benchmarks.relay.exchange import Exchange, unanswered
from benchmarks.relay.replying import describe, file_replies
from research_core.limits import Allowance
from tests.services.asking import FACT, GOOD, Ask, chat_model

pytestmark = pytest.mark.anyio


@pytest.fixture
def relay(tmp_path):
    with Relay(tmp_path / "relay") as relay:
        yield relay


async def arrival(relay, count=1):
    for _ in range(1_000):
        if len(waiting := await asyncio.to_thread(unanswered, relay.folder)) == count:
            return waiting
        await asyncio.sleep(0.02)
    pytest.fail(f"{count} requests never arrived")


async def test_parallel_requests_are_listed_and_answered_in_one_command(relay, capsys, monkeypatch):
    questions = [f"Question {number}?" for number in range(5)]
    async with chat_model(relay.base_url) as model:
        calls = asyncio.gather(*(model.reply(Ask(question=q), Allowance()) for q in questions))
        waiting = await arrival(relay, 5)
        assert main([str(relay.folder), "--pending", "--wait", "0"]) == 0
        shown = capsys.readouterr().out
        assert shown.count(Ask.instructions) == shown.count('"required"') == 1
        assert all(f"{each.id}\n{each.prompt()}" in shown for each in waiting)

        replies = {each.id: GOOD | {"answer": each.turns[0]["content"]} for each in waiting}
        typed = "\n".join(f"{name} {json.dumps(one, indent=1)}" for name, one in replies.items())
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        assert main([str(relay.folder), "--answer", "--pending", "--wait", "0"]) == 0
        assert capsys.readouterr().out == "0 waiting\n"
        assert [reply.answer for reply in await calls] == questions


async def test_a_half_written_reply_is_awaited_and_then_serves_again(relay):
    allowance = Allowance()
    async with chat_model(relay.base_url) as model:
        call = asyncio.create_task(model.reply(Ask(), allowance))
        [exchange] = await arrival(relay)
        readable = exchange.stem.with_suffix(".request.txt").read_text()
        assert all(part in readable for part in (Ask.instructions, Ask().text(), '"sentences"'))
        exchange.reply_path.write_text(json.dumps(GOOD)[:12])
        await asyncio.wait([call], timeout=0.2)
        assert not call.done() and "cannot be used" in describe(unanswered(relay.folder))
        exchange.reply_path.write_text(json.dumps(GOOD))
        assert await call == FACT
        assert await model.reply(Ask(), Allowance(tokens=500)) == FACT
    assert allowance.spent["model_calls"] == 1 and allowance.spent["input_tokens"] > 0


def search(query: str):
    """Search the pages."""


@pytest.mark.parametrize("streaming", [False, True])
async def test_an_agent_calls_tools_and_then_answers(relay, streaming):
    calls = json.dumps([{"name": "search", "arguments": {"query": query}} for query in "ab"])
    async with httpx.AsyncClient() as client:
        agent = ChatOpenAI(
            model="any",
            base_url=relay.base_url,
            api_key="none",
            streaming=streaming,
            http_async_client=client,
        ).bind_tools([search])
        messages = [HumanMessage("When did it open?")]
        for turn, typed in enumerate([calls, calls, '"In 1931."']):
            asked = asyncio.create_task(agent.ainvoke(messages))
            [exchange] = await arrival(relay)
            assert file_replies([relay.folder], f"{exchange.id} {typed}") == []
            messages.append(reply := await asked)
            messages += [
                ToolMessage(f"page {turn}", tool_call_id=c["id"]) for c in reply.tool_calls
            ]
    assert [call["args"] for call in messages[1].tool_calls] == [{"query": "a"}, {"query": "b"}]
    assert reply.text == "In 1931." and reply.usage_metadata["output_tokens"] > 0
    shown = describe([exchange])
    assert all(part in shown for part in ("Search the pages.", "When did it open?", "page 1"))
    assert "page 0" not in shown and "page 0" in exchange.prompt()


async def test_mistyped_replies_are_named_and_the_rest_are_filed(relay):
    async with chat_model(relay.base_url) as model:
        call = asyncio.create_task(model.reply(Ask(), Allowance()))
        [exchange] = await arrival(relay)
        typed = ["hello", "0123456789 {}"]
        typed += [f"{exchange.id} {reply}" for reply in ("{", '[{"name": "x"}]', json.dumps(GOOD))]
        problems = file_replies([relay.folder], "\n".join(typed))
        assert await call == FACT
    assert len(problems) == 4 and problems[1] == "0123456789: no such request"
    [problem] = file_replies([relay.folder], f"{exchange.id} {json.dumps(GOOD | {'answer': 5})}")
    assert "$.answer" in problem and json.loads(exchange.reply_path.read_text()) == GOOD


def left_waiting(folder, *turns):
    folder.mkdir(exist_ok=True)
    roles = ["user", "assistant"] * len(turns)
    messages = [{"role": role, "content": text} for role, text in zip(roles, turns, strict=False)]
    (exchange := Exchange(folder, {"messages": messages})).save()
    return exchange


def test_repliers_share_folders_and_keep_their_own_conversations(tmp_path, capsys, monkeypatch):
    folders = [tmp_path / "a", tmp_path / "b"]
    first, second = (left_waiting(folder, f"About {folder.name}?") for folder in folders)

    def batch(replier):
        main([*map(str, folders), "--pending", "--wait", "0", "--most", "1", "--replier", replier])
        return "".join(Path(p).read_text() for p in capsys.readouterr().out.splitlines()[:-1])

    assert first.id in batch("ann") and second.id in batch("bob") and not batch("cy")
    assert file_replies(folders, f'{first.id} "Wait."\n{second.id} "Yes."') == []
    follow_up = left_waiting(folders[0], "About a?", "Wait.", "And now?")
    assert not batch("bob") and follow_up.id in batch("ann")
    monkeypatch.setattr(replying, "HOLD_SECONDS", -1)
    assert follow_up.id in batch("bob")


def test_a_batch_fits_its_reader_and_a_longer_request_is_split_whole(tmp_path):
    texts = [f"Line {number} of a long transcript.\n" * 4_000 for number in range(2)]
    waiting = [left_waiting(tmp_path, text) for text in texts]
    assert replying.take(waiting, 28_000) == waiting[:1]
    parts = [p.read_text() for p in replying.write_parts(describe(waiting), tmp_path, "ann")]
    assert "".join(parts) == describe(waiting) and max(map(len, parts)) < 90_000


def test_a_new_run_drops_abandoned_requests_and_says_when_it_has_ended(tmp_path, capsys):
    left_waiting(tmp_path, "Left by a run that was killed?")
    with Relay(tmp_path):
        assert unanswered(tmp_path) == []
    main([str(tmp_path), "--pending", "--wait", "600"])
    assert capsys.readouterr().out == "0 waiting\nThe run has ended.\n"


@pytest.mark.parametrize(
    ("headers", "status"),
    [({}, 400), ({"Origin": "http://page.example"}, 403), ({"Host": "page.example"}, 403)],
)
def test_web_pages_and_malformed_requests_are_refused(relay, headers, status):
    response = httpx.post(f"{relay.base_url}/chat/completions", json=[], headers=headers)
    assert response.status_code == status and list(relay.folder.iterdir()) == []
