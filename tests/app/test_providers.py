"""`--model claude-...` and `--model gemini-...`, through the real command."""

import json

import pytest

import research_app
from tests.fakes.chat import FakeChat
from tests.fakes.claude import FakeClaude
from tests.fakes.langsmith import FakeLangSmith
from tests.lab import plan
from tests.processes import run

QUESTION = "When did Vell Bridge open?"
GOOGLE_KEY = "google-0123456789"


@pytest.fixture
def claude(lab, monkeypatch):
    lab.knows(QUESTION, "Vell Bridge opened in 1931.", "1931")
    lab.says("Plan", plan(QUESTION, reply="Q1"))
    with FakeClaude(lab.reply) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def gemini(claude, lab, monkeypatch):
    with FakeChat(lab.reply, usage=(1_000, 100)) as server:
        monkeypatch.setenv("GEMINI_BASE_URL", server.base_url)
        monkeypatch.setenv("GEMINI_API_KEY", GOOGLE_KEY)
        yield server


def ask(*flags):
    return run("ask", QUESTION, "--search", "tavily", "--json", *flags).json


def model_cost(result):
    return result["usage"]["cost_usd"] - 0.008  # the search


def test_claude_plans_and_a_cheap_claude_reads_at_the_least_effort(lab, claude, monkeypatch):
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway: secret")
    result = ask("--model", "claude-sonnet-5-6")
    assert result["short_answer"] == "1931" and lab.chat.received == []
    assert [(call.model, call.schema, call.output.get("effort")) for call in claude.calls] == [
        ("claude-sonnet-5-6", "Plan", None),
        ("claude-haiku-5-5", "Reading", "low"),
    ]
    assert model_cost(result) == pytest.approx(0.002 + 0.001 + 0.0001 + 0.00005)
    assert "sk-lab" not in repr(claude.received) and "secret" not in repr(claude.calls[0].headers)


def test_gemini_plans_and_a_cheap_gemini_reads(lab, gemini, claude):
    result = ask("--model", "gemini-3.8-flash")
    assert result["short_answer"] == "1931" and lab.chat.received == claude.received == []
    assert [(call.model, call.body.get("reasoning_effort")) for call in gemini.calls] == [
        ("gemini-3.8-flash", None),
        ("gemini-3.5-flash-lite", "minimal"),
    ]
    assert all(call.headers["authorization"] == f"Bearer {GOOGLE_KEY}" for call in gemini.calls)
    assert not any({"max_tokens", "max_completion_tokens"} <= c.body.keys() for c in gemini.calls)
    assert model_cost(result) == pytest.approx(0.0015 + 0.00075 + 0.0003 + 0.00025)


def test_each_role_can_have_another_provider_and_an_effort_holds_for_all(lab, claude):
    result = ask("--reader-model", "claude-haiku-5-5", "--reasoning-effort", "high")
    assert result["short_answer"] == "1931"
    assert [call.body["reasoning_effort"] for call in lab.chat.calls] == ["high"]
    assert [call.output["effort"] for call in claude.calls] == ["high"]


def test_an_idle_key_is_never_used_and_doctor_says_how_to_use_it(lab, gemini, claude, monkeypatch):
    assert ask()["short_answer"] == "1931"
    assert [call.body.get("reasoning_effort") for call in lab.chat.calls] == [None, "none"]
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name)
    assert ask("--fresh")["usage"]["model_calls"] == 0
    said = run("doctor").out
    assert "--model claude-sonnet-5-6." in said and "--model gemini-3.8-flash." in said
    assert claude.received == gemini.received == []


def test_a_gateway_keeps_serving_claude_whatever_key_is_exported(lab, claude, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_BASE_URL")
    monkeypatch.setenv("HTTPS_PROXY", claude.url)  # so that not even a fault can leave the machine
    assert ask("--model", "claude-sonnet-5-6")["short_answer"] == "1931"
    assert {call.model for call in lab.chat.calls} == {"claude-sonnet-5-6"}
    assert "sk-ant" not in repr(lab.chat.received)


def test_a_wrong_key_names_its_own_variable(claude, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-ant-wrong")
    assert "check ANTHROPIC_API_KEY" in ask("--model", "claude-opus-5-6")["faults"][0]


def test_a_trace_of_claude_has_token_counts_and_no_key(claude, monkeypatch):
    with FakeLangSmith() as langsmith:
        for name, value in langsmith.environment.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr("research_app.langsmith.runs.PATIENCE_SECONDS", 30)
        research_app.ask(QUESTION, model="claude-sonnet-5-6")
    calls = langsmith.spans(run_type="llm")
    assert [call["name"] for call in calls] == ["Plan", "Reading"]
    assert all("1100" in json.dumps(call) for call in calls)
    assert "sk-ant" not in json.dumps(langsmith.spans())
