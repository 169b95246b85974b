"""After a rejection, an edit or a follow-up, nothing stale is cited."""

import asyncio
import re
import shutil

import pytest
from langgraph.checkpoint.memory import InMemorySaver

import phase3_agent
from tests.fakes.chat import bad_key
from tests.graph.bridge import WHERE, WHO, chain, other_builder
from tests.lab import asked, lines, page, plan, reading


def test_a_question_asked_again_of_other_files_is_looked_up_again(lab, tmp_path):
    for name, year in (("a", 1931), ("b", 1958)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "x.txt").write_text(f"Vell Bridge opened in {year}.")
    q = "When did Vell Bridge open?"
    lab.says("Reading", lambda call: reading(call, re.search(r"opened in (\d+)", call.prompt)[1]))
    lab.says("Plan", plan(q, reply="Q1"), plan(q, reply="Q2", first=2))
    lab.ask(q, "t", docs=[str(tmp_path / "a")])
    assert lab.ask(q, "t", docs=[str(tmp_path / "b")], fresh=True).result["short_answer"] == "1958"


def test_a_site_that_a_follow_up_excludes_is_no_longer_cited(lab):
    chain(lab)
    lab.says("Plan", plan(WHO, reply="Q1"), plan(WHO, reply="Q2", first=2))
    lab.ask(WHO, "t")
    assert (
        "pages.example" not in lab.ask(WHO, "t", exclude_sites=["pages.example"]).result["answer"]
    )


def test_an_unread_search_about_a_rejected_subject_is_not_read(lab):
    chain(lab)
    lab.says("Reading", lambda call: reading(call, "Orsk Works"), bad_key())
    lab.ask("Where is the builder of Vell Bridge based?", "t")
    lab.ask("/reject F1", "t")
    other_builder(lab)
    lab.knows("Where is Brill Steel based?", "Brill Steel is based in Oss.", "Oss")
    lab.says(
        "Reading",
        lambda call: reading(
            call,
            *[
                v
                for v in ("Tarn", "Oss", "Brill Steel")
                if any(v in line for line in lines(call).values())
            ][:1],
        ),
    )
    assert lab.resume("t").result["short_answer"] == "Oss"


def test_findings_about_a_rejected_subject_are_not_cited(lab):
    chain(lab)
    lab.ask("Where is the builder of Vell Bridge based?", "t")
    lab.ask("/reject F1", "t")
    other_builder(lab)
    assert "Tarn" not in lab.resume("t").result["answer"]


def test_a_conflict_about_a_rejected_subject_is_not_shown(lab):
    chain(lab)
    lab.pages["Where is Orsk Works based?"] = [
        page("Orsk Works is based in Tarn."),
        page("Orsk Works is based in Ely."),
    ]
    lab.says(
        "Reading",
        lambda call: (
            reading(call, "Tarn", "Ely", verdict="conflict")
            if "Orsk" in asked(call)
            else lab.usual_reply(call)
        ),
    )
    lab.ask("Where is the builder of Vell Bridge based?", "t")
    lab.ask("/reject F1", "t")
    other_builder(lab)
    lab.knows("Where is Brill Steel based?", "Brill Steel is based in Oss.", "Oss")
    assert "Tarn" not in lab.resume("t").result["answer"]


def test_one_disagreement_that_two_questions_meet_is_shown_once(lab):
    sides = [page("Orsk Works is based in Tarn."), page("Orsk Works is based in Ely.")]
    lab.pages |= {"Where is Orsk Works based?": sides, "Which town is Orsk Works in?": sides}
    lab.says("Plan", plan(*lab.pages))
    lab.says("Reading", lambda call: reading(call, "Tarn", "Ely", verdict="conflict"))
    result = lab.ask("Where is Orsk Works?").result
    assert len(result["research_document"]["conflicts"]) == 2
    assert result["answer"].count("Not settled.") == 1


def test_rejecting_a_merged_finding_rejects_its_quotes(lab):
    lab.knows(WHO, "", "Orsk Works")
    lab.pages[WHO] = [
        page("Vell Bridge was built by Orsk Works."),
        page("Orsk Works built the Vell Bridge."),
    ]
    lab.says("Plan", plan(WHO, reply="Q1"))
    lab.ask(WHO, "t")
    lab.ask("/merge F1 F2", "t")
    lab.ask("/reject F3", "t")
    assert lab.resume("t").result["status"] != "answered"


def test_rejecting_a_quote_withdraws_every_finding_made_from_it(lab):
    s = "Vell Bridge was built by Orsk Works in 1931."
    lab.knows(WHO, s)
    lab.knows("When was Vell Bridge built?", s)
    lab.says(
        "Reading",
        lambda call: {
            "found": [1],
            "answer": ["Orsk Works" if "Who" in asked(call) else "1931"],
            "gathered": False,
            "gap": None,
        },
    )
    lab.says("Plan", plan(WHO, "When was Vell Bridge built?", reply="Q1 Q2"))
    lab.ask("Who built Vell Bridge and when?", "t")
    assert s not in lab.ask("/reject F1", "t").result["answer"]


def test_files_named_with_an_edit_keep_its_question_off_the_web(lab, tmp_path):
    chain(lab)
    seen = lab.search.queries
    lab.ask("Where is the builder of Vell Bridge based?", "t")
    (tmp_path / "d").mkdir()
    (tmp_path / "d/x.txt").write_text("Project Kestrel is led by Ann.")
    lab.ask("/add Who leads Project Kestrel?", "t", docs=[str(tmp_path / "d")])
    lab.resume("t")
    assert not [q for q in seen if "Kestrel" in q]


def test_a_follow_up_on_files_ignores_a_default_web_source(lab, tmp_path, monkeypatch):
    seen = lab.search.queries
    (tmp_path / "x.txt").write_text("Project Kestrel is led by Ann.")
    lab.says("Plan", plan("Who leads Project Kestrel?"), plan("Who is Ann?", first=2))
    monkeypatch.setenv("RESEARCH_SEARCH", "perplexity")
    lab.ask("Who leads Project Kestrel?", "t", docs=[str(tmp_path / "x.txt")])
    lab.command("ask", "Who is Ann?", "--thread", "t")
    assert not seen


def test_a_figure_in_an_earlier_request_is_no_source(lab):
    chain(lab)
    q = "How many people live in Tarn?"
    lab.knows(q, "Tarn has 48,210 people.")
    lab.says("Plan", plan(WHO, reply="Q1"), plan(q, first=2, reply="Q2"))
    lab.ask("Who built Vell Bridge, which cost 99,000 pounds?", "t")
    lab.says(
        "Reading",
        {
            "found": [1],
            "answer": ["99,000"],
            "gathered": False,
            "gap": None,
        },
    )
    assert "99,000" not in lab.ask(q, "t").result["answer"]


def test_a_follow_up_takes_up_the_open_question_that_it_needs(lab):
    chain(lab)
    lab.says("Plan", plan(WHO, reply="Q1"), plan(WHERE, first=2, reply="Q2"))
    lab.ask(WHO, "t", max_searches=0)
    assert (
        lab.ask("And where are they based?", "t", max_searches=9).result["short_answer"] == "Tarn"
    )


def test_a_repeat_about_the_present_is_looked_up_again(lab, tmp_path):
    lab.knows("Which mills are in Tarn?", "Tarn's mills are Ash and Birch.", "Ash", "Birch")
    lab.knows("Who owns Ash?", "Ash is owned by Norco.", "Norco")
    lab.knows("Who owns Birch?", "Birch is owned by Sudco.", "Sudco")
    lab.says(
        "Plan",
        plan("Which mills are in Tarn?", "Who owns {each Q1}?", reply="Q2", about_now=True),
        plan(
            "Which mills are in Tarn?", "Who owns {each Q3}?", first=3, reply="Q4", about_now=True
        ),
    )
    lab.ask("Who owns each mill now?", "t")
    shutil.rmtree(tmp_path / "home" / "web-cache")  # a day later
    lab.knows("Who owns Ash?", "Ash is now owned by Westco.", "Westco")
    assert "Westco" in lab.ask("And who owns each today?", "t").result["short_answer"]


@pytest.mark.parametrize("cut", ["findings", "closed_questions_complete"])
def test_a_thread_goes_on_after_part_of_its_document_is_deleted(lab, cut):
    chain(lab)

    async def go():
        graph, config = (
            phase3_agent.graph.copy({"checkpointer": InMemorySaver()}),
            {"configurable": {"thread_id": "t"}},
        )
        document = (
            await graph.ainvoke(
                {"messages": [("user", "Where is the builder of Vell Bridge based?")]}, config
            )
        )["research_document"]
        await graph.aupdate_state(
            config, {"research_document": document | {cut: document[cut][1:]}}
        )
        return await graph.ainvoke({"messages": [("user", "/resume")]}, config)

    assert asyncio.run(go())["conclusion"]["short_answer"] == "Tarn"
