import os
import signal
from ipaddress import ip_address

import pytest
from hypothesis import settings

from research_services.sources.web import network
from tests.fakes.chat import FakeChat
from tests.fakes.search import FakeSearch
from tests.fakes.web import FakeWeb
from tests.lab import Lab

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# A shell ignores Ctrl-C in background jobs, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

REACHED = ("ANTHROPIC", "GEMINI", "PERPLEXITY", "TAVILY", "WIKIPEDIA", "OPENALEX", "SEARXNG")
SERVICES = ("OPENAI", *REACHED, "LANGSMITH", "LANGCHAIN", "RESEARCH")
NOBODY_LISTENS = "http://127.0.0.1:9"


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """No test sees the developer's keys, `.env` or threads, or can reach a public host."""
    for name in os.environ:
        if name.startswith(SERVICES):
            monkeypatch.delenv(name)
    for service in REACHED:
        monkeypatch.setenv(f"{service}_BASE_URL", NOBODY_LISTENS)
    monkeypatch.setattr(network, "resolve", _only_loopback)
    monkeypatch.setenv("LANGSMITH_ENDPOINT", NOBODY_LISTENS)
    monkeypatch.setenv("RESEARCH_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("RESEARCH_RETRY_SECONDS", "3")
    monkeypatch.chdir(tmp_path)


async def _only_loopback(host):
    if host != "127.0.0.1":
        raise OSError("A test that opens other hosts takes the fixture `web`.")
    return [ip_address(host)]


@pytest.fixture
def web(isolated, monkeypatch):
    return FakeWeb(monkeypatch)


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def lab(isolated, monkeypatch):
    lab = Lab()
    with FakeChat(lab.reply) as lab.chat, FakeSearch(lab.results) as lab.search:
        for name, value in lab.search.environment.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("OPENAI_BASE_URL", lab.chat.base_url)
        monkeypatch.setenv("OPENAI_API_KEY", "sk-lab-0123456789")
        yield lab
