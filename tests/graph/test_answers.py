"""What the writer may and may not publish, for brief answers and reports."""

import threading
from datetime import date

from tests.lab import draft, outline, page, plan, reading, replan, restated

OPENED = "When did Vell Bridge open?"
LONG = "How long is Vell Bridge?"


def two_facts(lab, **plan_fields):
    lab.knows(OPENED, "Vell Bridge opened in 1931.", "1931")
    lab.knows(LONG, "Vell Bridge is 412 metres long.", "412 metres")
    lab.says("Plan", plan(OPENED, LONG, **plan_fields))


def test_bad_citations_are_sent_back_once_and_then_left_out(lab):
    two_facts(lab)
    bad = [
        {"text": "It cost a fortune.", "findings": ["F7"]},
        {"text": "See https://pages.example/altered for more.", "findings": ["F1"]},
        {"text": "It is 412 million metres long.", "findings": ["F2"]},
    ]
    lab.says("Draft", lambda call: draft(call, "In 1932", claims=[*restated(call), *bad]))
    result = lab.ask("Tell me about Vell Bridge").result
    assert lab.schemas.count("Draft") == 2
    assert [claim["text"] for claim in result["dropped_claims"]] == [
        *(claim["text"] for claim in bad),
        "In 1932",
    ]
    assert not any(text in result["answer"] for text in ("fortune", "altered", "million", "1932"))
    assert (result["status"], len(result["claims"])) == ("partial", 2)


def test_answers_that_are_the_whole_reply_need_no_writer(lab):
    two_facts(lab, reply="Q1 Q2")
    assert (
        lab.ask("When did it open, and how long is it?").result["short_answer"]
        == "When did Vell Bridge open? 1931; How long is Vell Bridge? 412 metres"
    )
    assert "Draft" not in lab.schemas


def test_with_nothing_found_no_writer_is_asked(lab):
    lab.says("Plan", plan(OPENED))
    result = lab.ask(OPENED).result
    assert "Draft" not in lab.schemas
    assert (result["status"], result["claims"]) == ("unanswered", [])
    assert "no evidence" in result["answer"].lower()


def test_an_unsupported_premise_is_said_to_be_so(lab):
    two_facts(lab)
    lab.says("Draft", lambda call: draft(call, "It is still standing", "false_premise"))
    assert "do not support" in lab.ask("Why did Vell Bridge collapse?").result["answer"]


def test_the_answer_is_in_the_language_of_the_question(lab):
    two_facts(lab, language="vi")
    answer = lab.ask("Cầu Vell khánh thành khi nào và dài bao nhiêu?").result["answer"]
    assert all("language: vi" in lab.prompts(schema)[0] for schema in ("Reading", "Draft"))
    assert "References" not in answer


def test_plans_know_the_date_and_sources_show_theirs(lab):
    lab.knows("Latest Vell release?", "", "4.2")
    lab.pages["Latest Vell release?"] = [page("The latest Vell release is 4.2.", date="2026-11-05")]
    lab.says("Plan", plan("Latest Vell release?", reply="Q1"))
    assert "2026-11-05" in lab.ask("What is the latest release?").result["answer"]
    assert f"Today: {date.today()}" in lab.prompts("Plan")[0]


def test_a_plan_cannot_smuggle_a_figure_into_an_assumption(lab):
    unclear = {"ask": "Which?", "assume": "The one that cost $7,654,321."}
    lab.says("Plan", plan(OPENED, unclear=unclear))
    result = lab.ask(OPENED).result
    assert "7,654" not in result["answer"] + str(result["research_document"])


def test_a_report_is_outlined_researched_reviewed_and_written_in_parallel(lab):
    two_facts(lab)
    lab.knows("Who paints Vell Bridge?", "Norco paints Vell Bridge.", "Norco")
    lab.says("Outline", outline(History=[OPENED], Structure=[LONG]))
    gap = {"text": "Who paints Vell Bridge?", "section": "Structure"}
    lab.says("Review", {"note": "Upkeep is missing.", "close": [], "ask": [gap], "merge": []})
    both_in_flight = threading.Barrier(2, timeout=20)
    lab.says("SectionDraft", lambda call: (both_in_flight.wait(), lab.usual_reply(call))[1])
    result = lab.ask("Write about Vell Bridge", length="report").result
    by_section = {}
    for claim in result["claims"]:
        by_section.setdefault(claim.get("section"), []).extend(claim["findings"])
    assert by_section == {None: ["F1", "F2", "F3"], "History": ["F1"], "Structure": ["F2", "F3"]}
    assert all("1931" not in p or "412" not in p for p in lab.prompts("SectionDraft"))
    assert "## Structure" in result["answer"]
    assert result["status"] == "answered"


def test_a_report_does_not_list_a_gap_that_a_later_search_filled(lab):
    two_facts(lab)
    lab.says("Outline", outline(History=[OPENED], Structure=["Size of Vell Bridge?"]))
    lab.says("Replan", replan(f"{LONG} [Structure]", first=3))
    lab.says("SectionDraft", lambda call: lab.usual_reply(call) | {"covered": ["Q2"]})
    result = lab.ask("Write about Vell Bridge", length="report").result
    assert result["claims"][-1]["section"] == "Structure"
    assert "Size of Vell Bridge?" not in result["answer"]


def test_a_heading_with_an_invented_figure_is_not_shown(lab):
    two_facts(lab)
    lab.says("Outline", outline(**{"A $93 million folly": [OPENED]}))
    lab.says("Reading", lambda call: reading(call, "1931"))
    answer = lab.ask("Write about Vell Bridge", length="report").result["answer"]
    assert "1931" in answer
    assert "93 million" not in answer
