"""Plans of every shape, through the real graph, langchain-openai and httpx."""

import threading

import pytest

from prompts.plan import EXAMPLE_REQUESTS
from prompts.replan import WEB_RULE
from tests.folders import folder
from tests.lab import asked, draft, page, plan, reading, replan


def knows_the_chain(lab):
    lab.knows("Who built Vell Bridge?", "Vell Bridge was built by Orsk Works.", "Orsk Works")
    lab.knows("Where is Orsk Works based?", "Orsk Works is based in Tarn.", "Tarn")
    lab.knows("How many people live in Tarn?", "Tarn has 48,210 people.", "48,210")
    questions = "Who built Vell Bridge?", "Where is {Q1} based?", "How many people live in {Q2}?"
    lab.says("Plan", plan(*questions, reply="Q3"))


def test_one_look_up_takes_two_model_calls(lab):
    lab.knows("When did Vell Bridge open?", "Vell Bridge opened in 1931.", "1931")
    lab.says("Plan", plan("When did Vell Bridge open?", reply="Q1"))
    result, status = lab.command("ask", "When did Vell Bridge open?")
    assert (status, result["status"], result["short_answer"]) == (0, "answered", "1931")
    assert [call.model for call in lab.chat.calls] == ["gpt-6.2-sol", "gpt-6-luna"]
    assert (result["usage"]["model_calls"], result["usage"]["searches"]) == (2, 1)
    (finding,) = result["research_document"]["findings"]
    assert finding["quote"] == "Vell Bridge opened in 1931."
    assert finding["source"]["address"] in result["answer"]


def test_a_question_that_is_listed_again_as_a_calculation_is_just_looked_up(lab):
    question = "How many people live in Tarn?"
    lab.knows(question, "Tarn has 48,210 people.", "48,210")
    again = {"id": "Q1", "ask": question, "formula": "{Q1: sales}/{Q1: staff}"}
    lab.says("Plan", plan(question, reply="Q1", calculations=[again]))
    assert lab.ask(question).result["short_answer"] == "48,210"
    assert lab.schemas == ["Plan", "Reading"]


def test_a_chain_of_three_takes_four_calls(lab):
    knows_the_chain(lab)
    ran = lab.ask("How many people live where Vell Bridge's builder is based?")
    assert lab.schemas == ["Plan", "Reading", "Reading", "Reading"]
    assert (ran.result["status"], ran.result["short_answer"]) == ("answered", "48,210")
    assert [claim["findings"] for claim in ran.result["claims"]] == [["F1"], ["F2"], ["F3"]]
    assert ran.nodes.count("conclude_memory_processing_node") == 4  # the plan, then each search


def test_a_comparison_searches_in_parallel(lab):
    towns = {"Tarn": "48,210", "Ely": "20,112", "Oss": "93,307"}
    all_in_flight = threading.Barrier(len(towns), timeout=20)

    def once_all_have_asked(query):
        all_in_flight.wait()
        return [page(f"{town} has {towns[town]} people.") for town in towns if town in query]

    for town, people in towns.items():
        lab.knows(f"Population of {town}?", "", people)
        lab.pages[f"Population of {town}?"] = once_all_have_asked
    lab.says("Plan", plan(*lab.pages))
    lab.says("Draft", lambda call: draft(call, "Oss"))
    ran = lab.ask("Which is largest: Tarn, Ely or Oss?")
    assert (ran.result["status"], ran.result["short_answer"]) == ("answered", "Oss")
    assert [finding["id"] for finding in ran.document["findings"]] == ["F1", "F2", "F3"]
    assert lab.schemas == ["Plan", "Reading", "Reading", "Reading", "Draft", "ClaimCheck"]


def knows_the_mills(lab):
    lab.knows("Which mills are in Tarn?", "Tarn's mills are Ash and Birch.", "Ash", "Birch")
    lab.knows("Who owns Ash?", "Ash is owned by Norco.", "Norco")
    lab.knows("Who owns Birch?", "Birch is owned by Sudco.", "Sudco")


def test_a_repeat_of_a_repeat_stays_keyed_by_item(lab):
    knows_the_mills(lab)
    lab.knows("When was Norco founded?", "Norco was founded in 1902.", "1902")
    lab.knows("When was Sudco founded?", "Sudco was founded in 1955.", "1955")
    questions = "Which mills are in Tarn?", "Who owns {each Q1}?", "When was {each Q2} founded?"
    lab.says("Plan", plan(*questions, reply="Q3"))
    ran = lab.ask("When was the owner of each mill in Tarn founded?")
    assert ran.result["short_answer"] == "Ash, Norco: 1902; Birch, Sudco: 1955"
    assert (ran.result["status"], ran.result["usage"]["model_calls"]) == ("answered", 6)


def test_an_answer_that_turns_out_to_be_a_list_is_asked_about_item_by_item(lab):
    knows_the_mills(lab)
    lab.says("Plan", plan("Which mills are in Tarn?", "Who owns {Q1}?", reply="Q2"))
    assert lab.ask("Who owns Tarn's mill?").result["short_answer"] == "Ash: Norco; Birch: Sudco"


def test_a_repeat_with_one_missing_item_is_partial_and_names_it(lab):
    knows_the_mills(lab)
    del lab.pages["Who owns Birch?"]
    lab.says("Plan", plan("Which mills are in Tarn?", "Who owns {each Q1}?", reply="Q2"))
    ran = lab.ask("Who owns each mill in Tarn?")
    assert ran.result["status"] == "partial"
    assert ran.document["closed_questions_partial"][0]["partial_answer"] == "Ash: Norco"
    assert "Who owns Birch?" in ran.result["answer"]


def test_one_page_can_close_a_dependent_question_too(lab):
    knows_the_chain(lab)
    lab.pages["Who built Vell Bridge?"] = [page("Vell Bridge was built by Orsk Works of Tarn.")]
    also = [{"id": "Q2", "found": [1], "answer": ["Tarn"]}]
    lab.says("Reading", lambda call: reading(call, "Orsk Works", also=also), lab.usual_reply)
    assert lab.ask("How many live there?").result["short_answer"] == "48,210"
    assert lab.search.queries == ["Who built Vell Bridge?", "How many people live in Tarn?"]


def test_a_cycle_and_an_unknown_label_are_sent_back_once(lab):
    lab.knows("When did Vell Bridge open?", "Vell Bridge opened in 1931.", "1931")
    broken = plan("Who is {Q2}?", "Who is {Q1}?", "Where is {Q9}?")
    lab.says("Plan", broken, plan("When did Vell Bridge open?", reply="Q1"))
    assert lab.ask("When did Vell Bridge open?").result["short_answer"] == "1931"
    assert "depend on each other" in lab.prompts("Plan")[1]
    assert "There is no question Q9" in lab.prompts("Plan")[1]


@pytest.mark.parametrize(("model", "requests"), [("tiny-local", 4), ("gpt-6.2-sol", 1)])
def test_only_a_model_of_no_known_family_pays_for_example_plans(lab, model, requests):
    lab.knows("When did Vell Bridge open?", "Vell Bridge opened in 1931.", "1931")
    lab.says("Plan", plan("When did Vell Bridge open?", reply="Q1"))
    lab.ask("When did Vell Bridge open?", model=model)
    (prompt,) = lab.prompts("Plan")
    assert prompt.count("Request: ") == requests
    assert prompt.count('"reply":["Q1"]') == requests - 1
    assert prompt.endswith("Request: When did Vell Bridge open?")


def test_a_request_that_takes_all_of_the_plans_room_is_still_planned(lab):
    lab.knows("When did Vell Bridge open?", "Vell Bridge opened in 1931.", "1931")
    lab.says("Plan", plan("When did Vell Bridge open?", reply="Q1"))
    ran = lab.ask("When did Vell Bridge open?" + " Do say." * 250, context_tokens=2_000)
    assert ran.result["short_answer"] == "1931"


def test_a_plan_about_something_else_is_sent_back(lab):
    lab.knows("When did Vell Bridge open?", "Vell Bridge opened in 1931.", "1931")
    lab.says("Plan", plan("How tall is Big Ben?"), plan("When did Vell Bridge open?", reply="Q1"))
    assert lab.ask("When did Vell Bridge open?").result["short_answer"] == "1931"
    assert lab.search.queries == ["When did Vell Bridge open?"]


@pytest.mark.parametrize("example", EXAMPLE_REQUESTS)
def test_an_example_that_is_copied_twice_does_not_answer_for_the_request(lab, example):
    lab.knows("How tall is Vell Tower?", "Vell Tower is 41 m tall.", "41 m")
    lab.says("Plan", plan(example, reply="Q1"))
    assert lab.ask("How tall is Vell Tower?").result["short_answer"] == "41 m"
    assert lab.search.queries == ["How tall is Vell Tower?"]


def test_a_follow_up_on_a_well_known_subject_is_not_taken_for_a_copied_example(lab):
    opened, built = "When did the Eiffel Tower open?", "Who built the Eiffel Tower?"
    lab.knows(opened, "The Eiffel Tower opened in 1889.", "1889")
    lab.knows(built, "The Eiffel Tower was built by a firm in Levallois.", "a firm in Levallois")
    lab.says("Plan", plan(opened, reply="Q1"), plan(built, reply="Q2", first=2))
    lab.ask(opened, "t")
    assert lab.ask("Who built it?", "t").result["short_answer"] == "a firm in Levallois"
    assert lab.search.queries == [opened, built]


@pytest.mark.parametrize("on_the_web", [True, False])
def test_after_a_miss_the_planner_hears_what_a_search_service_gets(lab, on_the_web):
    lab.says("Plan", plan("Who painted it?", look_again=True))
    lab.says("Replan", replan())
    lab.ask("Who painted it?", **({} if on_the_web else {"docs": folder(a="A red bridge.")}))
    assert (WEB_RULE in lab.prompts("Replan")[0]) == on_the_web


def test_a_plan_can_ask_for_another_look(lab):
    knows_the_chain(lab)
    lab.says("Plan", plan("Who built Vell Bridge?", look_again=True))
    lab.says("Replan", replan("Where is Orsk Works based?", first=2, reply="Q2"))
    assert lab.ask("Tell me about the builder").result["short_answer"] == "Tarn"
    assert lab.schemas == ["Plan", "Reading", "Replan", "Reading"]
    assert "Q1 Who built Vell Bridge? = Orsk Works" in lab.prompts("Replan")[0]


def test_stepwise_asks_before_every_step_and_reaches_the_same_answer(lab):
    knows_the_chain(lab)
    lab.says("Replan", replan(reply="Q3"))
    ran = lab.ask("How many people live there?", stepwise=True)
    assert ran.result["short_answer"] == "48,210"
    assert lab.schemas.count("Replan") == ran.nodes.count("orchestrator_reasoner") - 1
    assert lab.schemas.count("Choice") == 6  # each read picks its own first operation


def test_a_partial_value_feeds_its_dependants_and_makes_them_partial(lab):
    knows_the_chain(lab)
    unsure = lambda call: reading(call, "Orsk Works", verdict="partial", why="One source.")  # noqa: E731
    lab.says("Reading", unsure, lab.usual_reply)
    ran = lab.ask("How many people live there?")
    assert [q["id"] for q in ran.document["closed_questions_partial"]] == ["Q1", "Q2", "Q3"]
    assert ran.result["status"] == "partial"
    assert "One source." in ran.result["answer"]


def test_a_partial_answer_without_a_value_blocks_its_dependants(lab):
    knows_the_chain(lab)
    lab.says(
        "Reading", lambda call: reading(call, quoting=["Vell"], verdict="partial", why="Vague.")
    )
    ran = lab.ask("How many people live there?")
    assert [asked(call) for call in lab.chat.calls if "Reading" in call.schema] == [
        "Who built Vell Bridge?"
    ]
    assert "Q2 lacks an input" in lab.prompts("Replan")[0]
    assert "blocked" in ran.result["answer"].lower()
