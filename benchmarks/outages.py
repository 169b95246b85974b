"""Runs in which a fifth of all requests fail at random. Each must end in the whole answer.

python -m benchmarks.outages [--runs N] [--json]

Every other run has retries turned off, so that its first failure stops it and it must be resumed.
Half of the runs search the web, and half go through a folder and query the rows.
"""

import argparse
import asyncio
import json
import random
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks import rents
from research_app.driver import Driver
from research_app.results import NOTHING_TO_RESUME
from research_services.environment import Environment
from tests.fakes.chat import FakeChat, error, rate_limit
from tests.fakes.loopback import Response
from tests.fakes.search import FakeSearch
from tests.lab import Lab, plan

FAILING = 0.2
TIMEOUT = 1.0
MOST_RESUMES = 30
FACTS = {
    "Who built Vell Bridge?": ("Vell Bridge was built by Orsk Works.", "Orsk Works"),
    "Where is Orsk Works based?": ("Orsk Works is based in Tarn.", "Tarn"),
    "When did Vell Bridge open?": ("Vell Bridge opened in 1931.", "1931"),
    "How long is Vell Bridge?": ("Vell Bridge is 412 metres long.", "412 metres"),
}


def flaky(serve, seed, closing, tally):
    tries = Counter()

    def respond(request):
        key = getattr(request, "prompt", request)
        tries[key] += 1
        chance = random.Random(f"{seed} {key} {tries[key]}")
        tally["requests"] += 1
        if chance.random() >= FAILING:
            return serve(request)
        tally["failed_requests"] += 1
        failures = [rate_limit(), error(500), error(503), Response('{"resul'), Response("<html>")]
        return chance.choice([*failures, None]) or (closing.wait(TIMEOUT * 2), error(504))[1]

    return respond


def on_the_web(lab, _):
    """The request, its choices, and the test of a whole answer."""
    for question, fact in FACTS.items():
        lab.knows(question, *fact)
    lab.says("Plan", plan(*(question.replace("Orsk Works", "{Q1}") for question in FACTS)))
    facts = {fact for fact, _ in FACTS.values()}
    return "Tell me about Vell Bridge", {}, lambda got: {c["text"] for c in got["claims"]} == facts


def in_files(lab, home):
    return rents.REQUEST, {"docs": [rents.teach(lab, Path(home, "leases"))]}, rents.is_whole


async def one_run(seed, tally):
    lab = Lab()
    with FakeChat(None) as chat, FakeSearch(None) as search, tempfile.TemporaryDirectory() as home:
        request, choices, is_whole = (on_the_web, in_files)[seed // 2 % 2](lab, home)
        chat.reply = flaky(lab.reply, seed, chat.closing, tally)
        search.results = flaky(lab.results, seed, search.closing, tally)
        variables = {
            "OPENAI_BASE_URL": chat.base_url,
            "RESEARCH_HOME": f"{home}/home",
            "RESEARCH_RETRY_SECONDS": "0" if seed % 2 else "10",
            "RESEARCH_MODEL_TIMEOUT": str(TIMEOUT),
            "RESEARCH_SEARCH_TIMEOUT": str(TIMEOUT),
        }
        async with Driver.open(Environment(search.environment | variables)) as driver:
            run, findings = driver.ask("run", request, choices), []
            for _ in range(MOST_RESUMES):
                result = [event async for event in run][-1]["result"]
                now = result["research_document"]["findings"]
                tally["findings_lost"] += sum(finding not in now for finding in findings)
                if result["stop_reason"] in NOTHING_TO_RESUME:
                    break
                run, findings = driver.resume("run", {}), now
                tally["resumes"] += 1
    tally.update(runs=1, whole_answers=is_whole(result) and result["status"] == "answered")


async def measure(seeds):
    tally, slots = Counter(), asyncio.Semaphore(4)

    async def in_turn(seed):
        async with slots:
            await one_run(seed, tally)

    await asyncio.gather(*map(in_turn, seeds))
    return dict(tally)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=500)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    report = asyncio.run(measure(range(options.runs)))
    print(json.dumps(report, indent=None if options.json else 2))
    raise SystemExit(report["whole_answers"] < report["runs"] or report["findings_lost"] > 0)


if __name__ == "__main__":
    main()
