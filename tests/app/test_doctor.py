import asyncio
import shutil
from pathlib import Path

import pytest

from research_app.doctor import examine
from research_services.environment import Environment
from tests.fakes.chat import bad_key
from tests.fakes.langsmith import KEY, FakeLangSmith
from tests.fakes.loopback import Response
from tests.lab import page, research

ROOT = Path(__file__).parents[2]


@pytest.fixture
def well(lab):
    lab.says("Pong", {"ok": True})
    lab.pages["library"] = [page("A library lends books.")]
    return lab


def checks(**flags):
    report = asyncio.run(examine(Environment.load(), flags))
    return {check["name"]: check for check in report["checks"]}


def test_each_service_gets_one_request_every_time(well):
    for visit in (1, 2):
        assert all(check["ok"] for check in checks().values())
        assert len(well.search.received) == visit
        assert len(well.chat.calls) == 2 * visit
    assert len({call.model for call in well.chat.calls}) == 2


def test_wikipedia_asks_for_a_contact_until_it_has_one(well, monkeypatch):
    assert "set WIKIPEDIA_CONTACT" in checks(search=["wikipedia"])["search"]["detail"]
    monkeypatch.setenv("WIKIPEDIA_CONTACT", "me@example.org")
    assert "WIKIPEDIA_CONTACT" not in checks(search=["wikipedia"])["search"]["detail"]


def test_each_setting_names_its_origin(well, monkeypatch):
    assert checks()["model"]["origin"] == "default"
    Path(".env").write_text("RESEARCH_MODEL=first")
    seen = [checks()["model"]]
    monkeypatch.setenv("RESEARCH_MODEL", "second")
    seen += [checks()["model"], checks(model="third")["model"]]
    assert [(check["value"], check["origin"]) for check in seen] == [
        ("first", ".env"),
        ("second", "environment"),
        ("third", "flag"),
    ]


def test_the_sample_settings_work_without_a_key(lab, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name)
    shutil.copy(ROOT / ".env.example", ".env")
    report, status = lab.command("doctor", "--docs", ROOT / "samples")
    values = {check["name"]: check["value"] for check in report["checks"]}
    assert (status, values["model"], values["tracing"]) == (0, "quotes", "off")
    result, _ = lab.command("ask", "When did the Vell Bridge open?", "--docs", ROOT / "samples")
    assert result["claims"]
    assert not lab.search.received


def test_a_failure_says_how_to_mend_it_and_shows_no_key(well, monkeypatch):
    well.says("Pong", bad_key("sk-lab-0123456789"))
    address = well.search.environment["TAVILY_BASE_URL"]
    monkeypatch.setenv("TAVILY_BASE_URL", address.replace("://", "://ann:hunter2@"))
    monkeypatch.setenv("RESEARCH_MAX_TOKENS", "12345")
    done = research("doctor")
    assert done.returncode == 1
    assert "FAIL  model" in done.stdout and "ok    search: perplexity (default)" in done.stdout
    assert "12345" in done.stdout
    for secret in ("sk-lab", "pplx-fake", "tvly-fake", "hunter2"):
        assert secret not in done.stdout + done.stderr


def test_an_outage_is_not_retried(well):
    well.pages["library"] = Response({}, 503)
    assert not checks(model="quotes")["search"]["ok"]
    assert len(well.search.received) == 1


@pytest.mark.parametrize(
    ("variable", "value", "check", "advice"),
    [
        ("RESEARCH_MAX_COST", "lots", "settings", "RESEARCH_MAX_COST"),
        ("RESEARCH_DOCS", "missing", "files", "no file or folder"),
        ("RESEARCH_SEARCH", "bing", "search", "wikipedia"),
        ("RESEARCH_HOME", "a-file/home", "home", "RESEARCH_HOME"),
        ("RESEARCH_REPLAY", "missing.json", "model", "missing.json"),
        ("LANGSMITH_TRACING", "1", "tracing", "LANGSMITH_API_KEY"),
    ],
)
def test_a_bad_setting_fails_its_check(well, monkeypatch, variable, value, check, advice):
    Path("a-file").touch()
    monkeypatch.setenv(variable, value)
    failed = checks()[check]
    assert not failed["ok"]
    assert advice in failed["detail"]


@pytest.mark.parametrize(("key", "ok"), [(KEY, True), ("lsv2-wrong", False)])
def test_langsmith_is_tried_only_when_tracing_is_on(well, monkeypatch, key, ok):
    with FakeLangSmith() as langsmith:
        monkeypatch.setenv("LANGSMITH_ENDPOINT", langsmith.url)
        monkeypatch.setenv("LANGSMITH_API_KEY", key)
        assert checks()["tracing"]["value"] == "off"
        monkeypatch.setenv("LANGSMITH_TRACING", "True")
        assert checks()["tracing"]["ok"] is ok
    assert [request.path for request in langsmith.received] == ["/sessions"]
