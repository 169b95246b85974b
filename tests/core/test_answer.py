import re
from string import Formatter

import pytest

from research_core.answer.exports import result_tables
from research_core.answer.layout import lay_out
from research_core.answer.wording import WORDING
from tests.answers import (
    calculated,
    cell,
    claim,
    complete,
    growth,
    merged,
    partial,
    point,
    question,
    quoted,
    rents,
    result,
    table,
)

DUNE = quoted(
    "F1", "Dune is a 1965 novel by Frank Herbert.", title="Dune", locator="Plot", date="2024-05-01"
)


def answer(*args, **fields):
    return result(*args, **fields)["answer"]


def test_a_simple_answer_is_short():
    claims = [claim("Frank Herbert wrote Dune.", "F1")]
    assert answer(claims, [DUNE, quoted("F2", "Never cited.")], short_answer="Frank Herbert") == (
        "**Frank Herbert**\n\n"
        "Frank Herbert wrote Dune. [1]\n\n"
        "## References\n\n"
        "[1] Dune · <https://f1.example/page> · Plot · 2024-05-01\n"
        "> Dune is a 1965 novel by Frank Herbert."
    )


def test_a_short_answer_that_the_claim_repeats_is_said_once():
    text = answer([claim("In 1965.", "F1")], [DUNE], short_answer="in 1965")
    assert text.startswith("**In 1965.** [1]\n\n## References")


def test_a_claim_that_is_its_quote_is_a_quotation_and_stands_once():
    text = answer([claim(DUNE["quote"], "F1")], [DUNE], short_answer=DUNE["quote"])
    assert text.startswith(f"> {DUNE['quote']} [1]\n")
    assert text.count(DUNE["quote"]) == 1


def test_many_brief_claims_are_a_list():
    text = answer([claim(f"Fact {letter}.", "F1") for letter in "abcd"], [DUNE])
    assert text.startswith("- Fact a. [1]\n- Fact b. [1]\n")


def test_a_report_has_a_title_then_the_summary_then_flowing_sections():
    claims = [
        claim("One.", "F2", section="Origins"),
        claim("Two.", "F1", section="Origins"),
        claim("Three.", "F1", section="Origins", opens_paragraph=True),
        claim("In sum.", "F1"),
    ]
    assert answer(claims, [DUNE, quoted("F2", "Other.")]).startswith(
        "# What was asked?\n\n## Summary\n\nIn sum. [1]\n\n"
        "## Origins\n\nOne. [2] Two. [1]\n\nThree. [1]\n\n## References"
    )


def test_a_finding_that_does_not_exist_gets_no_citation():
    assert answer([claim("It is so.", "F404", "F1")], [DUNE]).startswith("It is so. [1]\n")


def test_rows_of_one_table_share_a_reference_and_a_header():
    table = {"before": "In millions\n| Item | 2024 |", "address": "/a/b.xlsx", "title": "Books"}
    rows = [quoted("F1", "| Sales | 12 |", **table), quoted("F2", "| Costs | (7) |", **table)]
    assert answer([claim("It paid.", "F1", "F2")], rows).endswith(
        "[1] Books · `/a/b.xlsx`\n> In millions\n>\n"
        "> | Item | 2024 |\n> | --- | --- |\n> | Sales | 12 |\n> | Costs | (7) |"
    )


@pytest.mark.parametrize(("heading", "end"), [("Old rent", ""), ("rent", " · rent")])
def test_a_reference_does_not_repeat_a_heading_that_is_its_title(heading, end):
    finding = quoted("F1", "It is due.", address="/a.md", title="a.md: Old rent")
    finding["source"]["locator"] = heading
    assert f"[1] a.md: Old rent · `/a.md`{end}\n" in answer([claim("Due.", "F1")], [finding])


def test_a_remembered_finding_shows_its_day():
    old = quoted("F1", "Old news.", remembered="2026-01-09")
    assert "remembered from 2026-01-09" in answer([claim("Old.", "F1")], [old])


def test_lineage_reaches_the_quotes_through_merges_and_calculations():
    findings = [
        quoted("F1", "Sales were 40."),
        quoted("F2", "Sales came to 40."),
        merged("F3", "F1", "F2"),
        calculated("F4", 80, [point("a", "F3", "40", scale="million")], formula="a * 2"),
        calculated("F5", 81, [point("b", "F4", "80")], formula="b + 1"),
    ]
    text = answer([claim("It is 81%.", "F5")], findings)
    assert "It is 81%. [C1][1][2]" in text
    assert "[C1] Growth: 81% = `80 + 1`\n- `80` = 80 [C2][1][2]" in text
    assert "[C2] Growth: 80% = `40 million × 2`\n- `40 million` = 40 [1][2]" in text
    assert "> Sales were 40." in text and "> Sales came to 40." in text


def test_a_sum_of_many_sources_cites_them_beside_its_inputs():
    quotes = [quoted(f"F{n}", f"It has {n}.") for n in range(1, 9)]
    total = calculated("F9", 36, [point(f"x{n}", f"F{n}", str(n)) for n in range(1, 9)])
    text = answer([claim("In all 36%.", "F9")], [*quotes, total])
    assert "In all 36%. [C1]\n" in text and "- `8` = Page F8 [8]" in text and "> It has 8." in text


def test_a_series_is_a_table_with_its_periods_in_order():
    text = re.sub(r" \[C\d\]", "", growth()["answer"])
    assert "*What is each CAGR?*\n\n|  | 3 years | 5 years | 10 years |" in text
    assert "| Lumen Foods | -4.3% | 1.1% | 6.4% |" in text


def test_a_table_shows_gaps_keeps_quarters_in_order_and_mixes_no_units():
    def figure(id_, value, series, period, **fields):
        points = [point("a", "F1", "1965")]
        return calculated(id_, value, points, series=series, period=period, **fields)

    figures = [
        figure("F2", 1, "A", "Q4 2023"),
        figure("F3", 2, "A", "Q1 2024"),
        figure("F4", 3, "B", "Q1 2024"),
        figure("F5", 4, "C", "Q1 2024", unit="USD"),
        figure("F6", 5, "D", "Q1 2024") | {"status": "withdrawn"},
    ]
    closed = complete("Q1", "How much?", "So much.", *(f["id"] for f in figures))
    assert answer([], [DUNE, *figures], [closed]).startswith(
        "|  | Q4 2023 | Q1 2024 |\n| --- | --: | --: |\n"
        "| A | 1% [C1] | 2% [C2] |\n| B | – | 3% [C3] |\n\n## Calculations"
    )


@pytest.mark.parametrize(
    ("closed", "verdict"),
    [
        (complete("Q1", "How tall?", "330 m", "F1"), "How tall? Settled: 330 m [1]"),
        (partial("Q1", "How tall?"), "How tall? Not settled."),
    ],
)
def test_a_conflict_shows_each_value_with_its_source_and_date(closed, verdict):
    sides = [
        quoted("F1", "It is 330 m.", date="2023-01-01"),
        quoted("F2", "It is 324 m.", status="superseded"),
        quoted("F3", "It is 9 m.", status="withdrawn"),
    ]
    text = answer([], sides, [closed], {"Q1": ["F1", "F2", "F3"]})
    assert f"{verdict}\n\n- It is 330 m. (Page F1, 2023-01-01) [1]\n" in text
    assert "- It is 324 m. (Page F2, undated) [2]" in text
    assert "9 m" not in text


def test_a_limitation_that_questions_share_is_said_once():
    questions = [
        partial("Q1", "Who?", "Quoted only.", method="Best match"),
        partial("Q2", "When?", "Quoted only.", "An old source", "No day", method="Best match"),
    ]
    assert answer(questions=questions) == (
        "## Limitations\n\n- Quoted only.\n- Method: Best match\n- When? — An old source. No day."
    )


def test_open_questions_are_named_readably_and_as_blocked():
    questions = [
        partial("Q1", "Which cities?", items=["Oslo", "Rome"]),
        partial("Q2", "Who wrote it?"),
        question("Q3", "How big is {each Q1}?", "Q1"),
        question("Q4", "Where was {Q2} born?", "Q2"),
        question("Q5", "Set aside?", parked=True),
        question("Q6", "How old is {each Q1}?", "Q1", parts=[{"key": ["Rome"], "id": "Q7"}]),
        question("Q7", "How old is Rome?"),
    ]
    assert answer(questions=questions) == (
        "## Open questions\n\n"
        "- How big is Oslo / Rome?\n"
        "- Where was … born? — blocked until this is answered: Who wrote it?\n"
        "- How old is Rome?"
    )


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"stop_reason": "max_model_calls"}, "Raise it with --max-model-calls."),
        ({"stop_reason": "max_steps"}, "ran out of steps"),
        ({"stop_reason": "no_progress"}, "found nothing new"),
        ({"faults": ["Check TAVILY_API_KEY."] * 2}, "- Check TAVILY_API_KEY."),
        ({"omitted_findings": 120}, "lack of room: 120."),
        ({"assumption": "Paris, France"}, "Assumption: Paris, France"),
        ({"premise_unsupported": True}, "do not support the question’s premise"),
        ({"status": "unanswered"}, "No evidence was found"),
        ({"status": "failed"}, "could not be completed"),
    ],
)
def test_how_the_research_ended_is_said_once(fields, said):
    assert answer(**fields).count(said) == 1


def test_an_untraced_statement_is_counted_and_never_shown():
    text = answer(dropped_claims=[{"text": "It sold 777.", "reason": "777 is in no quote"}])
    assert "could not be traced to a source: 1." in text
    assert "777" not in text


@pytest.mark.parametrize(
    ("language", "heading"),
    [("vi", "Tài liệu tham khảo"), ("PT-br", "Referências"), ("sw", "References"), ("", "Refer")],
)
def test_headings_follow_the_language_of_the_question(language, heading):
    assert f"## {heading}" in answer([claim("Yes.", "F1")], [DUNE], language=language)


@pytest.mark.parametrize("language", WORDING)
def test_every_language_has_every_phrase_with_the_same_placeholders(language):
    def placeholders(words):
        return {key: {p[1] for p in Formatter().parse(words[key]) if p[1]} for key in words}

    assert placeholders(WORDING[language]) == placeholders(WORDING["en"])


def test_each_cell_of_a_table_has_its_own_citation_and_says_why_it_is_empty():
    assert (
        "| File | Tenant | Rent |\n"
        "| --- | --- | --: |\n"
        "| a #1.pdf | Alder Freight [1] | 4,200 [1] |\n"
        "| b.pdf | Lumen Foods [2] | not stated |\n"
        "| c.pdf | not read | not read |"
    ) in rents()["answer"]


def test_a_program_gets_values_with_the_sources_of_each_row():
    report = rents()
    (table,) = result_tables(lay_out(report, report["research_document"]))
    assert table["rows"] == [
        ["a #1.pdf", "Alder Freight", 4200],
        ["b.pdf", "Lumen Foods", None],
        ["c.pdf", "not read", "not read"],
    ]
    assert table["sources"] == [["/leases/a #1.pdf · page 2"], ["/leases/b.pdf · page 2"], []]


def test_many_citations_in_a_row_are_one_mark():
    findings = [quoted(f"F{n}", f"Quote {n}.") for n in range(1, 7)]
    claims = [claim("All.", *(f["id"] for f in findings)), claim("Most.", "F1", "F2", "F3", "F6")]
    assert result(claims, findings)["answer"].startswith("All. [1–6] Most. [1–3, 6]\n")


def test_a_row_inside_a_sentence_has_no_pipes():
    sides = [quoted("F1", "| Staff | 12 |"), quoted("F2", "| Staff | 14 |")]
    answer = result([], sides, [question("Q1", "How many?")], {"Q1": ["F1", "F2"]})["answer"]
    assert "- Staff · 12 (Page F1, undated) [1]" in answer


def test_a_question_in_parts_gets_an_answer_for_each_and_prose_stays_prose():
    parts = [{"label": "Is it open?", "answer": "No"}, {"label": "Spans", "answer": "13"}]
    claims = [claim(text, "F1", listed=text in "EF") for text in "ABCDEF"]
    answer = result(claims, [quoted("F1", "So.")], parts=parts, short_answer="both")["answer"]
    assert answer.startswith(
        "**Is it open? No**\n\n**Spans: 13**\n\nA [1] B [1] C [1] D [1]\n\n- E [1]\n- F [1]\n"
    )


@pytest.mark.parametrize(("figures", "grids"), [(9, 1), (8, 2)])
def test_a_series_is_not_printed_again_after_a_writers_table_that_holds_all_of_it(figures, grids):
    rows = [[cell(f"Rate {n}"), cell("some", f"F{10 + n}")] for n in range(figures)]
    report = growth(cited_tables=[table(["Name", "Rate"], *rows)])
    shown = lay_out(report, report["research_document"]).grids
    assert (len(shown), len(shown[-1].chart.figures)) == (grids, 9)
