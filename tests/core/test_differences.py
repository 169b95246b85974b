import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from research_core.each.differences import changes
from research_core.pages import Page

FEES = "# 1. Fees\nThe fee is $40 a month. It is paid in advance."
NOTICE = "# 2. Notice\nEither side may end this with 30 days of notice."
LAW = "# 3. Law\nThe law of Tarn applies to all disputes."


def between(old, new):
    old, new = (
        [
            Page(address=name, title=name, text=text, locator=f"page {number}")
            for number, text in enumerate(pages, 1)
        ]
        for name, pages in (("old", old), ("new", new))
    )
    return [
        (c.section, *(" ".join(q["line"]["text"] for q in side) for side in (c.before, c.after)))
        for c in changes(old, new)
    ]


def test_a_changed_sentence_stands_against_its_old_self():
    assert between([FEES, LAW], [FEES.replace("40", "45"), LAW]) == [
        ("1. Fees", "The fee is $40 a month.", "The fee is $45 a month.")
    ]


def test_an_added_section_is_the_only_change_though_it_renumbers_the_rest():
    assert between([FEES, LAW.replace("3.", "2.")], [FEES, NOTICE, LAW]) == [
        ("2. Notice", "", "Either side may end this with 30 days of notice.")
    ]


def test_a_removed_section_keeps_its_place_among_the_changes():
    found = between([FEES, NOTICE, LAW], [FEES.replace("40", "45"), LAW.replace("Tarn", "Vell")])
    assert [(section, bool(after)) for section, _, after in found] == [
        ("1. Fees", True),
        ("2. Notice", False),
        ("3. Law", True),
    ]


def test_moving_a_section_or_a_page_break_changes_nothing():
    assert between([FEES, NOTICE, LAW], [LAW, FEES, NOTICE]) == []
    assert between([FEES], ["# 1. Fees\nThe fee is $40", "a month. It is paid in advance."]) == []


def test_page_numbers_and_running_headers_are_no_changes():
    def paged(*texts):
        return [f"Tarn Works handbook\n\n{t}\n\nPage {n}" for n, t in enumerate(texts, 1)]

    a, b, c, d = (
        f"Rule {name} holds for all who work here, by day or by night." for name in "ABCD"
    )
    assert between(paged(f"{a} {b}", c, d), paged(a, b, c, d)) == []


def test_sections_that_only_their_numbers_tell_apart_cannot_swap_unseen():
    tiers = "# Tier 1: Fees\nIt costs ${}.\n# Tier 2: Fees\nIt costs ${}."
    assert len(between([tiers.format(4, 9)], [tiers.format(9, 4)])) == 2
    assert [after for _, _, after in between([tiers.format(4, 9)], [LAW])].count("") == 2


def test_a_heading_with_a_word_before_its_number_may_be_renumbered():
    assert between(["# Note 8 – Stock\nIt is $4."], ["# Note 7 – Stock\nIt is $4."]) == []


def test_a_renamed_section_is_one_change():
    assert between([FEES], [FEES.replace("Fees", "Charges")]) == [
        ("1. Charges", "1. Fees", "1. Charges")
    ]


def test_a_sentence_that_moves_under_another_heading_has_changed():
    old = ["# Allowed\nPets may stay. Guests may park.", "# Forbidden\nNo fires are lit."]
    new = ["# Allowed\nPets may stay.", "# Forbidden\nNo fires are lit. Guests may park."]
    assert between(old, new) == [
        ("Allowed", "Guests may park.", ""),
        ("Forbidden", "", "Guests may park."),
    ]


def test_typography_is_no_change_but_a_defined_term_s_capital_is():
    old = "Fees\n\nThe firm’s “fee” is due in 2024 , as agreed.\n\nIt covers the Services."
    new = 'FEES\n\nThe firm\'s "fee" is due in 2024, as agreed.\n\nIt covers the services.'
    assert [after for _, _, after in between([old], [new])] == ["It covers the services."]


def test_a_footer_that_ends_like_a_sentence_is_no_change():
    rules = [f"Rule {name} holds for all who work here, by day or by night." for name in "ABC"]
    assert between(rules, [f"{r}\n\n{n} Tarn, Inc." for n, r in enumerate(rules, 7)]) == []


DATA = (
    "We keep the names and addresses of buyers on our own machines. "
    "A thief who reached those machines could sell the records abroad. "
    "Insurance would cover only $5 million of such a loss to us."
)
WEATHER = " ".join(f"Storm {n} could close a harbour that we rely on." for n in range(5))


def test_a_passage_that_moves_within_its_section_shows_only_what_changed_in_it():
    ((_, before, after),) = between([f"{DATA} {WEATHER}"], [f"{WEATHER} {DATA.replace('5', '9')}"])
    assert (before, after) == (DATA.rpartition(". ")[2], before.replace("5", "9"))


def test_a_changed_sentence_that_a_page_break_cuts_is_one_change():
    head, _, tail = DATA.replace("sell", "leak").partition(" the records")
    ((_, before, after),) = between([DATA], [head, f"the records{tail}"])
    assert after == before.replace("sell", "leak") and before.startswith("A thief")


def test_a_line_that_moves_alone_is_a_change():
    item = "- Keeping a large dog or any other animal in the shared yard.\n"
    text = "Allowed:\n{}- Cats.\n- Birds.\n\nForbidden:\n- Fires.\n{}"
    assert len(between([text.format(item, "")], [text.format("", item)])) == 2


@pytest.mark.parametrize(("mark", "colon"), [("- ", ":"), ("- ", ""), ("", ":")])
def test_items_that_move_together_from_allowed_to_forbidden_have_changed(mark, colon):
    acts = ["Keeping a large dog in the shared yard", "Parking a van overnight on the gravel drive"]
    items = "".join(f"{mark}{act} of the north house.\n\n" for act in acts)
    text = f"Allowed{colon}\n\n{{}}Cats.\n\nBirds.\n\nFish.\n\nForbidden{colon}\n\nFires.\n\n{{}}"
    assert len(between([text.format(items, "")], [text.format("", items)])) == 2


def test_a_sentence_that_opens_with_a_figure_on_every_page_is_no_footer():
    old = [
        f"Unit {name} is let.\n\n{n} months is the term."
        for name, n in zip("ABC", (6, 12, 24), strict=True)
    ]
    found = between(old, [page.replace("12", "18") for page in old])
    assert [after for _, _, after in found] == ["18 months is the term."]


def test_a_change_on_a_later_page_is_under_a_heading_only_if_that_is_numbered():
    def section(heading):
        old = [f"# {heading}\nIt is paid in advance.", "The fee is $40 a month."]
        return between(old, [page.replace("40", "45") for page in old])[0][0]

    assert (section("4. Fees"), section("Fees")) == ("4. Fees", "page 2")


def test_renumbered_clauses_are_no_change_but_a_reference_that_they_leave_behind_is():
    secret, notice = "Each side keeps the other's secrets.", "Notices go by post."
    cap = "5.2 The cap does not apply to clause {}."
    old = f"3.1 {secret}\n\n{cap.format('3.1')}"
    new = f"3.1 {notice}\n\n4.1 {secret}\n\n{cap}"
    added, stale = between([old], [new.format("3.1")])
    assert added[1:] == ("", f"3.1 {notice}")
    assert stale[1].endswith(secret) and stale[2] == f"{cap.format('3.1')} 3.1 {notice}"
    _, updated = between([old], [new.format("4.1")])
    assert updated[1:] == (cap.format("3.1"), cap.format("4.1"))


def test_a_figure_that_opens_a_line_is_no_clause_number():
    assert len(between(["2.5 million are due."], ["3.5 million are due."])) == 1


def test_a_table_is_compared_by_its_rows_and_its_header():
    table = "| Item | 2023 |\n|---|---|\n| Tea | 4 |\n| Jam | 5 |"
    found = between([table], [table.replace("2023", "2024").replace("5", "6")])
    assert [after for _, _, after in found] == ["| Item | 2024 |", "| Jam | 6 |"]


SECTIONS = st.dictionaries(
    st.sampled_from("ABCD"), st.lists(st.integers(0, 12), min_size=1, max_size=9, unique=True)
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(SECTIONS, SECTIONS)
def test_no_sentence_comes_or_goes_unreported(old, new):
    def pages(sections):
        return [f"# {name}\n" + " ".join(f"Rule {n} holds." for n in own) for name, own in sections]

    found = between(pages(old.items()), pages(new.items()))
    was, now = ({n for own in sections.values() for n in own} for sections in (old, new))
    for side, numbers in ((1, was - now), (2, now - was)):
        assert all(any(f"Rule {n} holds." in change[side] for change in found) for n in numbers)
