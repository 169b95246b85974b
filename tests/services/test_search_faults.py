"""What can succeed is tried again; what cannot gets one sentence."""

import asyncio
import threading
import traceback

import pytest

from research_core.errors import Outage, RateLimited, ServiceError
from research_services.retries import OUTAGE_ATTEMPTS
from research_services.sources.web import wikipedia
from research_services.sources.web.endpoint import MAX_RESPONSE_BYTES
from tests.conftest import NOBODY_LISTENS
from tests.fakes.loopback import Response
from tests.fakes.search import KEYS, FakeSearch
from tests.services.searching import SERVICES, VELL, in_turn, search, sources

pytestmark = pytest.mark.anyio

PASSING = [
    *(Response("Busy", status) for status in (408, 409, 429, 500, 503)),
    Response("<html>Are you a robot?</html>", 202),
    Response("<html>Sign in to the Wi-Fi</html>"),
    Response('{"results": [{"ti'),
    Response("[" * 100_000),
    Response(b"\xff\xfe\xfa"),
    Response("not gzip", headers={"Content-Encoding": "gzip"}),
    Response("{", headers={"Content-Length": 99, "Connection": "close"}),
    Response([]),
    Response({"results": None}),
    Response({"status": "failed"}),
]


@pytest.mark.parametrize("name", SERVICES)
async def test_a_passing_fault_is_tried_again(name):
    with FakeSearch(None) as fake:
        async with sources(fake, name, fresh=True) as opened:
            for fault in PASSING:
                fake.results = in_turn(fault, [VELL])
                assert len((await opened.search("Vell Bridge")).pages) == 1, fault


@pytest.mark.parametrize("name", SERVICES)
async def test_a_throttling_page_is_an_outage_not_a_miss(name):
    with FakeSearch(in_turn(Response("<html></html>", 202))) as fake, pytest.raises(Outage):
        await search(fake, name)
    assert len(fake.received) == OUTAGE_ATTEMPTS


@pytest.mark.parametrize(
    ("name", "status", "variable"),
    [
        *(("perplexity", status, "PERPLEXITY_API_KEY") for status in (401, 402, 403)),
        *(("tavily", status, "TAVILY_API_KEY") for status in (401, 432, 433)),
        *(("perplexity", status, "PERPLEXITY_BASE_URL") for status in (400, 404, 422)),
        ("wikipedia", 403, "WIKIPEDIA_CONTACT"),
    ],
)
async def test_a_lasting_fault_is_not_tried_again_and_shows_no_key(name, status, variable):
    echo = f"Bad\x1b[2J\nkey {KEYS['PERPLEXITY_API_KEY']} {KEYS['TAVILY_API_KEY']}."
    body = {"detail": {"error": echo}} if name == "tavily" else {"error": {"message": echo}}
    with FakeSearch(in_turn(Response(body, status))) as fake, pytest.raises(ServiceError) as caught:
        await search(fake, name)
    message = str(caught.value)
    assert len(fake.received) == 1
    assert message.startswith(name.title())
    assert variable in message
    assert '"Bad key [key] [key]"' in message
    assert "fake-key" not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize(
    "reply",
    [
        Response("Slow down", 429, {"Retry-After": "900"}),
        Response("Slow down", 429, {"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}),
        Response({"error": {"message": "Limit reached.", "retry_after_seconds": 900}}, 429),
    ],
)
async def test_a_long_rate_limit_is_reported_at_once(reply):
    with FakeSearch(in_turn(reply)) as fake, pytest.raises(RateLimited, match="set TAVILY_API_KEY"):
        await search(fake, "tavily", variables={"TAVILY_API_KEY": ""})
    assert len(fake.received) == 1


async def test_wikipedias_errors_inside_a_200_are_seen(monkeypatch):
    monkeypatch.setattr(wikipedia, "SHORTEST_WAIT", 0)
    codes = ("maxlag", "cirrussearch-too-busy-error", "badvalue")
    errors = [Response({"error": {"code": code, "info": "..."}}) for code in codes]
    with FakeSearch(in_turn(*errors)) as fake, pytest.raises(ServiceError, match="badvalue"):
        await search(fake, "wikipedia")
    assert len(fake.received) == 3


async def test_an_unreachable_service_names_its_variable():
    with FakeSearch(None) as fake, pytest.raises(Outage, match="connection and TAVILY_BASE_URL"):
        await search(fake, "tavily", variables={"TAVILY_BASE_URL": NOBODY_LISTENS})


async def test_a_silent_service_times_out():
    with (
        FakeSearch(lambda query: fake.closing.wait() and []) as fake,
        pytest.raises(Outage, match="RESEARCH_SEARCH_TIMEOUT"),
    ):
        await search(fake, "perplexity", variables={"RESEARCH_SEARCH_TIMEOUT": "0.03"})


async def test_a_redirect_takes_no_key_elsewhere():
    with FakeSearch(in_turn([VELL])) as elsewhere:
        moved = Response("", 307, {"Location": f"{elsewhere.url}/search"})
        with FakeSearch(in_turn(moved)) as fake, pytest.raises(ServiceError, match="BASE_URL"):
            await search(fake, "perplexity")
    assert elsewhere.received == []


async def test_an_oversized_response_is_refused_once():
    huge = Response(b" " * (MAX_RESPONSE_BYTES + 1))
    with FakeSearch(in_turn(huge)) as fake, pytest.raises(ServiceError, match="20 MB"):
        await search(fake, "tavily")
    assert len(fake.received) == 1


async def test_one_sources_outage_is_covered_by_another():
    with FakeSearch(in_turn([VELL])) as fake:
        down = {"TAVILY_BASE_URL": NOBODY_LISTENS}
        served = await search(fake, "tavily", "perplexity", variables=down)
    assert [page.origin for page in served.pages] == ["perplexity"]
    assert served.cost_usd == 0.005
    assert [fault.split()[0] for fault in served.faults] == ["Tavily"]


async def test_when_no_source_serves_each_is_named():
    with FakeSearch(in_turn(Response("", 401))) as fake, pytest.raises(ServiceError) as caught:
        await search(fake, "tavily", "perplexity")
    assert caught.match("TAVILY_API_KEY.*PERPLEXITY_API_KEY")


async def test_one_failed_search_leaves_its_neighbours_alone():
    with FakeSearch(lambda query: Response("", 400) if query == "b" else [VELL]) as fake:
        async with sources(fake, "perplexity") as opened:
            a, b, c = await asyncio.gather(*map(opened.search, "abc"), return_exceptions=True)
    assert a.pages and c.pages
    assert isinstance(b, ServiceError)


async def test_cancelling_ends_a_search_and_frees_its_place():
    arrived = threading.Event()

    def hang_once(query):
        if arrived.is_set():
            return [VELL]
        arrived.set()
        return fake.closing.wait() and []

    with FakeSearch(hang_once) as fake:
        async with sources(fake, "wikipedia") as opened:
            stuck = asyncio.create_task(opened.search("Vell"))
            await asyncio.to_thread(arrived.wait, 10)
            stuck.cancel()
            assert (await opened.search("Bridge")).pages
    assert stuck.cancelled()
    assert [request.query.get("gsrsearch") for request in fake.received] == ["Vell", "Bridge", None]


@pytest.mark.parametrize(("name", "cap"), [("wikipedia", 1), ("perplexity", 20)])
async def test_the_cap_on_requests_holds_across_runs(name, cap):
    inside, crowds, full = set(), [], threading.Barrier(cap)

    def count(query):
        inside.add(query)
        full.wait(10)
        fake.closing.wait(0.01)
        crowds.append(len(inside))
        inside.remove(query)
        return []

    with FakeSearch(count) as fake:
        async with sources(fake, name) as one, sources(fake, name) as two:
            await asyncio.gather(*((one, two)[n % 2].search(f"q{n}") for n in range(40)))
    assert max(crowds) == cap
