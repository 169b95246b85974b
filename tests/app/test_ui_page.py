"""The live view as a place to work, in real Chromium."""

from pathlib import Path

from playwright.sync_api import expect

from tests.chromium import ask, asked_before, report_in, run_has_ended, say, see_the_end
from tests.fakes.loopback import Response
from tests.lab import draft, plan
from tests.lab import page as web_page
from tests.live_view import ELY, TARN, hold_search


def test_a_run_outlives_a_reload_and_can_be_stopped_resumed_and_downloaded(visit, lab):
    released = hold_search(lab)
    with visit() as page:
        ask(page, TARN)
        page.locator("#speed").select_option("16")
        expect(page.locator("#caption-text")).to_have_text("Searching…")
        page.reload()
        expect(page.locator(".node.active")).to_have_attribute("data-node", "search_node")
        expect(page.locator(".lit")).to_have_attribute(
            "data-edge", "orchestrator_executor search_node"
        )
        expect(page.locator("[data-shelf=open] .card")).to_contain_text([TARN])
        page.get_by_role("button", name="Stop").click()
        expect(page.locator("#caption-lead")).to_have_text("Stopped")
        released.set()
        page.get_by_role("button", name="Resume").click()
        report = page.frame_locator("#answer iframe")
        report.locator("button.mark").first.click()
        expect(report.locator(":popover-open mark")).to_have_text("Tarn has 48,210 people.")
        with page.expect_download() as download:
            page.get_by_role("link", name="Markdown").click()
        assert "48,210" in Path(download.value.path()).read_text()
    assert lab.schemas == ["Plan", "Reading"]


def test_review_follow_up_and_steering(visit):
    with visit() as page:
        page.get_by_label("Let me review the plan first").check()
        ask(page, TARN)
        page.locator("#speed").select_option("16")
        expect(page.locator("#review-plan")).to_have_text(f"Q1 {TARN}")
        page.get_by_role("button", name="Approve the plan").click()
        expect(page.locator("#answer")).to_be_visible()
        page.get_by_label("Message to this thread").fill("And Ely?")
        page.keyboard.press("Enter")
        expect(page.frame_locator("#answer iframe").locator(".lead")).to_contain_text("20,112")
        page.get_by_role("button", name="Reject F2").click()
        expect(page.get_by_label("Message to this thread")).to_have_value("/reject F2 ")
        page.keyboard.press("Enter")
        expect(page.locator(".card.withdrawn")).to_contain_text("Ely has 20,112 people.")
        expect(page.locator("[data-shelf=open] .card")).to_contain_text([ELY])
        expect(page.locator("#caption-lead")).to_have_text("Changed")
        page.keyboard.press("Escape")
        page.keyboard.press("t")
        expect(page.locator("#threads a")).to_be_focused()
        page.keyboard.press("Enter")
        expect(page.locator("#menu")).to_be_hidden()
        expect(page.locator(".card.withdrawn")).to_have_count(1)


def test_approve_runs_the_plan_on_the_screen_or_nothing(visit, lab):
    lab.says("Plan", plan(TARN, reply="Q1"))
    asked_before(lab, TARN, "waits", review=True)
    with visit("#threads/waits") as page:
        plans, other = page.locator("#review-plan li"), page.context.new_page()
        say(page, "Make it shorter.")
        expect(page.locator("#review-message")).to_contain_text("did not change the plan")
        lab.says("Plan", plan(TARN, reply="Q2", first=2))
        other.goto(page.url)
        say(other, f"/add {ELY}")
        expect(other.locator("#review-plan li")).to_have_count(2)
        page.get_by_role("button", name="Approve the plan").click()
        expect(page.locator("#problem")).to_contain_text("no longer the one that waits")
        expect(plans).to_have_text([f"Q1 {ELY}", f"Q2 {TARN}"])
        page.get_by_role("button", name="Cancel").click()
        expect(page.locator("#caption-lead")).to_have_text("Cancelled")
        expect(page.locator("#review")).to_be_hidden()
    assert not lab.search.received


def test_the_users_evidence_closes_its_question_and_the_model_answers_from_it(visit, lab):
    lab.pages[TARN] = []
    asked_before(lab, TARN, "unknown")
    lab.says("Draft", lambda call: draft(call, "48,210"))
    with visit("#threads/unknown") as page:
        expect(page.locator("#caption-lead")).to_have_text("No answer")
        expect(page.locator("#caption-detail")).to_contain_text("Add evidence")
        page.locator("#speed").select_option("16")
        page.get_by_role("button", name="Add evidence Q1").click()
        page.keyboard.type("Tarn has 48,210 people.\n")
        expect(page.locator("#caption-lead")).to_have_text("Changed")
        report = report_in(page).locator("main")
        expect(report).to_contain_text("Given by the user")
        expect(report).not_to_contain_text("Open questions")
        page.get_by_role("button", name="Resume").click()
        expect(report.locator(".lead")).to_have_text("48,210")


def test_nearest_sentences_are_not_called_an_answer(visit, tmp_path):
    (tmp_path / "year.txt").write_text("The profit is reported elsewhere. Revenue was 391.")
    with visit(view={"model": "quotes", "docs": [str(tmp_path / "year.txt")]}) as page:
        ask(page, "What was the profit?")
        see_the_end(page, "These may be about your question. They are not an answer.")
        expect(page.locator("#caption-lead")).to_have_text("Nearest sentences")
        expect(report_in(page).locator("blockquote").first).to_contain_text("reported elsewhere")
        expect(report_in(page).locator(".lead")).to_have_count(0)


def test_text_from_users_and_pages_stays_text(visit, lab):
    markup = '<img src="missing"><b class="injected">Tarn</b>'
    lab.says("Plan", plan(TARN, reply="Q1"))
    lab.pages[TARN] = [web_page("Tarn has 48,210 people.", title=markup)]
    with visit() as page:
        ask(page, markup)
        expect(page.locator("h1")).to_have_text(markup)
        see_the_end(page, "48,210")
        expect(page.locator("[data-id=F1]")).to_contain_text("Tarn")
        expect(page.frame_locator("#answer iframe").locator(".lead")).to_be_visible()
        page.keyboard.press("Home")
        expect(page.locator("#caption-text")).to_have_text(markup)
        page.keyboard.press("Escape")
        page.keyboard.press("t")
        expect(page.locator("#threads")).to_contain_text(markup)
        assert [frame.locator(".injected").count() for frame in page.frames] == [0, 0]


def test_every_turns_answer_is_kept_and_a_draft_stays_with_its_thread(visit, lab):
    asked_before(lab, TARN, "towns")
    asked_before(lab, "And Ely?", "towns")
    lab.says("Plan", plan(TARN, reply="Q1"))
    asked_before(lab, "How big is Tarn?", "other")
    lab.says("Plan", Response({"error": {"message": "No."}}, 401))
    with visit("#threads/towns") as page:
        box = page.get_by_label("Message to this thread")
        say(page, "/rejct F1")
        expect(page.locator("#problem")).to_contain_text("did you mean /reject?")
        page.locator("#speed").select_option("16")
        say(page, "And Wick?")
        expect(page.locator("#caption-lead")).to_have_text("Problem")
        expect(box).to_be_focused()
        for turn, figure in (("And Ely?", "20,112"), (TARN, "48,210")):
            page.locator("#turns").get_by_title(turn).click()
            expect(report_in(page).locator(".lead")).to_contain_text(figure)
        with page.expect_download() as download:
            page.get_by_role("link", name="Markdown").click()
        assert download.value.suggested_filename == "how-many-people-live-in-tarn.md"
        assert "20,112" not in Path(download.value.path()).read_text()
        box.fill("/reject F1")
        for title, drafted in (("How big is Tarn?", ""), (TARN, "/reject F1")):
            page.get_by_role("button", name="Threads").click()
            page.get_by_role("link", name=title).click()
            expect(box).to_have_value(drafted)


def test_the_answer_comes_when_the_run_ends_unless_the_user_took_over_playback(visit, lab):
    released = hold_search(lab)
    with visit() as page:
        expect(page.locator("#menu")).to_be_visible()
        # So slow that play alone would never reach the answer.
        page.locator("#speed option").first.evaluate("(slowest) => slowest.value = 0.0001")
        page.locator("#speed").select_option(index=0)
        ask(page, TARN)
        expect(page.locator("#count")).to_contain_text("so far")
        released.set()
        expect(report_in(page).locator(".lead")).to_contain_text("48,210")

        released.clear()
        lab.says("Plan", lambda _: released.wait(60) and plan(ELY, reply="Q2", first=2))
        say(page, ELY)
        expect(page.locator("#count")).to_contain_text("so far")
        page.get_by_role("button", name="To the start").click()
        page.get_by_role("button", name="Play", exact=True).click()
        released.set()
        run_has_ended(page)
        expect(page.locator("#count")).to_contain_text("Step 1 of")


def test_the_current_turn_stays_in_sight_when_the_scene_narrows(visit, lab):
    lab.says("Plan", *(plan(TARN, reply=f"Q{n}", first=n) for n in range(1, 8)))
    for turn in range(1, 8):
        asked_before(lab, f"{TARN} Take {turn}.", "long")
    with visit("#threads/long", viewport={"width": 1920, "height": 720}) as page:
        current = page.locator("#turns [aria-current]")
        expect(current).to_be_in_viewport(ratio=0.9)
        page.set_viewport_size({"width": 950, "height": 720})
        expect(current).to_be_in_viewport(ratio=0.9)
