"""The cost benchmark on the real graph, with generated prose and a rough token count."""

import json
from dataclasses import replace

import pytest

from benchmarks.cost.calls import Call, Prompt, Reply, serial_calls
from benchmarks.cost.peer_scripts import react_reply
from benchmarks.cost.prose import Prose
from benchmarks.cost.publishing import PAGE, SAVED
from benchmarks.cost.systems import FILTERED, OURS, Worker, row_of
from benchmarks.cost.tables import blocks, by_cell, meets_goal, starts_the_same
from benchmarks.cost.workloads import invented_job


def rough_count(text):
    return len(text) // 4


@pytest.fixture(scope="module")
def worker():
    with Worker(OURS, rough_count) as worker:
        yield worker


@pytest.fixture
def prose(tmp_path):
    return Prose(tmp_path, rough_count)


def test_a_chain_of_four_on_pages_meets_its_goal(worker, prose):
    run = worker.run(invented_job("W3", "pages", prose), latency=0)
    row = row_of([run])
    assert (row["model_calls"], row["serial_calls"], row["facts_found"]) == (5, 5, 4)
    assert meets_goal(row)
    assert not meets_goal(row | {"facts_found": 3})
    saved = by_cell(json.loads(SAVED.read_text()))
    assert 0 < row["dollars"] <= saved[FILTERED, "W3", "pages"]["dollars"] / 2
    assert starts_the_same(run.calls[1:])


def test_the_docs_show_the_saved_rows():
    tables = blocks(json.loads(SAVED.read_text()))
    assert all(tables[name] in PAGE.read_text("utf-8") for name in ("dollars", "goals"))


def test_reads_side_by_side_are_one_call_in_a_row(worker, prose):
    row = row_of([worker.run(invented_job("W4", "snippets", prose), latency=0)])
    assert row["facts_found"] == 3
    assert row["serial_calls"] == row["model_calls"] - 2


def test_a_fact_that_no_prompt_shows_is_lost(worker, prose):
    job = invented_job("W1", "pages", prose)
    (lookup,) = job.lookups
    others = tuple(result for result in lookup.results if lookup.evidence not in result.text)
    job = replace(job, lookups=(replace(lookup, results=others),))
    assert worker.run(job, latency=0).facts_found == 0


def test_a_peer_learns_the_next_question_only_from_its_prompt(prose):
    job = invented_job("W2", "snippets", prose)

    def next_query(shown):
        reply = react_reply(job, Prompt({"messages": [{"role": "tool", "content": shown}]}))
        return reply.tool_calls[0][1]["query"]

    first, second = job.lookups
    assert next_query("Nothing of use.") == first.question
    assert next_query(first.evidence) == second.question


def test_branches_that_happen_not_to_overlap_are_not_a_chain(prose):
    def in_turn(workload):
        lookups = [None, *invented_job(workload, "snippets", prose).lookups]
        return [Call("", "", {}, Reply(lookup=one), at, at + 0.5) for at, one in enumerate(lookups)]

    assert serial_calls(in_turn("W5")) == 2
    assert serial_calls(in_turn("W6")) == 11
