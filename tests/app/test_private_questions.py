"""No slip turns a question about files into a web search, through any interface."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import research_app
from research_app import ResearchError, WrongCall
from research_app.first_question import refuse_slips
from research_services.environment import Environment
from tests.fakes.chat import bad_key
from tests.lab import plan
from tests.live_view import live_view
from tests.processes import run

RENT, DEPOSIT = "What is the rent of the flat?", "What is the deposit of the flat?"


@pytest.fixture(autouse=True)
def nothing_leaves(lab):
    Path("papers").mkdir()
    Path("papers/lease.txt").write_text("The rent of the flat is $700. Its deposit is $1,400.")
    lab.says("Plan", plan(RENT, reply="Q1"), plan(DEPOSIT, reply="Q2", first=2))
    lab.answers |= {RENT: ["$700"], DEPOSIT: ["$1,400"]}
    yield
    assert lab.search.received == []


@pytest.fixture
def flat(nothing_leaves):
    assert research_app.ask(RENT, thread="flat", docs="papers")["short_answer"] == "$700"
    return Environment.load().home / "threads" / "flat"


@pytest.mark.parametrize("typed", ["flta", "Flat"])
def test_a_mistyped_thread_is_refused_with_the_name_that_was_meant(flat, typed, monkeypatch):
    monkeypatch.setenv("RESEARCH_SEARCH", "perplexity")
    done = run("ask", DEPOSIT, "--thread", typed)
    assert done.status == 2 and "did you mean flat?" in done.err
    with pytest.raises(WrongCall, match="did you mean flat"):
        research_app.ask(DEPOSIT, thread=typed)
    with live_view() as viewer:
        assert viewer.post(f"/api/threads/{typed}/ask", json={"message": DEPOSIT}).is_client_error
    assert [folder.name for folder in flat.parent.iterdir()] == ["flat"]
    assert research_app.ask(DEPOSIT, thread="flat")["short_answer"] == "$1,400"


def test_another_letter_case_is_refused_where_the_disk_ignores_case(flat):
    flat.with_name("FLAT").symlink_to(flat)
    for call in (["ask", DEPOSIT, "--thread"], ["resume"], ["delete"]):
        assert "did you mean flat?" in run(*call, "FLAT").err
    assert research_app.ask(DEPOSIT, thread="flat")["short_answer"] == "$1,400"


def test_an_empty_name_as_from_an_unset_shell_variable_is_refused():
    assert run("ask", DEPOSIT, "--thread", "").status == 2
    with pytest.raises(WrongCall):
        research_app.ask(DEPOSIT, thread="")


def test_a_new_name_is_taken_when_the_default_is_files_alone(monkeypatch):
    monkeypatch.setenv("RESEARCH_DOCS", "papers")
    assert research_app.ask(RENT, thread="new")["short_answer"] == "$700"


@pytest.mark.parametrize("words", [[RENT, "papers"], ["papers/", RENT], [RENT, "papers/lease.txt"]])
def test_a_path_without_docs_is_refused(words):
    done = run("ask", *words)
    assert done.status == 2 and "Put --docs before papers" in done.err


@pytest.mark.parametrize("stray", [["paper/"], ["papers/*.txt"], ["flat"], ["—docs", "paper"]])
def test_a_word_beside_a_quoted_question_is_refused(stray):
    done = run("ask", RENT, *stray)
    assert done.status == 2 and f"{' '.join(stray)} stands outside" in done.err


def test_an_unquoted_question_may_hold_a_quoted_phrase():
    assert "$700" in run("ask", "Find", "the rent of the flat", "--docs", "papers").out


@pytest.mark.parametrize(
    "slip",
    [
        *("in 'my papers/old lease.txt'", "in my papers/old lease.txt?", "in @papers/lease.txt"),
        *("in ./papres", "in ~/papres", "in file:///papres/a.txt", "docs=papers/"),
        *("in papres/lease.txt?", "in laese.PDF", "in lease.docs", "in papres/", "in papres/old"),
        *(
            "in /home/me/papres",
            r"in C:\Users\me",
            r"in papres\old",
            "in papers/ld",
            "in papres/*.md",
        ),
        *("in the papers folder", "in folder papers", "in 'my papers'"),
        *("--docs papers", "–docs=papers", "--thread flat"),
    ],
)
def test_a_question_that_holds_a_path_or_an_option_needs_a_source(slip):
    Path("my papers").mkdir()
    Path("my papers/old lease.txt").write_text("The rent was $600.")
    with pytest.raises(WrongCall, match="add --search to ask the web"):
        research_app.ask(f"{RENT} {slip}")


@pytest.mark.parametrize(
    "words", ["km/h and/or TCP/IP", "Node.js 3.11 in the U.S.", "https://a.example/b.pdf", "4 / 5"]
)
def test_other_slashes_and_dots_are_no_slip(words):
    refuse_slips(f"What of {words}?", {}, Environment.load())


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("../../.env", "RESEARCH_DOCS=papers"),
        ("../.env", "not a line\nexport RESEARCH_DOC=papers"),
        (".env.txt", "RESEARCH_DOCS=papers"),
    ],
)
def test_files_that_an_unread_env_file_names_stop_the_question(lab, name, line, monkeypatch):
    Path("papers/old").mkdir()
    monkeypatch.chdir("papers/old")
    Path(".env").write_text("RESEARCH_MAX_COST=2")
    Path(name).write_text(f"{line}\nOPENAI_BASE_URL=http://127.0.0.1:9\nRESEARCH_MODEL=other")
    done = run("ask", RENT)
    assert done.status == 2 and f"{Path(name).resolve()} names your files" in done.err
    assert research_app.ask(RENT, docs="..")["short_answer"] == "$700"
    assert "other" not in [call.model for call in lab.chat.calls]


@pytest.mark.parametrize("exported", ["RESEARCH_DOCS", "RESEARCH_SEARCH"])
def test_files_named_in_one_place_take_no_search_from_the_other(exported, monkeypatch):
    sources = {"RESEARCH_DOCS": "papers", "RESEARCH_SEARCH": "perplexity"}
    monkeypatch.setenv(exported, sources.pop(exported))
    Path(".env").write_text("=".join(sources.popitem()))
    assert research_app.ask(RENT)["short_answer"] == "$700"


def test_a_batch_that_names_its_files_in_a_column_is_refused():
    Path("q.csv").write_text(f"question,docs\n{RENT},papers\n")
    done = run("batch", "q.csv", "--out", "out.csv")
    assert done.status == 2 and "give papers to --docs" in done.err


def test_a_nearer_env_file_that_names_a_search_is_meant(monkeypatch):
    Path(".env").write_text("RESEARCH_DOCS=papers")
    monkeypatch.chdir("papers")
    Path(".env").write_text("RESEARCH_SEARCH=perplexity")
    refuse_slips(RENT, {}, Environment.load())


def test_a_question_that_names_a_file_needs_a_source():
    question = "What is the rent in papers/lease.txt?"
    Path("q.txt").write_text(f"{DEPOSIT}\n{question}")
    for call in (["ask", question], ["batch", "q.txt", "--out", "out.csv"]):
        done = run(*call)
        assert done.status == 2 and "names papers/lease.txt" in done.err
    with pytest.raises(WrongCall, match="give it to --docs"):
        research_app.ask(question)
    with live_view() as viewer:
        assert "give it to --docs" in viewer.post("/api/threads", json={"message": question}).text


def test_a_follow_up_that_names_a_file_does_not_stay_on_the_web(lab):
    research_app.ask(RENT, thread="web", search="perplexity")
    lab.search.received.clear()
    with pytest.raises(WrongCall, match="give it to --docs"):
        research_app.ask("And the deposit in papers/lease.txt?", thread="web")
    again = research_app.ask("And the deposit in papers/lease.txt?", thread="web", docs="papers")
    assert again["short_answer"] == "$1,400"


def test_a_variable_for_files_that_was_left_empty_does_not_mean_the_web():
    Path(".env").write_text("RESEARCH_DOCS=")
    assert "RESEARCH_DOCS is empty" in run("ask", RENT).err
    assert research_app.ask(RENT, docs="papers")["short_answer"] == "$700"


@pytest.mark.parametrize("name", ["RESEARCH_DOC", "RESERCH_DOCS", "RESEARCH-DOCS"])
def test_a_misspelt_variable_stops_every_interface(name):
    Path(".env").write_text(f"{name}=papers")
    Path("q.txt").write_text(RENT)
    batch, view = ["batch", "q.txt", "--out", "out.csv"], ["ui", "--no-browser", "--port", 0]
    for call in (["ask", RENT], batch, view, ["mcp"]):
        done = run(*call)
        assert done.status == 2 and "did you mean RESEARCH_DOCS?" in done.err
    with pytest.raises(WrongCall, match=name):
        research_app.ask(RENT)


@pytest.mark.parametrize("name", ["RESEARCH_FOLDER", "research_docs", "RESEARCH_ENV_FILE"])
def test_an_exported_variable_that_would_do_nothing_is_refused(name, monkeypatch):
    monkeypatch.setenv(name, "papers.env")
    with pytest.raises(WrongCall, match=name):
        research_app.ask(RENT)


def test_a_first_question_that_was_refused_leaves_no_name_that_searches_the_web():
    assert run("ask", RENT, "--thread", "flat", "--docs", "paper").status == 2
    assert run("ask", RENT, "--thread", "flat").status == 2


def test_a_first_question_that_failed_leaves_its_sources(lab):
    lab.says("Plan", bad_key(), plan(RENT, reply="Q1"))
    assert research_app.ask(RENT, thread="flat", docs="papers")["status"] == "failed"
    assert research_app.ask(RENT, thread="flat")["short_answer"] == "$700"


def without_rows(path):
    with closing(sqlite3.connect(path)) as database:
        database.executescript("DELETE FROM checkpoints; DELETE FROM writes")


@pytest.mark.parametrize("lose", [Path.unlink, lambda path: path.write_bytes(b""), without_rows])
def test_a_thread_that_has_lost_its_checkpoints_is_refused(flat, lose):
    lose(flat / "checkpoints.sqlite")
    done = run("ask", DEPOSIT, "--thread", "flat")
    assert done.status == 1 and "checkpoints.sqlite is missing or empty" in done.err
    with pytest.raises(ResearchError, match="missing or empty"):
        research_app.ask(DEPOSIT, thread="flat")
    with live_view() as viewer:
        assert "missing or empty" in str(viewer.tell("/api/threads/flat", "ask", message=DEPOSIT))
    assert "$700" in run("show", "flat").out


def test_a_threads_folder_under_another_name_is_refused(flat):
    shutil.copytree(flat, flat.with_name("copy"))
    assert run("ask", DEPOSIT, "--thread", "copy").status == 1


def test_a_live_view_of_files_alone_keeps_a_web_threads_follow_up_off_the_web(lab):
    lab.knows(RENT, "The rent is $9.", "$9")
    lab.ask(RENT, "web")
    lab.search.received.clear()
    with live_view(docs=[str(Path("papers").absolute())]) as viewer:
        assert "$1,400" in str(viewer.tell("/api/threads/web", "ask", message=DEPOSIT))
