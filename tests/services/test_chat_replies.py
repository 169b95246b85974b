"""What is sent to a chat server, and what is made of its replies."""

import json

import pytest

from research_core.errors import BadReply, WrongCall
from research_core.limits import Allowance
from research_core.settings import Settings
from research_services.environment import Environment
from research_services.models.chat import ChatModel
from research_services.models.providers import OPENAI
from tests.fakes.chat import FakeChat, completion, error, in_turn
from tests.fakes.loopback import Response
from tests.services.asking import FACT, GOOD, Ask, Read, serving

pytestmark = pytest.mark.anyio
JSON = json.dumps(GOOD)
DRAFT = json.dumps({"answer": "draft", "sentences": []})


async def test_the_request_is_a_plain_chat_completion_with_a_strict_schema():
    async with serving(in_turn(GOOD), OPENAI_API_KEY="sk-test-key") as (model, server):
        assert await model.reply(Ask(), Allowance()) == FACT
    [call] = server.calls
    assert (call.schema, call.system, call.prompt) == ("Fact", Ask.instructions, Ask().text())
    assert set(call.body) == {
        *("model", "messages", "stream", "response_format", "max_completion_tokens"),
        "prompt_cache_options",
    }
    assert call.headers["authorization"] == "Bearer sk-test-key"
    assert server.refused == []


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, [OPENAI.strong, OPENAI.reader]),
        ({"model": "qwen3:8b"}, ["qwen3:8b", "qwen3:8b"]),
        ({"reader_model": "small"}, [OPENAI.strong, "small"]),
        ({"model": "gpt-6-pro", "reader_model": "small"}, ["gpt-6-pro", "small"]),
    ],
)
async def test_every_role_reaches_the_one_server_without_a_key(settings, expected):
    async with serving(in_turn(GOOD), settings) as (model, server):
        await model.reply(Ask(), Allowance())
        await model.reply(Read(), Allowance())
    assert [call.model for call in server.calls] == expected


async def test_stray_variables_choose_neither_server_nor_key(monkeypatch):
    with FakeChat(in_turn(GOOD)) as other:
        for name in ("OPENAI_API_BASE", "OPENAI_BASE_URL", "OPENAI_PROXY", "LANGSMITH_GATEWAY"):
            monkeypatch.setenv(name, other.base_url)
        for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "LANGSMITH_API_KEY"):
            monkeypatch.setenv(name, "stray-key")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer stray-key")
        async with serving(in_turn(GOOD)) as (model, server):
            await model.reply(Ask(), Allowance())
    assert other.received == []
    assert "stray-key" not in str(server.calls[0].headers)


@pytest.mark.parametrize(
    "content",
    [
        f"```json\n{JSON}\n```",
        f"<think>Perhaps {DRAFT}?</think>\n```json\n{JSON}\n```",
        f"Perhaps {DRAFT}.\n</think>\n\n{JSON}",
        f'Here {{it}} is, for {{"the": "schema"}}: {JSON} Anything else? {{}}',
        f"First {DRAFT}, but on reflection {JSON}",
        f"\ufeff{JSON}",
        completion([{"type": "text", "text": JSON}]),
        completion(JSON, finish_reason=None),
        completion(JSON + " " * 50, finish_reason="length"),
    ],
)
async def test_wrapped_json_is_accepted_without_a_repair(content):
    async with serving(in_turn(content)) as (model, server):
        assert await model.reply(Ask(), Allowance()) == FACT
    assert len(server.calls) == 1


async def test_markup_inside_a_value_is_kept():
    answer = "<think>a</think> ``` {b}\nĐà Nẵng"
    async with serving(in_turn({"answer": answer, "sentences": []})) as (model, _):
        assert (await model.reply(Ask(), Allowance())).answer == answer


async def test_half_a_character_in_a_prompt_is_no_outage():
    async with serving(in_turn(GOOD)) as (model, _):
        assert await model.reply(Ask(question="caf\udce9?"), Allowance()) == FACT


UNUSABLE = {
    "prose": "SECRET: it opened in 1931.",
    "empty": "",
    "null": completion(None),
    "no choices": Response({"choices": []}),
    "broken": '{"answer": "SECRET", "sentences": [2,}',
    "wrong fields": {"SECRET": 1, "sentences": "two"},
    "cut off": completion('{"answer": "SECRET", "sentences": [2', finish_reason="length"),
    "whole part of a cut-off reply": '{"all": [' + JSON + ", {",
    "only thinking": f"<think>{JSON}",
    "too deep": '{"a":' * 5_000,
    "endless braces": completion('{"' * 200_000),
}


@pytest.mark.parametrize("bad", UNUSABLE.values(), ids=UNUSABLE)
async def test_an_unusable_reply_is_repaired_once_and_both_are_charged(bad):
    allowance = Allowance()
    async with serving(in_turn(bad, GOOD, bad)) as (model, server):
        assert await model.reply(Ask(), allowance) == FACT
        assert allowance.spent["model_calls"] == 2
        with pytest.raises(BadReply, match="twice; try another --model") as raised:
            await model.reply(Ask(), allowance)
    first, repair = server.calls[:2]
    assert '"required"' in repair.system and '"required"' not in first.system
    assert repair.prompt.startswith(first.prompt) and "unusable" in repair.prompt
    assert allowance.spent["model_calls"] == len(server.calls) == 4
    assert "SECRET" not in str(raised.value) and raised.value.__context__ is None


async def test_a_repair_says_which_field_was_wrong():
    async with serving(in_turn({"answer": "1931"}, GOOD)) as (model, server):
        await model.reply(Ask(), Allowance())
    assert "sentences: Field required" in server.calls[1].prompt


async def test_a_server_that_ignores_schemas_needs_one_repair_in_all():
    def ignoring(call):
        return GOOD if '"sentences"' in call.system else "It opened in 1931."

    async with serving(ignoring) as (model, server):
        for _ in range(3):
            assert await model.reply(Ask(), Allowance()) == FACT
    assert len(server.calls) == 4


async def test_a_cut_off_reply_does_not_make_later_prompts_dearer():
    async with serving(in_turn(UNUSABLE["cut off"], GOOD)) as (model, server):
        await model.reply(Ask(), Allowance())
        await model.reply(Ask(), Allowance())
    assert server.calls[2].system == Ask.instructions


@pytest.mark.parametrize(
    ("field", "rejection"),
    [
        ("response_format", error(400, "This response_format type is unavailable now")),
        ("response_format", error(500, "response_format type must be text or json_object")),
        ("max_tokens", error(400, "'max_tokens' is not supported. Use 'max_completion_tokens'.")),
        (
            "max_tokens",
            error(400, "Setting 'max_tokens' and 'max_completion_tokens' at once is unsupported."),
        ),
        (
            "max_completion_tokens",
            Response({"detail": [{"loc": ["body", "max_completion_tokens"], "msg": "Extra"}]}, 422),
        ),
    ],
)
async def test_a_rejected_field_is_left_out_from_then_on(field, rejection):
    def picky(call):
        return rejection if field in call.body else GOOD

    allowance = Allowance()
    async with serving(picky, {"model": "local"}) as (model, server):
        for _ in range(2):
            assert await model.reply(Ask(), allowance) == FACT
    assert len(server.calls) == 3 and allowance.spent["model_calls"] == 2
    assert server.calls[-1].cap
    assert server.calls[-1].schema or '"required"' in server.calls[-1].system


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (completion(None, refusal="I cannot help with SECRET."), "refused"),
        (completion("SECRET", finish_reason="content_filter"), "content filter"),
        (error(400, "SECRET broke the content management policy."), "content filter"),
    ],
)
async def test_refusals_and_filters_are_final(reply, words):
    allowance = Allowance()
    async with serving(in_turn(reply)) as (model, server):
        with pytest.raises(BadReply, match=words) as raised:
            await model.reply(Ask(), allowance)
    assert len(server.calls) == 1 and "SECRET" not in str(raised.value)
    assert allowance.spent["model_calls"] == (reply.status == 200)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("OPENAI_BASE_URL", ""),
        ("OPENAI_BASE_URL", "localhost:11434"),
        ("OPENAI_BASE_URL", "http://127.0.0.1:port/v1"),
        ("OPENAI_API_KEY", "sk-“pasted”"),
        ("RESEARCH_MODEL_TIMEOUT", "soon"),
        ("RESEARCH_MODEL_TIMEOUT", "nan"),
        ("RESEARCH_MODEL_CONCURRENCY", "0"),
        ("RESEARCH_PRICE_INPUT", "2"),
        ("RESEARCH_PRICE_OUTPUT", "-1"),
    ],
)
def test_a_bad_variable_is_named(name, value):
    environment = Environment({"OPENAI_BASE_URL": "http://127.0.0.1:9/v1", name: value})
    with pytest.raises(WrongCall, match=name):
        ChatModel(Settings(), environment)


async def test_no_default_model_is_being_retired():
    retiring = ("gpt-3", "gpt-4", "gpt-5", "o4-")
    assert not [name for name in (OPENAI.strong, OPENAI.reader) if name.startswith(retiring)]
