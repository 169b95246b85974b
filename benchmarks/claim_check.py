"""How often the claim check passes a false claim, or refuses a true one.

python -m benchmarks.claim_check [--relay FOLDER]

Its twins differ in what code cannot see. They are shuffled, and never share a request. Without
--relay it asks the reader's model that the environment names.
"""

import argparse
import asyncio
import json
import random
import tomllib
from collections import Counter
from contextlib import ExitStack, aclosing
from pathlib import Path
from typing import NamedTuple

from benchmarks.relay import Relay
from prompts.check import CheckRequest
from research_core.errors import BadReply
from research_core.limits import Allowance
from research_core.tracing.verdicts import UNCHECKED, Assertion
from research_services.environment import Environment
from research_services.factory import Services, settings_in_effect

CLAIMS_A_REQUEST = 6


class Case(NamedTuple):
    kind: str
    is_true: bool
    assertion: Assertion


def batches():
    twins = tomllib.loads(Path(__file__).with_name("claim_twins.toml").read_text(encoding="utf-8"))
    chance, halves = random.Random(0), ([], [])
    for kind, entries in twins.items():
        for quote, true, false, *question in entries:
            pair = [Case(kind, t is true, Assertion(t, (quote,), *question)) for t in (true, false)]
            for half, case in zip(halves, chance.sample(pair, 2), strict=True):
                half.append(case)
    for half in halves:
        chance.shuffle(half)
        yield from (
            half[at : at + CLAIMS_A_REQUEST] for at in range(0, len(half), CLAIMS_A_REQUEST)
        )


async def judged(model, batch):
    """Each case, and whether it passed. As in a run, one without a verdict does not."""
    request = CheckRequest(assertions=[case.assertion for case in batch])
    try:
        faults = request.faults(await model.reply(request, Allowance()))
    except BadReply:
        faults = {}
    return [(case, not faults.get(case.assertion, UNCHECKED)) for case in batch]


async def measure(environment):
    async with aclosing(Services(environment)) as services:
        model = await services.model(settings_in_effect(environment))
        replies = await asyncio.gather(*(judged(model, batch) for batch in batches()))
    outcomes = [outcome for reply in replies for outcome in reply]
    wrong = [case for case, passed in outcomes if passed != case.is_true]
    return {
        "twins": len(outcomes) // 2,
        "false_passed": Counter(case.kind for case in wrong if not case.is_true),
        "true_refused": Counter(case.kind for case in wrong if case.is_true),
        "wrong": [case.assertion.text for case in wrong],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--relay", type=Path, metavar="FOLDER")
    folder, environment = parser.parse_args().relay, Environment.load()
    with ExitStack() as stack:
        if folder:
            url = stack.enter_context(Relay(folder)).base_url
            environment = environment.changed(
                OPENAI_BASE_URL=url, OPENAI_API_KEY="", RESEARCH_MODEL_TIMEOUT="3600"
            )
        print(json.dumps(asyncio.run(measure(environment)), indent=2, ensure_ascii=False))


if __name__ == "__main__":
    main()
