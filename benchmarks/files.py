"""How fast a folder is indexed and searched.

python -m benchmarks.files [--data DIR] [--sizes N ...] [--json]
"""

import argparse
import asyncio
import json
import multiprocessing
import random
import re
import resource
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.retrieval import answerable, load
from research_services.environment import Environment
from research_services.sources.files.source import FileSource

FILE_CHARACTERS = 4000


def write_folder(folder, data, count):
    """Files of real sentences, drawn at random, so that words are as common as in real text."""
    text = " ".join(document["text"] for document in load(data, "squad2", "corpus"))
    sentences = re.split(r"(?<=\.) ", text)
    chance = random.Random(0)
    for number in range(count):
        body = ""
        while len(body) < FILE_CHARACTERS:
            body += " ".join(chance.sample(sentences, 4)) + "\n\n"
        path = folder / str(number % 100) / f"{number}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(body, encoding="utf-8")


async def seconds(source, query):
    start = time.perf_counter()
    await source.search(query)
    return time.perf_counter() - start


async def time_searches(folder, home, queries):
    def new_run():
        return FileSource([str(folder)], Environment({"RESEARCH_HOME": str(home)}))

    first = await seconds(source := new_run(), queries[0])
    searches = [1000 * await seconds(source, query) for query in queries]
    unchanged = await seconds(new_run(), queries[0])
    (folder / "0" / "0.txt").write_text("Edited.")
    return {
        "first_index_s": round(first, 1),
        "unchanged_s": round(unchanged, 2),
        "one_edit_s": round(await seconds(new_run(), queries[0]), 2),
        "search_median_ms": round(statistics.median(searches), 1),
        "search_p95_ms": round(statistics.quantiles(searches, n=20)[-1], 1),
    }


def speed(data, count):
    queries = [question["question"] for question in answerable(data, "squad2")]
    with tempfile.TemporaryDirectory() as scratch:
        folder, home = Path(scratch, "docs"), Path(scratch, "home")
        write_folder(folder, data, count)
        times = asyncio.run(time_searches(folder, home, queries))
        index_mb = sum(path.stat().st_size for path in home.rglob("*.*")) >> 20
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10  # Linux counts in KB
    return {"files": count, **times, "index_mb": index_mb, "peak_mb": peak_mb}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--sizes", type=int, nargs="*", default=[1000, 10_000])
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    if not (options.data / "squad2").is_dir():
        parser.error(f"{options.data} holds no squad2 folder; name the data sets with --data.")
    # A new process for each size, so that its peak memory and cold caches are its own.
    with ProcessPoolExecutor(
        1, multiprocessing.get_context("spawn"), max_tasks_per_child=1
    ) as pool:
        rows = [pool.submit(speed, options.data, count).result() for count in options.sizes]
    lines = ("  ".join(f"{key} {value}" for key, value in row.items()) for row in rows)
    print(json.dumps(rows) if options.json else "\n".join(lines))


if __name__ == "__main__":
    main()
