"""The live view in real Chromium."""

import os
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.chromium import QUIET_FLAGS, find_chromium
from tests.live_view import knows_two_towns, live_view

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := find_chromium()):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH.")
    # Playwright's event loop lasts until this module ends, so no test here can start its own.
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET_FLAGS)


@pytest.fixture
def visit(browser, lab):
    """Every visit ends with a check that the page kept to its origin and logged no error."""
    knows_two_towns(lab)

    @contextmanager
    def visiting(address="", clock=False, view=None, **options):
        with (
            live_view(**view or {}) as viewer,
            browser.new_context(base_url=str(viewer.base_url), **options) as context,
        ):
            origin, requests, errors = f"{str(viewer.base_url).rstrip('/')}/", [], []
            context.on("request", lambda request: requests.append(request.url))
            context.on("console", lambda said: said.type == "error" and errors.append(said.text))
            context.on("weberror", lambda thrown: errors.append(thrown.error))
            page = context.new_page()
            if clock:
                page.clock.install()
            page.goto(origin + address)
            yield page
            assert [url for url in requests if not url.startswith(origin)] == []
            # The browser logs each refusal and outage, which the page then explains.
            assert [said for said in errors if "Failed to load resource" not in str(said)] == []

    return visiting
