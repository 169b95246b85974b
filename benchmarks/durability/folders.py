"""Time, memory and disk of going through a folder, and of going through one a tenth its size."""

import json
import os
import subprocess
import sys
from pathlib import Path

from tests.every_file import FIELDS, each, stated, units
from tests.lab import calculation, laboratory, plan

PADDING = " ".join(f"Clause {n} is about the upkeep of the common parts." for n in range(150))


def files(count):
    small, large = _run(max(count // 10, 1)), _run(count)
    ratios = {name: round(large[name] / small[name], 1) for name in large}
    return {"all": large, "a tenth": small, "ratio": ratios}


def _run(count):
    """The real command in a process of its own, from files that it has never seen."""
    with laboratory() as lab:
        total = calculation("What is the total rent?", "SELECT sum(rent) AS rent FROM Q1")
        lab.says("Plan", plan(each(*FIELDS, "deposit"), total, reply="Q1 Q2"))
        lab.says("Rows", stated)
        ask = ["ask", "Total the rent.", "--docs", *units(count, PADDING), "--max-cost", "10"]
        with Path("result.json").open("w") as out:
            command = [sys.executable, "-m", "research_app", *ask, "--json"]
            environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
            run = subprocess.Popen(command, stdout=out, stderr=subprocess.DEVNULL, env=environment)
            _, _, used = os.wait4(run.pid, 0)
        result = json.loads(Path("result.json").read_text())
        assert result["status"] == "answered", result["faults"]
        assert len(result["tables"][0]["rows"]) == lab.schemas.count("Rows") == count
        return {
            "CPU seconds": round(used.ru_utime + used.ru_stime, 1),
            "peak megabytes": round(used.ru_maxrss / 1024),
            "thread megabytes": _megabytes("threads"),
            "index megabytes": _megabytes("indexes"),
        }


def _megabytes(folder):
    return round(sum(path.stat().st_size for path in Path(folder).rglob("*")) / 1e6, 2)
