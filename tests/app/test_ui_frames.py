"""Lanes from compiled graphs, and frames from events."""

import json

from langchain_core.runnables.graph import Edge

import phase1_agent
import phase3_agent
from research_app.ui.cards import changed_cards
from research_app.ui.lanes import lanes_of
from research_app.ui.show import Show
from research_core.document.contents import empty_document
from research_core.limits import usage
from tests.graph.test_analysis import difference, knows_two_towns
from tests.graph.test_memory import LONG, sources_disagree
from tests.live_view import cards_of


def step(node, line="", *operations):
    return {
        "type": "step",
        "kind": "news",
        "data": {},
        "node": node,
        "line": line,
        "spent": usage(),
        "operations": operations,
    }


def show_of(events):
    show = Show("phase3", "")
    for event in events:
        show.take(event)
    return show


def lane_of_each_node(graph):
    lanes = lanes_of(graph)["lanes"]
    return {node["name"]: lane["agent"] for lane in lanes for node in lane["nodes"]}


def test_every_node_stands_in_its_agents_lane():
    lanes = lane_of_each_node(phase3_agent.graph.get_graph())
    assert lanes.keys() == phase3_agent.builder.nodes.keys()
    assert lanes["initialization"] == lanes["search_node"] == "orchestrator"
    assert lanes["add_finding_node"] == lanes["conclude_memory_processing_node"] == "memory_agent"
    assert lanes["data_analysis_node"] == lanes["verify_results_node"] == "data_analysis"
    assert set(lane_of_each_node(phase1_agent.graph.get_graph()).values()) == {"calculator"}


def test_a_node_or_an_agent_added_later_appears():
    graph = phase3_agent.graph.get_graph()
    for source, added in [
        ("memory_agent_executor", "translate_quote_node"),
        ("orchestrator_executor", "fact_check_reasoner"),
        ("fact_check_reasoner", "compare_node"),
    ]:
        graph.add_node(None, added)
        graph.edges.append(Edge(source, added))
    lanes = lane_of_each_node(graph)
    assert (lanes["translate_quote_node"], lanes["compare_node"]) == ("memory_agent", "fact_check")
    (frame,) = show_of([step("translate_quote_node", "Translated F1.")]).frames
    assert (frame["lead"], frame["text"]) == ("Translate quote", "Translated F1.")


def test_the_frames_add_up_to_the_document(lab):
    sources_disagree(lab)
    ran = lab.ask(LONG)
    frames = show_of(ran.steps).frames  # without the result, which would put any slip right
    assert cards_of(frames) == changed_cards(empty_document(), ran.document)
    assert {"Sources disagree!", "Another try", "Dead end", "Not sure"} <= {
        frame["lead"] for frame in frames
    }


def test_the_scratch_pad_fills_and_is_cleared(lab):
    knows_two_towns(lab)
    lab.says("Analysis", difference)
    frames = show_of(lab.ask("How many more people has Tarn than Ely?").events).frames
    at = {frame["node"]: number for number, frame in enumerate(frames)}
    assert frames[at["calculate_formula_node"]]["detail"] == "48,210 − 20,112"
    checked = cards_of(frames[: at["verify_results_node"] + 1])["pad r1"]
    assert (checked["state"], checked["answer"]) == ("checked", "28,098")
    assert not [card for card in cards_of(frames).values() if card["shelf"] == "pad"]


def test_what_is_sent_grows_in_step_with_the_run():
    def sent(count):
        asked = ({"id": f"Q{n}", "question": f"Part {n}?"} for n in range(count))
        edits = ({"op": "add_question", "question": question} for question in asked)
        show = show_of(step("add_open_question_node", "", edit) for edit in edits)
        assert len(cards_of(show.frames)) == count
        return len(json.dumps(show.frames))

    assert sent(1_000) < 11 * sent(100)
