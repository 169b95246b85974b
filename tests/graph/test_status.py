"""An answer counts as complete only when its evidence bears it out."""

import asyncio

import phase3_agent
from tests.fakes.chat import bad_key
from tests.graph.bridge import WHO, chain
from tests.lab import asked, outline, page, plan, prose, reading, replan, restated, verdicts


def test_an_intermediate_answer_is_not_the_reply(lab):
    chain(lab)
    lab.says("Plan", plan(WHO, look_again=True))
    lab.says("Replan", bad_key())
    result = lab.ask("Where is the builder of Vell Bridge based?").result
    assert result["status"] != "answered"


def test_a_refused_question_is_a_gap(lab):
    chain(lab)
    lab.says("Plan", plan(WHO, "Where is {Q7} based?"))
    lab.says("Draft", bad_key())
    assert lab.ask("Where is the builder of Vell Bridge based?").result["status"] != "answered"


def test_a_section_cannot_cover_a_gap_with_the_same_finding(lab):
    q = "How many people live in Tarn?"
    lab.knows(q, "Greater Tarn has 48,210 people.")
    lab.says("Outline", outline(People=[q]))
    lab.says(
        "Reading",
        lambda call: reading(
            call, "48,210", verdict="partial", why="Only the wider region is given."
        ),
    )
    lab.says("SectionDraft", lambda call: prose(restated(call), covered=["Q1"]))
    result = lab.ask("Report on Tarn", length="report").result
    assert result["status"] == "partial" and "wider region" in result["answer"]


def test_an_answer_to_another_question_must_be_in_its_quote(lab):
    chain(lab)
    lab.says("ClaimCheck", lambda call: verdicts(call, "Atlantis"))
    lab.says(
        "Reading",
        lambda call: (
            reading(
                call,
                "Orsk Works",
                also=[{"id": "Q2", "found": [1], "answer": ["Atlantis"]}],
            )
            if asked(call) == WHO
            else lab.usual_reply(call)
        ),
    )
    assert (
        lab.ask("Where is the builder of Vell Bridge based?").result["short_answer"] != "Atlantis"
    )


def test_a_reflections_answer_must_be_in_its_quote(lab):
    chain(lab)
    lab.says("ClaimCheck", lambda call: verdicts(call, "Atlantis"))
    lab.pages["Where is Orsk Works based?"] = []
    lab.says("Replan", replan(next="reflect", reply="Q2"))
    lab.says(
        "Review",
        {
            "note": "",
            "ask": [],
            "merge": [],
            "close": [
                {
                    "id": "Q2",
                    "answer": ["Atlantis"],
                    "findings": ["F1"],
                    "limitation": None,
                    "method": None,
                }
            ],
        },
    )
    assert (
        lab.ask("Where is the builder of Vell Bridge based?").result["short_answer"] != "Atlantis"
    )


def test_one_line_does_not_answer_for_a_whole_list(lab):
    lab.knows(
        "Which mills are in Tarn?", "Tarn's mills are Birch and Ash, the latter owned by Norco."
    )
    lab.knows("Who owns Ash?", "Ash is owned by Norco.", "Norco")
    lab.knows("Who owns Birch?", "Birch is owned by Sudco.", "Sudco")
    lab.says("Plan", plan("Which mills are in Tarn?", "Who owns {Q1}?", reply="Q2"))
    lab.says(
        "Reading",
        lambda call: reading(
            call,
            "Ash",
            "Birch",
            also=[{"id": "Q2", "found": [1], "answer": ["Norco"]}],
        ),
        lab.usual_reply,
    )
    assert "Sudco" in lab.ask("Who owns Tarn's mills?").result["short_answer"]


def test_a_value_is_in_its_own_evidence(lab):
    lab.knows(WHO, "Vell Bridge was built by Orsk Works in 1931.", "Orsk Works")
    lab.knows("When was Orsk Works founded?", "Orsk Works was founded long ago.")
    lab.says("Plan", plan(WHO, "When was {Q1} founded?", reply="Q2"))
    lab.says("Reading", lab.usual_reply, lambda call: reading(call, "1931", quoting=["founded"]))
    assert lab.ask("When was the builder of Vell Bridge founded?").result["status"] != "answered"


def test_a_repeat_over_two_lists_that_share_an_item_asks_each_pair(lab):
    lab.knows("Which towns have ports?", "The towns with ports are Tarn and Ely.", "Tarn", "Ely")
    lab.knows("Which towns have mills?", "The towns with mills are Ely and Oss.", "Ely", "Oss")
    lab.otherwise = lambda q: [page(f"{q.removeprefix('How far is ').rstrip('?')} is 12 km.")]
    seen = lab.search.queries
    lab.says(
        "Reading",
        lambda call: reading(call, "12 km") if "far" in asked(call) else lab.usual_reply(call),
    )
    lab.says(
        "Plan",
        plan(
            "Which towns have ports?",
            "Which towns have mills?",
            "How far is {each Q1} from {each Q2}?",
            reply="Q3",
        ),
    )
    lab.ask("How far is each port town from each mill town?")
    assert "How far is Ely from Oss?" in seen and "How far is Tarn from Ely?" in seen


def test_a_refused_plan_still_searches(lab):
    chain(lab)
    lab.says("Plan", plan("Who built Vell Bridge, 412 m long?", reply="Q1"))
    assert lab.ask(WHO).result["usage"]["searches"]


def test_the_graph_runs_with_no_context_or_checkpointer(lab):
    chain(lab)
    out = asyncio.run(
        phase3_agent.graph.ainvoke(
            {"messages": [("user", "Where is the builder of Vell Bridge based?")]}
        )
    )
    assert out["conclusion"]["short_answer"] == "Tarn"
    out = asyncio.run(phase3_agent.graph.ainvoke({"messages": []}))
    assert out["conclusion"]["status"] == "failed"


def test_a_nationality_bears_out_its_country(lab):
    lab.knows("Where is Orsk Works from?", "Orsk Works is a Mexican firm.")
    lab.says("Plan", plan("Where is Orsk Works from?", reply="Q1"))
    lab.says("Reading", lambda call: reading(call, "Mexico", quoting=["Mexican"]))
    assert lab.ask("Where is Orsk Works from?").result["short_answer"] == "Mexico"
