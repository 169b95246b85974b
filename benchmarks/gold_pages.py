"""Whether planned look-ups show every gold page, and what the first answer over a folder costs.

python -m benchmarks.gold_pages [--data DIR] [--tokens N] [--speed]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path
from statistics import mean

from benchmarks.retrieval import READ_TOKENS, load, look_up
from research_core.passages import passage_tokens
from research_services.environment import Environment

BARE_PASS = """
import sys, pypdfium2
for path in sys.argv[1:]:
    for page in pypdfium2.PdfDocument(path):
        page.get_textpage().get_text_range()
"""


def recall(data, tokens):
    questions = {question["id"]: question for question in load(data, "filings", "questions")}
    plans = load(data, "filings", "plans")
    lookups = [(q["question"], q["words"], q["in"]) for plan in plans for q in plan["lookups"]]
    first = [r[0] for r in look_up(data / "filings/files", lookups, Environment.load(), tokens)]
    missed, reads = [], iter(first)
    for plan in plans:
        sources = [each["source"] for read in islice(reads, len(plan["lookups"])) for each in read]
        shown = {(Path(source["address"]).name, source["locator"]) for source in sources}
        question = questions[plan["id"]]
        if not shown.issuperset((question["file"], f"page {n}") for n in question["pages"]):
            missed.append(plan["id"])
    return {
        "questions": len(plans),
        "every_gold_page_shown": len(plans) - len(missed),
        "mean_tokens_a_look_up": round(mean(sum(map(passage_tokens, read)) for read in first)),
        "missed": missed,
    }


def timed(*command, **environment):
    """Wall and CPU seconds, with those of all its processes."""
    before, began = os.times(), time.monotonic()
    subprocess.run(command, env=os.environ | environment, check=True, capture_output=True)
    cpu = sum(os.times()[2:4]) - sum(before[2:4])
    return {"wall_s": round(time.monotonic() - began, 1), "cpu_s": round(cpu, 1)}


def speed(data):
    folder = data / "filings/files"
    files = sorted(map(str, folder.iterdir()))
    question = load(data, "filings", "questions")[0]["question"]
    ask = sys.executable, "-m", "research_app", "ask", question, "--model", "quotes", "--fresh"
    with tempfile.TemporaryDirectory() as home:
        return {
            "bare_pass": timed(sys.executable, "-c", BARE_PASS, *files),
            "first_answer": timed(*ask, "--docs", folder, RESEARCH_HOME=home),
            "second_answer": timed(*ask, "--docs", folder, RESEARCH_HOME=home),
            "half_of_the_files": timed(
                *ask, *(f"--docs={file}" for file in files[::2]), RESEARCH_HOME=home
            ),
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--tokens", type=int, default=READ_TOKENS, help="the size of one read")
    parser.add_argument("--speed", action="store_true", help="time the first answer instead")
    options = parser.parse_args()
    if not (options.data / "filings").is_dir():
        parser.error(f"{options.data} holds no filings folder; name the data sets with --data.")
    data = options.data.resolve()
    print(json.dumps(speed(data) if options.speed else recall(data, options.tokens)))


if __name__ == "__main__":
    main()
