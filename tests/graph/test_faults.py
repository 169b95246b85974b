"""Limits and failing services, through the real graph."""

import json

import pytest

from tests.fakes.chat import bad_key, no_credit, overflow, rate_limit
from tests.fakes.loopback import Response
from tests.lab import page, plan, reading, research

TOWNS = {"Tarn": "48,210", "Ely": "20,112", "Oss": "93,307"}


def three_towns(lab):
    for town, people in TOWNS.items():
        lab.knows(f"Population of {town}?", f"{town} has a population of {people}.", people)
    lab.says("Plan", plan(*lab.pages))


def refusing_prompts_over(lab, characters):
    usual = lab.chat.reply
    lab.chat.reply = lambda call: overflow() if len(call.prompt) > characters else usual(call)


def test_a_small_token_budget_concludes_and_shows_its_spend(lab):
    three_towns(lab)
    lab.chat.usage = (800, 100)
    result = lab.ask("Compare the towns", max_tokens=2000).result
    spent = result["usage"]["input_tokens"] + result["usage"]["output_tokens"]
    assert 0 < spent <= 2000
    assert (result["status"], result["stop_reason"]) == ("unanswered", "max_tokens")


@pytest.mark.parametrize("calls", range(7))
def test_the_limit_on_model_calls_is_never_passed(lab, calls):
    three_towns(lab)
    result = lab.ask("Compare the towns", max_model_calls=calls).result
    assert result["usage"]["model_calls"] == len(lab.chat.calls) <= calls
    assert result["status"] == (
        "answered" if calls == 6 else "partial" if calls > 2 else "unanswered"
    )


@pytest.mark.parametrize("dollars", [0, 0.001, 0.005, 0.012, 0.02])
def test_the_limit_on_cost_is_never_passed(lab, dollars):
    three_towns(lab)
    result = lab.ask("Compare the towns", max_cost=dollars).result
    assert result["usage"]["cost_usd"] <= dollars
    assert result["status"] == "answered" or result["stop_reason"] == "max_cost"


def test_the_time_limit_cuts_a_slow_search_short(lab):
    three_towns(lab)
    lab.ask("Warm up", max_searches=0)  # so that the limit below is not spent on imports
    lab.pages["Population of Oss?"] = lambda _: lab.search.closing.wait(60) and []
    result = lab.ask("Compare the towns", max_seconds=4).result
    assert result["stop_reason"] == "max_seconds"


def test_a_huge_page_overflows_neither_this_turn_nor_the_next(lab):
    three_towns(lab)
    filler = "The weather was mild and nothing else happened that week. " * 21_000
    lab.pages["Population of Tarn?"] = [page(f"Tarn has a population of 48,210. {filler}")]
    refusing_prompts_over(lab, 32_000)
    assert lab.ask("Compare the towns", thread="big").result["status"] == "answered"
    assert lab.ask("And again?", thread="big").result["status"] == "answered"


@pytest.mark.parametrize("window", [32_000, 6_000])
def test_300_findings_are_written_up_with_omissions_stated(lab, window):
    def notes(query):
        name = query.split()[-1]
        return [
            page(
                " ".join(
                    f"Mill {name} ground batch {n} of fine winter rye flour for the bakers."
                    for n in range(15)
                )
            )
        ]

    lab.otherwise = notes
    lab.says(
        "Plan", plan(*(f"Batches of mill {letter}x" for letter in "abcdefghijklmnopqrstuvwxyz"))
    )
    lab.says("Reading", lambda call: reading(call, "rye"))
    refusing_prompts_over(lab, window)
    result = lab.ask("What did the mills grind?").result
    assert len(result["research_document"]["findings"]) >= 300
    assert result["omitted_findings"] + len(result["claims"]) == len(
        result["research_document"]["findings"]
    )
    assert f"{result['omitted_findings']}" in result["answer"]
    assert result["omitted_findings"] > 0


def test_a_rate_limit_is_waited_out_and_said(lab):
    three_towns(lab)
    lab.says("Draft", rate_limit(), rate_limit(), lab.usual_reply)
    ran = lab.ask("Compare the towns")
    assert ran.result["status"] == "answered"
    assert any("rate limit" in event.get("notice", "") for event in ran.events)


@pytest.mark.parametrize("failure", [rate_limit(3600), no_credit()])
def test_a_model_that_fails_for_good_loses_no_finding(lab, failure):
    three_towns(lab)
    lab.says("Draft", failure)
    result = lab.ask("Compare the towns").result
    assert (result["status"], result["stop_reason"]) == ("partial", "fault")
    assert all(people in result["answer"] for people in TOWNS.values())


def test_one_invalid_reply_is_repaired_and_the_answer_is_whole(lab):
    three_towns(lab)
    lab.says("Reading", '{"found": [', lab.usual_reply)
    result = lab.ask("Compare the towns").result
    assert (result["status"], result["usage"]["model_calls"]) == ("answered", 7)


def test_a_model_that_only_writes_prose_fails_readably(lab):
    lab.says("Plan", "I would love to help with that!")
    result, status = lab.command("ask", "Compare the towns")
    assert (status, result["status"], len(lab.chat.calls)) == (1, "failed", 2)
    assert "model" in result["faults"][0]


def test_one_failed_search_keeps_the_other_two_and_names_the_gap(lab):
    three_towns(lab)
    lab.pages["Population of Oss?"] = Response({"error": {"message": "No."}}, 400)
    result = lab.ask("Compare the towns").result
    assert len(result["research_document"]["closed_questions_complete"]) == 2
    assert result["research_document"]["unhelpful_searches"] == []
    assert (result["status"], result["stop_reason"]) == ("partial", "fault")
    assert "Population of Oss?" in result["answer"]


def test_a_throttled_search_is_an_outage_and_the_run_has_failed(lab):
    lab.says("Plan", plan("Population of Tarn?"))
    lab.otherwise = Response("<html>Slow down</html>", 202, {"Content-Type": "text/html"})
    result = lab.ask("How big is Tarn?").result
    assert (result["status"], result["research_document"]["unhelpful_searches"]) == ("failed", [])


def test_excluded_sites_are_never_cited(lab):
    three_towns(lab)
    for host in ("blocked.example", "www.news.blocked.example"):
        lab.pages["Population of Tarn?"].append(
            page("Population of Tarn: 48,210.", url=f"https://{host}/")
        )
    result = lab.ask("Compare the towns", exclude_sites=["blocked.example"]).result
    assert "blocked.example" not in json.dumps(result)
    assert result["status"] == "answered"


def test_a_local_model_serves_every_role(lab, monkeypatch):
    three_towns(lab)
    monkeypatch.delenv("OPENAI_API_KEY")
    result = lab.ask("Compare the towns", model="local-7b").result
    assert [call.model for call in lab.chat.calls] == ["local-7b"] * 6
    assert (result["status"], result["usage"]["cost_usd"]) == ("answered", None)


def test_no_key_is_stored_or_shown_even_when_a_service_echoes_it(lab, tmp_path):
    three_towns(lab)
    lab.says("Draft", bad_key("sk-lab-0123456789"))
    done = research("ask", "Compare the towns", "--json")
    stored = b"".join(
        path.read_bytes() for path in (tmp_path / "home").rglob("*") if path.is_file()
    )
    assert "48,210" in done.stdout
    for key in ("sk-lab-0123456789", lab.search.environment["PERPLEXITY_API_KEY"]):
        assert key not in done.stdout + done.stderr
        assert key.encode() not in stored
