"""`research studio` runs the real `langgraph dev`, once, and the SDK plays Studio's part."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier

import httpx
import pytest
from langgraph.graph import MessagesState
from pydantic import TypeAdapter

from research_app.commands import servers as command
from research_app.studio.launch import server_variables
from research_core.errors import WrongCall
from research_services.demos import DEMO_NOTICE
from research_services.environment import Environment
from research_services.form import SettingsForm
from tests.app.studio_lab import Studio, running
from tests.fakes.chat import FakeChat
from tests.fakes.langsmith import FakeLangSmith
from tests.fakes.search import FakeSearch
from tests.lab import Lab, asked, plan, reading, replan, research

pytest.importorskip("langgraph_api", reason="needs the `studio` extra")
pytestmark = pytest.mark.xdist_group("studio")

ROOT = Path(__file__).parents[2]
STUDIO = "https://smith.langchain.com"
KEYS = {"OPENAI_API_KEY": "sk-studio-0123456789", "LANGSMITH_API_KEY": "lsv2-studio-0123456789"}
QUESTION = "When did the Harl Lighthouse open?"
FACT = "The Harl Lighthouse opened in 1874."

MEMORY = [
    *("add_finding_node", "add_open_question_node", "log_unhelpful_search_node"),
    *("close_question_complete_node", "close_question_partial_node", "memory_reflection_node"),
]
ANALYSIS = [
    *("gather_data_points_node", "organize_data_node"),
    *("calculate_formula_node", "verify_results_node"),
]
ARITHMETIC = ["add_node", "subtract_node", "multiply_node", "divide_node", "power_node"]
EDGES = {
    "phase1": {
        "__start__": ["calculator_reasoner"],
        "calculator_reasoner": ["calculator_executor"],
        "calculator_executor": [*ARITHMETIC, "answer_node"],
        **{node: ["calculator_reasoner"] for node in ARITHMETIC},
        "answer_node": ["__end__"],
    },
    "phase3": {
        "__start__": ["initialization"],
        "initialization": ["orchestrator_reasoner"],
        "orchestrator_reasoner": ["orchestrator_executor"],
        "orchestrator_executor": [
            *("search_node", "reflection_node", "data_analysis_node"),
            *("memory_agent_reasoner", "conclusion_node"),
        ],
        "search_node": ["memory_agent_reasoner"],
        "reflection_node": ["orchestrator_reasoner", "memory_agent_reasoner"],
        "memory_agent_reasoner": ["memory_agent_executor"],
        "memory_agent_executor": [*MEMORY, "conclude_memory_processing_node"],
        **{node: ["memory_agent_reasoner"] for node in MEMORY},
        "conclude_memory_processing_node": ["orchestrator_reasoner"],
        "data_analysis_node": ["data_analysis_reasoner"],
        "data_analysis_reasoner": ["data_analysis_executor"],
        "data_analysis_executor": [*ANALYSIS, "conclude_analysis_node"],
        **{node: ["data_analysis_reasoner"] for node in ANALYSIS},
        "conclude_analysis_node": ["memory_agent_reasoner"],
        "conclusion_node": ["__end__"],
    },
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("studio")
    for name, text in {"docs": FACT, "private": "The Harl Lighthouse is for sale."}.items():
        (folder / name).mkdir()
        (folder / name / "harl.md").write_text(text)
    lab = Lab()
    with (
        FakeChat(lab.reply) as lab.chat,
        FakeSearch(lab.results) as lab.search,
        FakeLangSmith() as ls,
    ):
        # The model is known from .env alone, and the environment overrules the rest of it.
        dotenv = KEYS | {"OPENAI_BASE_URL": lab.chat.base_url, "RESEARCH_MAX_SEARCHES": "0"}
        sample = (ROOT / ".env.example").read_text()
        (folder / ".env").write_text(sample + "".join(f"{k}={v}\n" for k, v in dotenv.items()))
        variables = lab.search.environment | {
            "LANGSMITH_ENDPOINT": ls.url,
            "LANGSMITH_API_KEY": KEYS["LANGSMITH_API_KEY"],
            "LANGCHAIN_TRACING_V2": "true",
            "RESEARCH_HOME": "home",
            "RESEARCH_MAX_SEARCHES": "9",
            "RESEARCH_SEARCH": "tavily",
        }
        with running(folder, variables) as url:
            yield Studio(url, folder, lab)
        assert not ls.received, "tracing was never turned on"


@pytest.fixture
def studio(server):
    server.lab.says("Plan", plan(QUESTION, reply="Q1"))
    server.lab.says("Reading", lambda call: reading(call, "1874"))
    server.lab.chat.calls.clear()
    return server


@pytest.mark.parametrize("graph", EDGES)
def test_every_edge_is_drawn_and_no_node_floats(studio, graph):
    drawn = studio.client.assistants.get_graph(studio.assistant(graph), xray=True)
    edges = {(edge["source"], edge["target"]) for edge in drawn["edges"]}
    assert edges == {(node, to) for node, targets in EDGES[graph].items() for to in targets}
    assert {node["id"] for node in drawn["nodes"]} == {*EDGES[graph], "__end__"}


@pytest.mark.parametrize("graph", EDGES)
def test_the_schemas_offer_a_chat_and_described_settings(studio, graph):
    schemas = studio.client.assistants.get_schemas(studio.assistant(graph))
    messages = TypeAdapter(MessagesState).json_schema()["properties"]["messages"]["items"]
    assert list(schemas["input_schema"]["properties"]) == ["messages"]
    for name in ("input_schema", "state_schema", "output_schema"):
        assert schemas[name]["properties"]["messages"]["items"] == messages, name
    settings = schemas["context_schema"]["properties"]
    assert settings.keys() == SettingsForm.model_fields.keys()
    assert all(setting["description"] for setting in settings.values())


def test_the_form_offers_the_demos_and_one_plays(studio):
    schemas = studio.client.assistants.get_schemas(studio.assistant("phase1"))
    assert "games" in schemas["context_schema"]["properties"]["demo"]["enum"]
    assert studio.chat("phase1").say("go", demo="calculator").answer == "35 metres"
    assert DEMO_NOTICE in studio.chat("phase3").say("go", demo="games").answer
    assert not studio.lab.chat.calls


def test_the_calculator_takes_a_second_problem(studio):
    chat = studio.chat("phase1")
    assert chat.say("0.1 + 0.2", model="quotes").answer == "0.3"
    assert chat.streamed("updates")[3]["add_node"]["step"]["line"] == "0.1 + 0.2 = 0.3"
    assert "zero" in chat.say([{"type": "text", "text": "1/0"}], model="quotes").answer
    doubled = {"operation": "multiply", "left": "0.3", "right": "2"}
    studio.lab.says("Working", {"steps": [doubled], "why_not": None})
    assert chat.say("Double the first result.").answer == "0.6"
    assert "Earlier: 0.3" in studio.lab.chat.calls[-1].prompt


@pytest.mark.parametrize("content", [QUESTION, [{"type": "text", "text": QUESTION}]])
@pytest.mark.parametrize(("model", "closure"), [("quotes", "partial"), (None, "complete")])
def test_a_chat_message_is_answered_from_local_files(studio, content, model, closure):
    chat = studio.chat().say(content, model=model)
    assert "1874" in chat.answer
    assert "harl.md" in chat.answer
    operations = ["add_open_question_node", "add_finding_node", f"close_question_{closure}_node"]
    assert [node for node in chat.nodes if node in MEMORY] == operations
    assert [message["content"] for message, _ in chat.streamed("messages")] == [chat.answer]
    assert studio.lab.schemas == ([] if model else ["Plan", "Reading"])
    assert not studio.lab.search.received


def test_every_node_shows_its_plain_line(studio):
    for update in studio.chat().say(QUESTION).streamed("updates"):
        for node in update.keys() & EDGES["phase3"].keys():
            assert update[node]["step"]["line"]


def test_a_miss_streams_its_own_operations(studio):
    studio.lab.says("Reading", reading)
    studio.lab.says("Replan", replan("Harl Lighthouse first lit"), replan())
    chat = studio.chat().say(QUESTION)
    studio.lab.says("Replan", replan())
    assert {"log_unhelpful_search_node", "memory_reflection_node"} <= set(chat.nodes)


@pytest.mark.parametrize("reply", [True, "yes", {"approved": True}])
def test_a_plan_is_approved(studio, reply):
    chat = studio.chat().say(QUESTION, review=True)
    assert QUESTION in chat.state["interrupts"][0]["value"]["plan"][0]
    assert chat.resume(reply).values["conclusion"]["status"] == "answered"
    assert studio.lab.schemas == ["Plan", "Reading"]


@pytest.mark.parametrize("reply", ["Ask for the year.", {"feedback": "Ask for the year."}])
def test_a_plan_is_corrected(studio, reply):
    corrected = "In which year did the Harl Lighthouse open?"
    studio.lab.says("Plan", plan(QUESTION, reply="Q1"), plan(corrected, reply="Q1"))
    chat = studio.chat().say(QUESTION, review=True).resume(reply)
    assert "Ask for the year." in studio.lab.prompts("Plan")[-1]
    assert corrected in chat.state["interrupts"][0]["value"]["plan"][0]
    assert "1874" in chat.resume("yes").answer
    assert asked(studio.lab.chat.calls[-1]) == corrected


@pytest.mark.parametrize("reply", [False, ""])
def test_a_reply_that_says_nothing_is_asked_again(studio, reply):
    chat = studio.chat().say(QUESTION, review=True).resume(reply)
    assert "neither" in chat.state["interrupts"][0]["value"]["message"]
    assert "1874" in chat.resume("yes").answer
    assert studio.lab.schemas == ["Plan", "Reading"]


def test_a_finding_is_rejected_in_the_chat(studio):
    keeper = "Who kept the Orm Beacon?"
    (studio.folder / "docs" / "orm.md").write_text("The Orm Beacon was kept by Ida Brenn.")
    chat = studio.chat().say(keeper, model="quotes")
    assert "Ida Brenn" in chat.answer
    document = chat.say("/reject F1").values["research_document"]
    assert [question["question"] for question in document["open_questions"]] == [keeper]
    assert "Ida Brenn" not in chat.answer


def test_the_whole_document_can_be_edited(studio):
    chat = studio.chat().say(QUESTION)
    document = chat.values["research_document"]
    document["findings"][0]["confidence"] = "low"
    studio.client.threads.update_state(chat.thread, {"research_document": document})
    assert chat.values["research_document"] == document
    later = chat.say(QUESTION).values["research_document"]
    assert later["findings"][0]["confidence"] == "low"
    assert later["requests"] == [QUESTION, QUESTION]


@pytest.mark.parametrize("folder", ["private", "docs/../private"])
def test_a_run_cannot_name_another_folder(studio, folder):
    chat = studio.chat().say(QUESTION, docs=[str(studio.folder / folder)])
    assert "RESEARCH_DOCS" in chat.answer
    assert not studio.lab.chat.calls


def test_an_edit_of_the_settings_cannot_name_another_folder(studio):
    edit = {"settings": {"docs": [str(studio.folder / "private")], "model": "quotes"}}
    finished = studio.chat().say(QUESTION)
    studio.client.threads.update_state(finished.thread, edit)
    assert "RESEARCH_DOCS" in finished.say("Is the Harl Lighthouse for sale?").answer
    # In mid-run, `initialization` has already passed.
    waiting = studio.chat().say(QUESTION, review=True)
    studio.client.threads.update_state(waiting.thread, edit, as_node="initialization")
    waiting.run({}, input=None)
    assert "RESEARCH_DOCS" in waiting.answer
    assert "is for sale" not in json.dumps([finished.values, waiting.values])


def test_the_library_lives_in_the_servers_store(studio):
    studio.chat().say(QUESTION, fresh=False)
    assert studio.client.store.list_namespaces()["namespaces"]
    studio.lab.says("Plan", plan(QUESTION, reply="Q1"))
    second = studio.chat().say(QUESTION, fresh=False)
    assert "1874" in second.answer
    assert "search_node" not in second.nodes


def test_runs_go_on_side_by_side(studio):
    together = Barrier(3, timeout=30)

    def when_all_have_asked(call):
        together.wait()
        return plan(QUESTION, reply="Q1")

    studio.lab.says("Plan", when_all_have_asked)
    with ThreadPoolExecutor(3) as pool:
        assert all(pool.map(lambda _: "1874" in studio.chat().say(QUESTION).answer, range(3)))


def test_only_studio_gets_a_cors_grant(studio):
    def preflight(origin):
        asks = {"Access-Control-Request-Method": "POST"}
        asks["Access-Control-Request-Private-Network"] = "true"
        return httpx.options(f"{studio.url}/threads", headers=asks | {"Origin": origin})

    granted = preflight(STUDIO)
    assert (granted.status_code, granted.headers["access-control-allow-origin"]) == (200, STUDIO)
    assert "access-control-allow-origin" not in preflight("https://pages.example").headers


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": STUDIO}, 200),
        ({"Host": "localhost:2024"}, 200),
        ({"Origin": "https://pages.example"}, 403),
        ({"Host": "pages.example"}, 403),
    ],
)
def test_a_foreign_origin_or_host_is_refused(studio, headers, status):
    assert httpx.post(f"{studio.url}/threads", json={}, headers=headers).status_code == status


def test_no_key_reaches_the_state_or_the_log(studio):
    chat = studio.chat().say(QUESTION)
    assert studio.lab.chat.calls[0].headers["authorization"] == f"Bearer {KEYS['OPENAI_API_KEY']}"
    history = studio.client.threads.get_history(chat.thread, limit=100)
    seen = json.dumps([history, chat.parts]) + (studio.folder / "log").read_text()
    assert not [key for key in KEYS.values() if key in seen]


def test_a_second_server_on_the_same_home_is_refused(studio, monkeypatch):
    monkeypatch.setenv("RESEARCH_HOME", str(studio.folder / "home"))
    done = research("studio", "--no-browser")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "already runs" in done.stderr


@pytest.mark.parametrize(
    ("dotenv", "tracing"),
    [
        ({"LANGSMITH_API_KEY": "k"}, False),
        ({"LANGSMITH_TRACING": "true"}, False),
        ({"LANGSMITH_TRACING": "True", "LANGSMITH_API_KEY": "k", "LANGSMITH_PROJECT": "p"}, True),
    ],
)
def test_langsmith_settings_are_passed_on_only_when_tracing_is_on(dotenv, tracing):
    variables = server_variables(Environment({}, dotenv), [])
    passed = {name: value for name, value in variables.items() if name.startswith("LANGSMITH_")}
    assert passed == (dotenv if tracing else {}) | {"LANGSMITH_TRACING": str(tracing).lower()}


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(command, "find_spec", lambda _: None)
    with pytest.raises(WrongCall, match="`studio` extra"):
        command.studio.main([], standalone_mode=False)
