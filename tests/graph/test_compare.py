"""A `compare` look-up: code finds what changed between two files, and a model explains it."""

import re

from tests.folders import folder
from tests.lab import draft, lookup, plan

ASK = "What changed between old.md and new.md?"
OLD = "# Fees\n\nThe fee is $40 a month.\n\n# Law\n\nThe law of Tarn applies."
NEW = OLD.replace("40", "45").replace("# Law", "# Pets\n\nNo pets may be kept.\n\n# Law")


def explained(*sayings):
    return {"changes": [{"number": n, "says": says} for n, says in enumerate(sayings, 1)]}


def compared(lab, new=NEW, where=("old.md", "new.md")):
    lab.says("Plan", plan(lookup("What changed?", "compare", where), reply="Q1"))
    lab.says("Draft", lambda call: draft(call, ""))
    return lab.ask(ASK, docs=folder(old=OLD, new=new, other="Unrelated.")).result


def test_each_change_has_both_sides_and_the_reader_sees_nothing_else(lab):
    lab.says("Explanations", explained("The fee rose from $40 to $45.", "Pets are now banned."))
    result = compared(lab)
    assert result["tables"][0]["rows"] == [
        [
            "Fees",
            "The fee rose from $40 to $45.",
            "The fee is $40 a month.",
            "The fee is $45 a month.",
        ],
        ["Pets", "Pets are now banned.", "–", "No pets may be kept."],
    ]
    assert [re.findall(r"\w+\.md", place)[0] for place in result["tables"][0]["sources"][0]] == [
        "old.md",
        "new.md",
    ]
    assert "Tarn" not in lab.prompts("Explanations")[0]
    assert (result["status"], result["coverage"]["read_whole"]) == ("answered", 2)


def test_a_change_stays_listed_when_its_explanation_is_invented_or_missing(lab):
    lab.says("Explanations", explained("The fee rose to $99."))
    result = compared(lab)
    assert [row[-1] for row in result["tables"][0]["rows"]] == [
        "The fee is $45 a month.",
        "No pets may be kept.",
    ]
    assert "99" not in result["answer"]


def test_two_files_with_the_same_text_are_said_to_be_the_same(lab):
    result = compared(lab, new=OLD)
    assert (result["status"], lab.schemas) == ("answered", ["Plan"])
    assert result["short_answer"] == "The two files have the same text."


def test_a_plan_that_does_not_name_two_files_is_sent_back(lab):
    compared(lab, where=["old.md"])
    assert "two files" in lab.prompts("Plan")[1]


def test_with_no_model_the_changes_are_listed_unexplained(lab):
    result = lab.ask(ASK, docs=folder(old=OLD, new=NEW), model="quotes").result
    assert result["tables"][0]["columns"] == ["Section", "Before", "After"]
    assert result["tables"][0]["rows"][1] == ["Pets", "–", "No pets may be kept."]


def test_a_writer_is_given_each_explanation_in_place_of_its_two_sides(lab):
    lab.says("Explanations", explained("The fee rose from $40 to $45."))
    compared(lab)
    (prompt,) = lab.prompts("Draft")
    assert "The fee rose from $40 to $45." in prompt and "a month" not in prompt
    assert "No pets may be kept." in prompt  # which no one explained


def test_a_changed_row_is_explained_under_its_header(lab):
    table = "# Space\n\n| Use | Leased acres |\n|---|---|\n| Office | {} |"
    lab.says("Plan", plan(lookup("What changed?", "compare", ("old.md", "new.md")), reply="Q1"))
    lab.says("Explanations", explained())
    lab.says("Draft", lambda call: draft(call, ""))
    lab.ask(ASK, docs=folder(old=table.format(12), new=table.format(18)))
    assert "Leased acres" in lab.prompts("Explanations")[0]


def test_both_claim_checks_are_told_that_a_removed_sentence_has_no_successor(lab):
    def summary(call):
        (cited,) = re.findall(r"^(F\d+) change: ", call.prompt, re.MULTILINE)
        claim = {"text": "No law is named any more.", "findings": [cited]}
        return draft(call, "") | {"paragraphs": [[claim]]}

    lab.says("Explanations", explained("The choice of law was removed."))
    lab.says("Plan", plan(lookup("What changed?", "compare", ("old.md", "new.md")), reply="Q1"))
    lab.says("Draft", summary)
    lab.ask(ASK, docs=folder(old=OLD, new=OLD.partition("\n\n# Law")[0]))
    of_the_change, of_the_summary = lab.prompts("ClaimCheck")
    assert "the new one has nothing in place of this" in of_the_change
    assert "Tarn applies. (Code compared the two versions: the new one" in of_the_summary
