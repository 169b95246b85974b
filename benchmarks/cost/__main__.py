"""Dollars, tokens and calls of this graph and its peers. docs/quality.md gives the method."""

import argparse
import json
import sys
from pathlib import Path

from benchmarks.cost.jobs import TOKENS_A_RESULT
from benchmarks.cost.measuring import measure
from benchmarks.cost.musique import MUSIQUE, musique_jobs
from benchmarks.cost.prose import Prose
from benchmarks.cost.publishing import publish
from benchmarks.cost.systems import OURS, SCRIPTS, row_of
from benchmarks.cost.tables import WORKLOADS, blocks, requests_table
from benchmarks.cost.workloads import SHAPES, invented_job
from benchmarks.tokens import count_tokens


def arguments():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.cost", description=__doc__)
    add = parser.add_argument
    names = [*SCRIPTS, *WORKLOADS]
    add("--only", action="append", default=[], choices=names, help="a system or workload; repeats")
    add("--latency", type=float, default=1.0, metavar="SCALE", help="0 for no waiting")
    add("--json", action="store_true", help="print the rows as JSON")
    add("--data", type=Path, default=Path("../shared/data"), metavar="DIR")
    add("--questions", type=int, default=20, metavar="N", help=f"how many of {MUSIQUE}")
    add("--seed", type=int, default=0, metavar="N", help="other names and pages for W1 to W6")
    add("--workers", type=int, default=4, metavar="N", help="runs at once for each system")
    add("--publish", action="store_true", help="rewrite the tables in docs/quality.md")
    add("--rows", type=Path, metavar="FILE", help="take saved JSON rows instead of measuring")
    options = parser.parse_args()
    has_musique = (options.data / MUSIQUE).is_dir()
    sizes = ("questions", "seed")
    as_published = all(getattr(options, name) == parser.get_default(name) for name in sizes)
    if options.latency < 0 or min(options.questions, options.workers) < 1:
        parser.error("--latency takes 0 or more, and --questions and --workers 1 or more")
    if MUSIQUE in options.only and not has_musique:
        parser.error(f"{options.data} has no {MUSIQUE}; name its folder with --data")
    if options.rows and not options.rows.is_file():
        parser.error(f"there is no file {options.rows}")
    if options.publish and not options.rows and not (has_musique and as_published):
        parser.error("--publish needs the data folder, and no --questions or --seed")
    return options


def chosen(names, only):
    return [name for name in names if name in only] or list(names)


def jobs_for(options, prose):
    for results in TOKENS_A_RESULT:
        for workload in chosen(WORKLOADS, options.only):
            if workload in SHAPES:
                yield invented_job(workload, results, prose, options.seed)
            elif (options.data / MUSIQUE).is_dir():
                yield from musique_jobs(options.data, results, prose, options.questions)


def measured(options):
    prose = Prose(options.data, count_tokens)
    if not prose.is_real:
        print(f"No data in {options.data}: generated prose, and no {MUSIQUE}.", file=sys.stderr)
    systems, jobs = chosen(SCRIPTS, options.only), list(jobs_for(options, prose))
    warm_up = invented_job("W4", "snippets", prose)
    return measure(systems, jobs, warm_up, count_tokens, options.latency, options.workers)


def main():
    options = arguments()
    cells, faults = ([], {}) if options.rows else measured(options)
    rows = json.loads(options.rows.read_text()) if options.rows else list(map(row_of, cells))
    ours = [run for runs in cells for run in runs if run.system == OURS]
    requests = {"requests": requests_table(ours)} if ours else {}
    if options.json:
        print(json.dumps(rows, indent=1))
    else:
        for name, text in (blocks(rows) | requests).items():
            print(f"{HEADINGS[name]}\n\n{text}\n")
    for cell, fault in faults.items():
        print(f"Not measured: {' '.join(cell)}: {fault}", file=sys.stderr)
    if options.publish and not faults:
        publish(rows)
    return 1 if faults else 0


HEADINGS = {
    "dollars": "Cents / prompt tokens / model calls in a row",
    "goals": "Goals",
    "seconds": "Seconds / output tokens",
    "facts": "Facts found",
    "requests": "Mean tokens of each of the graph's requests",
}

if __name__ == "__main__":
    sys.exit(main())
