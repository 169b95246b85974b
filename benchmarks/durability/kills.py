"""Kill the real command at random moments, resume it, and compare with an unbroken run."""

import random
import time
from collections import Counter
from pathlib import Path

from benchmarks import rents
from benchmarks.durability.world import town
from research_app.threads import Thread
from research_services.environment import Environment
from tests.lab import asked, laboratory, plan
from tests.processes import Command, run, undated, wait_until

LATENCIES = (0.02, 0.1, 0.4)  # seconds; unequal, so that parallel calls finish far apart


class Calls:
    """Slows the lab's services, and notes when each reply left them."""

    def __init__(self, lab):
        self.made, self.replied = Counter(), {}
        self._rng = random.Random(5)
        lab.reply = self._watched(lab.reply, _name_of)
        lab.results = self._watched(lab.results, lambda query: f"search {query}")

    def _watched(self, serve, name_of):
        def watched(request):
            made, replied, name = self.made, self.replied, name_of(request)
            made[name] += 1
            time.sleep(self._rng.choice(LATENCIES))
            reply = serve(request)
            replied.setdefault(name, time.monotonic())
            return reply

        return watched


def _name_of(call):
    if call.schema == "Rows":
        return call.prompt
    return f"read {asked(call)}" if call.schema.endswith("Reading") else call.schema


def on_the_web(lab):
    lab.knows("Who built Vell Bridge?", "Vell Bridge was built by Orsk Works.", "Orsk Works")
    lab.knows("Where is Orsk Works based?", "Orsk Works is based in Tarn.", "Tarn")
    towns = [town(lab, number) for number in range(3)]
    lab.says("Plan", plan("Who built Vell Bridge?", "Where is {Q1} based?", *towns))
    return "Vell Bridge and three towns?", "--search", "perplexity"


def in_files(lab):
    return rents.REQUEST, "--docs", rents.teach(lab, Path("leases"))


def measure(case, count):
    rng = random.Random(11)
    with laboratory() as lab:
        asking = case(lab)
        calls = Calls(lab)
        command = _start("unbroken", asking)
        started = time.monotonic()
        expected = undated(command.wait().json["research_document"])
        seconds, needed = time.monotonic() - started, calls.made
        trials, too_late = [], 0
        while len(trials) < count:
            trial = _trial(
                f"t{len(trials) + too_late}", asking, rng.uniform(0, seconds * 1.2), calls
            )
            trials += [trial] if trial else []
            too_late += not trial
    ages = [age for trial in trials for age in trial["ages"]]
    return {
        "killed": len(trials),
        "same document": sum(trial["document"] == expected for trial in trials),
        "answered": sum(trial["status"] == "answered" for trial in trials),
        "calls of an unbroken run": needed.total(),
        "calls repeated": sum((trial["made"] - needed).total() for trial in trials),
        "of them, with no reply sent before the kill": sum(age <= 0 for age in ages),
        "oldest reply that was lost, ms": round(1000 * max([0, *ages])),
    }


def _start(name, asking):
    """Returns once the thread exists. --fresh keeps the library and the page cache out of it."""
    command = Command("ask", *asking, "--thread", name, "--fresh", "--json")
    wait_until(Thread(Environment.load().home, name).exists)
    return command


def _trial(name, asking, delay, calls):
    calls.made, calls.replied = Counter(), {}
    command = _start(name, asking)
    time.sleep(delay)
    killed = time.monotonic()
    if command.send().wait().status == 0:
        return None
    result = run("resume", name, "--json").json
    return {
        "document": undated(result["research_document"]),
        "status": result["status"],
        "made": calls.made,
        "ages": [killed - calls.replied[call] for call, times in calls.made.items() if times > 1],
    }
