"""What the reader of a file is shown, and which of its values become cells."""

import docx
import pytest

from research_app.reports.files import write_report
from tests.every_file import each, plan_table, stated
from tests.folders import folder
from tests.lab import calculation, draft, lines, plan, verdicts

ASK = "Go through the files, leaving out what is only recalled."
SPEECH = " ".join(f"Clause {n} is about the upkeep of the common parts." for n in range(55))


def gives(lab, field, value, numbers=(1,)):
    plan_table(lab, field)
    lab.says("Rows", {"rows": [[{"field": field, "value": value, "lines": [*numbers]}]]})


@pytest.mark.parametrize(
    ("value", "kept"),
    [
        ("2 years", True),
        ("two years", True),
        ("2 years (for all of it)", True),
        ("2 years and 9 weeks", False),
        ("2 days", False),
        ("3 years", False),
        ("2 million", False),
    ],
)
def test_a_length_may_rest_on_an_ordinal_if_the_claim_check_agrees(lab, value, kept):
    gives(lab, "length", value)
    lab.says("ClaimCheck", lambda call: verdicts(call, "days"))
    ran = lab.ask(ASK, docs=folder(a="It ends on the second anniversary."))
    assert (value in ran.result["answer"]) == kept


def test_a_number_put_in_digits_needs_no_claim_check(lab):
    gives(lab, "length", "18 months")
    result = lab.ask(ASK, docs=folder(a="It lasts for eighteen months.")).result
    assert (result["tables"][0]["rows"], lab.schemas) == ([["a.md", "18 months"]], ["Plan", "Rows"])


def test_a_no_is_checked_even_if_its_line_has_the_word(lab):
    gives(lab, "dogs", "no")
    lab.says("ClaimCheck", lambda call: verdicts(call, "no"))
    result = lab.ask(ASK, docs=folder(a="Dogs are allowed at no charge.")).result
    assert "ClaimCheck" in lab.schemas and result["status"] != "answered"


def test_a_value_may_rest_on_many_lines(lab):
    names = [f"Firm {n}" for n in range(101, 125)]
    gives(lab, "signers", "; ".join(names), range(1, 25))
    ran = lab.ask(ASK, docs=folder(a=" ".join(f"It was signed by {name}." for name in names)))
    assert ran.result["tables"][0]["rows"] == [["a.md", "; ".join(names)]]


def test_a_later_window_is_told_how_the_file_opens_and_who_is_speaking(lab):
    lab.says("Plan", plan(each(ask="What was said?")))
    lab.says("Notes", {"notes": []})
    docs = folder(a=f"Minutes of the pier board.\n\nAda Lind: {SPEECH}")
    lab.ask(ASK, docs=docs, context_tokens=2_000)
    (second,) = (prompt for prompt in lab.prompts("Notes") if "part 2 of" in prompt)
    assert "The file opens: Minutes of the pier board." in second
    assert "Before line 1: Ada Lind:" in second


@pytest.mark.parametrize(("part", "is_shown"), [("event", True), (None, False)])
def test_the_request_is_shown_where_it_decides_what_is_a_row(lab, part, is_shown):
    lab.says("Plan", plan(each("tenant", part=part), reply="Q1"))
    lab.says("Rows", stated)
    lab.ask(ASK, docs=folder(a="The tenant is Ada."))
    assert (ASK in lab.prompts("Rows")[0]) == is_shown


def test_the_writer_sees_each_of_a_few_notes_once_under_its_widest_theme(lab):
    def noted(call):
        return {"notes": [{"note": text, "lines": [n]} for n, text in lines(call).items()]}

    def sorted_by_word(call):
        having = {w: [n for n, t in lines(call).items() if w in t] for w in ("damp", "noise")}
        return {"themes": [{"name": word, "notes": notes} for word, notes in having.items()]}

    lab.says("Plan", plan(each(ask="What are the themes?")))
    lab.says("Notes", noted)
    lab.says("Themes", sorted_by_word)
    lab.says("Draft", lambda call: draft(call, ""))
    files = {f"n{n}": "There is noise." for n in range(10)}
    lab.ask(ASK, docs=folder(**files, x="There is damp and noise. It is damp. A fee is due."))
    (prompt,) = lab.prompts("Draft")
    headings = [line for line in prompt.splitlines() if line.startswith("# ")]
    assert headings == ["# Theme: noise", "# Theme: damp", "# On no theme"]
    assert (prompt.count("There is noise."), prompt.count("A fee is due.")) == (10, 1)


def test_a_cell_that_lost_one_of_its_values_leaves_its_file_read_in_part(lab):
    plan_table(lab, "fees")
    said = [{"field": "fees", "value": fee, "lines": [1]} for fee in ("$15", "$987")]
    lab.says("Rows", {"rows": [said]})
    result = lab.ask(ASK, docs=folder(a="The fees are $15 and $20.")).result
    assert result["tables"][0]["rows"] == [["a.md", "$15"]]
    assert (result["status"], result["coverage"]["read_in_part"]) == ("partial", 1)


def test_a_table_too_long_to_read_in_turn_is_read_in_part(lab):
    gives(lab, "port", "Orsk")
    rows = "".join(f"Orsk,{n},{'cargo ' * 30}\n" for n in range(12_000))
    result = lab.ask(ASK, docs=folder(**{"a.csv": f"port,load,kind\n{rows}"})).result
    assert (result["status"], result["coverage"]["read_in_part"]) == ("partial", 1)


def test_a_summary_that_its_writer_calls_partial_says_so(lab):
    lab.says("Plan", plan(each(ask="What was said?")))
    lab.says("Notes", {"notes": [{"note": "The pier is shut.", "lines": [1]}]})
    lab.says("Draft", lambda call: draft(call, "", "partial"))
    answer = lab.ask(ASK, docs=folder(a="The pier is shut.")).result["answer"]
    assert answer.startswith("This answer is incomplete")


def test_a_number_with_a_condition_is_counted_and_alternatives_are_named(lab):
    cut = "4 years (if the buyer has signed the definitive agreement); 9 years (if the"
    either = f"{cut} purchaser has not)"
    terms = ["1 year", "3 years (if no definitive agreement is executed)", "7 years", either]
    count = calculation("How many are longer?", "SELECT count(*) FROM {Q1} WHERE term > 2")
    lab.says("Plan", plan(each("term"), count, reply="Q2"))
    lab.says("Rows", stated)
    lab.says("ClaimCheck", verdicts)
    docs = folder(**{f"f{at}": f"The term is {term}." for at, term in enumerate(terms)})
    result = lab.ask("How many last over 2 years?", "t", docs=docs).result
    assert (result["status"], result["short_answer"]) == ("answered", "2")
    assert f"a cell such as “{terms[1]}” counts as its number" in result["answer"]
    assert f"1 cell with no single number, such as “{cut}…”" in result["answer"]
    longer = lab.ask("SELECT file, term FROM Q1 WHERE term > 2", "t").result["answer"]
    assert f"| f1.md | {terms[1]} [1] |\n| f2.md" in longer.partition("| File |")[2]


def test_word_keeps_a_table_whole_if_it_fits_with_its_citations_wrapped(lab):
    values = {
        "signed": "2009-09-23",
        "party": "Northern-Telecommunications",
        "confidentiality": "indefinite",
        "jurisdiction": "Massachusetts",
    }
    plan_table(lab, *values)
    docs = folder(agreement=" ".join(f"The {field} is {value}." for field, value in values.items()))
    write_report(lab.ask(ASK, docs=docs).result, "a.docx")
    assert [len(table.columns) for table in docx.Document("a.docx").tables] == [5]
