"""The live view's server, over real HTTP."""

import json
import re
import signal
import subprocess
import sys
import threading
from itertools import pairwise

import pytest

from docs.demos import PAGE, with_figures
from research_app.ui.server import listen
from research_app.ui.stage import MOST_RUNS
from research_services import demos
from tests.lab import plan
from tests.live_view import ELY, TARN, Viewer, cards_of, hold_search, knows_two_towns, live_view
from tests.processes import run


@pytest.fixture
def viewer(lab):
    knows_two_towns(lab)
    with live_view() as viewer:
        yield viewer


def searching(show):
    return show["busy"] == "search_node"


def news(show):
    return [(frame["lead"], frame["text"]) for frame in show["frames"] if frame["news"]]


def test_a_run_is_told_in_plain_captions(viewer):
    show = viewer.watch(viewer.ask("How big is Tarn?"))
    assert news(show) == [
        ("The big question", "How big is Tarn?"),
        ("A plan", "We can find that out by answering one small question."),
        ("We need to know", TARN),
        ("Searching", f"“{TARN}”"),
        ("Reading", "Reading what the search found, looking for facts."),
        ("Found a fact", "Tarn has 48,210 people."),
        ("Answered!", "48,210"),
        ("Write the answer", "Writing the answer, using only what is in the notebook."),
        ("The answer", "48,210"),
    ]
    states = [frame["cards"]["Q1"]["state"] for frame in show["frames"] if "Q1" in frame["cards"]]
    assert states == ["open", "complete"]
    assert cards_of(show["frames"])["F1"]["quote"] == "Tarn has 48,210 people."
    spent = [frame["spent"] for frame in show["frames"] if "spent" in frame][-1]
    assert (spent["model_calls"], spent["searches"]) == (2, 1)


def test_a_past_thread_replays_as_it_ran_and_downloads(viewer):
    path = viewer.ask(TARN)
    live = viewer.watch(path)
    with live_view() as later:
        assert [thread["question"] for thread in later.get("/api/threads").json()] == [TARN]
        assert later.watch(path)["frames"] == live["frames"]
        assert later.get(f"{path}/report.json").json()["short_answer"] == "48,210"
        assert "48,210" in later.get(f"{path}/report.md").text
        assert later.get(f"{path}/report.docx").content.startswith(b"PK")
        assert later.get(f"{path}/report.exe").status_code == 400


def test_a_follow_up_from_the_terminal_shows_up(viewer, lab):
    path = viewer.ask(TARN)
    viewer.watch(path)
    lab.ask("And Ely?", path.rpartition("/")[2])
    assert news(viewer.watch(path))[-1] == ("The answer", "20,112")


def test_stop_then_resume_plans_only_once(viewer, lab):
    released = hold_search(lab)
    path = viewer.ask(TARN)
    viewer.watch(path, searching)
    assert "still running" in viewer.post(f"{path}/ask", json={"message": ELY}).json()["error"]
    stopped = viewer.tell(path, "stop")
    assert (news(stopped)[-1][0], stopped["resumable"]) == ("Stopped", True)
    assert viewer.get(f"{path}/report.md").status_code == 400
    released.set()
    assert news(viewer.tell(path, "resume"))[-1] == ("The answer", "48,210")
    assert lab.schemas == ["Plan", "Reading"]


def test_runs_are_bounded_and_survive_the_server(lab):
    knows_two_towns(lab)
    lab.says("Plan", plan(TARN, reply="Q1"))
    released = hold_search(lab)
    with live_view() as viewer:
        paths = [viewer.ask(TARN) for _ in range(MOST_RUNS)]
        viewer.watch(paths[0], searching)
        assert viewer.post("/api/threads", json={"message": TARN}).status_code == 400
        with live_view() as other:
            assert news(other.watch(paths[0]))[-1][0] == "Still running"
    released.set()
    assert lab.resume(paths[0].rpartition("/")[2]).result["short_answer"] == "48,210"


def test_a_plan_waits_for_review(viewer, lab):
    path = viewer.ask(TARN, review=True)
    assert viewer.watch(path)["review"]["plan"] == [f"Q1 {TARN}"]
    corrected = viewer.tell(path, "resume", reply="I meant Ely.")
    assert corrected["review"]["plan"] == [f"Q1 {ELY}"]
    assert news(viewer.tell(path, "resume", reply="yes"))[-1] == ("The answer", "20,112")


def test_only_the_plan_that_was_shown_can_be_approved(viewer, lab):
    asked, released = threading.Event(), threading.Event()

    def slowly(_):
        asked.set()
        return released.wait(60) and plan(ELY, reply="Q1")

    lab.says("Plan", plan(TARN, reply="Q1"), slowly)
    path = viewer.ask(TARN, review=True)
    first = viewer.watch(path)["review"]["plan"]
    viewer.post(f"{path}/resume", json={"reply": "I meant Ely."})
    asked.wait(60)
    assert viewer.tell(path, "stop")["review"]["plan"] == first
    released.set()
    assert viewer.tell(path, "resume", reply="yes")["review"]["plan"] == [f"Q1 {ELY}"]
    assert viewer.post(f"{path}/resume", json={"reply": "yes", "plan": first}).status_code == 409
    assert not lab.search.received


def test_an_imported_threads_answer_outlasts_a_follow_up(viewer, lab, tmp_path):
    lab.ask(TARN, "sent")
    run("export", "sent", "--out", tmp_path / "sent.md")
    run("import", tmp_path / "sent.md", "--as", "received")
    lab.ask("And Ely?", "received")
    answers = (viewer.get(f"/api/threads/received/answers/{n}/report.json") for n in (1, 2))
    assert [answer.json()["short_answer"] for answer in answers] == ["48,210", "20,112"]


def test_edits_change_the_cards_and_a_refused_one_changes_nothing(viewer):
    path = viewer.ask(TARN)
    before = viewer.watch(path)
    refused = viewer.post(f"{path}/ask", json={"message": "/reject F9"})
    assert refused.status_code == 400 and "F9" in refused.json()["error"]
    assert viewer.watch(path)["frames"] == before["frames"]
    edited = viewer.tell(path, "ask", message="/reject F1")
    cards = cards_of(edited["frames"])
    assert (cards["F1"]["state"], cards["Q1"]["state"]) == ("withdrawn", "open")
    assert edited["resumable"]


def test_a_thread_over_files_never_turns_to_the_web(lab, tmp_path):
    knows_two_towns(lab)
    (tmp_path / "towns.txt").write_text("Tarn has 48,210 people. Ely has 20,112 people.")
    lab.ask(TARN, "private", docs=[str(tmp_path / "towns.txt")])
    with live_view(search=["perplexity"]) as viewer:
        show = viewer.tell("/api/threads/private", "ask", message="And Ely?")
    assert news(show)[-1] == ("The answer", "20,112")
    assert not lab.search.received


def test_a_source_that_cannot_start_is_explained():
    with live_view(search=["nowhere"]) as viewer:
        last = viewer.watch(viewer.ask(TARN))["frames"][-1]
    assert last["lead"] == "Problem" and "nowhere" in last["detail"]


def test_other_sites_and_bad_requests_are_refused(viewer, lab):
    asked = {"message": TARN}
    for headers in (
        {"Host": "pages.example"},
        {"Host": "localhost.pages.example"},
        {"Origin": "https://pages.example"},
        {"Origin": "http://127.0.0.1:9"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ):
        assert viewer.post("/api/threads", json=asked, headers=headers).status_code == 403
        assert viewer.get("/api/threads", headers=headers).status_code == 403
    for body in (
        asked | {"docs": ["."]},
        asked | {"model": "another"},
        {"message": " "},
        {"message": "x" * 4_001},
        {"message": "/reject F1"},
        {"message": 7},
        [],
    ):
        assert viewer.post("/api/threads", json=body).status_code == 400
    assert viewer.post("/api/threads", content=json.dumps(asked)).status_code == 400
    assert viewer.post("/api/threads", json={"message": "x" * 70_000}).status_code == 413
    for path in ("threads/nobody", "threads/%2E%2E", "demos/nothing", "threads/nobody/report.md"):
        assert viewer.get(f"/api/{path}").status_code == 400
    assert viewer.get("/%2E%2E/server.py").status_code == 404
    assert viewer.get("/api/threads").json() == [] and not lab.chat.calls
    assert "default-src 'none'" in viewer.get("/").headers["Content-Security-Policy"]
    assert "sk-lab" not in viewer.get("/api/setup").text


def test_every_demo_walks_its_graph_and_leaves_nothing_behind(viewer, lab):
    graphs = viewer.get("/api/setup").json()["graphs"]
    for case in demos.cases():
        show = viewer.watch(f"/api/demos/{case.name}")
        route = [frame["node"] for frame in show["frames"] if frame["node"]]
        hops = {hop for hop in pairwise(route) if hop[0] != hop[1]}
        assert hops <= set(map(tuple, graphs[case.graph]["edges"]))
        assert news(show)[-1][0].startswith("The answer")
        assert viewer.watch(f"/api/demos/{case.name}")["id"] == show["id"]  # not run again
        page = PAGE.read_text(encoding="utf-8")
        assert with_figures(page, case.name, show["frames"]) == page, "Run python -m docs.demos"
    assert viewer.get("/api/threads").json() == []
    assert not lab.chat.calls and not lab.search.received


def test_ctrl_c_in_mid_run_ends_the_command_quietly_and_loses_nothing(lab):
    knows_two_towns(lab)
    released = hold_search(lab)
    command = [sys.executable, "-m", "research_app", "ui", "--no-browser", "--kiosk", "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as process:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline())[0]
            with Viewer(base_url=address, timeout=60, trust_env=False) as viewer:
                assert viewer.get("/api/setup").json()["kiosk"]
                viewer.watch(path := viewer.ask(TARN), searching)
            process.send_signal(signal.SIGINT)
            assert (process.communicate(timeout=60)[1], process.returncode) == ("", 0)
        finally:
            process.kill()
    released.set()
    assert lab.resume(path.rpartition("/")[2]).result["short_answer"] == "48,210"
    assert lab.schemas == ["Plan", "Reading"]


def test_a_port_in_use_is_named():
    with listen(0) as taken:
        done = run("ui", "--no-browser", "--port", taken.getsockname()[1])
    assert done.status == 2 and "--port" in done.err
