import json
import subprocess
import sys
import threading
from collections import Counter
from pathlib import Path

from tests.every_file import each, files_read, stated, units
from tests.lab import asked, calculation, plan
from tests.processes import Command
from tests.servers.cluster import wait_until

ROWS = 8


def test_a_batch_gets_every_answer_once_when_a_worker_is_killed(cluster, lab):
    heights = {f"How tall is tower {n}?": f"{100 + n} metres" for n in range(ROWS)}
    for number, (question, height) in enumerate(heights.items()):
        lab.knows(question, f"Tower {number} is {height} tall.", height)
    reading, killed = [], threading.Event()

    def read_after_the_kill(call):
        reading.append(asked(call))
        killed.wait(120)
        return lab.usual_reply(call)

    lab.says("Plan", lambda call: plan(*[q for q in heights if q in call.prompt], reply="Q1"))
    lab.says("Reading", read_after_the_kill)
    # Each worker has room for half of the rows, so both are in mid-run.
    cluster.variables |= {"WORKER_COUNT": "1", "N_JOBS_PER_WORKER": str(ROWS // 2)}
    victim, _ = cluster.add_worker(), cluster.add_worker()

    Path("questions.txt").write_text("\n".join(heights))
    flags = ["--out", "answers.jsonl", "--server", cluster.url, "--concurrency", str(ROWS)]
    command = [sys.executable, "-m", "research_app", "batch", "questions.txt", "--fresh", *flags]
    batch = subprocess.Popen(command)
    try:
        wait_until(lambda: len(reading) == ROWS or batch.poll() is not None, "every row's read")
        victim.kill()
        victim.wait()
        killed.set()
        assert batch.wait(180) == 0
    finally:
        batch.kill()

    rows = [json.loads(line) for line in Path("answers.jsonl").read_text().splitlines()]
    assert [(row["question"], row["short_answer"]) for row in rows] == list(heights.items())
    for row in rows:
        assert row["research_document"]["requests"] == [row["question"]]
        assert len(row["research_document"]["findings"]) == 1
    # Only the reads that died with the worker were paid for again.
    assert Counter(lab.schemas) == {"Plan": ROWS, "Reading": ROWS + ROWS // 2}
    assert sorted(lab.search.queries) == sorted(heights)
    assert cluster.sql("SELECT status FROM runs") == ["success"] * ROWS
    with cluster.client("sales") as sales:
        for thread in sales.post("/threads/search", json={}).json():
            state = sales.get(f"/threads/{thread['thread_id']}/state").json()
            assert [message["type"] for message in state["values"]["messages"]] == ["human", "ai"]


def test_another_worker_finishes_a_folder_and_queries_its_rows(cluster, lab):
    waiting, killed = threading.Event(), threading.Event()

    def last_file_after_the_kill(call):
        if f"Firm {ROWS}." in call.prompt:
            waiting.set()
            killed.wait(120)
        return stated(call)

    total = calculation("What is the total rent?", "SELECT sum(rent) AS rent FROM Q1")
    lab.says("Plan", plan(each("tenant", "rent"), total, reply="Q1 Q2"))
    lab.says("Rows", last_file_after_the_kill)
    (cluster.variables["RESEARCH_DOCS"],) = units(ROWS)
    victim = cluster.add_worker()
    command = Command("ask", "Total the rent.", "--server", cluster.url, "--json")
    wait_until(waiting.is_set, "the last file's read")
    cluster.add_worker()  # its home is new, so it has no index of the files
    victim.kill()
    victim.wait()
    killed.set()

    result = command.wait(180).json
    assert result["status"] == "answered"
    assert f"{sum(range(701, 701 + ROWS)):,}" in result["short_answer"]
    files = [row[0] for row in max((table["rows"] for table in result["tables"]), key=len)]
    assert (len(files), files_read(lab)) == (ROWS, [*files, files[-1]])
