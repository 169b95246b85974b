"""CPU seconds of each command, start included, on small and large inputs. No model is used.

python -m benchmarks.commands [--files N] [--rows N]
"""

import argparse
import os
import random
import re
import signal
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path
from shlex import split

import httpx

from tests.fakes.search import SERVICES

ROOT = Path(__file__).parents[1]
OFFLINE = {f"{name.upper()}_BASE_URL": "http://127.0.0.1:9" for name in SERVICES}
SUM = "'SELECT region, sum(cost) AS cost FROM sales GROUP BY 1'"
MEAN = "'SELECT year(day) AS year, avg(cost) AS cost FROM sales GROUP BY 1'"
COMMANDS = {
    "--help": "--help",
    "ask, samples": f"ask 'Who built Vell Bridge?' --docs '{ROOT / 'samples'}' --thread small",
    "ask, many files, first": "ask 'Who rents unit 7?' --docs many --thread many",
    "ask, many files, second": "ask 'Who rents unit 8?' --docs many",
    "SELECT, first": f"ask {SUM} --docs sales.csv",
    "SELECT, second": f"ask {MEAN} --docs sales.csv",
    "files, many files": "files --docs many",
    "files, the table": "files --docs sales.csv",
    "batch of 20, many files": "batch questions.txt --out answers.jsonl --docs many",
    "threads": "threads",
    "show": "show many",
    "log": "log many",
    "export": "export many --out many.md",
    "import": "import many.md --as copy",
    "demo --check": "demo --check",
    "doctor": "doctor --docs many",
}


def write_inputs(files, rows):
    chance = random.Random(0)
    Path("many").mkdir()
    for n in range(files):
        clauses = (f"Clause {chance.randrange(99)} is about upkeep." for _ in range(20))
        Path("many", f"{n}.md").write_text(f"Firm {n} rents unit {n}. {' '.join(clauses)}")
    sales = (
        f"{n},{chance.choice(['North', 'South'])},{2020 + n % 5}-03-14,{chance.random() * 99:.2f}\n"
        for n in range(rows)
    )
    Path("sales.csv").write_text("id,region,day,cost\n" + "".join(sales))
    Path("questions.txt").write_text("\n".join(f"Who rents unit {n}?" for n in range(10, 30)))


def start(arguments):
    return subprocess.Popen(
        [sys.executable, "-m", "research_app", *split(arguments)],
        env=OFFLINE | {"PYTHONPATH": str(ROOT), "RESEARCH_HOME": str(Path("home").resolve())},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def cpu_seconds(process):
    """Of the command and the processes that it started."""
    output = process.stdout.read()
    _, status, used = os.wait4(process.pid, 0)
    failure = f"  FAILED: {output[-200:]}" if status else ""
    return f"{used.ru_utime + used.ru_stime:6.2f}{failure}"


def first_page():
    process = start("ui --no-browser --port 0")
    found = (re.search(r"http://\S+", line) for line in process.stdout)
    httpx.get(next(filter(None, found))[0], follow_redirects=True, timeout=60).raise_for_status()
    os.kill(process.pid, signal.SIGINT)
    return cpu_seconds(process)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=2000)
    parser.add_argument("--rows", type=int, default=200_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        write_inputs(options.files, options.rows)
        for name, arguments in COMMANDS.items():
            print(f"{name:26}{cpu_seconds(start(arguments))}", flush=True)
        print(f"{'ui, to its first page':26}{first_page()}")


if __name__ == "__main__":
    main()
