"""A few dozen of the seeded runs that the benchmarks do by the hundred."""

import pytest

from benchmarks import claim_check, invention, near_misses, outages
from research_core.document import rules
from research_services.environment import Environment
from tests.fakes.chat import FakeChat
from tests.lab import verdicts

pytestmark = pytest.mark.anyio


async def test_a_random_model_gets_no_invention_into_any_output():
    report = await invention.measure(range(36))
    assert report["leaks"] == []
    assert report["runs_with_claims"] >= 10


async def test_inventions_are_noticed_when_tracing_is_taken_out(monkeypatch):
    monkeypatch.setattr(rules, "untraced", lambda *_: [])
    assert (await invention.measure(range(8)))["leaks"]


async def test_no_near_miss_passes_and_each_true_twin_does():
    assert (await near_misses.measure(range(16)))["wrong"] == []


async def test_near_misses_are_noticed_when_tracing_is_taken_out(monkeypatch):
    monkeypatch.setattr(rules, "untraced", lambda *_: [])
    assert len((await near_misses.measure(range(8)))["wrong"]) == 8


async def test_a_claim_check_that_refuses_by_one_word_is_scored_for_all_that_it_misses():
    with FakeChat(lambda call: verdicts(call, "Australia", "forbidden")) as chat:
        report = await claim_check.measure(Environment({"OPENAI_BASE_URL": chat.base_url}))
    assert report["false_passed"].total() == report["twins"] - 1
    assert report["true_refused"] == {"negation": 1}


async def test_runs_with_failing_services_end_in_the_whole_answer():
    report = await outages.measure(range(10))
    assert (report["whole_answers"], report["findings_lost"]) == (10, 0)
    assert report["resumes"] > 0
