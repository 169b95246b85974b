"""Prompts, disk, step time and load time of very long threads."""

import asyncio
import statistics
import time

from benchmarks.durability.world import prompt_tokens, town
from research_app.driver import Driver
from research_app.threads.history import steps
from research_services.environment import Environment
from tests.lab import draft, laboratory, plan, replan, restated

A_ROUND = 10  # searches
WINDOW = 150  # steps


def searches(count):
    """One turn in which the orchestrator plans again after every ten searches."""
    small, large = (_one_turn(number) for number in (max(count // 10, A_ROUND), count))
    return large | {"a tenth of it": {name: small[name] for name in ("operations", "megabytes")}}


def follow_ups(count):
    """One conversation, with a new look-up in every turn."""
    with laboratory() as lab:
        lab.says("Draft", _short_draft)
        report = asyncio.run(_converse(lab, count))
        summaries = len(lab.prompts("Summary"))
        return report | {"summaries": summaries, "largest prompt": _largest_prompts(lab)}


async def _converse(lab, count):
    async with Driver.open(Environment.load()) as driver:
        thread, sizes = driver.thread("long"), []
        for number in range(count):
            question = town(lab, number)
            lab.says("Plan", plan(question, first=number + 1))
            events = [event async for event in driver.ask(thread.name, question, {})]
            assert events[-1]["result"]["status"] == "answered"
            sizes.append(_megabytes(thread))
        return {
            "turns": count,
            "megabytes": sizes[-1],
            "megabytes after a tenth": sizes[max(count // 10 - 1, 0)],
            "load, CPU ms": await _load_time(driver, thread),
        }


def _one_turn(count):
    with laboratory() as lab:
        questions = [town(lab, number) for number in range(count)]
        rounds = [
            replan(*questions[start : start + A_ROUND], first=start + 1, next="look_again")
            for start in range(A_ROUND, count, A_ROUND)
        ]
        lab.says("Plan", plan(*questions[:A_ROUND], look_again=True))
        lab.says("Replan", *rounds, replan())
        lab.says("Draft", _short_draft)
        report = asyncio.run(_research(count))
        assert len(lab.search.queries) == count
        return {"searches": count} | report | {"largest prompt": _largest_prompts(lab)}


async def _research(count):
    limits = {"max_searches": count, "max_cost": 1_000, "max_seconds": 10_000}
    async with Driver.open(Environment.load()) as driver:
        thread = driver.thread("long")
        plain, asking = await _step_times(driver.ask(thread.name, "How big are the towns?", limits))
        logged = await steps(thread)
        return {
            "findings": len(thread.saved_result()["research_document"]["findings"]),
            "steps": len(logged),
            "operations": sum(len(step["operations"]) for step in logged),
            "megabytes": _megabytes(thread),
            "first steps, ms": _spread(plain[1:WINDOW]),
            "last steps, ms": _spread(plain[-WINDOW:]),
            "first steps that plan or read, ms": _spread(asking[1:5]),
            "last steps that plan or read, ms": _spread(asking[-5:-1]),
            "load, CPU ms": await _load_time(driver, thread),
            "load when cut short, CPU ms": await _slowest_load(driver, thread, len(logged)),
        }


async def _step_times(events):
    """Wall-clock and CPU time from one step to the next, which includes saving a checkpoint."""
    plain, asking, before = [], [], (time.perf_counter(), time.process_time())
    async for event in events:
        if event["type"] == "step":
            now = time.perf_counter(), time.process_time()
            if event["node"] != "search_node":
                taken = now[0] - before[0], now[1] - before[1]
                (asking if event["spent"]["model_calls"] else plain).append(taken)
            before = now
    return plain, asking


async def _slowest_load(driver, thread, length):
    """A load replays all since the last snapshot, so try many points in the last quarter."""
    times = []
    for step in range(length - 1, length * 3 // 4, -max(length // 40, 1)):
        await driver.fork(thread, step, copy := driver.thread(f"at {step}"))
        times.append(await _load_time(driver, copy))
        copy.delete()
    return max(times)


async def _load_time(driver, thread):
    """CPU time, best of five, each from opening the database to the whole state."""
    times = []
    for _ in range(5):
        started = time.process_time()
        await driver.state(thread)
        times.append(time.process_time() - started)
    return round(1000 * min(times), 1)


def _spread(times):
    wall, cpu = zip(*times, strict=True)
    seconds = {"median": statistics.median(wall), "worst": max(wall), "CPU": statistics.mean(cpu)}
    return {name: round(1000 * value, 1) for name, value in seconds.items()}


def _megabytes(thread):
    return round(sum(file.stat().st_size for file in thread.folder.iterdir()) / 1e6, 2)


def _largest_prompts(lab):
    largest = {}
    for call in lab.chat.calls:
        largest[call.schema] = max(largest.get(call.schema, 0), prompt_tokens(call))
    return largest


def _short_draft(call):
    return draft(call, claims=restated(call)[:4])
