"""Tokens, dollars, seconds and parallel calls."""

import asyncio
import threading
import time

import pytest

from research_core.errors import ContextOverflow, LimitReached
from research_core.limits import Allowance
from research_services.environment import Environment
from research_services.models.prices import Tariff, Tokens
from tests.fakes.chat import FakeChat, completion, in_turn, rate_limit
from tests.services.asking import FACT, GOOD, Ask, Read, chat_model, serving

pytestmark = pytest.mark.anyio
ENDLESS = '{"answer": "' + "and so on " * 10_000


@pytest.mark.parametrize(
    ("request_", "per_million"), [(Ask(), (2, 0.1, 2.5, 10)), (Read(), (0.1, 0.01, 0.125, 0.5))]
)
async def test_the_default_models_are_priced_with_their_caches(request_, per_million):
    reply = completion(GOOD, usage=(1_500, 90), cached_tokens=1_000, cache_write_tokens=300)
    allowance = Allowance()
    async with serving(in_turn(reply)) as (model, _):
        await model.reply(request_, allowance)
    dollars = sum(n * price for n, price in zip((200, 1_000, 300, 90), per_million, strict=True))
    assert allowance.spent["cost_usd"] == pytest.approx(dollars / 1e6)
    assert (allowance.spent["input_tokens"], allowance.spent["output_tokens"]) == (1_500, 90)


@pytest.mark.parametrize(
    ("variables", "cost"),
    [
        ({}, None),
        ({"RESEARCH_PRICE_INPUT": "3", "RESEARCH_PRICE_OUTPUT": "20"}, 0.005),
        ({"RESEARCH_PRICE_INPUT": "0", "RESEARCH_PRICE_OUTPUT": "0"}, 0),
    ],
)
async def test_a_local_models_price_is_unknown_until_set(variables, cost):
    allowance = Allowance(cost_usd=1)
    local = {"model": "gpt-oss-20b"}
    async with serving(in_turn(GOOD), local, (1_000, 100), **variables) as (model, _):
        await model.reply(Ask(), allowance)
    assert allowance.spent["cost_usd"] == cost


def test_a_known_host_prices_its_own_models():
    tariff = Tariff("deepseek-chat", "https://api.deepseek.com/v1", Environment({}))
    assert tariff.cost(Tokens(1_000, 100)) > 0


@pytest.mark.parametrize("usage", [None, (0, 0)])
async def test_missing_usage_is_estimated(usage):
    allowance = Allowance()
    async with serving(in_turn(completion(GOOD, usage=usage))) as (model, _):
        await model.reply(Ask(question="word " * 500), allowance)
    assert 500 < allowance.spent["input_tokens"] < 800
    assert 5 < allowance.spent["output_tokens"] < 40
    assert allowance.spent["cost_usd"] > 0


async def test_a_local_server_gets_the_cap_under_both_names():
    async with serving(in_turn(GOOD), {"model": "llama3"}) as (model, server):
        await model.reply(Ask(), Allowance(tokens=900))
    body = server.calls[0].body
    assert 600 < body["max_tokens"] == body["max_completion_tokens"] < 900


@pytest.mark.parametrize(
    ("limit", "allowance"),
    [
        ("max_tokens", {"tokens": 150}),
        ("max_cost", {"cost_usd": 0.0005}),
        ("max_model_calls", {"model_calls": 0}),
        ("max_seconds", {"deadline": 0}),
    ],
)
async def test_nothing_is_sent_that_cannot_be_afforded(limit, allowance):
    async with serving(in_turn(GOOD)) as (model, server):
        with pytest.raises(LimitReached) as raised:
            await model.reply(Ask(), Allowance(**allowance))
    assert raised.value.limit == limit and server.received == []


@pytest.mark.parametrize(
    ("limit", "allowance"), [("max_tokens", {"tokens": 700}), ("max_cost", {"cost_usd": 0.01})]
)
async def test_a_reply_that_runs_into_a_limit_stops_within_it(limit, allowance):
    allowance = Allowance(**allowance)
    async with serving(in_turn(ENDLESS)) as (model, server):
        with pytest.raises(LimitReached) as raised:
            await model.reply(Ask(), allowance)
    assert raised.value.limit == limit and len(server.calls) == 1
    assert allowance.tokens >= 0 and allowance.cost_usd >= 0
    assert allowance.spent["output_tokens"] == server.calls[0].cap


async def test_a_repair_needs_its_own_allowance():
    async with serving(in_turn("prose")) as (model, server):
        with pytest.raises(LimitReached, match="max-model-calls"):
            await model.reply(Ask(), Allowance(model_calls=1))
    assert len(server.calls) == 1


async def test_two_thousand_tokens_buy_two_replies_of_nine_hundred():
    allowance = Allowance(tokens=2_000)
    async with serving(in_turn(GOOD), usage=(800, 100)) as (model, _):
        for _ in range(2):
            await model.reply(Ask(), allowance)
        with pytest.raises(LimitReached, match="max-tokens"):
            await model.reply(Ask(), allowance)
    assert allowance.tokens == 200


async def test_prompt_and_reply_fit_a_window_that_the_user_set():
    async with serving(in_turn(GOOD, ENDLESS), {"context_tokens": 2_000}) as (model, server):
        await model.reply(Ask(question="word " * 1_000), Allowance())
        assert 500 < server.calls[0].cap < 1_000
        for words in (1_000, 2_000):  # the reply runs into the window; the prompt fills it
            with pytest.raises(ContextOverflow):
                await model.reply(Ask(question="word " * words), Allowance())
    assert len(server.calls) == 2


async def test_a_reply_that_fills_a_roomy_window_is_told_to_be_briefer():
    async with serving(in_turn(ENDLESS, GOOD), {"context_tokens": 2_000}) as (model, server):
        await model.reply(Ask(), Allowance())
    assert "be briefer" in server.calls[1].prompt


@pytest.mark.parametrize("waiting_for", ["a reply", "a retry"])
async def test_the_deadline_ends_any_wait(waiting_for):
    def slow(call):
        if waiting_for == "a reply":
            server.closing.wait()
        return rate_limit(retry_after=60)

    async with serving(slow, RESEARCH_RETRY_SECONDS="90") as (model, server):
        with pytest.raises(LimitReached, match="max-seconds"):
            await model.reply(Ask(), Allowance(deadline=time.time() + 0.2))


async def test_models_on_one_server_share_a_cap_on_parallel_calls():
    three_at_once, active, peaks = threading.Barrier(3, timeout=20), [], []

    def counting(call):
        active.append(call)
        three_at_once.wait()
        server.closing.wait(0.02)  # time for a fourth to arrive, if it could
        peaks.append(len(active))
        active.pop()
        return GOOD

    with FakeChat(counting) as server:
        async with (
            chat_model(server.base_url, RESEARCH_MODEL_CONCURRENCY="3") as one,
            chat_model(server.base_url, RESEARCH_MODEL_CONCURRENCY="3") as other,
        ):
            calls = [model.reply(Ask(), Allowance()) for model in (one, other) * 6]
            assert await asyncio.gather(*calls) == [FACT] * 12
    assert max(peaks) == 3


async def test_a_cancelled_call_gives_its_slot_back():
    arrived = threading.Event()

    def first_hangs(call):
        if not arrived.is_set():
            arrived.set()
            server.closing.wait()
        return GOOD

    async with serving(first_hangs, RESEARCH_MODEL_CONCURRENCY="1") as (model, server):
        hanging = asyncio.create_task(model.reply(Ask(), Allowance()))
        await asyncio.to_thread(arrived.wait, 20)
        queued = asyncio.create_task(model.reply(Ask(), Allowance(deadline=time.time() + 20)))
        hanging.cancel()
        assert await queued == FACT
    assert hanging.cancelled()
