"""The library across threads, through the graph and `research library`."""

import pytest

from tests.app.threads_lab import BASED, CHAIN, QUESTION, folder_of_the_chain, knows_the_chain
from tests.processes import run


@pytest.fixture(autouse=True)
def chain(lab):
    knows_the_chain(lab)


def remembered(ran):
    return ["remembered" in finding for finding in ran.document["findings"]]


def test_a_second_thread_adopts_answers_as_visible_operations(lab):
    lab.ask(QUESTION)
    lab.chat.calls.clear()
    ran = lab.ask(QUESTION)
    assert (ran.result["short_answer"], lab.schemas) == ("48,210", ["Plan"])
    assert "Who built Vell Bridge? = Orsk Works" in lab.prompts("Plan")[0]
    filed = [step["line"] for step in ran.steps if step["node"] == "add_finding_node"]
    assert [line.split(" from ")[0] for line in filed] == [f"Remembered F{n}" for n in (1, 2, 3)]
    assert "search_node" not in ran.nodes
    assert ran.document["findings"][0]["remembered"] in ran.result["answer"]


def test_fresh_reuses_nothing(lab):
    lab.ask(QUESTION)
    assert not any(remembered(lab.ask(QUESTION, fresh=True)))
    assert (lab.search.queries, "Orsk" in lab.prompts("Plan")[1]) == (CHAIN * 2, False)


def test_a_changed_file_is_read_again(lab):
    folder = folder_of_the_chain()
    lab.ask(QUESTION, docs=[str(folder)])
    (folder / "town.txt").write_text("At the last count Tarn had 48,210 people.")
    assert remembered(lab.ask(QUESTION, docs=[str(folder)])) == [False] * 3
    assert remembered(lab.ask(QUESTION, docs=[str(folder)])) == [True] * 3


def test_what_files_said_never_reaches_a_web_run(lab):
    lab.ask(QUESTION, docs=[str(folder_of_the_chain())])
    assert not any(remembered(lab.ask(QUESTION)))
    assert "Orsk" not in lab.prompts("Plan")[1]


def test_each_user_has_a_library_of_their_own(lab, monkeypatch):
    lab.ask(QUESTION)
    monkeypatch.setenv("RESEARCH_USER", "other")
    assert run("library", "list", "--json").json == []
    assert not any(remembered(lab.ask(QUESTION)))


def test_a_note_reaches_every_plan_until_it_is_forgotten(lab):
    note = run("library", "note", "Prefer", "primary sources.").out.strip()
    lab.ask(QUESTION, fresh=True)
    assert run("library", "forget", note).status == 0
    lab.ask(QUESTION)
    assert ["Prefer primary sources." in prompt for prompt in lab.prompts("Plan")] == [True, False]


def test_entries_are_listed_searched_and_forgotten(lab):
    lab.ask(QUESTION, "t")
    assert f"{BASED} → Tarn (thread t)" in run("library", "list").out
    (entry,) = run("library", "search", "based", "--json").json
    assert run("library", "forget", entry["id"]).status == 0
    assert [run("library", "forget", *ids).status for ids in ([entry["id"]], [])] == [2, 2]
    assert remembered(lab.ask(QUESTION)) == [True, False, True]
    assert run("library", "forget", "--all").status == 0
    assert run("library", "list", "--json").json == []
