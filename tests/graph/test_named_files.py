"""With no model, a question keeps to the file that it names and finds the line that it asks for."""

from tests.lab import plan
from tests.services.test_file_source import write

BALANCE = """# Balance sheet

Total assets rose in {year}, as the total of other assets did.

| | {year} |
|---|---|
| Total other assets | 11 |
| Total deferred assets | 12 |
| Total current assets | 13 |
| Total assets | {total} |
"""


def quotes(lab, question):
    claims = lab.ask(question, docs=["docs"], model="quotes").result["claims"]
    return [claim["text"] for claim in claims]


def test_a_file_named_outright_is_the_only_one_quoted(lab):
    terms = "# Terms\n\nThe late fee is ${}."
    write({"terms-2024.md": terms.format(40), "terms-2025.md": terms.format(55)})
    assert quotes(lab, "What is the late fee? Answer for terms-2024.md only.") == [
        "The late fee is $40."
    ]
    assert quotes(lab, "What is the late fee? Ignore terms-2024.md.") == ["The late fee is $55."]


def test_a_file_named_by_a_word_of_its_path_is_the_only_one_quoted(lab):
    trees = ["ash", "birch", "willow", "yew"]
    write({f"{tree}/lease.txt": f"The rent is ${700 + at}." for at, tree in enumerate(trees)})
    for question in ("What is the rent in the Willow lease?", "rent of the willow lease"):
        assert quotes(lab, question) == ["The rent is $702."]


def test_the_row_with_just_the_label_asked_for_comes_first(lab):
    places = [(name, year) for name in ("ORSKWORKS", "VELL") for year in (2021, 2022)]
    write(
        {
            f"{name}_{year}.md": BALANCE.format(year=year, total=900 + at)
            for at, (name, year) in enumerate(places)
        }
    )
    assert "| 901 |" in quotes(lab, "What were Orsk Works' total assets in FY2022?")[0]


def test_a_name_that_is_spelt_like_a_stop_word_counts(lab):
    write({f"unit-{letter}.txt": f"The rent is ${ord(letter)}." for letter in "abst"})
    write({"plan.txt": "The HR budget is $5.\n\nThe PR budget is $6.\n\nThe IT budget is $7."})
    assert quotes(lab, "What is the rent of unit A?") == ["The rent is $97."]
    assert quotes(lab, "What is the IT budget?")[0] == "The IT budget is $7."


def test_the_end_of_a_long_question_counts(lab):
    write({f"{number}.txt": "Gulls nest here. " * 400 for number in range(5)})
    write({"z.txt": "The levy is $9."})
    question = " ".join(f"word{number}" for number in range(80)) + " and the levy?"
    lab.says("Plan", plan(question))
    lab.ask(question, docs=["docs"])
    assert "The levy is $9." in lab.prompts("Reading")[0]


def test_the_first_row_of_a_form_can_be_quoted(lab):
    write({"form.csv": "Tenant,Ada Stone\nRent,700\nTerm,12 months"})
    assert "Ada Stone" in quotes(lab, "Who is the tenant?")[0]


def test_a_number_counts_with_the_word_that_it_follows(lab):
    others = {f"{at}.md": f"Firm {at} rents unit {at}. {'Clause 8. ' * 3}" for at in range(9, 330)}
    write(others | {"z.md": f"The baker rents unit 8. {'It keeps the yard tidy. ' * 9}"})
    assert quotes(lab, "Who rents unit 8?")[0] == "The baker rents unit 8."


def test_among_many_files_the_planner_is_shown_those_whose_text_matches(lab):
    write({f"{number}.txt": "The rent is due." for number in range(70)})
    write({"9.txt": "The tenant may moor a boat."})
    lab.says("Plan", plan("Who may moor a boat?"))
    lab.ask("Who may moor a boat?", docs=["docs"])
    assert " 9.txt" in lab.prompts("Plan")[0]
