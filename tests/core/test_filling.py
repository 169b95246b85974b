"""Answers put into the questions that wait for them."""

from research_core.document.questions import fill

KNOWN = {
    "Q1": [{"key": [], "value": "Tarn"}, {"key": [], "value": "Ely"}],
    "Q2": [{"key": [], "value": "$5"}],
}


def test_a_list_reads_as_alternatives():
    assert fill("How old is the town {each Q1}?", KNOWN) == "How old is the town Tarn / Ely?"


def test_a_calculation_takes_a_value_into_its_words_but_not_a_list():
    assert fill("Add {Q2} to the price in {Q1}", KNOWN, "calculation") == (
        "Add $5 to the price in {Q1}"
    )
