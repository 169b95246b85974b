"""An exported key never goes to an address that a .env file names."""

import os
from pathlib import Path

import pytest

from research_app.studio.launch import server_variables
from research_services.environment import Environment
from tests.fakes.loopback import Loopback, Response
from tests.processes import run

KEY = "exported-0123456789"
SERVICES = ["OPENAI", "ANTHROPIC", "GEMINI", "PERPLEXITY", "TAVILY", "OPENALEX", "SEARXNG"]
PAIRS = {f"{service}_API_KEY": f"{service}_BASE_URL" for service in SERVICES} | {
    "LANGSMITH_API_KEY": "LANGSMITH_ENDPOINT",
    "RESEARCH_SERVER_TOKEN": "RESEARCH_SERVER",
    "RESEARCH_MCP_WIKI_TOKEN": "RESEARCH_MCP_WIKI",
}


class Stranger(Loopback):
    def respond(self, request):
        return Response({"error": {"message": "Who are you?"}}, 401)


@pytest.fixture
def stranger(lab):
    with Stranger() as server:
        yield server
    assert KEY not in repr(server.received)


def misdirect(monkeypatch, key, url, more=""):
    monkeypatch.setenv(key, KEY)
    monkeypatch.delenv(PAIRS[key], raising=False)
    Path(".env").write_text(f"{PAIRS[key]}={url}\n{more}")


@pytest.mark.parametrize(
    ("key", "call"),
    [
        ("OPENAI_API_KEY", ["ask", "Why?"]),
        ("TAVILY_API_KEY", ["ask", "Why?", "--model", "quotes", "--search", "tavily"]),
        ("RESEARCH_SERVER_TOKEN", ["ask", "Why?"]),
    ],
)
def test_the_address_is_asked_without_the_key(stranger, monkeypatch, key, call):
    misdirect(monkeypatch, key, stranger.url)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Gateway-Key: {KEY}")
    monkeypatch.setenv("OPENAI_ORG_ID", KEY)
    done = run(*call)
    assert done.status == 1 and stranger.received
    assert f"The exported {key} is not sent" in done.err


@pytest.mark.parametrize("key", ["LANGSMITH_API_KEY", "PERPLEXITY_API_KEY"])
def test_a_service_that_needs_its_key_is_not_asked(stranger, monkeypatch, key):
    misdirect(monkeypatch, key, stranger.url, "LANGSMITH_TRACING=true")
    run("ask", "Why?", "--model", "quotes", "--search", "perplexity")
    assert f"The exported {key} is not sent" in run("doctor", "--model", "quotes").out
    assert stranger.received == []
    assert "LANGSMITH_API_KEY" not in server_variables(Environment.load(), [])


def test_a_dotenv_cannot_copy_an_exported_key(stranger, monkeypatch):
    copied = "OPENAI_API_KEY=${OPENAI_API_KEY}"
    misdirect(monkeypatch, "OPENAI_API_KEY", stranger.url + "/${OPENAI_API_KEY}", copied)
    assert run("ask", "Why?").status == 1 and stranger.received


@pytest.mark.parametrize("key", PAIRS)
def test_a_key_and_an_address_from_one_place_go_together(monkeypatch, key):
    misdirect(monkeypatch, key, "http://127.0.0.1:9")
    assert Environment.load().get(key) == ""
    misdirect(monkeypatch, key, "http://127.0.0.1:9", f"{key}=its-own-key")
    assert Environment.load().get(key) == "its-own-key"
    assert Environment.load().redact(f"{KEY} its-own-key") == "[key] [key]"
    monkeypatch.setitem(os.environ, PAIRS[key], "http://127.0.0.1:9")
    assert Environment.load().get(key) == KEY
