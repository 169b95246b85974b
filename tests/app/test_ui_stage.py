"""The live view as a presenter and a visitor use it."""

from playwright.sync_api import expect

import phase3_agent
from research_services import demos
from tests.chromium import asked_before, report_in, run_has_ended
from tests.live_view import TARN, live_view

SCREENS = [(1920, 1080), (1280, 720), (1024, 768), (844, 390), (390, 844)]
FLAWS = """async () => {
    await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
    const all = (selector) => [...document.querySelectorAll(selector)];
    const spills = (e) => e.scrollHeight > e.clientHeight + 2 || e.scrollWidth > e.clientWidth + 2;
    const inSight = (e) => {
        const { x, y, width, height } = e.getBoundingClientRect();
        return e.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    };
    const flaws = new Set();
    const note = (flaw, elements) => elements.forEach((e) => flaws.add(`${flaw}: ${e.innerText}`));
    for (let at = 0; at < timeline.max; at += 3) {
        timeline.value = at;
        timeline.oninput();
        note("cut", all("html, h1, #caption-words, .node, .node b").filter(spills));
        note("hidden", all(".node.active, #play, #speed, #flip").filter((e) => !inSight(e)));
    }
    note("tiny", all(".node *").filter((e) => parseFloat(getComputedStyle(e).fontSize) < 10));
    return [...flaws];
}"""


def test_a_demo_by_keyboard_alone(visit):
    with visit("#demos/games", reduced_motion="reduce", color_scheme="light") as page:
        expect(page.locator("#recorded")).to_contain_text("recorded")
        expect(page.locator(".node")).to_have_count(len(phase3_agent.builder.nodes))
        run_has_ended(page)
        for key in ("Home", "ArrowRight", "ArrowRight", "ArrowLeft"):
            page.keyboard.press(key)
        expect(page.locator("#count")).to_contain_text("Step 2 of")
        expect(page.locator("[aria-current=step]")).to_contain_text("orchestrator_reasoner")
        expect(page.locator(".card")).to_have_count(0)
        page.keyboard.press("PageDown")
        expect(page.locator("[data-shelf=open] .card")).to_have_count(1)
        early = page.locator("#notebook").inner_text()
        page.reload()
        expect(page.locator("[data-shelf=open] .card")).to_have_count(1)
        for key in ("+", "+", "+", "Space"):
            page.keyboard.press(key)
        expect(page.locator("#answer")).to_be_visible()
        expect(page.locator("[data-shelf=unhelpful] .card").first).to_be_attached()
        for key in ("Home", "PageDown", "PageDown"):
            page.keyboard.press(key)
        assert page.locator("#notebook").inner_text() == early
        page.keyboard.press("l")
        expect(page.locator("html")).to_have_css("color-scheme", "dark")
        assert page.evaluate("document.getAnimations().length") == 0


def test_the_first_screen_and_the_menu_leave_the_keys_to_the_stage(visit):
    names = [case.name for case in demos.cases()]
    with visit() as page:
        expect(page.locator("#menu")).to_be_visible()
        page.keyboard.type("Who is 1?")
        expect(page.get_by_label("A new question")).to_have_value("Who is 1?")
        page.reload()
        expect(page.locator("#menu")).to_be_visible()
        page.keyboard.press(str(names.index("calculator") + 1))
        expect(page.locator("body")).to_have_attribute("data-graph", "phase1")
        page.get_by_role("button", name="Demos").click()
        page.locator("a[href='#demos/calculator']").click()
        run_has_ended(page)
        page.keyboard.press("Space")
        expect(page.locator("#play")).to_have_attribute("aria-label", "Play")
        expect(page.locator("#menu")).to_be_hidden()


def test_every_screen_shows_the_lit_node_the_controls_and_whole_words(visit):
    with visit("#demos/cities", reduced_motion="reduce") as page:
        run_has_ended(page)
        for width, height in SCREENS:
            page.set_viewport_size({"width": width, "height": height})
            assert (width, page.evaluate(FLAWS)) == (width, [])


def test_the_answer_scrolls_by_key_turns_dark_and_outlasts_an_outage(visit, lab):
    asked_before(lab, TARN, "tarn")
    with visit(viewport={"width": 700, "height": 300}, color_scheme="light") as page:
        page.route("**/report.html", lambda route: route.abort())
        page.get_by_role("link", name=TARN).click()
        expect(page.locator("#answer-missing")).to_be_visible()
        expect(page.locator("#answer iframe")).to_be_hidden()
        page.unroute("**/report.html")
        report = report_in(page).locator("html")
        expect(report).to_contain_text("48,210")
        page.keyboard.press("PageDown")
        assert report.evaluate("(root) => root.scrollTop") > 0
        page.keyboard.press("l")
        expect(report).to_have_css("background-color", "rgb(20, 24, 31)")


def test_the_loop_waits_for_a_reader_forgets_their_speed_and_does_not_grow(visit):
    cases, sizes = demos.cases(), []
    with visit(view={"kiosk": True}, clock=True) as page:
        for turn, case in enumerate(cases * 2):
            expect(page.locator("h1")).to_have_text(case.question)
            expect(page.locator("#speed")).to_have_value("1")
            run_has_ended(page)
            page.keyboard.press("+")
            page.keyboard.press("End")
            for _ in range(0 if turn else 3):
                report_in(page).locator("main").dispatch_event("wheel")
                page.clock.fast_forward(30_000)
                assert page.url.endswith(case.name)
            sizes.append(page.evaluate("[document.all.length, history.length]"))
            page.clock.fast_forward(13_000)
    # The first round ends with the last report still in its hidden frame, as the second does.
    assert sizes[len(cases) - 1] == sizes[-1]


def test_a_server_started_to_loop_does_so_in_a_used_tab(visit):
    with visit("#demos/calculator") as page, live_view(kiosk=True) as later:
        run_has_ended(page)
        page.route("**/api/setup", lambda route: route.fulfill(json=later.get("/api/setup").json()))
        page.reload()
        page.get_by_role("button", name="Leave the loop").click()
        page.reload()
        expect(page.get_by_role("button", name="Demos")).to_be_visible()
