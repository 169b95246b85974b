"""The catalogue, and finding and reading whole sections through it."""

import shutil

import pytest

from prompts.catalogue import catalogue_view
from research_core.errors import WrongCall
from research_core.limits import estimate_tokens
from research_core.named_files import named_files
from research_services.readers import formats, workers
from tests.services.samples import drawn, pdf
from tests.services.test_file_source import source, write

pytestmark = pytest.mark.anyio

TREES = ["Ash", "Birch", "Cedar", "Elm", "Oak", "Willow"]
TERMS = """# Terms

## 6 Payment

Fees are due monthly, subject to section 6.2 and section 2.6.

### 6.1 Invoices

Invoices come by post.

### 6.2 Arrears

Late sums bear interest.

## 60 Notices

Notice takes 6 weeks. See page 2.
"""


def leases(name):
    lease = "# Lease\n\n## Rent\n\nThe rent is ${}.\n\n## Pets\n\nNo pets."
    places = [name.format(tree=tree, n=n) for tree in TREES for n in range(1, 5)]
    write({place: lease.format(700 + at) for at, place in enumerate(places)})


async def best(question, *more):
    return (await source().find(question, *more)).pages[0]


@pytest.mark.parametrize("name", ["{tree}-{n}.md", "{tree}/{n}/lease.md", "{tree}Lease{n}.md"])
async def test_files_that_differ_only_in_name_or_folder_are_told_apart(name):
    leases(name)
    page = await best("What is the rent in the willow 3 lease?")
    assert page.text.endswith("$722.")
    assert page.title.startswith(name.format(tree="Willow", n=3))


async def test_a_find_says_how_much_matches_and_keeps_to_its_paths():
    leases("{tree}/{n}.md")
    found = await source().find("What is the highest rent?", count=3)
    assert (len(found.pages), found.sections, len(found.paths)) == (3, 24, 24)
    found = await source().find("rent", paths=["Oak", "Elm/2.md"])
    assert sorted(found.paths) == ["Elm/2.md", *(f"Oak/{n}.md" for n in range(1, 5))]


@pytest.mark.parametrize(
    ("question", "wanted"),
    [
        ("What is AT&T?", "AT&T sells calls."),
        ("What is C#?", "C# runs on a runtime."),
        ("What is C++?", "C++ is compiled."),
        ("What does section 6.2 say?", "Late sums bear interest."),
    ],
)
async def test_names_with_marks_in_them_match(question, wanted):
    texts = ["AT&T sells calls.", "C# runs on a runtime.", "C++ is compiled.", "C is at T."]
    write({"terms.md": TERMS} | {f"{n}.txt": text for n, text in enumerate(texts)})
    assert (await best(question)).text.endswith(wanted)


async def test_phrases_outweigh_the_question_and_a_page_comes_whole():
    chat = drawn("Our spending on boats is spending that pays. Boats matter.")
    write({"a.pdf": pdf(chat, drawn("Purchases of vessels were 40. Sheds cost 7."))})
    page = await best("What was the spending on boats?", ["Purchases of vessels"])
    assert (page.locator, page.number, page.sections[0].rough) == ("page 2", 2, False)
    assert "Sheds cost 7." in page.text


async def test_a_page_with_the_phrase_as_its_title_beats_notes_that_mention_it():
    note = "Stock is shown in the Yearly Harbour Accounts at cost. Stock fell, as old stock went. "
    write(
        {"notes.txt": note * 3, "z.txt": "Yearly Harbour Accounts\n\nCash 4\n\nStock 7\n\nDebts 9"}
    )
    page = await best("How much stock is shown?", ["Yearly Harbour Accounts", "Stock"])
    assert page.title == "z.txt"


async def test_an_outline_passes_over_a_running_head():
    topics = ["Boats", "Sheds", "Tolls", "Staff"]
    write({"a.pdf": pdf(*(drawn("Back to contents", f"{topic} matter.") for topic in topics))})
    assert [entry.heading for entry in await source().outline("a.pdf")] == [
        f"{topic} matter." for topic in topics
    ]


async def test_one_row_of_a_long_unsorted_table_is_found():
    rows = [f"Town{n * 7 % 41},{1990 + n % 53},{n}" for n in range(41 * 53)]
    write({"output.csv": "\n".join(["Town,Year,Output", *rows])})
    assert "| Town17 | 2003 |" in (await best("What was the output of Town17 in 2003?")).text


@pytest.mark.parametrize(
    ("path", "part", "locators"),
    [
        ("terms.md", "section 6.2", ["6.2 Arrears"]),
        ("terms.md", "6", ["6 Payment", "6.1 Invoices", "6.2 Arrears"]),
        ("terms.md", "notices", ["60 Notices"]),
        ("terms.md", "page 2", []),
        ("terms.md", "section 7", []),
        ("a.pdf", "pages 2-3", ["page 2", "page 3"]),
        ("a.pdf", "pp. 1, 3 to 999999999", ["page 1", "page 3"]),
        ("a.pdf", "section 2", []),
        ("a.pdf", "", ["page 1", "page 2", "page 3"]),
    ],
)
async def test_a_part_of_a_file_is_read(path, part, locators):
    write({"terms.md": TERMS, "a.pdf": pdf(*map(drawn, ["One.", "Two.", "Three."]))})
    assert [page.locator for page in await source().read(path, part)] == locators


async def test_a_bookmarked_section_ends_on_the_page_where_the_next_starts():
    marks = [
        "<</First 101 0 R/Last 102 0 R>>",
        "<</Title(Tolls)/Parent 100 0 R/Dest[3 0 R/Fit]/Next 102 0 R>>",
        "<</Title(Fines)/Parent 100 0 R/Dest[7 0 R/Fit]>>",
    ]
    write({"a.pdf": pdf(*[drawn("Text.")] * 4, more=marks, catalog="/Outlines 100 0 R")})
    assert [page.number for page in await source().read("a.pdf", "Tolls")] == [1, 2, 3]


async def test_sections_are_opened_by_the_outlines_numbers_and_only_in_the_catalogue():
    write({"terms.md": TERMS, "../secret.txt": "Hidden."})
    files = source()
    third = (await files.outline("terms.md"))[2]
    assert third.heading == "Terms > 6 Payment > 6.2 Arrears"
    pages = await files.sections("terms.md", [0, third.number, 10**30])
    assert [page.locator for page in pages] == ["6.2 Arrears"]
    write({"terms.md": "Changed."})
    assert [page.text for page in await files.read("terms.md")] == ["Changed."]
    with pytest.raises(WrongCall, match="not among the files"):
        await files.read("../secret.txt")


async def test_two_folders_with_the_same_names_get_different_paths():
    write({"2023/flat/a.txt": "One.", "2024/flat/a.txt": "Two."})
    catalogue = await source("docs/2024/flat", "docs/2023/flat").catalogue()
    assert [file.path for file in catalogue.files] == ["2023/flat/a.txt", "2024/flat/a.txt"]
    assert catalogue.resolve("D2") == catalogue.resolve("2024/") == ["2024/flat/a.txt"]
    assert (len(catalogue.resolve("A.TXT")), catalogue.resolve("D3")) == (2, [])


async def test_a_file_is_known_by_its_line_in_the_catalogue_unless_that_names_two():
    write({"a.md": "# Harbour dues\n\nNone.", "b.txt": "Two."})
    catalogue = await source().catalogue()
    for name in ("D1 a.md", "D1:a.md", 'D1 a.md "Harbour dues"', "harbour dues"):
        assert catalogue.resolve(name) == ["a.md"]
    assert catalogue.resolve("D1 b.txt") == catalogue.resolve("?") == []


async def test_a_subfolder_or_a_copy_is_not_parsed_again(monkeypatch, tmp_path):
    write({"sub/a.pdf": pdf(drawn("Otters eat fish.")), "sub/b.txt": "Cats."})
    await best("otters")
    shutil.copytree("docs", "copy")
    monkeypatch.setattr(workers.Job, "run", None)
    monkeypatch.setattr(formats, "skim", None)
    for folder in ("docs/sub", "copy/sub"):
        (page,) = await source(folder).search("otters")
        assert page.address == str(tmp_path / folder / "a.pdf")


async def test_the_text_of_a_deleted_file_leaves_the_cache(tmp_path):
    write({"a.txt": "Otter.", "b.txt": "A secret."})
    await best("otter")
    (tmp_path / "docs/b.txt").unlink()
    await best("otter")
    (kept,) = tmp_path.glob("home/indexes/parsed/*/*")
    assert b"Otter." in kept.read_bytes()


async def test_the_planner_sees_each_file_once_and_nothing_that_its_path_says():
    leases("{tree}/{n}.md")
    write({"0a68451d.txt": "Minutes of the harbour board.", "Pets.md": "# Pets\n\nNone."})
    write({"es.txt": "El alquiler de la casa es de 700 euros al mes y se paga en el banco."})
    view = catalogue_view(await source().catalogue(), "rent", 2000)
    assert 'D1 0a68451d.txt "Minutes of the harbour board."' in view
    assert "\nWillow/\nD23 1.md\nD24 2.md\n" in view
    assert "es.txt (es)" in view
    assert (view.count("Pets"), view.count("Lease")) == (1, 0)


@pytest.mark.parametrize("room", [30, 150, 2000])
async def test_many_files_are_shown_as_folders_with_the_best_matches(room):
    write({f"{tree}/{n}.txt": "A lease." for tree in TREES for n in range(30)})
    view = catalogue_view(await source().catalogue(), "Who has a boat?", room, ["Oak/17.txt"])
    assert estimate_tokens(view) <= room
    assert view.startswith("Files (180):")
    assert ("Willow/ 30 files" in view and " 17.txt" in view) == (room > 30)


@pytest.mark.parametrize(
    ("question", "named"),
    [
        ("Answer for terms-2024.md only: what is the fee?", ["terms-2024.md"]),
        ("The fee in old-terms-2024.md?", ["old-terms-2024.md"]),
        ("What is the fee in terms-2025.md, not terms-2024.md?", ["terms-2025.md"]),
        ("The fee in b/notes.txt", ["b/notes.txt"]),
        ("What was Vell Bridge's toll in FY2021?", ["VELLBRIDGE_2021.txt"]),
        ("What was Vell Bridge's toll in 1999?", ["VELLBRIDGE_2021.txt", "VELLBRIDGE_2022.txt"]),
        ("What were the terms of the loan in 2024?", []),
        ("What was the toll in Tarn?", []),
    ],
)
async def test_which_files_a_question_names(question, named):
    names = "terms-2024.md terms-2025.md old-terms-2024.md a/notes.txt b/notes.txt"
    write(dict.fromkeys([*names.split(), "VELLBRIDGE_2021.txt", "VELLBRIDGE_2022.txt"], "Text."))
    assert named_files(question, await source().catalogue()) == named
