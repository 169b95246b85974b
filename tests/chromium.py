"""Chromium, and what a user does in the live view's page."""

import re
import shutil
from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import expect

QUIET_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def find_chromium():
    found = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    return next(found, None)


def asked_before(lab, *arguments, **choices):
    """`lab.ask`, away from Playwright's event loop."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(lab.ask, *arguments, **choices).result()


def ask(page, question):
    expect(page.locator("#menu")).to_be_visible()
    page.get_by_label("A new question").fill(question)
    page.keyboard.press("Enter")


def say(page, message):
    page.get_by_label("Message to this thread").fill(message)
    page.keyboard.press("Enter")


def run_has_ended(page):
    expect(page.locator("#count")).to_have_text(re.compile(r"of \d+$"))


def report_in(page):
    return page.frame_locator("#answer iframe.arrived")


def see_the_end(page, text):
    run_has_ended(page)
    page.keyboard.press("End")
    expect(page.locator("#caption-text")).to_have_text(text)
