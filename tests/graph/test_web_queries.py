"""Beside the web, what the user's files and systems say stays out of its queries."""

import shlex
import sys
from datetime import date

import pytest

from tests.every_file import FIELDS, each, stated
from tests.fakes import mcp_source
from tests.folders import folder
from tests.lab import lookup, plan, reading

WEB = ["perplexity"]


@pytest.mark.parametrize(
    ("planned", "sent"),
    [
        ("staff EMP-88213 DE89370400440532013000 law", "staff law"),
        ("who is ines@corp.example abroad", "who is abroad"),
        ("born 14 March 1987 or March 14, 1987 or 1987-03-14 here", "born or or here"),
        (f"leave law in March {date.today().year}", f"leave law in March {date.today().year}"),
        ("rights if Ines has cancer {Q1}", "rights if Ines"),
    ],
)
def test_no_part_of_an_id_a_date_or_a_short_sentence_leaves(lab, planned, sent):
    lab.answers["Who is ill?"] = ["Ines"]
    lab.says("Plan", plan(lookup("Who is ill?", where=["files"]), lookup(planned, where=WEB)))
    lab.ask("What are the rights?", docs=folder(a="Staff notes\n\nInes has cancer."), search=WEB)
    assert lab.search.queries == [sent]


@pytest.mark.parametrize(
    ("text", "answer", "planned", "sent"),
    [
        ("Bo has a salary of 2050.", "2050", "Is {Q1} fair?", "Is fair?"),
        ("Bo has a salary of $2,050.", "$2,050", "Is {Q1}, or 2050, fair?", "Is , or , fair?"),
        ("Bo was born in 1987.", "1987", "pensions for {Q1} or in 2052", "pensions for or in"),
        ("Bo must sell the mill by spring.", "sell the mill", "how to {Q1} fast", "how to fast"),
        ("Bo has stage four cancer.", "cancer", "pay with Stage Four Cancer", "pay with"),
        ("Bo: WE WILL FIRE ALL STAFF", "WE WILL FIRE ALL STAFF", "law on {Q1}", "law on"),
        ("Bo 患有晚期肺癌并将离职。", "患有晚期肺癌", "rights {Q1}", "rights"),
        ("Bo is at Bank of Tarn Ltd now.", "Bank of Tarn Ltd", "{Q1} pay", "Bank of Tarn Ltd pay"),
        ("Bo is a night porter of ours.", "night porter", "a {Q1} of Ely", "a night porter of Ely"),
    ],
)
def test_figures_years_and_phrases_stay_here_and_a_name_goes(lab, text, answer, planned, sent):
    asked = "What is known of Bo?"
    lab.answers[asked] = [answer]
    lab.says("Plan", plan(lookup(asked, where=["files"]), lookup(planned, where=WEB)))
    lab.ask("Is the pay fair?", docs=folder(a=text), search=WEB)
    assert lab.search.queries == [sent]


def test_a_files_name_stays_here_and_the_log_says_what_was_sent(lab):
    lab.says("Plan", plan(lookup("law on closing the mill, as of 2019", where=WEB)))
    ran = lab.ask("What was the law in 2019?", docs=folder(closing_the_mill="Notes."), search=WEB)
    assert lab.search.queries == ["law on as of 2019"]
    assert any('sent only "law on as of 2019"' in step["line"] for step in ran.steps)


def test_a_cell_from_every_file_stays_here(lab):
    lab.says("Plan", plan(each(FIELDS[1]), lookup("Is {Q1} a fair rent?", where=WEB)))
    lab.says("Rows", stated)
    lab.ask("Is our rent fair?", docs=folder(a="The rent is $741."), search=WEB)
    assert lab.search.queries == ["Is a fair rent?"]


def test_a_reader_cannot_pass_a_files_words_on_as_a_question(lab):
    asks = ["Who else would buy the rival?", "What do rivals cost?"]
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


def test_no_figure_or_quote_of_a_file_enters_a_web_query(lab):
    docs = folder(pay="Jon Pell earns $84,000. He is under review for repeated late arrival.")
    lab.says(
        "Plan",
        plan(
            lookup("What does Jon Pell earn?", where=["files"]),
            lookup("Is {Q1} typical for the top 10 surveyors in 2026?", where=["perplexity"]),
            lookup("Law on 84k staff under review for repeated late arrival, {Q1}"),
        ),
    )
    lab.answers["What does Jon Pell earn?"] = ["$84,000"]
    lab.says("Reading", lambda call: reading(call, "$84,000", quoting=["Pell", "review"]))
    lab.ask("Is Jon Pell paid as the top 10 are?", docs=docs, search=["perplexity"])
    assert sorted(lab.search.queries) == [
        "Is typical for the top 10 surveyors in 2026?",
        "Law on staff",
    ]
