import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from research_core.pages import Page
from research_core.pages.tables import is_row, read_row
from research_core.passages import best_passages, names_subject, passage_tokens

FILLER = " ".join(f"Gulls nest on ledge {n} above the water in spring." for n in range(12))
HEADER = "| Town | Year | People |"


def page(text, title="Notes", **more):
    return Page(address=title, title=title, text=text, **more)


def texts(batch):
    return [line["text"] for passage in batch for line in passage["lines"]]


def census(towns):
    rows = [f"| Town{t} | {y} | {t}.{y % 7} |" for t in towns for y in range(1950, 2020)]
    return page("\n".join([HEADER, *rows]), "Census")


def test_a_match_comes_with_its_neighbours_and_its_heading():
    text = f"{FILLER}\n# Tower\n{FILLER} It is tall. The lighthouse opened in 1871. It is red. End."
    [[passage]] = best_passages("When did the lighthouse open?", [page(text)])
    assert texts([passage]) == ["It is tall.", "The lighthouse opened in 1871.", "It is red."]
    assert passage["source"]["locator"] == "Tower"


def test_a_page_keeps_its_own_locator():
    [[passage]] = best_passages("lighthouse", [page("# Tower\nA lighthouse.", locator="page 3")])
    assert passage["source"]["locator"] == "page 3"


@pytest.mark.parametrize("query", ["lighthouse", "what is the", ""])
def test_no_match_gives_no_batch(query):
    assert best_passages(query, [page(FILLER), page("", "Lighthouse")]) == []


def test_the_title_says_who_a_sentence_is_about():
    pages = [
        page(f"{FILLER} She married in 18{n}5.", f"{name} Roy") for n, name in enumerate("XYZ")
    ]
    assert "She married in 1815." in texts(best_passages("When did Y Roy marry?", pages)[0][:1])


def test_a_page_that_matches_by_title_gives_its_opening():
    [batch] = best_passages("lighthouse", [page(f"It is red. {FILLER}", "Lighthouse")])
    assert texts(batch)[0] == "It is red."
    assert len(texts(batch)) == 3


def test_a_page_in_another_language_gives_its_opening():
    pages = [page("灯台は1871年に完成した。", "灯台"), page("A lighthouse is a tower.")]
    _, second = best_passages("lighthouse", pages)
    assert texts(second) == ["灯台は1871年に完成した。"]
    assert names_subject("lighthouse", second)


def test_weak_matches_wait_in_the_second_batch_though_the_first_has_room():
    pages = [page(f"Shop {n} opened late. {FILLER}", f"Shop {n}") for n in range(4)]
    pages.append(page(f"{FILLER} Skerry lighthouse opened in 1871."))
    first, second = best_passages("When did Skerry lighthouse open?", pages)
    assert [passage["source"]["title"] for passage in first] == ["Notes"]
    assert len(second) == 4
    assert not names_subject("When did Skerry lighthouse open?", second)
    assert names_subject("When did Skerry lighthouse open?", first)


def test_a_copy_on_another_page_appears_once():
    pages = [page("The lighthouse opened in 1871.", title) for title in ("Original", "Mirror")]
    [[passage]] = best_passages("lighthouse", pages)
    assert passage["source"]["title"] == "Original"


@pytest.mark.parametrize("budget", [200, 1000])
def test_batches_fill_their_budget_and_no_more(budget):
    pages = [page(FILLER.replace("ledge", f"cliff {n}"), f"Coast {n}") for n in range(30)]
    batches = best_passages("gulls", pages, budget)
    assert len(batches) == 2
    assert all(0.8 * budget < sum(map(passage_tokens, batch)) <= budget for batch in batches)


@pytest.mark.parametrize(
    "pages", [[census(range(200))], [census([6]), census([7]), census([8])]], ids=["whole", "parts"]
)
def test_a_long_table_gives_only_the_matching_rows(pages):
    [passage] = best_passages("People in Town7 in 1990 and 2000", pages)[0]
    assert passage["header"] == HEADER
    assert texts([passage]) == ["| Town7 | 1990 | 7.2 |", "| Town7 | 2000 | 7.5 |"]


def test_a_small_table_stays_whole():
    rows = [f"| {name} | 2020 | 1.5 |" for name in ("Ely", "Ayr", "Rye", "Wem", "Looe")]
    [batch] = best_passages("Ayr", [page("\n".join([HEADER, "|---|---|---|", *rows]))])
    assert texts(batch) == rows


def test_a_list_comes_whole_with_the_sentence_that_introduces_it():
    items = [f"- {name}" for name in ("Io", "Europa", "Ganymede", "Callisto", "Amalthea")]
    [batch] = best_passages("moons", [page("\n\n".join(["The moons are:", *items, FILLER]))])
    assert texts(batch) == ["The moons are:", *items]


@pytest.mark.parametrize("piece", ["a", "1", ".", "A. ", "| ", "|-", "[1]", "字", "x\n\n", "# a\n"])
def test_a_huge_repetitive_page_still_gives_a_small_batch(piece):
    # At this size, anything quadratic would hang the suite.
    batches = best_passages("kite", [page("Kite " + piece * (200_000 // len(piece)))])
    assert texts(batches[0])[0].startswith("Kite")
    assert all(sum(map(passage_tokens, batch)) <= 1000 for batch in batches)


PIECES = ["kite", "Red", ". ", "\n", "\n\n", "| ", "|---|", "# ", "- ", "[...]", "1.5", "\t", "```"]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_every_line_is_verbatim(text):
    for batch in best_passages("red kite", [page(text, "Kite")]):
        pieces = [p for line in texts(batch) for p in (read_row(line) if is_row(line) else [line])]
        assert all(texts(batch)) and all(piece in " ".join(text.split()) for piece in pieces)
