"""Time and memory of queries over large tables, through the real graph with a scripted model.

python -m benchmarks.tables [--csv ROWS]... [--xlsx ROWS]...

Each file is asked about twice, in threads of their own. Memory is the peak of the largest process
that loads or queries, and of this one, which runs the graph.
"""

import argparse
import json
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from datetime import date, timedelta
from pathlib import Path

import openpyxl

from tests.lab import calculation, laboratory, plan

HEADER = ("Order", "State", "Day", "Cost", "Price", "Customer")
STATEMENTS = (
    "SELECT sum(cost) FROM orders",
    "SELECT state, sum(price) FROM orders WHERE year(day) = 2020 GROUP BY 1 ORDER BY 2 DESC",
)


def cents(at):
    return at * 7919 % 1_000_000


def rows(count):
    days = [date(2015, 1, 1) + timedelta(day) for day in range(3000)]
    for at in range(count):
        price = f"${at * 104_729 % 100_000:,}"
        yield at, f"S{at % 50}", days[at % 3000], cents(at) / 100, price, f"c{at * 48_271:x}"


def write(path, count):
    if path.suffix == ".csv":
        with path.open("w") as file:
            file.write(",".join(HEADER) + "\n")
            file.writelines('{},{},{},{},"{}",{}\n'.format(*row) for row in rows(count))
        return
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.append(HEADER)
    for row in rows(count):
        sheet.append(row)
    book.save(path)


def cpu_seconds():
    used = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(each.ru_utime + each.ru_stime for each in used)


def measure(suffix, count):
    with laboratory() as lab:
        path = Path("data", f"orders.{suffix}")
        path.parent.mkdir()
        write(path, count)
        report = {"format": suffix, "rows": count, "file_mb": round(path.stat().st_size / 1e6)}
        answers = []
        for name, statement in zip(("first", "second"), STATEMENTS, strict=True):
            lab.says("Plan", plan(calculation("What is the sum?", statement), reply="Q1"))
            began, spent = time.monotonic(), cpu_seconds()
            answers.append(lab.ask("What is the sum?", docs=["data"], max_seconds=3000).result)
            report[f"{name}_seconds"] = round(time.monotonic() - began, 2)
            report[f"{name}_cpu_seconds"] = round(cpu_seconds() - spent, 2)
    total = round(float(answers[0]["short_answer"].replace(",", "")) * 100)
    report["right"] = total == sum(map(cents, range(count))) and answers[1]["status"] == "answered"
    for name, who in (("graph", resource.RUSAGE_SELF), ("database", resource.RUSAGE_CHILDREN)):
        report[f"{name}_mb"] = resource.getrusage(who).ru_maxrss // 1024
    return report


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--csv", type=int, action="append", default=[], metavar="ROWS")
    parser.add_argument("--xlsx", type=int, action="append", default=[], metavar="ROWS")
    options = vars(parser.parse_args())
    jobs = [(suffix, count) for suffix, counts in options.items() for count in counts]
    for job in jobs or [("csv", 2_000_000)]:
        with ProcessPoolExecutor(1) as process:  # so that each has a peak of its own
            print(json.dumps(process.submit(measure, *job).result()), flush=True)


if __name__ == "__main__":
    main()
