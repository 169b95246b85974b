"""What a reader is shown of a page."""

from prompts.views import numbered
from research_core.pages import Heading, Page, Section, Table
from research_core.passages.excerpts import whole_passages
from research_services.sources.files.parts import split

LONG = f"The board met four times this year{' and heard the pilots' * 4}."


def passages(*sections, title="a.pdf"):
    pages = [Page.of([s], address="a", title=title, locator=s.locator) for s in sections]
    return whole_passages(pages)


def test_a_heading_and_a_caption_are_shown_once():
    table = Table.of([("Port", "Dues"), ("Harlow", "12"), ("Brenn", "7")])
    page = Section.of([Heading(1, "Dues"), "They were:", table], "page 1")
    assert numbered(passages(page)).splitlines() == [
        "# a.pdf | page 1",
        "1 Dues",
        "2 They were:",
        "| Port | Dues |",
        "3 | Harlow | 12 |",
        "4 | Brenn | 7 |",
    ]
    assert "## Dues\nThey were:\n| Port" in numbered(passages(page)[1:])


def test_a_title_is_not_repeated_as_its_heading():
    shown = numbered(passages(Section.of([LONG], "Unit 7"), title="a.md: Unit 7"))
    assert shown.splitlines()[0] == "# a.md: Unit 7"


def test_the_first_row_of_a_signature_block_can_be_cited():
    table = Table.of([("Tenant", "/s/ Ann Roy", "Landlord"), ("Date", "04/18/01", "Jo Pell")])
    rows = numbered(passages(Section.of([table]))).splitlines()
    assert rows[1:] == ["1 | Tenant | /s/ Ann Roy | Landlord |", "2 | Date | 04/18/01 | Jo Pell |"]


def test_dots_stand_only_where_text_is_missing():
    parts = [p | {"is_part": True} for p in passages(Section.of([f"{n} {LONG}" for n in "ABC"]))]
    assert "..." not in numbered(parts)
    assert "\n...\n2 C" in numbered(parts[::2])


def test_a_later_part_of_a_long_speech_names_its_speaker():
    _, second, *_ = split(Section.of([f"Dr Lee: {' '.join([LONG] * 50)}"]))
    (passage,) = passages(second)
    assert numbered([passage]).splitlines()[1] == "Dr Lee: …"
    assert numbered([passage | {"lines": passage["lines"][5:]}]).splitlines()[1] == "Dr Lee: …"


def test_the_start_of_a_sentence_is_shown_unless_its_page_was():
    first = Section(("The basin cost",), "page 1")
    second = Section(("$2 million.",), "page 2", before="The basin cost …")
    assert numbered(passages(second)).endswith("The basin cost …\n1 $2 million.")
    assert "…" not in numbered(passages(first, second))
