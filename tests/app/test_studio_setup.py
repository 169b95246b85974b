"""Studio on other machines, in other regions, and with a form that was filled in by hand."""

import httpx
import pytest
from langgraph_sdk import get_sync_client

from tests.app.studio_lab import running
from tests.processes import run

pytest.importorskip("langgraph_api")
pytestmark = pytest.mark.xdist_group("studio setup")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("studio")


@pytest.fixture(scope="module")
def url(folder):
    """In a locale that is not UTF-8, as Windows has by default."""
    (folder / "docs").mkdir()
    (folder / "docs" / "harl.md").write_text("The Harl Lighthouse was lit in 1874.")
    narrow = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    with running(folder, narrow | {"RESEARCH_HOME": "home", "RESEARCH_MODEL": "quotes"}) as url:
        yield url


@pytest.mark.parametrize("region", ["", "eu.", "apac.", "aws."])
def test_studio_is_welcome_from_each_region(url, region):
    origin = f"https://{region}smith.langchain.com"
    reply = httpx.get(f"{url}/ok", headers={"Origin": origin})
    assert reply.is_success and reply.headers["access-control-allow-origin"] == origin


def test_a_form_with_its_shown_defaults_and_emptied_fields_changes_nothing(url):
    with get_sync_client(url=url, api_key=None) as client:
        (assistant,) = client.assistants.search(graph_id="phase3")
        form = client.assistants.get_schemas(assistant["assistant_id"])["context_schema"]
        shown = {name: field.get("default") for name, field in form["properties"].items()}
        question = {"messages": [{"role": "user", "content": "When was the Harl Lighthouse lit?"}]}
        emptied = {"since": "", "until": "", "max_cost": "", "model": ""}
        state = client.runs.wait(None, "phase3", input=question, context=shown | emptied)
    assert shown["context_tokens"] is None
    assert "1874" in state["messages"][-1]["content"]


def test_a_mistyped_thread_on_a_server_is_refused_with_the_name_that_was_meant(url, folder):
    ask = ["ask", "When was the Harl Lighthouse lit?", "--server", url, "--thread"]
    assert run(*ask, "harl", "--docs", folder / "docs").status == 0
    mistyped = run(*ask, "hral")
    assert mistyped.status == 2 and "did you mean harl?" in mistyped.err
    assert "1874" in run(*ask, "harl").out
