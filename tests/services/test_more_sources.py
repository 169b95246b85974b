"""OpenAlex, SearXNG and MCP servers, each asked as its contract says."""

import asyncio
import shlex
import socket
import sys
from pathlib import Path

import pytest
import uvicorn

from research_core.errors import Outage, RateLimited, ServiceError, WrongCall
from research_core.settings import Settings
from research_services.environment import Environment
from research_services.sources.combined import Sources
from tests.conftest import NOBODY_LISTENS
from tests.fakes import mcp_source
from tests.fakes.loopback import Response
from tests.fakes.search import FakeSearch
from tests.services.searching import VELL, in_turn, search, sources

pytestmark = pytest.mark.anyio
PAPER = {
    "title": "Tolls and traffic",
    "url": "https://doi.org/10.1/vell",
    "text": "Tolls cut traffic, and traffic stayed low.",
    "date": "2021-05-06",
    "work": {
        "publication_year": 2021,
        "authorships": [{"author": {"display_name": name}} for name in ("Ng", "Oz", "Pi", "Qu")],
        "primary_location": {"source": {"display_name": "Bridges"}},
        "best_oa_location": {"pdf_url": "https://papers.example/vell.pdf"},
    },
}
NOTES = {"RESEARCH_MCP_MY_NOTES_COMMAND": shlex.join([sys.executable, "-P", mcp_source.__file__])}


async def test_openalex_gives_the_abstract_with_its_credit_and_its_full_text():
    nulls = {"id": "https://openalex.org/W2", "doi": None, "primary_location": {"source": None}}
    bare = {"title": "A note", "work": nulls | {"authorships": None, "is_retracted": True}}
    with FakeSearch(lambda query: [PAPER, bare]) as fake:
        choices = {"since": "2020-01-01", "variables": {"OPENALEX_API_KEY": "oa-fake-key"}}
        served = await search(fake, "openalex", query="Do tolls* cut traffic?", **choices)
    (request,) = fake.received
    assert request.query["search"] == "tolls cut traffic"
    assert request.query["filter"] == "from_publication_date:2020-01-01"
    assert request.headers["authorization"] == "Bearer oa-fake-key"
    paper, note = served.pages
    assert paper.text.startswith(PAPER["text"])
    assert paper.citation()["credit"] == "Ng, Oz, Pi et al., 2021, Bridges, doi:10.1/vell"
    assert (paper.address, paper.whole) == (PAPER["url"], "https://papers.example/vell.pdf")
    assert (note.address, note.title, note.whole) == (nulls["id"], "[Retracted] A note", "")


async def test_openalexs_spent_day_is_reported_at_once():
    headers = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "7200"}
    spent = Response({"error": "Rate limit", "message": "Budget spent."}, 429, headers)
    with (
        FakeSearch(in_turn(spent)) as fake,
        pytest.raises(RateLimited, match=r"Budget spent.*OPENALEX_API_KEY"),
    ):
        await search(fake, "openalex")
    assert len(fake.received) == 1


async def test_searxng_gets_no_bang_and_its_snippets_can_be_opened():
    results = [VELL, {"title": "No snippet", "url": "https://example.org/b", "text": ""}]
    with FakeSearch(lambda query: results) as fake:
        query = "!!g :de Vell Bridge"
        served = await search(fake, "searxng", query=query, include_sites=["example.org"])
    assert fake.received[0].query == {"q": "g de Vell Bridge site:example.org", "format": "json"}
    assert [(p.text, p.whole) for p in served.pages] == [
        (VELL["text"], VELL["url"]),
        ("No snippet", "https://example.org/b"),
    ]


@pytest.mark.parametrize(
    ("reply", "error", "advice"),
    [
        (Response("<html>Forbidden</html>", 403), ServiceError, "add json to search.formats"),
        (Response({"results": [], "unresponsive_engines": [["a", "timeout"]]}), Outage, "engines"),
    ],
)
async def test_searxngs_faults_are_not_misses(reply, error, advice):
    with FakeSearch(in_turn(reply)) as fake, pytest.raises(error, match=advice):
        await search(fake, "searxng")


async def test_an_mcp_program_is_searched_gets_no_keys_and_is_started_again(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-made-up")
    variables = NOTES | {"RESEARCH_MCP_MY_NOTES_VARIABLES": "NOTES_USER", "NOTES_USER": "me"}
    choices = {"variables": variables | {"RESEARCH_RETRY_SECONDS": "0"}}
    with FakeSearch(None) as fake:
        async with sources(
            fake, "mcp:my-notes", exclude_sites=["blocked.example"], **choices
        ) as own:
            with pytest.raises(Outage, match="RESEARCH_MCP_MY_NOTES_COMMAND"):
                await own.search("crash")
            with pytest.raises(ServiceError, match="being rebuilt"):
                await own.search("refuse")
            pages = (await own.search("Vell Bridge")).pages
            (seen,) = (await own.search("variables")).pages
    assert [(page.address, page.origin) for page in pages] == [
        ("notes://vell", "mcp:my-notes"),
        ("mcp:my-notes/n2", "mcp:my-notes"),
    ]
    assert "NOTES_USER" in seen.text and "API_KEY" not in seen.text
    assert not await asyncio.to_thread(Path("home/web-cache").exists)


async def test_an_mcp_server_is_reached_over_http_with_its_key():
    keys, app = set(), mcp_source.server.streamable_http_app()

    async def noting_keys(scope, receive, send):
        keys.update(value for name, value in scope.get("headers", []) if name == b"authorization")
        await app(scope, receive, send)

    server = uvicorn.Server(uvicorn.Config(noting_keys, log_level="error", ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listening, FakeSearch(None) as fake:
        serving = asyncio.create_task(server.serve([listening]))
        variables = {
            "RESEARCH_MCP_NOTES_BASE_URL": f"http://127.0.0.1:{listening.getsockname()[1]}/mcp",
            "RESEARCH_MCP_NOTES_API_KEY": "made-up-key",
        }
        try:
            served = await search(fake, "mcp:notes", variables=variables)
        finally:
            server.should_exit = True
            await serving
    assert len(served.pages) == 3
    assert keys == {b"Bearer made-up-key"}


@pytest.mark.parametrize(
    "variables",
    [{"RESEARCH_MCP_A_BASE_URL": NOBODY_LISTENS}, {"RESEARCH_MCP_A_COMMAND": "./no-such-program"}],
)
async def test_an_absent_mcp_server_names_its_variable(variables):
    with FakeSearch(None) as fake, pytest.raises(Outage, match=next(iter(variables))):
        await search(fake, "mcp:a", variables=variables | {"RESEARCH_RETRY_SECONDS": "0"})


@pytest.mark.parametrize(
    ("name", "dotenv", "advice"),
    [
        ("searxng", {}, "Set SEARXNG_BASE_URL"),
        ("mcp:other", {}, "Set RESEARCH_MCP_OTHER_BASE_URL or RESEARCH_MCP_OTHER_COMMAND"),
        ("mcp:http://127.0.0.1:9", {}, "like mcp:wiki"),
        ("mcp:my-notes", NOTES, "may not start a program"),
    ],
)
def test_only_whoever_starts_the_process_says_where_a_source_is(name, dotenv, advice):
    with pytest.raises(WrongCall, match=advice):
        Sources(Settings(search=[name]), Environment({}, dotenv))
