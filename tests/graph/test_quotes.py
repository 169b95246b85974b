"""The keyless path, through the real command on the sample pages."""

import json
from pathlib import Path

from tests.folders import folder
from tests.lab import research

SAMPLES = Path(__file__).parents[2] / "samples"


def ask(question, *flags):
    done = research("ask", question, "--docs", SAMPLES, "--json", *flags)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_each_sentence_gets_verbatim_cited_quotes():
    result = ask("When was Orsk Works founded? How many people live in Tarn?")
    for finding in result["research_document"]["findings"]:
        assert finding["quote"] in Path(finding["source"]["address"]).read_text()
    assert "1902" in result["claims"][0]["text"]
    assert "48,210" in result["answer"]
    assert "without a model" in result["answer"]
    assert (result["status"], result["usage"]["model_calls"]) == ("partial", 0)


def test_a_question_that_the_files_do_not_cover_is_unanswered():
    result = ask("Who won the chess olympiad in Budapest?")
    assert (result["status"], result["claims"]) == ("unanswered", [])


def test_a_keyless_report_has_a_section_for_each_sentence():
    result = ask(
        "When did the Vell Bridge open? Who is Tarn's largest employer?", "--length", "report"
    )
    assert len({claim["section"] for claim in result["claims"] if "section" in claim}) == 2


RULES = """# Club

## 4.1 Guests

Every guest pays the court fee. A guest signs the book. The fee is paid at the desk.

The above does not apply to anyone under twelve.

## 4.2 Lockers

Keys are red.

## Hours

1. We open at nine.
2. We close at six.
"""


def quoted(lab, question):
    result = lab.ask(
        question, docs=folder(rules=RULES, other="Keys are blue."), model="quotes"
    ).result
    return [claim["text"] for claim in result["claims"]]


def test_a_rule_is_quoted_with_its_exception(lab):
    rule, exception, _ = quoted(lab, "Must a guest who is a child pay the court fee?")
    assert rule.startswith("Every guest") and exception.endswith("under twelve.")


def test_a_section_is_quoted_by_its_number_only_if_it_is_there(lab):
    assert quoted(lab, "What does section 4.2 of rules.md say?") == ["Keys are red."]
    assert quoted(lab, "What does section 4.3 of rules.md say?") == []
    assert quoted(lab, "What does clause 2 say?") == ["2. We close at six."]
