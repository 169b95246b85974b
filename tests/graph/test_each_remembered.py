"""A field that one thread read from a folder serves every later thread over the same files."""

from pathlib import Path

import pytest

from tests.every_file import FIELDS, each, fields_asked, files_read, plan_table, stated
from tests.folders import folder
from tests.lab import calculation, plan

ASK = "Give the tenant and the rent of every lease."
LEASES = {"a": "The tenant is Alder. The rent is $40.", "b": "The tenant is Lumen. No more."}


@pytest.fixture
def docs(lab):
    plan_table(lab, *FIELDS)
    docs = folder(**LEASES)
    lab.ask(ASK, "first", docs=docs)
    return docs


def test_a_new_thread_queries_a_remembered_field_and_reads_nothing(lab, docs):
    chosen = calculation("Which?", "SELECT file FROM Q1 WHERE rent > 10")
    lab.says("Plan", plan(each("rent: a month"), chosen, reply="Q2"))
    ran = lab.ask("Which lease costs over $10?", "second", docs=docs)
    assert files_read(lab) == ["a.md", "b.md"]
    assert 'field "rent: a month", as $40' in lab.prompts("Plan")[-1]
    assert (ran.result["status"], ran.result["short_answer"]) == ("answered", "a.md")
    assert ran.result["tables"][-1]["rows"] == [["a.md", "$40"], ["b.md", None]]
    assert "> The rent is $40." in ran.result["answer"] and "remembered" in ran.result["answer"]


def test_only_a_new_field_is_read_and_the_estimate_knows(lab, docs):
    review = lab.ask(ASK, "second", docs=docs, review=True).result["review"]
    assert review["plan"][0].endswith("Files to read: 0.")
    asked = []
    plan_table(lab, *FIELDS, "deposit")
    lab.says("Rows", lambda call: asked.append(fields_asked(call)) or stated(call))
    ran = lab.ask(ASK, "third", docs=docs)
    assert asked == [["deposit"], ["deposit"]]
    assert ran.result["tables"][0]["rows"][0] == ["a.md", "Alder", "$40", None]


@pytest.mark.parametrize("change", ["edited", "added", "fresh", "reworded", "about now"])
def test_files_are_read_again_if_anything_differs(lab, docs, change):
    if change in ("edited", "added"):
        Path(docs[0], "b.md" if change == "edited" else "c.md").write_text("The rent is $9.")
    fields = ["tenant: as first named"] if change == "reworded" else FIELDS
    lab.says("Plan", plan(each(*fields), reply="Q1", about_now=change == "about now"))
    lab.ask(ASK, "second", docs=docs, fresh=change == "fresh")
    assert files_read(lab).count("a.md") == 2


def test_a_rejected_cell_is_not_remembered(lab, docs):
    findings = lab.ask(ASK, "second", docs=docs).document["findings"]
    (rent,) = (finding["id"] for finding in findings if "$40" in finding["quote"])
    lab.ask(f"/reject {rent}", "second")
    before = len(files_read(lab))
    lab.ask(ASK, "third", docs=docs)
    assert "$40" in "".join(lab.prompts("Rows")[before:])


def test_a_cell_that_was_not_read_is_not_remembered_as_not_stated(lab):
    plan_table(lab, "rent")
    invented = {"rows": [[{"field": "rent", "value": "$99", "lines": [1]}]]}
    lab.says("Rows", lambda call: invented if "b.md" in call.prompt else stated(call))
    docs = folder(a="The rent is $40.", b="The rent is $50.")
    lab.ask(ASK, "first", docs=docs)
    lab.says("Rows", stated)
    assert lab.ask(ASK, "second", docs=docs).result["tables"][0]["rows"][1] == ["b.md", "$50"]
    assert files_read(lab).count("a.md") == 1
