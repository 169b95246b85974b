"""The live view as a user meets it, in Chromium, with a scripted model on loopback.

python -m benchmarks.page [--only JOB] [--cpu] [--screenshots FOLDER]

No key is pressed and the speed stays at 1, so "then the answer" is all that a user waits after
the run has ended, playback included. A stored thread is opened from a server that has not seen it.
"""

import argparse
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.cost.tables import table
from tests.chromium import QUIET_FLAGS, ask, asked_before, find_chromium, report_in, say
from tests.every_file import each, stated, units
from tests.folders import folder
from tests.lab import calculation, laboratory, lookup, plan
from tests.live_view import live_view

LIMITS = {"max_model_calls": 10_000, "max_cost": 1_000, "max_seconds": 10_000}
PATIENCE_MILLISECONDS = 900_000
# The page's policy would refuse the checks below, which are evaluated from text.
TAB = {"viewport": {"width": 1440, "height": 900}, "bypass_csp": True}
# Checked at every frame, where a locator would look only twice a second.
MENU = "() => document.querySelector('#menu[open]')"
RUN_ENDED = """(asked) => document.querySelector('#turns > :last-child')?.title === asked
    && document.querySelector('#stop').hidden"""
ANSWERED = """(asked) => document.querySelector('#answer:not([hidden]) iframe.arrived')
    ?.contentDocument.title === asked"""
QUOTED = "() => document.querySelector('#cited :is(mark, .quoted)')"
DRAWN = "new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))"


def turns(count, lab):
    """A look-up in each turn. The last is asked in the page."""
    docs = units(count)
    for n in range(1, count + 1):
        question = f"What rent does Firm {n} pay?"
        lab.answers[question] = [f"${700 + n}"]
        lab.says("Plan", plan(lookup(question, "read", [f"u{n:04}.md"]), reply=f"Q{n}", first=n))
        if n < count:
            asked_before(lab, question, "earlier", docs=docs)
    return question, docs, "earlier" if count > 1 else None


def files(count, lab):
    total = calculation("What is the total rent?", "SELECT sum(rent) AS rent FROM Q1")
    lab.says("Plan", plan(each("tenant", "rent", "deposit"), total, reply="Q1 Q2"))
    lab.says("Rows", stated)
    return "List the leases, and total the rent.", units(count), None


def query(count, _):
    rows = "".join(f"Firm {n},{700 + n},{5000 + n}\n" for n in range(count))
    docs = folder(**{"leases.csv": f"tenant,rent,deposit\n{rows}"})
    return "SELECT tenant, rent, deposit FROM leases ORDER BY rent", docs, None


JOBS = {
    "look-up": partial(turns, 1),
    **{f"files-{count}": partial(files, count) for count in (100, 1000)},
    **{f"rows-{count}": partial(query, count) for count in (100, 1000)},
    **{f"turns-{count}": partial(turns, count) for count in (10, 100)},
}


class Meter:
    """Notes the seconds and the bytes of each thing that a user does in one tab."""

    def __init__(self, page, figures, cpu):
        self.page, self.figures, self.cpu, self.received = page, figures, cpu, 0
        self.devtools = page.context.new_cdp_session(page)
        self.devtools.send("Network.enable")
        self.devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
        self.devtools.on("Network.loadingFinished", self._count)

    @contextmanager
    def timing(self, name):
        started, received = self._clocks(), self.received
        yield
        self.page.evaluate(DRAWN)
        seconds = (f"{now - then:.2f}" for now, then in zip(self._clocks(), started, strict=True))
        self.figures[name] = f"{' + '.join(seconds)} ({(self.received - received) / 1000:,.0f})"

    def _clocks(self):
        if not self.cpu:
            return [time.perf_counter()]
        metrics = self.devtools.send("Performance.getMetrics")["metrics"]
        return [time.process_time(), *(m["value"] for m in metrics if m["name"] == "TaskDuration")]

    def _count(self, finished):
        self.received += finished["encodedDataLength"]


def measure(browser, job, options):
    figures = {"Job": job}

    @contextmanager
    def tab(docs):
        with live_view(docs=docs, **LIMITS) as viewer, browser.new_page(**TAB) as page:
            page.set_default_timeout(PATIENCE_MILLISECONDS)
            yield page, Meter(page, figures, options.cpu).timing, str(viewer.base_url)

    with laboratory() as lab:
        message, docs, thread = JOBS[job](lab)
        with tab(docs) as (page, timing, address):
            with timing("First screen"):
                page.goto(address)
                page.wait_for_function(MENU)
            if thread:
                page.locator("#threads a").click()
                report_in(page).locator("main").wait_for()
            with timing("Asking, until the run ends"):
                (say if thread else ask)(page, message)
                page.wait_for_function(RUN_ENDED, arg=message)
            with timing("Then the answer"):
                page.wait_for_function(ANSWERED, arg=message)
        with tab(docs) as (page, timing, address):
            page.goto(address)
            page.locator("#threads a").wait_for()
            with timing("Opening the stored thread"):
                page.locator("#threads a").click()
                page.wait_for_function(ANSWERED, arg=message)
            citation = report_in(page).locator("main button[data-findings]").first
            with timing("A citation"):
                citation.click()
                page.wait_for_function(QUOTED)
            if options.screenshots:
                page.screenshot(path=options.screenshots / f"{job}.png")
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=JOBS)
    parser.add_argument("--cpu", action="store_true", help="CPU time, of Python + of the page")
    parser.add_argument("--screenshots", type=lambda path: Path(path).resolve(), metavar="FOLDER")
    options = parser.parse_args()
    if not (chromium := find_chromium()):
        parser.error("Chromium is not on PATH.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET_FLAGS)
        rows = [measure(browser, job, options) for job in options.only or JOBS]
    print("Seconds (kilobytes received)\n")
    print(table(list(rows[0]), [row.values() for row in rows]))


if __name__ == "__main__":
    main()
