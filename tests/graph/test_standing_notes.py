"""A scale that a PDF states once holds for the sentences of later pages."""

from pathlib import Path

import pytest

from tests.lab import calculation, draft, lookup, plan
from tests.services.samples import drawn, pdf

RULE = "(Dollars in millions, except per share)"
FIRST = drawn(
    "Notes to the accounts",
    RULE.replace("(", "\\(").replace(")", "\\)"),
    "Note 1: Policies",
    "The accounts are drawn up on the same basis as in each of the earlier years.",
)


def doubled(lab, sentence, figure):
    Path("a.pdf").write_bytes(pdf(FIRST, drawn("Note 2: Ferries", sentence)))
    lab.answers["What of the ferries?"] = [figure]
    lab.says("Plan", plan("What of the ferries?", calculation("Twice", "{Q1}*2"), reply="Q2"))
    return lab.ask("What is twice that of the ferries?", docs=["a.pdf"]).result


def test_a_bare_amount_is_read_worked_with_and_quoted_with_its_scale(lab):
    result = doubled(lab, "We sold the ferries for $219 in all.", "$219")
    assert f"{RULE}\n" in lab.prompts("Reading")[0].partition("page 2")[2]
    assert result["short_answer"] == "$438 million"
    assert "in millions" in result["answer"].partition("## References")[2]


@pytest.mark.parametrize(
    ("sentence", "figure", "twice"),
    [
        ("We sold the ferries for $3 billion in all.", "$3 billion", "$6 billion"),
        ("The ferries were bought at $25 per share.", "$25", "$50"),
        ("The ferries cost $219, and shares were at $4.25 then.", "$4.25", "$8.5"),
        ("We sold 14 ferries for $219 in all.", "14", "28"),
    ],
)
def test_other_figures_keep_their_size(lab, sentence, figure, twice):
    assert doubled(lab, sentence, figure)["short_answer"] == twice


def test_a_changed_amount_is_explained_with_its_scale(lab):
    for name, amount in {"old.pdf": 219, "new.pdf": 240}.items():
        Path(name).write_bytes(pdf(FIRST, drawn("Note 2: Ferries", f"They cost ${amount}.")))
    docs = ["old.pdf", "new.pdf"]
    lab.says("Plan", plan(lookup("What changed?", "compare", docs), reply="Q1"))
    lab.says("Explanations", {"changes": [{"number": 1, "says": "They now cost $240 million."}]})
    lab.says("Draft", lambda call: draft(call, ""))
    result = lab.ask("What changed?", docs=docs).result
    assert RULE in lab.prompts("Explanations")[0]
    assert "They now cost $240 million." in result["tables"][0]["rows"][0]
