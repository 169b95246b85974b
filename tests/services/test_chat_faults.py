"""Errors in each server's wording: which are retried, and what the user is told."""

import pytest

from research_core.errors import ContextOverflow, Outage, RateLimited, ServiceError
from research_core.limits import Allowance
from research_services.retries import OUTAGE_ATTEMPTS
from tests.fakes.chat import (
    FakeChat,
    bad_key,
    completion,
    error,
    in_turn,
    no_credit,
    overflow,
    rate_limit,
)
from tests.fakes.loopback import Response
from tests.services.asking import FACT, GOOD, Ask, chat_model, serving

pytestmark = pytest.mark.anyio
KEY = "sk-very-secret"


@pytest.mark.parametrize(
    ("response", "advice"),
    [
        (no_credit(), "no credit"),
        (error(429, code="project_spend_limit_exceeded"), "no credit"),
        (error(429, code="organization_usage_limit_exceeded"), "no credit"),
        (error(402), "no credit"),
        (error(200, code=402), "no credit"),
        (error(400, "Your credit balance is too low."), "no credit"),
        (bad_key(KEY), "check OPENAI_API_KEY"),
        (Response("Unauthorized", 401), "check OPENAI_API_KEY"),
        (Response([{"error": {"message": "API key not valid."}}], 400), "check OPENAI_API_KEY"),
        (error(404, "The model `x` does not exist.", code="model_not_found"), "no model gpt-6"),
        (Response({"error": "model 'x' not found, try pulling it"}, 404), "no model gpt-6"),
        (error(400, "x is not a valid model ID"), "no model gpt-6"),
        (Response("404 page not found", 404), "ends in /v1"),
        (error(403, f"Key {KEY}\nis \x1b[31mbanned."), r"HTTP 403: Key \[key\] is"),
        (Response("<html>Forbidden</html>", 403), r"\(HTTP 403\)"),
        (error(400, "x" * 100_000), "HTTP 400"),
    ],
)
async def test_a_lasting_fault_is_one_sentence_and_no_retry(response, advice):
    async with serving(in_turn(response), OPENAI_API_KEY=KEY) as (model, server):
        with pytest.raises(ServiceError, match=advice) as raised:
            await model.reply(Ask(), Allowance())
    message = str(raised.value)
    assert len(server.calls) == 1 and not isinstance(raised.value, Outage)
    assert KEY not in message and message.isprintable() and len(message) < 400


@pytest.mark.parametrize(
    "response",
    [
        rate_limit(),
        error(429, "Too many tokens, please wait."),
        Response([{"error": {"code": 429, "message": "You exceeded your current quota."}}], 429),
        error(408),
        error(500),
        Response("<html>Bad gateway</html>", 502),
        error(200, "Provider returned error", code=502),
        error(200, "Rate limit exceeded"),
        Response({"error": "overloaded"}),
        completion("", finish_reason="error"),
        Response('{"choices": [{"mess'),
        Response(b"\xff\xfe\x00"),
        Response("<html>Sign in to the Wi-Fi</html>", headers={"Content-Type": "text/html"}),
        Response({}),
        Response([]),
        Response({"choices": [{"message": None}]}),
        Response("{", headers={"Content-Length": 50, "Connection": "close"}),
    ],
)
async def test_a_passing_fault_is_retried(response):
    async with serving(in_turn(response, GOOD)) as (model, server):
        assert await model.reply(Ask(), Allowance()) == FACT
    assert len(server.calls) == 2


async def test_only_one_layer_retries():
    allowance = Allowance()
    async with serving(in_turn(error(503))) as (model, server):
        with pytest.raises(Outage, match="HTTP 503"):
            await model.reply(Ask(), allowance)
    assert len(server.calls) == OUTAGE_ATTEMPTS and allowance.spent["model_calls"] == 0


async def test_a_rate_limit_is_waited_out_for_longer_than_an_outage():
    limits = [rate_limit()] * (OUTAGE_ATTEMPTS + 1)
    async with serving(in_turn(*limits, GOOD), RESEARCH_RETRY_SECONDS="5") as (model, _):
        assert await model.reply(Ask(), Allowance()) == FACT


async def test_a_wait_longer_than_our_patience_is_not_begun():
    async with serving(in_turn(rate_limit(retry_after=3600))) as (model, server):
        with pytest.raises(RateLimited) as raised:
            await model.reply(Ask(), Allowance())
    assert len(server.calls) == 1 and raised.value.retry_after == 3600


async def test_an_unreachable_server_is_named_without_its_password():
    with FakeChat(in_turn(GOOD)) as gone:
        url = gone.base_url.replace("//", "//me:hunter2@")
    async with chat_model(url) as model:
        with pytest.raises(Outage, match=r"at 127\.0\.0\.1:\d+ cannot be reached") as raised:
            await model.reply(Ask(), Allowance())
    assert "hunter2" not in str(raised.value)


async def test_a_silent_server_times_out():
    def silent(call):
        server.closing.wait()
        return GOOD

    async with serving(silent, RESEARCH_MODEL_TIMEOUT="0.05") as (model, server):
        with pytest.raises(Outage, match="raise RESEARCH_MODEL_TIMEOUT"):
            await model.reply(Ask(), Allowance())


@pytest.mark.parametrize(
    "response",
    [
        overflow(),
        error(400, "This model's maximum context length is 8192 tokens. Reduce the completion."),
        error(400, "the request exceeds the available context size, try increasing it"),
        error(500, "Context size has been exceeded."),
        error(400, "prompt is too long: 210000 tokens > 200000 maximum"),
        Response([{"error": {"message": "The input token count (9) exceeds the maximum."}}], 400),
        Response({"object": "error", "message": "Prompt is longer than max_model_len"}, 400),
        Response({"error": "Input validation error: `inputs` tokens must be <= 4096"}, 422),
        error(429, "Request too large for gpt-6 on tokens per min.", code="rate_limit_exceeded"),
        error(200, "This endpoint's maximum context length is 4096 tokens.", code=400),
        Response("<html>413</html>", 413),
    ],
)
async def test_overflow_is_known_in_any_wording(response):
    async with serving(in_turn(response)) as (model, server):
        with pytest.raises(ContextOverflow) as raised:
            await model.reply(Ask(), Allowance())
    assert not isinstance(raised.value, ServiceError)
    caps = [call.cap for call in server.calls]
    assert len(caps) == len(set(caps)) <= 3


async def test_after_an_overflow_a_smaller_room_works_with_the_full_cap():
    def narrow(call):
        too_long = error(400, "The maximum context length is passed by messages and completion.")
        return too_long if len(call.prompt) > 32_000 else GOOD

    page = "word " * 240_000
    async with serving(narrow) as (model, server):
        with pytest.raises(ContextOverflow):
            await model.reply(Ask(question=page, room=12_000), Allowance())
        assert await model.reply(Ask(question=page, room=6_000), Allowance()) == FACT
    assert server.calls[-1].cap == server.calls[0].cap


@pytest.mark.parametrize(
    "wording",
    [
        "max_tokens is too large: 16000. This model supports at most 4096 completion tokens.",
        "The maximum context length is 8192 tokens; you requested 90 + 16000 in the completion.",
    ],
)
async def test_a_cap_too_high_for_the_server_is_lowered_for_good(wording):
    def small(call):
        return error(400, wording) if call.cap > 4_096 else GOOD

    async with serving(small, {"model": "local"}) as (model, server):
        for _ in range(2):
            assert await model.reply(Ask(), Allowance()) == FACT
    assert [call.cap for call in server.calls] == [16_000, 4_000, 4_000]
