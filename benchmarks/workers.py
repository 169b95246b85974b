"""One worker against two, and what a question costs the servers. Linux; run .ci/servers first.

Each question is a chain of two look-ups: three model calls and two searches of five pages each.
The model and the search are fakes, so this measures the machinery and not the answers.
"""

import argparse
import asyncio
import json
import os
import random
import re
import sys
import time
from pathlib import Path

from research_app.remote.driver import RemoteDriver
from research_services.environment import Environment
from tests.fakes.chat import FakeChat
from tests.fakes.search import FakeSearch
from tests.lab import Lab, page, plan
from tests.servers.cluster import MISSING, Cluster, installed

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
TABLE_BYTES = "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables"
WAL_BYTES = "SELECT pg_current_wal_lsn() - '0/0'"


def word(chance):
    return "".join(chance.choices(SYLLABLES, k=4)).capitalize()


def add_question(lab, plans, chance):
    mill, founder, town = word(chance), word(chance), word(chance)
    first = f"Who founded {mill}?"
    hops = [
        (first, mill, f"{founder} founded {mill}.", founder),
        (f"Where was {founder} born?", founder, f"{founder} was born in {town}.", town),
    ]
    for query, subject, sentence, answer in hops:
        lab.knows(query, sentence, answer)
        lab.pages[query] += [page(prose(subject, chance)) for _ in range(4)]
    question = f"Where was the founder of {mill} born?"
    plans[question] = plan(first, "Where was {Q1} born?", reply="Q2")
    return question, town


def prose(subject, chance):
    sentences = (" ".join(word(chance).lower() for _ in range(10)) for _ in range(30))
    return " ".join(f"{subject} {sentence}." for sentence in sentences)


def cpu_seconds(pid):
    """Of a process and its children, living or not."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except (FileNotFoundError, ProcessLookupError):
        return 0
    own = sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
    return own + sum(map(cpu_seconds, children))


def meters(cluster):
    redis_bytes = re.search(r"used_memory:(\d+)", cluster.redis_cli("INFO", "memory"))[1]
    return {
        "worker_cpu_ms": 1000 * sum(cpu_seconds(worker.pid) for worker in cluster.workers),
        "postgres_cpu_ms": 1000 * cpu_seconds(cluster.postgres.pid),
        "redis_cpu_ms": 1000 * cpu_seconds(cluster.redis.pid),
        "postgres_kb": int(cluster.sql(TABLE_BYTES)[0]) / 1000,
        "postgres_wal_kb": int(cluster.sql(WAL_BYTES)[0]) / 1000,
        "redis_kb": int(redis_bytes) / 1000,
    }


async def ask_all(cluster, questions, at_once):
    variables = {"RESEARCH_SERVER": cluster.url, "RESEARCH_SERVER_TOKEN": cluster.tokens["sales"]}
    gate = asyncio.Semaphore(at_once)

    async def ask(driver, question, town):
        async with gate:
            events = [event async for event in driver.ask(town, question, {})]
        if (result := events[-1]["result"])["short_answer"] != town:
            raise RuntimeError(f"{question} got: {result['answer']}")

    async with RemoteDriver.open(Environment(variables)) as driver:
        await asyncio.gather(*(ask(driver, *question) for question in questions))


def measure(workers, options):
    lab, plans, chance = Lab(), {}, random.Random(0)
    lab.says("Plan", lambda call: plans[re.findall(r"Where was the founder.*?\?", call.prompt)[-1]])
    room = workers * options.slots
    warm_up = [add_question(lab, plans, chance) for _ in range(room)]
    questions = [add_question(lab, plans, chance) for _ in range(options.questions)]

    def reply(call):
        time.sleep(options.latency)
        return lab.reply(call)

    with FakeChat(reply) as chat, FakeSearch(lab.results) as search:
        fakes = search.environment | {"OPENAI_BASE_URL": chat.base_url, "OPENAI_API_KEY": "sk-fake"}
        slots = {"WORKER_COUNT": "1", "N_JOBS_PER_WORKER": str(options.slots)}
        with Cluster(**fakes, **slots, LANGSMITH_TRACING="false") as cluster:
            for _ in range(workers):
                cluster.add_worker()
            asyncio.run(ask_all(cluster, warm_up, room))
            before, started = meters(cluster), time.monotonic()
            asyncio.run(ask_all(cluster, questions, 2 * room))
            seconds, after = time.monotonic() - started, meters(cluster)
    each = {name: round((after[name] - before[name]) / len(questions), 1) for name in after}
    rate = round(60 * len(questions) / seconds, 1)
    return {"workers": workers, "seconds": round(seconds, 1), "questions_a_minute": rate} | each


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=int, default=48)
    parser.add_argument("--slots", type=int, default=4, help="runs at once on each worker")
    parser.add_argument("--latency", type=float, default=1, help="seconds a model reply")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    if not installed():
        sys.exit(MISSING)
    for name in [name for name in os.environ if name.startswith("RESEARCH_")]:
        del os.environ[name]  # the workers would inherit the user's model and sources
    rows = [measure(workers, options) for workers in (1, 2)]
    if options.json:
        print(json.dumps({"options": vars(options), "rows": rows}))
        return
    for name in rows[0]:
        print(f"{name:20}", *(f"{row[name]:>10}" for row in rows))
    print("CPU and sizes are per question.")


if __name__ == "__main__":
    main()
