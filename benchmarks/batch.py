"""How much faster `research batch` is at a concurrency of 20 than one question at a time.

The real command runs in a process of its own, with an empty home folder, against a scripted model
and search service on loopback. Every question is different, and takes a plan and `--hops` reads.
With --files it reads a folder into a table and queries that instead.
Times include start-up and writing the output.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import rents
from tests.fakes.chat import FakeChat
from tests.fakes.search import FakeSearch
from tests.lab import Lab, plan

FILLER = "The town council met on the quay and discussed the harbour dues. " * 30


def scripted_lab(questions, hops):
    """Bridge N replaced Bridge N+1, and so on: each hop needs the answer before it."""
    lab = Lab()
    for first in range(1000, 1000 + 10 * questions, 10):
        for number in range(first, first + hops):
            older = f"Bridge {number + 1}"
            text = f"Bridge {number} replaced {older}. {FILLER}"
            lab.knows(f"What did Bridge {number} replace?", text, older)

    def chain(call):
        (bridge,) = re.findall(r"Bridge \d+", call.prompt)[-1:]
        later = [f"What did {{Q{hop}}} replace?" for hop in range(1, hops)]
        return plan(f"What did {bridge} replace?", *later, reply=f"Q{hops}")

    lab.says("Plan", chain)
    return lab


def measure(questions, concurrency, hops, delay, files=False):
    lab = Lab() if files else scripted_lab(questions, hops)
    firsts = range(1000, 1000 + 10 * questions, 10)

    def slow_reply(call):
        time.sleep(delay)
        return lab.reply(call)

    with (
        tempfile.TemporaryDirectory() as folder,
        FakeChat(slow_reply) as chat,
        FakeSearch(lab.results) as search,
    ):
        asked = (f"Which bridge stood {hops} before Bridge {first}?" for first in firsts)
        variables = {"OPENAI_BASE_URL": chat.base_url, "RESEARCH_HOME": f"{folder}/home"}
        if files:
            asked = (f"{rents.REQUEST} It is for report {first}." for first in firsts)
            variables["RESEARCH_DOCS"] = rents.teach(lab, Path(folder, "leases"))
        Path(folder, "questions.txt").write_text("\n".join(asked))
        seconds, used = run_command(folder, concurrency, variables | search.environment)
        lines = Path(folder, "out.jsonl").read_text().splitlines()
    right = [
        rents.is_whole(result) if files else result["short_answer"] == f"Bridge {first + hops}"
        for result, first in zip(map(json.loads, lines), firsts, strict=True)
    ]
    return {
        "concurrency": concurrency,
        "right": sum(right),
        "model_calls": len(chat.calls),
        "seconds": round(seconds, 1),
        "cpu_ms_a_question": round(1000 * (used.ru_utime + used.ru_stime) / questions),
        "peak_mb": used.ru_maxrss // (2**20 if sys.platform == "darwin" else 2**10),
    }


def run_command(folder, concurrency, variables):
    command = [sys.executable, "-m", "research_app", "batch", "questions.txt", "--out", "out.jsonl"]
    started = time.perf_counter()
    with subprocess.Popen(
        [*command, "--concurrency", str(concurrency)],
        cwd=folder,
        env=variables | {"PYTHONPATH": str(Path(__file__).parents[1])},
        stderr=subprocess.DEVNULL,
    ) as process:
        *_, used = os.wait4(process.pid, 0)
    return time.perf_counter() - started, used


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=int, default=200)
    parser.add_argument("--concurrency", type=int, nargs="+", default=[1, 20])
    parser.add_argument("--hops", type=int, default=1, choices=range(1, 9))
    parser.add_argument("--delay", type=float, default=1, help="seconds that a reply takes")
    parser.add_argument("--files", action="store_true")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    runs = [
        measure(options.questions, n, options.hops, options.delay, options.files)
        for n in options.concurrency
    ]
    for run in runs:
        run["speed_up"] = round(runs[0]["seconds"] / run["seconds"], 1)
    if options.json:
        print(json.dumps(runs, indent=2))
        return
    for cells in (runs[0].keys(), *(run.values() for run in runs)):
        print("".join(f"{cell:>19}" for cell in cells))


if __name__ == "__main__":
    main()
