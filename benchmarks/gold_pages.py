"""Whether planned look-ups show every gold page, and what the first answer over a folder costs.

python -m benchmarks.gold_pages [--data DIR] [--tokens N] [--speed]
"""

import argparse
import asyncio
import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import accumulate
from pathlib import Path
from statistics import mean

from benchmarks.retrieval import load
from research_core.limits import estimate_tokens
from research_services.environment import Environment
from research_services.sources.files.source import FileSource

BARE_PASS = """
import sys, pypdfium2
for path in sys.argv[1:]:
    for page in pypdfium2.PdfDocument(path):
        page.get_textpage().get_text_range()
"""


def within(pages, tokens):
    """The best pages that fit, and always the first."""
    sizes = accumulate(estimate_tokens(page.text) for page in pages)
    return pages[: max(1, sum(size <= tokens for size in sizes))]


async def recall(data, tokens):
    source = FileSource([str(data / "filings/files")], Environment.load())
    questions = {question["id"]: question for question in load(data, "filings", "questions")}
    missed, sizes, first = [], [], 0
    for plan in load(data, "filings", "plans"):
        question, reads = questions[plan["id"]], []
        for lookup in plan["lookups"]:
            found = await source.find(lookup["question"], lookup["words"], lookup["in"], 8)
            reads.append(within(found.pages, tokens))
        sizes += [sum(estimate_tokens(page.text) for page in read) for read in reads]
        gold = {(question["file"], f"page {number}") for number in question["pages"]}
        first += gold <= {(Path(p.address).name, p.locator) for read in reads for p in read[:1]}
        if not gold <= {(Path(p.address).name, p.locator) for read in reads for p in read}:
            missed.append(plan["id"])
    await source.aclose()
    return {
        "questions": len(questions),
        "every_gold_page_shown": len(questions) - len(missed),
        "by_the_first_page_alone": first,
        "mean_tokens_a_look_up": round(mean(sizes)),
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
    parser.add_argument("--tokens", type=int, default=4000, help="the size of one read")
    parser.add_argument("--speed", action="store_true", help="time the first answer instead")
    options = parser.parse_args()
    if not (options.data / "filings").is_dir():
        parser.error(f"{options.data} holds no filings folder; name the data sets with --data.")
    data = options.data.resolve()
    print(json.dumps(speed(data) if options.speed else asyncio.run(recall(data, options.tokens))))


if __name__ == "__main__":
    main()
