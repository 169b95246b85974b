import asyncio

import pytest

from research_core.errors import Outage, RateLimited, ServiceError, WrongCall
from research_services import retries as retrying
from research_services.environment import Environment
from research_services.retries import OUTAGE_ATTEMPTS, retry_after, with_retries

pytestmark = pytest.mark.anyio


@pytest.fixture
def waits(monkeypatch):
    """The seconds that would have been slept."""
    asked = []

    async def sleep(seconds):
        asked.append(seconds)

    monkeypatch.setattr(asyncio, "sleep", sleep)
    return asked


async def outcome(*errors, patience="90"):
    remaining = list(errors)

    async def attempt():
        if remaining:
            raise remaining.pop(0)
        return "served"

    return await with_retries(lambda: attempt(), Environment({"RESEARCH_RETRY_SECONDS": patience}))


async def test_a_rate_limit_is_waited_out_as_asked_and_announced(waits, monkeypatch):
    said = []
    monkeypatch.setattr(retrying, "notify", said.append)
    assert await outcome(*[RateLimited("Slow.", 10)] * 6) == "served"
    assert waits == [10] * 6
    assert said == ["Waiting 10.0 s for a rate limit to pass."] * 6


async def test_an_outage_is_tried_a_few_times_with_growing_waits(waits):
    with pytest.raises(Outage, match="Down"):
        await outcome(*[Outage("Down.")] * OUTAGE_ATTEMPTS)
    assert len(waits) == OUTAGE_ATTEMPTS - 1
    assert waits == sorted(waits)


async def test_rate_limits_do_not_use_up_an_outages_attempts(waits):
    assert await outcome(*[RateLimited("Slow.")] * 5, Outage("Down.")) == "served"


@pytest.mark.parametrize("error", [ServiceError("No credit."), RateLimited("Tomorrow.", 86_400)])
async def test_what_cannot_succeed_in_time_is_not_waited_for(waits, error):
    with pytest.raises(type(error)):
        await outcome(error)
    assert waits == []


async def test_a_rate_limit_that_never_lifts_is_given_up():
    with pytest.raises(RateLimited):
        await outcome(*[RateLimited("Slow.")] * 1_000, patience="0.05")


@pytest.mark.parametrize("patience", ["soon", "-1", "nan", "inf"])
async def test_patience_must_be_a_time(patience):
    with pytest.raises(WrongCall, match="RESEARCH_RETRY_SECONDS"):
        await outcome(patience=patience)


@pytest.mark.parametrize(
    ("value", "seconds"),
    [("1.5", 1.5), ("-3", 0), ("nan", 0), ("Thu, 01 Jan 2015 00:00:00 GMT", 0), ("soon", None)],
)
def test_retry_after_is_seconds_or_a_date(value, seconds):
    assert retry_after({"retry-after": value}) == seconds
