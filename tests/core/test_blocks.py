import pytest

from research_core.pages import Heading, Page, Section, Table
from research_core.pages.blocks import blocks
from research_core.pages.markup import parse
from research_core.pages.tables import placed_cells, read_row, write_row
from research_services.sources.files.prepared import SECTION


def split_table(rows):
    tables = list(parse("\n".join(rows))) or [Table(())]
    parts = tables[0].header, tables[0].rows
    return tuple([" ".join(write_row(row).split()) for row in part] for part in parts)


def lines(text):
    found = blocks([Page(address="a", title="Title", text=text)])
    return [block.line(index) for block in found for index in range(len(block.lines))]


def texts(text):
    return [line["text"] for line in lines(text)]


def test_context_is_the_title_the_heading_and_the_sentence_before():
    assert lines("Intro.\n# Life\nAda was born.\n\nShe   wrote.")[1:] == [
        {"text": "Ada was born.", "context": "Title\nLife"},
        {"text": "She wrote.", "context": "Title\nLife\nAda was born."},
    ]


def test_wrapped_lines_are_joined_and_short_ones_are_not():
    text = (
        "Annual report\n"
        "The harbour was rebuilt after the storm by the\n"
        "Northern Dock Company, which spent a total of\n"
        "4.5 million on it.\n"
        "Owner: Ada\n"
        "year: 1990"
    )
    assert texts(text) == [
        "Annual report",
        "The harbour was rebuilt after the storm by the Northern Dock Company, which spent a total"
        " of 4.5 million on it.",
        "Owner: Ada",
        "year: 1990",
    ]


def test_each_list_item_is_a_line():
    assert texts("Bring:\n- a rope that is\n  long\n2. Nails") == [
        "Bring:",
        "- a rope that is long",
        "2. Nails",
    ]


def test_a_clause_keeps_its_number():
    assert texts("iv. Pay now. Then go.\n\n6.2. Leave.") == [
        "iv. Pay now.",
        "Then go.",
        "6.2. Leave.",
    ]


def test_a_gap_in_a_snippet_ends_the_sentence_and_its_context():
    assert lines("# Early\nAda was born in [...] and died in 1852.")[1] == {
        "text": "and died in 1852.",
        "context": "Title",
    }


def test_a_comment_in_code_is_no_heading():
    assert lines("```\n# install\n```\nDone.")[-1]["context"] == "Title\n# install"
    assert "# install" in texts("```\n# install\n```")


def test_a_row_keeps_its_caption_unit_and_header():
    text = "# Sales\nAmounts are in millions. Costs fell.\n\nBy region:\n\n| | 2019 |\n| East | 5 |"
    assert lines(text)[-1] == {
        "text": "| East | 5 |",
        "context": "Title\nSales\nAmounts are in millions.\nBy region:\n| | 2019 |",
        "row": 1,
    }


@pytest.mark.parametrize(
    ("header", "body"),
    [
        (["| Name | Born |"], ["| Ada | 1815 |", "| Alan | 1912 |"]),
        (["| Name | Town |"], ["| Ada | London |"]),
        (["| | Year ended | |", "| | 2019 | 2018 |"], ["| Assets | | |", "| Cash | $ 5 | (4) |"]),
        (["| ($ in millions) | | |", "| Year: | 2019 | 2018 |"], ["| Cost | 100 | 82 |"]),
        (["| | 2019 |", "| (In thousands) | |"], ["| Cost | 1,200 |"]),
    ],
)
@pytest.mark.parametrize("rule", [[], ["|---|:--:|"]])
def test_header_rows_are_found_with_or_without_a_rule(header, body, rule):
    assert split_table([header[0], *rule, *header[1:], *body]) == (header, body)


@pytest.mark.parametrize("rows", [["| Rent | 500 |", "| Food | 200 |"], ["| Only | row |"], []])
def test_a_table_may_have_no_header(rows):
    assert split_table(rows) == ([], rows)


def test_a_table_that_starts_again_for_another_year_keeps_each_row_under_its_own():
    rows = [
        "| June 30, 2019 | Cost |",
        "| Bonds | 5 |",
        "| June 30, 2018 | Cost |",
        "| Bonds | 7 |",
    ]
    later, earlier = blocks([Page(address="a", title="Assets", text="\n".join(rows))])
    assert (later.lines, earlier.lines) == ([rows[1]], [rows[3]])
    assert "2018" in earlier.header
    assert "2019" not in earlier.header


def test_a_table_takes_its_scale_from_another_part_of_the_same_section():
    table = Page(address="a", title="Notes", text="| Item | 2019 |\n| Debt | 90,831 |")
    note = Page(address="a", title="Notes", text="Balances are as follows (in thousands):")
    elsewhere = Page(address="b", title="Notes", text=note.text)
    assert "in thousands" in blocks([table, note])[0].header
    assert "in thousands" not in blocks([table, elsewhere])[0].header


def test_a_row_that_says_little_alone_keeps_the_subheading_above_it():
    text = "| | 2024 |\n| Stock | |\n| Oil | 5 |\n| Total | 5 |\n| Cranes | 9 |"
    assert ["Stock" in line["context"] for line in lines(text)] == [False, False, True, False]


def test_a_row_of_units_belongs_to_the_header():
    rows = ["| | 2019 | 2018 |", "| Share capital | $M | $M |", "| Balance | 5,828 | 6,055 |"]
    assert split_table(rows) == (rows[:2], rows[2:])


@pytest.mark.parametrize("cells", [("A | B", "5"), ("", "C:\\", ""), ("a\\|b", "|")])
def test_a_row_is_read_as_it_was_written(cells):
    row = write_row(cells)
    assert read_row(row) == cells
    assert all(row[start:].startswith(cell) for start, cell in placed_cells(row))


def test_a_stored_quote_is_a_table_again():
    context = "Accounts\nIn millions\n| | Group | |\n| Item | 2024 | 2023 |"
    table = Table.quoted("| A \\| B | 5 |", context)
    assert table.rows == (("A | B", "5", ""),)
    assert (table.scale, table.over(2)) == ("million", ["2023"])
    assert Table.quoted("It cost 5.", context) is None


def test_sections_are_the_same_after_json():
    table = Table.of([["Item", "2024"], ["Debt", "7"]], numbers=[4, 5])
    section = Section.of([Heading(1, "Debt"), "Sums are in millions.", table], "page 2", ["Debt"])
    assert section.tables[0].scale == "million"
    assert SECTION.validate_json(SECTION.dump_json(section, exclude_defaults=True)) == section
    (*_, block) = blocks([Page.of([section], address="a", title="")])
    assert (block.locator, block.line(0)["row"]) == ("page 2", 5)


@pytest.mark.parametrize("first", ["| First motion: | |\n|---|---|", "First motion:\n"])
def test_a_row_of_a_table_without_columns_stands_under_its_nearest_label(first):
    found = lines(f"{first}\n| For | 10 |\n| Next motion: | |\n| For | 7 |")
    assert "First motion" in found[-3]["context"]
    assert found[-1]["context"] == "Title\n| Next motion: | |"


def test_a_sentence_deep_in_a_turn_keeps_its_speaker():
    found = lines("Ann Lee: Thanks. We met. It failed.\nBo Roy: Why? Tell me. Now.")
    assert [line["context"].split("\n")[-1] for line in found[2::3]] == [
        "Ann Lee: … We met.",
        "Bo Roy: … Tell me.",
    ]
