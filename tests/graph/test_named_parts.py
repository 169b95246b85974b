"""A part that the user names is read from start to end, in a file or at an address."""

import re
from pathlib import Path

import pytest

from tests.folders import filler, folder
from tests.lab import draft, lines, lookup, plan, reading
from tests.services.samples import pdf, placed

ADDRESS = "https://vell.example/terms.pdf"
# "#" makes a line bold, and each sentence names its page.
PAGES = [
    ["# Item 1. Boats", "Boats are on leaf 1."],
    ["Masts are on leaf 2.", "# Item 2. Tolls", "Tolls are on leaf 2."],
    ["# Carts", "Carts are on leaf 3.", "# Item 2.1 Herds", "The rest of leaf 3 is said in"],
    ["Item 9. Annexes has it, as leaf 4 says."],
    ["No toll is due on leaf 5.", "Item 2A. Fines They are on leaf 5."],
    ["# Item 10. Keys", "Keys are on leaf 6."],
    ["# Article IV Locks", "# 2. Doors", "Doors are on leaf 7."],
    ["Bolts are on leaf 8."],
    ["# Article V Gates", "Gates are on leaf 9."],
]


def printed(rows):
    return placed(
        *(
            (50, 750 - 40 * at, row.lstrip("# "), "B 10" if row[0] == "#" else "F 10")
            for at, row in enumerate(rows)
        )
    )


@pytest.fixture(params=["file", "address"])
def summarise(request, lab, web):
    web.pages[ADDRESS], is_file = pdf(*map(printed, PAGES)), request.param == "file"
    Path("terms.pdf").write_bytes(web.pages[ADDRESS])

    def run(part):
        asked = lookup("What does it say of each leaf?", "read", ["D1" if is_file else "U1"], part)
        lab.says("Plan", plan(asked))
        lab.says("Reading", lambda call: reading(call, "leaf", gathered=True))
        lab.says("Draft", lambda call: draft(call, ""))
        if is_file:
            return lab.ask("Summarise that part.", docs=["terms.pdf"]).result
        return lab.ask(f"Summarise that part of {ADDRESS}").result

    return run


@pytest.mark.parametrize(
    ("part", "leaves"),
    [
        ("Item 2", "2345"),
        ("the Tolls section", "2345"),
        ("item 2a", "5"),
        ("Item 1", "12"),
        ("Article IV", "78"),
    ],
)
def test_a_numbered_part_of_a_pdf_runs_to_the_next_number(summarise, part, leaves):
    result = summarise(part)
    assert set(re.findall(r"leaf (\d)", result["answer"])) == set(leaves)
    assert result["status"] == "answered"


def test_a_printed_part_has_nothing_of_its_neighbours(summarise):
    answer = summarise("Item 2")["answer"]
    assert "No toll is due" in answer and "Masts" not in answer and "They are" not in answer


@pytest.mark.parametrize("kind", ["pdf", "md"])
def test_only_the_named_part_of_two_versions_is_compared(lab, kind):
    old = [["# Item 1. Boats", "Boats are red.", "# Item 2. Tolls", "A toll is $4."], PAGES[5]]
    new = [["# Item 1. Boats", "Boats are blue."], ["# Item 2. Tolls", "A toll is $5.", *PAGES[5]]]
    for name, pages in {"old": old, "new": new}.items():
        text = "\n\n".join(row for rows in pages for row in rows).encode()
        Path(f"{name}.{kind}").write_bytes(pdf(*map(printed, pages)) if kind == "pdf" else text)
    docs = [f"old.{kind}", f"new.{kind}"]
    lab.says("Explanations", {"changes": []})
    lab.says("Draft", lambda call: draft(call, ""))
    turns = {"Item 2": ["A toll is $5."], "Boats": ["Boats are blue."]}
    turns["the item on tolls"] = turns["Item 2"]
    turns["Masts"] = ["Boats are blue.", "A toll is $5."]
    for number, (part, now) in enumerate(turns.items(), 1):
        asked = lookup(f"What changed in {part}?", "compare", docs, part)
        lab.says("Plan", plan(asked, reply=f"Q{number}", first=number))
        result = lab.ask(asked["ask"], "t", docs=docs).result
        assert [row[-1] for row in result["tables"][0]["rows"]] == now
        assert (result["status"], result["coverage"]["read_in_part"]) == ("answered", 2)


def test_a_heading_whose_end_is_unknown_is_not_read_as_if_it_had_one_page(lab, summarise):
    summarise("Carts")
    assert "No toll is due" in lab.prompts("Reading")[0]


def test_a_heading_may_be_called_a_section(lab):
    text = "# Past\n\n## Rise\n\nIt rose.\n\n## Fall\n\nIt fell.\n\n# Staff\n\nIt has ten."
    lab.says("Plan", plan(lookup("What did it do?", "read", ["D1"], "section Past")))
    lab.says("Reading", lambda call: reading(call, "It", gathered=True))
    lab.says("Draft", lambda call: draft(call, ""))
    result = lab.ask("Summarise its past.", docs=folder(a=text)).result
    assert [claim["text"] for claim in result["claims"]] == ["It rose.", "It fell."]


def test_the_windows_of_a_long_part_share_the_lines_that_a_writer_can_take(lab):
    def pick(call):
        most = re.search(r"for a summary the (\d+)", call.prompt)
        found = list(lines(call))[: int(most[1]) if most else None]
        return {"found": found, "answer": ["Much"], "gathered": True, "gap": None}

    eras = "".join(f"## Era {name}\n\n{filler(name, 150)}\n\n" for name in "ABCDEFGH")
    lab.says("Plan", plan(lookup("What happened?", "read", ["D1"], "Past")))
    lab.says("Reading", pick)
    lab.says("Draft", lambda call: draft(call, ""))
    result = lab.ask("Summarise its past.", docs=folder(a=f"# Past\n\n{eras}")).result
    assert len(lab.prompts("Reading")) > 3
    assert result["status"] == "answered" and "lack of room" not in result["answer"]
