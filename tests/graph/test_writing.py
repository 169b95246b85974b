"""The writer answers in the shape that was asked, and every part of it is traced."""

import re

import pytest

from tests.lab import draft, outline, plan, prose, verdicts

SPANS = {"Vell": "412 metres", "Orsk": "230 metres"}
ASKED = [f"How long is {name} Bridge?" for name in SPANS]


@pytest.fixture(autouse=True)
def bridges(lab):
    for question, (name, span) in zip(ASKED, SPANS.items(), strict=True):
        lab.knows(question, f"{name} Bridge is {span} long.", span)
    lab.says("Plan", plan(*ASKED))


def said(text, *findings):
    return {"text": text, "findings": list(findings)}


def table(**cells):
    rows = [{"label": name, "cells": [cell]} for name, cell in cells.items()]
    return {"columns": ["Bridge", "Length"], "rows": rows}


BOTH = table(Vell=said("412 metres", "F1"), Orsk=said("230 metres", "F2"))


def test_a_follow_up_puts_the_answer_in_a_table_with_no_new_search(lab):
    lab.ask("How long are the two bridges?", "t")
    lab.says("Plan", plan())
    lab.says("Draft", lambda call: draft(call, "", claims=[], table=BOTH))
    result = lab.ask("Put that in a table.", "t").result
    assert result["answer"].startswith(
        "| Bridge | Length |\n| --- | --- |\n| Vell | 412 metres [1] |\n| Orsk | 230 metres [2] |"
    )
    assert (result["status"], result["usage"]["searches"]) == ("answered", 0)
    assert result["tables"][0]["rows"] == [["Vell", "412 metres"], ["Orsk", "230 metres"]]


@pytest.mark.parametrize("cell", [said("999 metres", "F2"), said("230 metres"), said("red", "F2")])
def test_a_cell_that_does_not_follow_is_sent_back_and_then_left_out(lab, cell):
    wrong = table(Vell=said("412 metres", "F1"), Orsk=cell)
    lab.says("Draft", lambda call: draft(call, "", claims=[], table=wrong))
    lab.says("ClaimCheck", lambda call: verdicts(call, "red"))
    result = lab.ask("Compare the bridges.").result
    assert lab.schemas.count("Draft") == 2
    assert result["tables"][0]["rows"] == [["Vell", "412 metres"]]
    assert [claim["text"] for claim in result["dropped_claims"]] == [cell["text"]]


def test_a_cell_is_checked_as_the_answer_to_its_row_and_column(lab):
    lab.says("Draft", lambda call: draft(call, "", claims=[], table=BOTH))
    lab.ask("Compare the bridges.")
    assert re.search(r'"Orsk: Length" is: 230 metres', lab.prompts("ClaimCheck")[0])


@pytest.mark.parametrize("place", ["label", "column"])
def test_a_tables_labels_can_carry_no_invented_figure(lab, place):
    wrong = table(**{"Vell 777" if place == "label" else "Vell": said("412 metres", "F1")})
    wrong["columns"][1] += " in 777" * (place == "column")
    lab.says("Draft", lambda call: draft(call, table=wrong))
    assert "777" not in lab.ask("Compare the bridges.").result["answer"]


def test_prose_stays_prose_and_a_list_is_a_list(lab):
    sentences = [said(f"Vell is {word}.", "F1") for word in ("long", "lengthy", "large", "big")]
    shape = {"paragraphs": [sentences, sentences[:1]], "bullets": [said("Orsk is short.", "F2")]}
    lab.says("Draft", lambda call: draft(call, "") | shape)
    assert (
        lab.ask("Why is Vell slow to cross?")
        .result["answer"]
        .startswith(
            "Vell is long. [1] Vell is lengthy. [1] Vell is large. [1] Vell is big. [1]\n\n"
            "Vell is long. [1]\n\n- Orsk is short. [2]"
        )
    )


def test_each_part_of_a_question_gets_its_label_and_a_lost_one_makes_it_partial(lab):
    parts = [{"label": name, "answer": span} for name, span in SPANS.items()]
    lab.says("Draft", lambda call: draft(call, "", parts=parts))
    result = lab.ask("How long is Vell, and how long is Orsk?").result
    assert result["short_answer"] == "Vell: 412 metres; Orsk: 230 metres"
    assert result["answer"].startswith("**Vell: 412 metres**\n\n**Orsk: 230 metres**")
    parts[1]["answer"] = "999 metres"
    result = lab.ask("How long is Vell, and how long is Orsk?").result
    assert (result["status"], result["short_answer"]) == ("partial", "Vell: 412 metres")


@pytest.mark.parametrize(
    ("verdict", "status"),
    [("answered", "partial"), ("partial", "partial"), ("unanswered", "unanswered")],
)
def test_an_empty_draft_gives_way_to_the_quotes_unless_it_declines(lab, verdict, status):
    lab.says("Draft", lambda call: draft(call, "", verdict, claims=[]))
    result = lab.ask("Which bridge is longer?").result
    assert result["status"] == status
    assert ("No evidence was found" in result["answer"]) == (status == "unanswered")
    assert len(result["claims"]) == (2 if status == "partial" else 0)


def test_a_reports_table_stands_in_its_section(lab):
    lab.says("Outline", outline(Lengths=ASKED))
    lab.says("SectionDraft", prose([said("Vell is the longer.", "F1", "F2")], table=BOTH))
    answer = lab.ask("Compare the bridges.", length="report").result["answer"]
    assert "## Lengths\n\nVell is the longer. [1][2]\n\n| Bridge | Length |" in answer


def test_a_short_answer_that_code_copied_cites_its_source(lab):
    lab.knows("When did it open?", "It opened in 1931.", "1931")
    lab.says("Plan", plan("When did it open?", reply="Q1"))
    assert lab.ask("When did it open?").result["answer"].startswith("**1931** [1]\n")
