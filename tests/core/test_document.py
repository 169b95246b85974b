"""Whatever is tried on the document, it stays valid and loses no finding."""

import json
from copy import deepcopy
from typing import Literal, TypedDict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from research_core.document.contents import (
    CONFIDENCE_RANK,
    empty_document,
    evidence_by_question,
    findings_by_id,
    open_by_id,
    questions_by_id,
    with_ancestors,
)
from research_core.document.edits import Edits, plain_items
from research_core.document.fold import fold, reduce_document
from research_core.document.operations import table
from research_core.pages import Page

SOURCE = Page(address="https://pages.example/a", title="A page", text="").citation()
QUESTIONS = st.sampled_from(["Q1", "Q1", "Q2", "Q2", "Q3", "Q9"])
FINDINGS = st.sampled_from(["F1", "F1", "F2", "F2", "F3", "F4", "F99"])
WORDINGS = st.sampled_from(
    ["Who?", "who", "When?", "Where is {Q1}?", "Why {Q2}?", "{each Q3}?", ""]
)
SENTENCES = st.sampled_from(["It is 412 long.", "It is red.", "It opened in 1931."])
CITED = st.lists(FINDINGS, max_size=3)

ATTEMPTS = st.one_of(
    st.tuples(st.just("ask"), WORDINGS),
    st.tuples(st.just("reword"), QUESTIONS, WORDINGS),
    st.tuples(st.just("quote"), QUESTIONS, SENTENCES, st.sampled_from([*CONFIDENCE_RANK])),
    st.tuples(st.just("merge"), CITED),
    st.tuples(
        st.just("close"), QUESTIONS, st.sampled_from(["red", "412", "77"]), CITED, st.booleans()
    ),
    st.tuples(st.just("evidence"), QUESTIONS, FINDINGS),
    st.tuples(st.just("reopen"), QUESTIONS, st.sampled_from(["Doubtful.", ""])),
    st.tuples(st.just("withdraw"), FINDINGS),
)


def attempt(edits, kind, *details):
    match kind, *details:
        case "ask", text:
            edits.ask(edits.draft_question(text, "lookup"))
        case "reword", asked, text:
            edits.revise(edits.draft_question(text, "lookup") | {"id": asked})
        case "quote", asked, quote, confidence:
            edits.quote({"text": quote, "context": ""}, SOURCE, asked, confidence)
        case "merge", inputs:
            edits.merge(inputs)
        case "close", asked, answer, evidence, partial:
            edits.close(asked, plain_items([answer]), evidence, ["Unsure."] * partial)
        case "evidence", asked, finding:
            edits.add({"op": "add_evidence", "id": asked, "finding": finding})
        case "reopen", asked, reason:
            edits.add({"op": "reopen", "id": asked, "reason": reason})
        case "withdraw", finding:
            edits.add({"op": "withdraw", "finding": finding})


def researched():
    """Q2 rests on Q1, and each is closed on a finding of its own."""
    edits = Edits(empty_document())
    edits.add({"op": "begin_turn", "request": "Where is the builder?"})
    for step in [
        ("ask", "Who?"),
        ("ask", "Where is {Q1}?"),
        ("quote", "Q1", "It is red.", "high"),
        ("quote", "Q2", "It is 412 long.", "low"),
        ("close", "Q1", "red", ["F1"], False),
        ("close", "Q2", "412", ["F2"], False),
    ]:
        attempt(edits, *step)
    assert not edits.refused
    return edits


def assert_valid(document):
    questions, findings = questions_by_id(document), findings_by_id(document)
    lists = ("open_questions", "closed_questions_complete", "closed_questions_partial")
    assert len(questions) == sum(len(document[name]) for name in lists)
    assert len(findings) == len(document["findings"])
    for question in questions.values():
        assert set(question["depends_on"]) <= questions.keys()
        assert question["id"] not in with_ancestors(document, question["depends_on"])
    for finding in findings.values():
        assert set(finding["related_questions"]) <= questions.keys()
        if finding["status"] == "active" and finding["inputs"]:
            inputs = [findings[used] for used in finding["inputs"]]
            assert "withdrawn" not in [used["status"] for used in inputs]
            levels = [used["confidence"] for used in inputs]
            assert finding["confidence"] == min(levels, key=CONFIDENCE_RANK.get)
    for cited in evidence_by_question(document).values():
        assert all(findings[finding]["status"] == "active" for finding in cited)
    for closed in document["closed_questions_complete"]:
        assert closed["evidence"]
        assert closed["answer"] != "77"  # which no quote holds


@settings(max_examples=200)
@given(st.lists(ATTEMPTS, max_size=25), st.integers(0, 30))
def test_any_operations_leave_it_valid_and_lose_no_finding(attempts, cut):
    edits = researched()
    for step in attempts:
        before, copy = edits.document, deepcopy(edits.document)
        attempt(edits, *step)
        assert before == copy
        assert_valid(edits.document)
        kept = [(f["id"], f["content"], f["quote"]) for f in edits.document["findings"]]
        assert kept[: len(before["findings"])] == [
            (f["id"], f["content"], f["quote"]) for f in before["findings"]
        ]
    stored = json.loads(json.dumps(edits.operations))
    assert reduce_document(reduce_document({}, [stored[:cut]]), [stored[cut:]]) == edits.document


JSON = st.recursive(
    st.none() | st.integers() | st.sampled_from(["close_complete", "withdraw", "reopen", "Q1", ""]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["op", "id", "finding", "findings", "reason"]), inner)
    ),
    max_leaves=8,
)


@given(JSON)
def test_the_reducer_never_raises(write):
    assert reduce_document(researched().document, [write]).keys() == empty_document().keys()


def test_a_whole_document_replaces_the_old_one():
    replacement = researched().document | {"requests": ["Edited in Studio"]}
    assert reduce_document(empty_document(), [replacement]) == replacement


def test_withdrawing_a_finding_reopens_its_question_and_the_dependants():
    document = fold(researched().document, [{"op": "withdraw", "finding": "F1"}])
    assert [q["question"] for q in open_by_id(document).values()] == ["Who?", "Where is {Q1}?"]


@pytest.mark.parametrize(
    ("step", "reason"),
    [
        (("ask", "WHO"), "Q1 already asks that."),
        (("ask", "Where is red?"), "Q2 already asks that."),
        (("ask", "Why {Q7}?"), "There is no question Q7."),
        (("quote", "Q7", "It is red.", "high"), "There is no question Q7."),
        (("close", "Q1", "red", ["F1"], False), "Q1 is not open."),
        (("close", "Q3", "red", [], False), "A complete answer needs a value and evidence."),
        (("close", "Q3", "red", ["F9"], False), "There is no finding F9."),
        (("reopen", "Q1", " "), "Reopening takes a reason."),
        (("reword", "Q3", "Why {Q3}?"), "Q3 would depend on itself."),
    ],
)
def test_a_refusal_gives_its_reason(step, reason):
    edits = researched()
    attempt(edits, "ask", "When?")
    attempt(edits, *step)
    assert [claim["reason"] for claim in edits.refused] == [reason]


def test_an_operation_without_a_kind_stops_the_import(monkeypatch):
    class Pin(TypedDict):
        op: Literal["pin"]

    monkeypatch.setattr(table, "Operation", table.Operation | Pin)
    with pytest.raises(TypeError, match="Pin needs one Kind"):
        table._kinds()
