import asyncio

from benchmarks import record_demos
from research_services.demos import case_named
from tests.app.test_demos import copied, played, problems  # noqa: F401 (a fixture)


def test_a_recording_is_replaced_only_by_a_run_that_meets_the_case(lab, copied, tmp_path):  # noqa: F811
    def record(*operations):
        steps = [{"operation": name, "left": "35", "right": "1"} for name in operations]
        lab.says("Working", {"steps": steps, "why_not": None})
        draft = tmp_path / "-".join(operations)
        return asyncio.run(record_demos.record(case, lab.chat.base_url, draft))

    case = case_named("calculator")
    before = case.recording.read_bytes()
    assert record("add") and case.recording.read_bytes() == before
    assert record("power", "multiply", "subtract", "add", "divide") == []
    assert case.recording.read_bytes() != before
    assert problems("calculator", played("calculator")) == {}
