"""Runs that must stop by themselves, and go on without repeating work."""

import asyncio
import itertools

import phase3_agent
from tests.fakes.chat import bad_key
from tests.fakes.loopback import Response
from tests.graph.bridge import WHERE, WHO, chain
from tests.lab import outline, page, plan, reading, replan


def test_rewording_a_partial_question_ends(lab):
    lab.otherwise = [page("Vell Bridge was built by a local firm.")]
    lab.says("Plan", plan(WHO, WHERE, reply="Q2"))
    lab.says(
        "Reading", lambda call: reading(call, verdict="partial", quoting=["local"], why="No name.")
    )
    words = itertools.cycle(["Which firm built Vell Bridge?", WHO])
    lab.says("Replan", lambda call: replan(next(words)))
    assert (
        lab.ask("Where is the builder of Vell Bridge based?", max_searches=12).result["usage"][
            "searches"
        ]
        <= 4
    )


def test_look_again_without_new_findings_ends(lab):
    lab.otherwise = [page("Vell Bridge was built by Orsk Works.")]
    seen = lab.search.queries
    lab.says("Plan", plan(WHO, look_again=True))
    lab.says("Reading", lambda call: reading(call, "Orsk Works"))
    n = itertools.count(2)
    lab.says(
        "Replan",
        lambda call: replan(
            f"Who {'really ' * (k := next(n))}built Vell Bridge?", first=k, next="look_again"
        ),
    )
    lab.ask(WHO, max_searches=12)
    assert len(seen) <= 4


def test_failed_searches_count_against_the_limit(lab):
    lab.otherwise = Response({"error": "bad"}, 400)
    seen = lab.search.queries
    lab.says("Plan", plan(*(f"Population of {town}?" for town in ("Tarn", "Ely", "Oss", "Ash"))))
    lab.ask("Largest town?", max_searches=2)
    assert len(set(seen)) <= 2


def test_the_cost_limit_holds_for_searches_when_the_model_has_no_price(lab):
    towns = ["Tarn", "Ely", "Oss", "Ash", "Rye", "Usk", "Kew", "Ayr", "Wye", "Dee"]
    for t in towns:
        lab.knows(f"Population of {t}?", f"{t} has 48,210 people.", "48,210")
    lab.says("Plan", plan(*lab.pages))
    result = lab.ask("Largest town?", model="my-local-model", max_cost=0.012).result
    assert result["usage"]["searches"] <= 2


def test_outage_then_conclude_can_be_resumed(lab):
    chain(lab)
    lab.pages["Population of Tarn?"] = Response({"error": "down"}, 400)
    lab.says("Plan", plan(WHO, "Population of Tarn?", "Population of Ely?"))
    lab.says("Replan", replan(next="conclude"))
    lab.ask("Three things", "t")
    lab.knows("Population of Tarn?", "Tarn has 48,210 people.", "48,210")
    assert "48,210" in lab.resume("t").result["answer"]


def test_a_failed_second_look_repeats_no_read(lab):
    def notes(place):
        return " ".join(
            f"Vell Bridge was built with care near {place} meadow {n}." for n in range(90)
        )

    places = ("Ash", "Ely", "Oss", "Rye", "Usk")
    lab.pages[WHO] = [
        page(notes(place), place, f"https://pages.example/{place}") for place in places
    ]
    lab.says("Plan", plan(WHO, reply="Q1"))
    lab.says("Reading", lab.usual_reply, bad_key(), lab.usual_reply)
    lab.ask(WHO, "t")
    lab.resume("t")
    reads = lab.prompts("Reading")
    assert len(reads) == 3
    assert reads.count(reads[0]) == 1


def test_a_fault_does_not_use_up_the_reports_reflection(lab):
    chain(lab)
    lab.says("Outline", outline(Builder=[WHO]))
    lab.says("Review", bad_key(), lab.usual_reply)
    lab.ask("Report on Vell Bridge", "t", length="report")
    lab.resume("t")
    assert lab.schemas.count("Review") == 2


def test_waiting_shows_its_spend(lab):
    chain(lab)
    assert lab.ask(WHO + " And where?", review=True).result["usage"]["model_calls"] == 1


def test_langgraphs_classic_recursion_limit_still_gives_a_cited_answer(lab):
    lab.pages[WHO] = [page("Orsk Works built Vell Bridge. Orsk Works was paid. Orsk Works left.")]
    lab.answers[WHO] = ["Orsk Works"]
    lab.says("Plan", plan(WHO, reply="Q1"))
    asking = phase3_agent.graph.ainvoke({"messages": [("user", WHO)]}, {"recursion_limit": 25})
    state = asyncio.run(asking)
    assert (state["conclusion"]["status"], state["conclusion"]["stop_reason"]) == (
        "answered",
        "finished",
    )
    assert "[1]" in state["messages"][-1].text and not state["research_document"]["open_questions"]
