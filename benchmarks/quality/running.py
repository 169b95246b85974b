"""Answer every question, saving each answer as it comes; then score what was saved."""

import asyncio
import json
import sys
import traceback
from collections import defaultdict
from contextlib import contextmanager

from benchmarks.quality import plans
from benchmarks.quality.judge import Judge
from benchmarks.quality.meter import Meter
from benchmarks.quality.scoring import interval, scored, summary
from benchmarks.quality.systems import SYSTEMS, strong_model
from benchmarks.relay import Relay
from benchmarks.tokens import count_tokens
from research_app.driver import Driver
from research_services.atomic import replacing

A_DAY = "86400"
ALL_AT_ONCE = 900  # the OpenAI client opens at most 1,000 connections
SETTLE_SECONDS = 2.0


@contextmanager
def through_relay(environment, folder):
    """The environment with its model behind a relay, if there is a folder for one."""
    if not folder:
        yield environment
        return
    with Relay(folder, count_tokens=count_tokens) as relay:
        yield environment.changed(
            OPENAI_BASE_URL=relay.base_url,
            OPENAI_API_KEY="relay",
            RESEARCH_MODEL_TIMEOUT=A_DAY,
            RESEARCH_MAX_SECONDS=A_DAY,
            RESEARCH_MODEL_CONCURRENCY=str(ALL_AT_ONCE),
        )


async def answer_all(cases_by_set, environment, options):
    at_once = ALL_AT_ONCE if options.relay else options.concurrency
    slots = asyncio.Semaphore(1 if options.remember else at_once)
    jobs = [(name, case) for name, cases in cases_by_set.items() for case in cases]

    async def answer(driver, name, case):
        async with slots:
            row = {"set": name, "system": options.system} | await _attempt(driver, case, options)
        with options.out.open("a", encoding="utf-8") as saved:
            saved.write(_line(row))
        return row

    options.out.parent.mkdir(parents=True, exist_ok=True)
    options.out.touch(exist_ok=False)
    with through_relay(environment, options.relay) as environment:
        async with Driver.open(environment) as driver:
            return await asyncio.gather(*(answer(driver, *job) for job in jobs))


async def _attempt(driver, case, options):
    choices = {"model": options.model, "context_tokens": options.context_tokens}
    choices = {setting: value for setting, value in choices.items() if value}
    choices["fresh"] = not options.remember
    if not case.docs:
        return await plans.planned(driver, case.question, choices)
    meter = Meter(SETTLE_SECONDS if options.relay else 0)
    try:
        with meter.watching():
            attempt = await SYSTEMS[options.system](driver, case, choices)
    except Exception:  # a crash is one failed answer, and must not cost the run its others
        print(text := traceback.format_exc(), file=sys.stderr)
        attempt = {"answer": "", "said": "", "tables": [], "status": "failed", "text": text}
    return {"question": case.question} | attempt | meter.reading(driver.environment)


async def score_all(rows, environment, options):
    """A report for each set. The saved answers gain their scores."""
    slots = asyncio.Semaphore(ALL_AT_ONCE if options.judge else options.concurrency)

    async def score(row, judge):
        async with slots:
            return row if "expressed" in row else await scored(row, judge)

    with through_relay(environment, options.judge) as environment:
        async with strong_model(environment, {"model": options.judge_model}) as model:
            rows = await asyncio.gather(*(score(row, Judge(model)) for row in rows))
    with replacing(options.out) as saved:
        saved.write("".join(map(_line, rows)).encode())
    by_set = defaultdict(list)
    for row in rows:
        by_set[row["set"]].append(row)
    return [_report(name, rows) for name, rows in by_set.items()]


def _report(name, rows):
    if "expressed" in rows[0]:
        return {"set": name, "expressed": interval([r["expressed"] for r in rows]), "rows": rows}
    return {"set": name, "system": rows[0]["system"], **summary(rows), "rows": rows}


def _line(row):
    return json.dumps(row) + "\n"
