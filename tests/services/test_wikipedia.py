"""Wikipedia is read from HTML, in few requests, and waiting for it fails nothing."""

import asyncio
from types import SimpleNamespace

import pytest

from research_core.settings import Settings
from research_services.environment import Environment
from research_services.sources.web import caller, endpoint, wikipedia
from tests.fakes.loopback import Response
from tests.fakes.search import FakeSearch
from tests.services.searching import VELL, search, sources

pytestmark = pytest.mark.anyio
CONTACT = {"WIKIPEDIA_CONTACT": "me@example.org"}
EARTH = """<p>Its mass is 5.97×10<sup>24</sup>&nbsp;kg.<sup class="reference">[3]</sup></p>
<h2>Orbit</h2><table class="infobox"><tr><th>Aphelion</th><td>152,097,597 km</td></tr>
<tr><th>Perihelion</th><td>147,098,450 km</td></tr></table>"""
ARTICLES = [{"title": t, "url": f"https://wiki.example/{t}", "html": EARTH} for t in "ABC"]


@pytest.mark.parametrize(("variables", "whole"), [({}, 1), (CONTACT, 2)])
async def test_powers_and_fact_boxes_survive_and_an_article_is_fetched_once(variables, whole):
    with FakeSearch(lambda query: ARTICLES) as fake:
        async with sources(fake, "wikipedia", variables=variables) as opened:
            pages = (await opened.search("Earth mass")).pages
            await opened.search("Earth orbit")
    assert [page.title for page in pages] == ["A", "B", "C"]
    assert all(page.text.startswith("Its mass is 5.97×10^24 kg.") for page in pages)
    assert all("| Aphelion | 152,097,597 km |" in page.text for page in pages[:whole])
    assert [page.whole for page in pages] == [""] * whole + [a["url"] for a in ARTICLES[whole:]]
    assert [r.query["action"] for r in fake.received] == ["query", *["parse"] * whole, "query"]
    assert not any("explaintext" in request.query for request in fake.received)
    assert all(
        ("(me@example.org)" in r.headers["user-agent"]) == bool(variables) for r in fake.received
    )


async def test_a_search_result_comes_from_the_cache_as_it_was():
    with FakeSearch(lambda query: ARTICLES) as fake:
        first, second = [await search(fake, "wikipedia") for _ in range(2)]
    assert first.pages == second.pages
    assert len(fake.received) == 2


async def test_a_queue_behind_a_rate_limit_loses_no_look_up(monkeypatch):
    """Together the waits are far longer than one request is tried again."""
    notices = []
    monkeypatch.setattr(endpoint, "notify_once", notices.append)

    def every_other(query):
        return Response("Slow", 429, {"Retry-After": "0.05"}) if len(fake.received) % 2 else []

    with FakeSearch(every_other) as fake:
        async with sources(fake, "wikipedia", variables={"RESEARCH_RETRY_SECONDS": "1"}) as opened:
            await asyncio.gather(*(opened.search(f"q{n}") for n in range(24)))
    assert len(fake.queries) == 24
    assert "WIKIPEDIA_CONTACT" in notices[0]


@pytest.mark.parametrize(("variables", "minutes"), [({}, 2), (CONTACT, 0)])
async def test_wikipedia_itself_is_never_asked_faster_than_it_allows(
    monkeypatch, variables, minutes
):
    clock, sent, notices = [0.0], [], []

    async def sleep(seconds):
        clock[0] += seconds

    async def ask(*_, **__):
        sent.append(clock[0])
        return []

    monkeypatch.setattr(caller, "asyncio", SimpleNamespace(sleep=sleep))
    monkeypatch.setattr(caller, "time", SimpleNamespace(monotonic=lambda: clock[0]))
    monkeypatch.setattr(caller, "notify", notices.append)
    monkeypatch.setattr(endpoint.Endpoint, "ask", ask)
    caller._sent.clear()
    source = wikipedia.Wikipedia(Settings(), Environment(variables))
    await asyncio.gather(*(source.search(f"q{n}") for n in range(24)))
    assert sent[-1] == minutes * caller.MINUTE
    assert ["WIKIPEDIA_CONTACT" in notice for notice in notices] == [True] * minutes


async def test_an_article_deleted_since_the_search_keeps_its_introduction(monkeypatch):
    with FakeSearch(lambda query: [VELL]) as fake:
        monkeypatch.setattr(fake, "_article", lambda query: {"error": {"code": "nosuchpageid"}})
        assert [page.text for page in (await search(fake, "wikipedia")).pages] == [VELL["text"]]
