"""A citation opens its source, and the sources are in sight, in real Chromium."""

import io
import threading

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests import every_file
from tests.chromium import ask, asked_before, report_in
from tests.every_file import plan_table, stated
from tests.folders import filler
from tests.lab import calculation, lookup, plan
from tests.services.samples import drawn, pdf, xlsx

FACTS = {
    "How many people live in Tarn?": ("census.pdf", "48,210"),
    "How many people live in Ely?": ("towns.xlsx", "20112"),
    "How many people live in Wick?": ("notes.md", "7,155"),
}


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "papers").mkdir()
    census = drawn("Counted in spring.", "", "Tarn has 48,210 people.", "", "It is growing.")
    (folder / "census.pdf").write_bytes(pdf(drawn("A cover."), census))
    rows = [["Town", "People"], *([f"Hamlet {n}", n] for n in range(60)), ["Ely", 20112]]
    (folder / "towns.xlsx").write_bytes(xlsx(rows))
    notes = "## Coast\n\nIt rains.\n\n## Coast\n\nFar north. Wick has 7,155 people. A `<b>` stays."
    (folder / "notes.md").write_text(notes)
    (folder / "broken.docx").write_bytes(b"not a document")
    (folder / "unread.txt").write_text("Nothing of interest.")
    return folder


def asked_of_each_file(lab, folder):
    lookups = (lookup(question, "read", [file]) for question, (file, _) in FACTS.items())
    lab.says("Plan", plan(*lookups, reply="Q1 Q2 Q3"))
    lab.answers = {question: [answer] for question, (_, answer) in FACTS.items()}
    asked_before(lab, "How many live in Tarn, Ely and Wick?", "towns", docs=[str(folder)])


def test_one_click_opens_the_page_the_row_or_the_section(visit, lab, folder):
    asked_of_each_file(lab, folder)
    with visit("#threads/towns") as page:
        report, view = report_in(page), page.locator("#cited-view")
        report.locator("main .mark[title*=census]").first.click()
        expect(page.locator("#cited-number")).to_have_text("page 2 of 2")
        # The sentence is drawn 50 points from the left and 68 from the top, of 792.
        box = view.locator("rect").evaluate("(r) => [r.x, r.y].map((at) => at.baseVal.value)")
        assert [at * 792 / 2000 for at in box] == pytest.approx([50, 60], abs=4)
        ink = Image.open(io.BytesIO(view.locator("rect").screenshot())).convert("L").getextrema()
        assert ink[0] < 128 < ink[1]
        page.get_by_label("The page before").click()
        expect(page.locator("#cited-number")).to_have_text("page 1 of 2")
        report.locator("main .mark[title*=towns]").first.click()
        expect(view.locator(".quoted > *")).to_have_text(["62", "Ely", "20112"])
        expect(view.locator(".quoted")).to_be_in_viewport()
        report.locator("main a[href$='notes.md']").click()
        expect(view.locator("mark")).to_have_text("Wick has 7,155 people.")
        expect(view).to_contain_text("<b>")

        (folder / "notes.md").write_text("A secret.")
        page.keyboard.press("Escape")
        page.locator(".card").get_by_role("button", name="notes.md").click()
        expect(view).to_contain_text("it has changed or moved since it was quoted")
        for asked in ("F99", "unread.txt"):
            assert page.request.get(f"api/threads/towns/citations/{asked}/view").status == 400


def test_a_querys_citation_shows_its_statement_and_opens_the_table(visit, lab, folder):
    query = "SELECT count(*) AS towns FROM towns WHERE people > 50"
    asked_before(lab, query, "query", docs=[str(folder / "towns.xlsx")])
    with visit("#threads/query") as page:
        report_in(page).locator("main :is(.figure, .mark)").first.click()
        expect(report_in(page).locator(":popover-open")).to_contain_text(query)
        expect(page.locator("#cited .quoted")).to_have_text("TownPeople")


def test_the_folder_its_files_and_their_reading_are_in_sight(visit, lab, folder):
    asked_of_each_file(lab, folder)
    with visit("#threads/towns") as page:
        page.get_by_role("button", name="4 files: 3 read whole; 1 skipped").click()
        sources = page.locator("#sources")
        expect(sources.locator("li")).to_have_text([str(folder)])
        for name in (
            "broken.docx it is damaged",
            "census.pdf 2 pages whole",
            "unread.txt 1 section no",
        ):
            expect(sources.get_by_role("row", name=name)).to_be_visible()


def test_rows_fill_in_and_the_table_sorts_with_a_quote_behind_each_cell(visit, lab):
    plan_table(lab, "tenant", "rent")
    docs = every_file.folder(
        a="The tenant is Alder. The rent is $1,900.",
        b="The tenant is Brill. No more.",
        c="The tenant is Cole. The rent is $85.",
    )
    released = threading.Event()
    lab.says("Rows", lambda call: ("Alder" in call.prompt or released.wait(60)) and stated(call))
    with visit(view={"docs": docs}) as page:
        ask(page, "Who pays what?")
        page.locator("#speed").select_option("16")
        expect(page.locator("#rows tbody tr")).to_have_text(["a.mdAlder$1,900", "b.md……", "c.md……"])
        released.set()
        expect(page.locator("#rows").get_by_role("button", name="Brill")).to_be_visible()
        expect(page.locator("[data-shelf=findings] .card")).to_have_count(0)
        table = report_in(page).locator("table.grid")
        for order in (["c.md", "a.md", "b.md"], ["a.md", "c.md", "b.md"]):
            table.get_by_role("button", name="Rent").click()
            expect(table.locator("tbody th")).to_have_text(order)
        table.get_by_text("Cole").click(position={"x": 2, "y": 8})
        expect(page.locator("#cited mark")).to_have_text("The tenant is Cole.")
        page.locator("#cited").get_by_role("button", name="Reject").click()
        page.keyboard.press("Enter")
        expect(page.locator("#rows tbody tr").last).to_have_text("c.md…$85")
        expect(page.get_by_role("link", name="Excel")).to_be_visible()


def test_a_large_table_is_drawn_where_it_is_looked_at_and_its_total_stays_legible(visit, lab):
    total = calculation("What is the total rent?", "SELECT sum(rent) AS rent FROM Q1")
    lab.says("Plan", plan(every_file.each("tenant", "rent"), total, reply="Q1 Q2"))
    lab.says("Rows", stated)
    asked_before(lab, "Total the rent.", "rents", docs=every_file.units(150, filler("upkeep")))
    with visit("#threads/rents") as page:
        rows = page.locator("#rows")
        expect(rows.locator("tbody th").first).to_have_text("u0001.md")
        assert rows.locator("tbody tr").count() < 150
        rows.hover()
        page.mouse.wheel(0, 10_000)
        expect(rows.get_by_text("u0150.md")).to_be_in_viewport()
        expect(page.locator("[data-shelf=findings] .note")).to_contain_text("F8 and 292 more")
        assert page.locator("#tokens").evaluate("(e) => e.scrollWidth <= e.clientWidth")
        title = report_in(page).locator(".workings .mark").get_attribute("title")
        assert title.endswith("u0008.md; …")
        rows.get_by_role("button", name="Firm 150").click()
        expect(page.locator("#cited mark")).to_have_text("The tenant is Firm 150.")

        # As one mark for 1,000 files of 20 fields asks for them.
        cited = ",".join(f"F{n}" for n in range(1, 20_001))
        mark = report_in(page).locator(".workings .mark")
        mark.evaluate("(mark, cited) => mark.dataset.findings = cited", cited)
        mark.click()
        expect(page.locator("#cited-count")).to_have_text("150 places")
