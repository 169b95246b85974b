"""Where servers differ from one another, by their own docs."""

import json

import pytest

from research_core.errors import BadReply, ContextOverflow, ServiceError, WrongCall
from research_core.limits import Allowance
from research_core.settings import Settings
from research_services.environment import Environment
from research_services.models.chat import ChatModel
from tests.fakes import claude
from tests.fakes.chat import completion, error, in_turn
from tests.services.asking import FACT, GOOD, Ask, Read, chat_model, serving

pytestmark = pytest.mark.anyio


class Long(Ask):
    instructions = "Answer from the sentences. " * 400


async def test_thinking_that_shows_only_in_the_total_is_charged():
    thought = completion(GOOD, usage=(1_000, 50))
    thought.body["usage"]["total_tokens"] = 9_050
    allowance = Allowance()
    async with serving(in_turn(thought), {"model": "gemini-3.8-flash"}) as (model, _):
        await model.reply(Ask(), allowance)
    assert allowance.spent["output_tokens"] == 8_050
    assert allowance.spent["cost_usd"] == pytest.approx(0.0015 + 8_050 * 7.5e-6)


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "max_tokens=16000 cannot be greater than max_model_len=max_total_tokens=8192."),
        error(402, "You requested up to 16000 tokens, but can only afford 4000.", code=402),
    ],
)
async def test_a_cap_that_the_server_or_the_credit_cannot_take_is_lowered(refusal):
    def reply(call):
        return refusal if call.cap > 4_000 else GOOD

    async with serving(reply, {"model": "local"}) as (model, _):
        assert await model.reply(Ask(), Allowance()) == FACT


async def test_credit_for_no_useful_reply_is_no_credit():
    async with serving(in_turn(error(402, "You can only afford 12."))) as (model, _):
        with pytest.raises(ServiceError, match="no credit"):
            await model.reply(Ask(), Allowance())


async def test_a_temperature_is_left_out_for_a_model_that_refuses_it():
    async with serving(in_turn(GOOD), RESEARCH_TEMPERATURE="0") as (model, server):
        for _ in range(2):
            assert await model.reply(Ask(), Allowance()) == FACT
    assert len(server.refused) == 1


def takes_effort(*levels):
    refusal = error(400, "Unsupported value: 'reasoning_effort' does not support this.")
    return lambda call: GOOD if call.body.get("reasoning_effort") in levels else refusal


@pytest.mark.parametrize(
    ("name", "takes", "tried"),
    [
        ("gpt-6-luna", "low", ["none", "low", "low"]),
        ("gemini-2.0-flash", None, ["minimal", "low", None, None]),
        ("qwen3:8b", None, [None, None]),
    ],
)
async def test_reading_takes_the_least_effort_that_the_server_allows(name, takes, tried):
    async with serving(takes_effort(takes), {"model": name}) as (model, server):
        for _ in range(2):
            assert await model.reply(Read(), Allowance()) == FACT
    assert [call.body.get("reasoning_effort") for call in server.calls] == tried


async def test_an_effort_that_the_user_chose_is_never_dropped():
    async with serving(takes_effort("low"), {"reasoning_effort": "none"}) as (model, _):
        with pytest.raises(ServiceError, match="does not take --reasoning-effort none"):
            await model.reply(Ask(), Allowance())


async def test_only_what_calls_share_is_written_to_the_cache():
    async with serving(in_turn(GOOD)) as (model, server):
        await model.reply(Ask(question="word " * 3_000), Allowance())
        await model.reply(Long(), Allowance())
    short, long = server.calls
    assert all(call.body["prompt_cache_options"] == {"mode": "explicit"} for call in server.calls)
    assert "breakpoint" not in json.dumps(short.body)
    system, user = long.body["messages"]
    assert system["content"][0]["prompt_cache_breakpoint"] == {"mode": "explicit"}
    assert isinstance(user["content"], str)


async def test_a_gateway_that_knows_no_cache_options_is_asked_without():
    def reply(call):
        unknown = "prompt_cache" in json.dumps(call.body)
        return error(400, "Unknown parameter: 'prompt_cache_options'.") if unknown else GOOD

    async with serving(reply) as (model, _):
        assert await model.reply(Long(), Allowance()) == FACT


async def ask_claude(request, allowance, *replies):
    with claude.FakeClaude(in_turn(*replies)) as server:
        async with chat_model("", {"model": "claude-sonnet-5-6"}, **server.environment) as model:
            return await model.reply(request, allowance), server.calls


async def test_claudes_cached_tokens_are_priced():
    cache = {"cache_read_input_tokens": 10_000, "cache_creation_input_tokens": 2_000}
    allowance = Allowance()
    _, (call,) = await ask_claude(Long(), allowance, claude.message(json.dumps(GOOD), **cache))
    assert call.body["system"][0]["cache_control"] == {"type": "ephemeral"}
    assert allowance.spent["input_tokens"] == 13_000
    assert 0.002 + 0.001 + 0.005 < allowance.spent["cost_usd"] <= 0.002 + 0.001 + 0.005 + 0.002


@pytest.mark.parametrize(
    "first",
    [
        claude.message('{"answer": "19', "max_tokens"),
        claude.error(529, "overloaded_error", "Overloaded"),
        claude.error(400, "invalid_request_error", "output_config.format: not for this model"),
    ],
)
async def test_claude_is_asked_again_where_that_can_help(first):
    reply, calls = await ask_claude(Ask(), Allowance(), first, GOOD)
    assert (reply, len(calls)) == (FACT, 2)


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        (claude.message("", "refusal"), BadReply),
        (claude.error(400, "invalid_request_error", "prompt is too long"), ContextOverflow),
    ],
)
async def test_claudes_refusals_and_overflows_are_known(reply, fault):
    with pytest.raises(fault):
        await ask_claude(Ask(), Allowance(), reply)


@pytest.mark.parametrize(("name", "key"), [("claude-x", "ANTHROPIC"), ("gemini-x", "GEMINI")])
def test_a_model_without_its_key_says_which_to_set(name, key):
    with pytest.raises(WrongCall, match=f"Set {key}_API_KEY"):
        ChatModel(Settings(model=name), Environment({"OPENAI_API_KEY": "sk-other"}))
