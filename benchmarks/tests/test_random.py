"""A few dozen of the seeded runs that the benchmarks do by the hundred."""

import pytest

from benchmarks import invention, near_misses, outages
from research_core.document import rules

pytestmark = pytest.mark.anyio


async def test_a_random_model_gets_no_invention_into_any_output():
    report = await invention.measure(range(36))
    assert report["leaks"] == []
    assert report["runs_with_claims"] >= 10


async def test_inventions_are_noticed_when_tracing_is_taken_out(monkeypatch):
    monkeypatch.setattr(rules, "untraced", lambda *_: [])
    assert (await invention.measure(range(8)))["leaks"]


async def test_no_near_miss_passes_and_each_true_twin_does():
    assert (await near_misses.measure(range(12)))["wrong"] == []


async def test_near_misses_are_noticed_when_tracing_is_taken_out(monkeypatch):
    monkeypatch.setattr(rules, "untraced", lambda *_: [])
    assert len((await near_misses.measure(range(6)))["wrong"]) == 6


async def test_runs_with_failing_services_end_in_the_whole_answer():
    report = await outages.measure(range(10))
    assert (report["whole_answers"], report["findings_lost"]) == (10, 0)
    assert report["resumes"] > 0
