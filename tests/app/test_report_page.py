"""The HTML report in a real browser, opened as a file."""

import shutil

import pypdfium2
import pytest
from playwright.sync_api import sync_playwright

from research_app.reports.files import write_report
from research_core.text.plain import plain_text
from tests.answers import (
    MARKUP,
    calculated,
    claim,
    growth,
    point,
    quoted,
    ranking,
    rents,
    result,
    saying_everywhere,
)

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")


@pytest.fixture(scope="module")
def page():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM).new_page(offline=True)


@pytest.fixture
def show(page, tmp_path):
    """Open a report, and fail if it asks for anything else or breaks its own policy."""
    path = tmp_path / "report.html"
    events = []

    def record(event):
        events.append(getattr(event, "url", event))

    def show(report):
        write_report(report, path)
        page.goto(path.as_uri())

    for event in ("request", "console"):
        page.on(event, record)
    yield show
    for event in ("request", "console"):
        page.remove_listener(event, record)
    assert set(events) == {path.as_uri()}


def series(*values):
    points = [point("a", "F0", "1")]
    figures = [
        calculated(f"F{n}", value, points, series="Sales", period=str(2000 + n))
        for n, value in enumerate(values, 1)
    ]
    return result([claim("So.", *(f["id"] for f in figures))], [quoted("F0", "1"), *figures])


def test_a_citation_opens_its_own_quote_in_context_from_the_keyboard(page, show):
    same = {"address": "/notes.txt", "title": "Notes"}
    findings = [quoted("F1", "It rose.", before="Take oil.", **same), quoted("F2", "Gas.", **same)]
    show(result([claim("Oil rose.", "F1"), claim("So did gas.", "F2")], findings))
    opened = page.locator(":popover-open blockquote")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert opened.all_inner_texts() == ["Take oil. It rose."]
    page.keyboard.press("Escape")
    assert opened.count() == 0


def test_a_calculated_figure_opens_its_formula_and_an_input_opens_its_row(page, show):
    show(growth())
    page.get_by_role("button", name="-4.3%").first.click()
    working = page.get_by_role("dialog", name="Lumen Foods 3-year CAGR")
    assert "cagr(4,675 million, 4,102 million, 3) = -4.3%" in working.inner_text()
    working.locator("dd .mark").first.click()
    assert "4,675" in page.locator(":popover-open .quoted").inner_text()


def test_only_the_whole_figure_opens_a_calculation(page, show):
    rate = calculated("F2", 2.5, [point("a", "F1", "1")])
    show(result([claim("Not 12.5% or -2.5% but 2.5%.", "F2")], [quoted("F1", "1"), rate]))
    assert page.locator(".figure").count() == 1


def test_bars_are_to_scale_and_a_negative_one_runs_the_other_way(page, show):
    show(series(10, -5))
    gain, loss = (bar.bounding_box() for bar in page.locator("svg rect").all())
    assert gain["width"] == pytest.approx(2 * loss["width"], abs=1)
    assert loss["x"] + loss["width"] == pytest.approx(gain["x"], abs=1)


def test_a_long_series_is_a_line_even_when_it_is_flat(page, show):
    show(series(1, 3, 2, -1, 0, 5, 4))
    tops = [dot.bounding_box()["y"] for dot in page.locator("svg circle").all()]
    assert sorted(range(7), key=tops.__getitem__) == [5, 6, 1, 2, 0, 4, 3]
    show(series(*[0] * 7))
    assert page.locator("svg circle").count() == 7


def test_markup_in_any_field_stays_text(page, show):
    elements = "[...document.querySelectorAll('*')].map(e => [e.tagName, e.getAttributeNames()])"
    show(saying_everywhere("plain"))
    expected = page.evaluate(elements)
    for text in MARKUP:
        show(saying_everywhere(text))
        assert page.evaluate(elements) == expected
        assert page.locator("h1").inner_text() == plain_text(text)


def test_print_shows_the_quotes_and_formulas(page, show):
    show(growth())
    printed = " ".join(p.get_textpage().get_text_range() for p in pypdfium2.PdfDocument(page.pdf()))
    for text in ("13,250", "4,102 million, 10)", "Revenue, in millions of dollars"):
        assert text in printed


def test_an_arabic_report_runs_right_to_left_and_fits_a_phone(page, show):
    page.set_viewport_size({"width": 360, "height": 700})
    show(growth(language="ar", short_answer="Alder نمت أسرع", question="x" * 300))
    directions = page.locator("html, .lead bdi, ul bdi").evaluate_all(
        "all => all.slice(0, 3).map(e => getComputedStyle(e).direction)"
    )
    assert directions == ["rtl", "rtl", "ltr"]
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_cell_opens_its_own_quote_and_a_ranking_has_bars(page, show):
    show(rents())
    page.locator("td", has_text="Alder Freight").get_by_role("button").click()
    assert page.locator(":popover-open mark").all_inner_texts() == ["The tenant is Alder Freight."]
    assert not page.locator(".chart").count()
    show(ranking("Vell", "Orsk", "Tarn"))
    assert page.locator(".chart rect").count() == 3


def test_many_citations_are_one_mark_that_opens_them_all(page, show):
    findings = [quoted(f"F{n}", f"Quote {n}.") for n in range(1, 7)]
    show(result([claim("So.", *(f["id"] for f in findings))], findings))
    page.get_by_role("button", name="1–6").click()
    assert page.locator(":popover-open mark").count() == 6


def test_a_wide_row_is_printed_with_its_figures_whole(page, show):
    row = quoted(
        "F1", "| Sales " + "| 1204500 " * 13 + "|", before="| Year " + "| 2024 " * 13 + "|"
    )
    show(result([claim("Wide.", "F1")], [row]))
    printed = pypdfium2.PdfDocument(page.pdf())[0].get_textpage().get_text_bounded()
    assert printed.count("1204500") == 13
