"""Run question sets through a system with the configured model, and score the answers.

python -m benchmarks.quality --data DIR --set NAME [--system NAME] [--relay FOLDER --judge FOLDER]
python -m benchmarks.quality --rescore FILE [--judge FOLDER] [--misses]

--set can be repeated, and takes a kind and a count: musique_train:25 or tables/wiki:10.
"""

import argparse
import asyncio
import json
import sys
from datetime import datetime
from pathlib import Path

from openai import APIError

from benchmarks.quality import sets
from benchmarks.quality.running import answer_all, score_all
from benchmarks.quality.systems import SYSTEMS
from research_app.experiments import Row, file_experiment, require_langsmith
from research_core.errors import ResearchError
from research_services.environment import Environment


def _parser():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add, job = parser.add_argument, parser.add_mutually_exclusive_group(required=True)
    job.add_argument("--set", action="append", dest="sets", metavar="NAME")
    job.add_argument("--rescore", type=Path, metavar="FILE", help="score saved answers again")
    add("--data", type=Path, default=Path("../shared/data"))
    add("--questions", type=Path, metavar="FILE", help="other questions or labels for the set")
    add("--half", choices=sets.HALVES, help="the halves share no file or company")
    add("--limit", type=int, help="questions a set")
    add("--files", type=int, help="contracts in the folder, for agreements")
    add("--seed", type=int, default=0)
    add("--skip", type=int, default=0, help="questions or contracts that were used for tuning")
    add("--system", choices=SYSTEMS, default="research-graph")
    add("--model")
    add("--context-tokens", type=int)
    add("--concurrency", type=int, default=8, help="questions at once; with a relay, all")
    add("--remember", action="store_true", help="ask one after another, with the library on")
    add("--relay", type=Path, metavar="FOLDER", help="take replies from files")
    add("--judge", type=Path, metavar="FOLDER", help="a second relay, which is shown gold answers")
    add("--judge-model")
    add("--work", type=Path, default=Path(".benchmarks"), help="keeps indexes and threads")
    add("--out", type=Path, metavar="FILE", help="a new file for the answers")
    add("--misses", action="store_true", help="print each answer that is wrong or partial")
    add("--langsmith", action="store_true", help="file the run as an experiment")
    add("--json", action="store_true", help="with every answer")
    return parser


async def run(options):
    environment = Environment.load().changed(RESEARCH_HOME=str(options.work.resolve() / "home"))
    if options.langsmith:
        require_langsmith(environment)
    if options.rescore:
        rows = [json.loads(line) for line in options.rescore.read_bytes().splitlines()]
        _require_models([row["question"] for row in rows if "said" in row], environment, options)
    else:
        cases = {wanted: sets.cases(wanted, options) for wanted in options.sets}
        questions = [case.question for chosen in cases.values() for case in chosen]
        _require_models(questions, environment, options)
        print(f"Answers go to {options.out}", file=sys.stderr)
        rows = await answer_all(cases, environment, options)
    reports = await score_all(rows, environment, options)
    for report in reports if options.langsmith else []:
        rows = [_as_row(row) for row in report["rows"] if "scores" in row]
        report["experiment"] = file_experiment(environment, report["set"], rows)
    return reports


def _require_models(questions, environment, options):
    """Before any answer is paid for."""
    configured = environment.get("OPENAI_API_KEY") or environment.get("OPENAI_BASE_URL")
    relay, judge = options.relay, options.judge
    if options.system != "research-graph" and not (relay or configured):
        raise ResearchError("A baseline needs a model: set OPENAI_API_KEY, or give --relay.")
    shared = relay and judge and judge.resolve() == relay.resolve()
    if shared or (any("file" in q for q in questions) and not (judge or configured)):
        raise ResearchError("Give --judge a folder of its own, so that no replier sees gold.")


def _as_row(row):
    question, outputs = row["question"], {name: row[name] for name in ("answer", "status", "text")}
    asked, gold = {"question": question["question"]}, {"answers": question["answers"]}
    return Row(asked, gold, outputs, row["scores"])


def _print_report(report):
    for name, value in report.items():
        if isinstance(value, dict):
            value = "{percent}% ({low} to {high}, n={n})".format(**value)
        if name != "rows":
            print(f"{name:>18}  {value}")
    print()


def _print_misses(rows):
    for row in rows:
        if "scores" in row and (not row["scores"]["right"] or row["status"] == "partial"):
            question, mark = row["question"], "right" if row["scores"]["right"] else "wrong"
            print(f"--- {question['id']}: {mark}, {row['status']}. {row['judge']}")
            print(question["question"], f"Gold: {question['answers']}", row["text"], sep="\n")
            print(*row.get("log", []), "", sep="\n")


def main(arguments=None):
    parser = _parser()
    options = parser.parse_args(arguments)
    name = f"{options.system}-{datetime.now():%Y%m%d-%H%M%S-%f}.jsonl"
    options.out = options.rescore or options.out or options.work / "answers" / name
    try:
        reports = asyncio.run(run(options))
    except (ResearchError, OSError) as error:
        parser.exit(1, f"{error}\n")
    except APIError as error:  # a system's own failures are scored, so this is the judge's
        parser.exit(1, f"The judge failed: {error} Score again with --rescore {options.out}\n")
    if options.json:
        print(json.dumps(reports, indent=1))
        return
    for report in reports:
        _print_misses(report["rows"] if options.misses else [])
        _print_report(report)


if __name__ == "__main__":
    main()
