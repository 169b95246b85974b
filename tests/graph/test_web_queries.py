"""Beside the web, what the user's files and systems say stays out of its queries."""

import shlex
import sys

import pytest

from tests.every_file import FIELDS, each, folder, stated
from tests.fakes import mcp_source
from tests.lab import lookup, plan, reading

WEB = ["perplexity"]


@pytest.mark.parametrize(
    ("planned", "sent"),
    [
        ("staff EMP-88213 DE89370400440532013000 law", "staff law"),
        ("who is ines@corp.example abroad", "who is abroad"),
        ("born 14 March 1987 or March 14, 1987 or 1987-03-14 here", "born or or here"),
        ("leave law in March 2026", "leave law in March 2026"),
        ("rights if Ines has cancer {Q1}", "rights if Ines"),
    ],
)
def test_no_part_of_an_id_a_date_or_a_short_sentence_leaves(lab, planned, sent):
    lab.answers["Who is ill?"] = ["Ines"]
    lab.says("Plan", plan(lookup("Who is ill?", where=["files"]), lookup(planned, where=WEB)))
    lab.ask("What are the rights?", docs=folder(a="Staff notes\n\nInes has cancer."), search=WEB)
    assert lab.search.queries == [sent]


@pytest.mark.parametrize(
    ("text", "planned", "sent"),
    [
        ("Bo has a salary of 2050.", "Is a salary of {Q1} fair?", "Is a salary of fair?"),
        (
            "Bo has a salary of $2,050.",
            "Is {Q1}, or 2050, fair in 2026?",
            "Is , or , fair in 2026?",
        ),
        ("Bo has had a salary since 2050.", "{Q1} wages", "2050 wages"),
        ("The salary of Bo began: 2050.", "wages in {Q1}", "wages in 2050"),
    ],
)
def test_an_amount_that_looks_like_a_year_stays_here(lab, text, planned, sent):
    asked = "What is the salary of Bo?"
    lab.answers[asked] = [text.split()[-1].rstrip(".")]
    lab.says("Plan", plan(lookup(asked, where=["files"]), lookup(planned, where=WEB)))
    lab.ask("Is the pay fair?", docs=folder(a=text), search=WEB)
    assert lab.search.queries == [sent]


def test_a_cell_from_every_file_stays_here(lab):
    lab.says("Plan", plan(each(FIELDS[1]), lookup("Is {Q1} a fair rent?", where=WEB)))
    lab.says("Rows", stated)
    lab.ask("Is our rent fair?", docs=folder(a="The rent is $741."), search=WEB)
    assert lab.search.queries == ["Is a fair rent?"]


def test_a_reader_cannot_pass_a_files_words_on_as_a_question(lab):
    asks = ["Who knows that we mean to buy the rival?", "What do rivals cost?"]
    lab.says("Plan", plan(lookup("What is our budget?", where=["files"])))
    lab.says("Reading", lambda call: reading(call, "none such", ask=asks))
    docs = folder(a="The budget is open. In secret we mean to buy the rival.")
    (missed,) = lab.ask("What is our budget?", docs=docs, search=WEB).document["unhelpful_searches"]
    assert missed["potential_followups"] == asks[1:]


def test_what_the_users_own_system_said_stays_out_too(lab, monkeypatch):
    command = shlex.join([sys.executable, "-P", mcp_source.__file__])
    monkeypatch.setenv("RESEARCH_MCP_NOTES_COMMAND", command)
    tolls = lookup("When did the tolls end?", where=["mcp:notes"])
    lab.answers[tolls["ask"]] = ["Tolls on Vell Bridge ended in 1950"]
    lab.says("Plan", plan(tolls, lookup("Who else knows {Q1}", where=WEB)))
    lab.ask("Who knows of the tolls?", search=["mcp:notes", *WEB])
    assert lab.search.queries == ["Who else knows"]
