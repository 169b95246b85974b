"""What each format version saved must keep opening whole. stored/make.py made it."""

import shutil
from pathlib import Path

import pytest

from research_core.document.version import FORMAT_VERSION
from research_services.environment import Environment
from tests.app.threads_lab import BASED, BUILT, PEOPLE, ids, knows_the_chain, searched
from tests.processes import run

STORED = Path(__file__).parent / "stored"
every_format = pytest.mark.parametrize("stored", range(1, FORMAT_VERSION + 1), indirect=True)


@pytest.fixture(autouse=True)
def stored(lab, request):
    folder = STORED / f"format-{getattr(request, 'param', 1)}"
    knows_the_chain(lab)
    shutil.copytree(folder / "home", Environment.load().home)
    return folder


@every_format
@pytest.mark.parametrize("name", ["stopped", "cut-short", "imported"])
def test_a_stored_thread_opens_and_goes_on(lab, stored, name):
    if name == "imported":
        assert run("import", stored / "stopped.md", "--as", name).status == 0
    document = run("show", name, "--json").json["research_document"]
    assert [f["quote"] for f in document["findings"]] == ["Vell Bridge was built by Orsk Works."]
    assert ids(document["open_questions"])[-2:] == ["Q2", "Q3"]
    resumed = lab.resume(name, max_searches=9)
    assert (resumed.result["short_answer"], searched(lab)) == ("48,210", [BASED, PEOPLE])
    version = {"format_version": FORMAT_VERSION}
    assert resumed.events[0]["document"] | version == document | version


def test_a_plan_that_waited_for_approval_is_the_one_that_runs(lab):
    assert lab.resume("waiting", "yes").result["short_answer"] == "48,210"
    assert "Plan" not in lab.schemas


def test_a_calculation_that_was_cut_short_goes_on_without_a_model(lab):
    assert lab.resume("at-45-data_analysis_executor").result["short_answer"] == "28,098"
    assert lab.schemas == []


@every_format
def test_the_stored_log_and_library_open():
    assert "add_finding_node: Filed F1" in run("log", "stopped").out
    entries = run("library", "list", "--json").json
    assert [entry["question"] for entry in entries] == ["Prefer primary sources.", BUILT]
