"""A request that gets no reply may be billed, so it counts against the limits."""

import pytest

from tests.lab import plan


@pytest.fixture
def silent(lab):
    lab.says("Plan", lambda _: lab.chat.closing.wait(60) and plan())
    return lab


def test_time_outs_count_as_model_calls(silent, monkeypatch):
    monkeypatch.setenv("RESEARCH_MODEL_TIMEOUT", "1")
    monkeypatch.setenv("RESEARCH_RETRY_SECONDS", "20")
    ran = silent.ask("Why?", max_model_calls=2)
    used = ran.result["usage"]
    assert 0 < len(silent.chat.calls) <= used["model_calls"] <= 2
    assert used["input_tokens"] > 0 and used["cost_usd"] > 0
    assert any("RESEARCH_MODEL_TIMEOUT" in event.get("notice", "") for event in ran.events)


def test_a_call_that_the_time_limit_cuts_off_counts(silent):
    result = silent.ask("Why?", max_seconds=3).result
    assert result["stop_reason"] == "max_seconds"
    assert result["usage"]["model_calls"] >= len(silent.chat.calls)
