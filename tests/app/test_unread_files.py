"""What was not read is said wherever the answer goes, and our own reports are never read."""

import csv
import json
import shutil
from pathlib import Path

import docx
import pytest

from tests.lab import plan, reading
from tests.processes import run
from tests.services.samples import drawn, pdf

RENT = "What is the rent?"
ASK = "ask", RENT, "--docs", "flat"


@pytest.fixture(autouse=True)
def flat(lab):
    lab.says("Plan", plan(RENT, reply="Q1"))
    lab.says("Reading", lambda call: reading(call, "$700"))
    Path("flat/node_modules").mkdir(parents=True)
    Path("flat/node_modules/readme.md").write_text("The rent is $1.")
    Path("flat/lease.txt").write_text("The rent is $700.")
    Path("flat/amendment.pdf").write_bytes(pdf(drawn("The rent is $820."))[:60])


def test_a_skipped_file_is_in_the_answer_and_its_json(lab):
    result = run(*ASK, "--json").json
    assert result["coverage"]["skipped"] == [
        {"path": "amendment.pdf", "reason": "it is damaged, or not really a .pdf file"},
        {"path": "node_modules/", "reason": "it is a folder that a tool keeps"},
    ]
    assert "amendment.pdf: it is damaged" in result["answer"]
    assert "$1." not in lab.prompts("Reading")[0]


def test_an_answer_from_the_library_names_it_too(lab):
    lab.ask(RENT, docs=["flat"])
    again = lab.ask(RENT, docs=["flat"])
    assert "search_node" not in again.nodes
    assert "amendment.pdf" in again.result["answer"]


@pytest.mark.parametrize("name", ["a.md", "a.html", "a.docx"])
def test_every_report_names_it(name):
    assert run(*ASK, "--out", name).status == 0
    if name.endswith("docx"):
        text = "\n".join(paragraph.text for paragraph in docx.Document(name).paragraphs)
    else:
        text = Path(name).read_text()
    assert "amendment.pdf: it is damaged" in text


def test_a_batch_names_it_and_its_output_is_no_source():
    Path("questions.txt").write_text(RENT)
    for out in ("out.csv", "out.jsonl"):
        assert run("batch", "questions.txt", "--docs", "flat", "--out", out).status == 0
    with Path("out.csv").open(encoding="utf-8-sig") as table:
        assert "amendment.pdf" in next(csv.DictReader(table))["answer"]
    assert json.loads(Path("out.jsonl").read_text())["coverage"]["skipped"]
    shutil.copy("out.csv", "flat/rents.csv")
    shutil.copy("out.jsonl", "flat/rents.jsonl")
    skipped = reasons()
    assert "earlier answer" in skipped["rents.csv"] and "earlier answer" in skipped["rents.jsonl"]


def test_many_skipped_files_take_a_line_of_the_answer_and_are_all_in_the_json():
    for number in range(200):
        Path(f"flat/{number}.mp3").write_text("")
    result = run(*ASK, "--json").json
    assert len(result["coverage"]["skipped"]) == 202
    assert result["answer"].count(".mp3") == 10
    assert "and 190 more" in result["answer"]


def reasons(*more):
    skipped = run(*ASK, *more, "--json").json["coverage"]["skipped"]
    return {each["path"]: each["reason"] for each in skipped}


@pytest.mark.parametrize(
    ("saved", "renamed"),
    [("a.json", "notes.txt"), *((f"a.{end}", f"notes.{end}") for end in ("md", "html", "docx"))],
)
def test_a_copy_of_a_report_from_another_home_is_no_source(lab, monkeypatch, saved, renamed):
    run(*ASK, "--out", saved)
    shutil.copy(saved, f"flat/{renamed}")
    monkeypatch.setenv("RESEARCH_HOME", "another")
    assert "earlier answer" in reasons()[renamed]
    assert renamed not in lab.prompts("Reading")[-1]
    assert renamed not in reasons("--docs", f"flat/{renamed}")


@pytest.mark.parametrize("command", ["export", "show", "log"])
def test_a_thread_that_was_printed_to_a_file_is_no_source(command):
    run(*ASK, "--thread", "first")
    Path("flat/saved.md").write_text(run(command, "first").out, encoding="utf-8")
    assert "earlier answer" in reasons()["saved.md"]


def test_an_answer_redirected_to_a_file_is_no_source_but_a_memo_that_quotes_one_is():
    answer = run(*ASK).out
    Path("flat/saved.md").write_text(answer, encoding="utf-8")
    Path("flat/memo.md").write_text(f"{answer}\n\nI think it is too high.", encoding="utf-8")
    assert {"saved.md", "memo.md"} & set(reasons()) == {"saved.md"}
