import json
import os
import time
from pathlib import Path

import pytest
from langsmith.utils import get_env_var

import phase3_agent
from research_app.experiments import Row, file_experiment
from research_core.errors import ServiceError, WrongCall
from research_services.environment import Environment
from tests.fakes.langsmith import KEY, TENANT, FakeLangSmith
from tests.fakes.loopback import Response
from tests.lab import plan, research
from tests.processes import run

QUESTION = "How many people live in Tarn?"


@pytest.fixture
def collector(isolated, monkeypatch):
    # A busy test machine must not pass for a slow endpoint. Commands keep the real patience.
    monkeypatch.setattr("research_app.langsmith.runs.PATIENCE_SECONDS", 30)
    with FakeLangSmith() as collector:
        for name, value in collector.environment.items():
            monkeypatch.setenv(name, value)
        get_env_var.cache_clear()
        yield collector
    get_env_var.cache_clear()


@pytest.fixture
def tarn(lab):
    lab.says("Plan", plan(QUESTION, reply="Q1"))
    lab.knows(QUESTION, "Tarn has 48,210 people.", "48,210")
    return lab


def notices(ran):
    return [event["notice"] for event in ran.events if event["type"] == "notice"]


def test_each_turn_is_one_trace_in_its_thread_and_prints_its_link(tarn, collector):
    turns = [tarn.ask(QUESTION, "tarn"), tarn.ask("/reject F1", "tarn")]
    roots = collector.roots()
    assert [root["extra"]["metadata"]["thread_id"] for root in roots] == ["tarn", "tarn"]
    assert {span["trace_id"] for span in collector.spans()} == {root["id"] for root in roots}
    assert all(span.get("end_time") for span in collector.spans())
    project = collector.projects["research-graph"]["id"]
    for ran, root in zip(turns, roots, strict=True):
        (link,) = notices(ran)
        assert link.startswith("Trace: http")
        assert link.endswith(f"/o/{TENANT}/projects/p/{project}/r/{root['id']}?poll=true")


def test_every_step_is_a_span_with_its_line(tarn, collector):
    ran = tarn.ask(QUESTION)
    spans = [span for span in collector.spans() if span["name"] in phase3_agent.builder.nodes]
    assert [(span["name"], span["outputs"]["line"]) for span in spans] == [
        (step["node"], step["line"]) for step in ran.steps
    ]
    (filed,) = collector.spans(name="add_finding_node")
    assert filed["inputs"]["operation"]["op"] == "add_finding"
    assert filed["outputs"]["research_document"][0]["finding"]["quote"] == "Tarn has 48,210 people."


def test_searches_are_retrievers_and_model_calls_count_their_tokens(tarn, collector):
    spent = tarn.ask(QUESTION).result["usage"]
    (search,) = collector.spans(run_type="retriever")
    assert collector.runs[search["parent_run_id"]]["name"] == "search_node"
    assert search["inputs"] == {"query": QUESTION}
    assert "48,210" in search["outputs"]["documents"][0]["page_content"]
    counts = [s["extra"]["metadata"]["usage_metadata"] for s in collector.spans(run_type="llm")]
    assert len(counts) == spent["model_calls"] == 2
    for kind in ("input_tokens", "output_tokens"):
        assert sum(count[kind] for count in counts) == spent[kind] > 0


def test_no_span_is_given_the_whole_document(tarn, collector):
    tarn.ask(QUESTION, "tarn")
    tarn.ask("And again?", "tarn")
    sizes = [len(json.dumps(span.get("inputs"))) for span in collector.spans(run_type="chain")]
    assert len(sizes) > 30 and max(sizes) < 1_000
    assert collector.roots()[0]["outputs"]["research_document"]["findings"]


def test_no_key_is_in_a_trace(tarn, collector):
    keys = [value for name, value in os.environ.items() if name.endswith("_API_KEY")]
    assert KEY in keys and len(keys) >= 3
    tarn.says(
        "Reading", Response({"error": {"message": f"Bad: {os.environ['OPENAI_API_KEY']}"}}, 401)
    )
    tarn.ask(f"I pasted {' and '.join(keys)} by mistake. {QUESTION}")
    sent = b"".join(request.body for request in collector.received).decode()
    assert "I pasted [key]" in sent
    assert not [key for key in keys if key in sent]


@pytest.mark.parametrize(
    "stray",
    [
        {"LANGSMITH_TRACING": "false", "LANGCHAIN_TRACING_V2": "true"},
        {"LANGSMITH_TRACING": "", "LANGSMITH_TRACING_V2": "true"},
        {"LANGSMITH_TRACING": "", "LANGCHAIN_TRACING": "true"},
        {"LANGSMITH_API_KEY": ""},
    ],
)
def test_nothing_is_sent_with_tracing_off(tarn, collector, monkeypatch, stray):
    for name, value in stray.items():
        monkeypatch.setenv(name, value)
    done = run("ask", QUESTION, "--json")
    assert done.json["status"] == "answered" and "LangSmith" not in done.err
    assert collector.received == []


def test_settings_in_dotenv_count(tarn, collector, monkeypatch):
    settings = collector.environment | {
        "LANGSMITH_PROJECT": "fair",
        "LANGSMITH_HIDE_INPUTS": "true",
    }
    Path(".env").write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
    for name in collector.environment:
        monkeypatch.setenv(name, "")
        monkeypatch.delenv(name)
    tarn.ask(QUESTION)
    assert {span["session_name"] for span in collector.spans()} == {"fair"}
    assert not any(span.get("inputs") for span in collector.spans())


@pytest.mark.parametrize("path", ["/", "/runs"])
def test_a_refusing_endpoint_costs_one_notice(tarn, collector, path):
    collector.fails, collector.fails_at = 403, path
    done = run("ask", QUESTION, "--json")
    assert done.json["status"] == "answered"
    (notice,) = [line for line in done.err.splitlines() if "langsmith" in line.lower()]
    assert "LANGSMITH_API_KEY" in notice and KEY[:8] not in done.err


@pytest.mark.parametrize(
    ("added", "expected"),
    [
        ("", 0),
        ("LANGSMITH_TRACING=true", 0),
        (f"LANGSMITH_TRACING=true\nLANGSMITH_API_KEY={KEY}", 1),
    ],
    ids=["as it is", "without a key", "with a key"],
)
def test_the_sample_settings_and_a_refusing_endpoint(tarn, collector, monkeypatch, added, expected):
    collector.fails = 403
    monkeypatch.delenv("LANGSMITH_TRACING")
    monkeypatch.delenv("LANGSMITH_API_KEY")
    sample = Path(__file__).parents[2] / ".env.example"
    Path(".env").write_text(f"{sample.read_text()}\n{added}\n")
    done = run("ask", QUESTION, "--json")
    assert (done.status, done.json["short_answer"]) == (0, "48,210")
    assert len([line for line in done.err.splitlines() if "langsmith" in line.lower()]) == expected
    assert bool(collector.received) == bool(expected)


def test_hiding_every_part_sends_neither_question_nor_quote(tarn, collector, monkeypatch):
    for part in ("INPUTS", "OUTPUTS", "METADATA"):
        monkeypatch.setenv(f"LANGSMITH_HIDE_{part}", "true")
    tarn.ask(QUESTION, "private-thread")
    sent = b"".join(request.body for request in collector.received).decode()
    assert collector.spans(name="search_node")
    assert not [text for text in (QUESTION, "48,210", "private-thread") if text in sent]


def test_a_hanging_endpoint_does_not_keep_the_process_alive(collector):
    collector.fails = "hang"
    started = time.monotonic()
    done = research("calc", "2 + 3")  # a process of its own, so that its exit is real
    assert (done.stdout, done.returncode) == ("5\n", 0)
    assert collector.received and time.monotonic() - started < 45  # the library waits for minutes


def test_rows_become_a_data_set_and_an_experiment(collector):
    rows = [Row({"n": n}, {"twice": 2 * n}, {"twice": 4}, {"right": n == 2}) for n in (2, 3)]
    first, second = (file_experiment(Environment.load(), "sums", rows) for _ in range(2))
    assert first != second and len(collector.examples) == 2
    experiment = collector.projects[second]
    assert experiment["reference_dataset_id"] == collector.datasets["sums"]["id"]
    scores = {each["run_id"]: (each["key"], each["score"]) for each in collector.feedback}
    filed = [
        (
            collector.examples[span["reference_example_id"]]["outputs"],
            span["outputs"],
            scores[span["id"]],
        )
        for span in collector.spans(session_name=second)
    ]
    assert filed == [
        ({"twice": 4}, {"twice": 4}, ("right", 1)),
        ({"twice": 6}, {"twice": 4}, ("right", 0)),
    ]


def test_an_experiment_needs_the_switch_and_a_good_key(collector, monkeypatch):
    monkeypatch.setenv("LANGSMITH_API_KEY", "lsv2_pt_wrong")
    with pytest.raises(ServiceError, match=r"refused the key.*LANGSMITH_ENDPOINT"):
        file_experiment(Environment.load(), "sums", [])
    collector.received.clear()
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    with pytest.raises(WrongCall, match="LANGSMITH_TRACING=true"):
        file_experiment(Environment.load(), "sums", [])
    assert collector.received == []
