"""What the product itself costs in time and space, with no model and no network.

python -m benchmarks.overhead [--only PART] [--repeats N] [--json] [--cpu]
"""

import argparse
import asyncio
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from benchmarks.cost.systems import ROOT, NotMeasured
from benchmarks.cost.tables import table
from research_app.cli import research
from tests.fakes.search import FakeSearch

RESEARCH = [sys.executable, "-m", "research_app"]
SCALES = {"small": 1, "ten_times": 10}
IMPORT, ASK, FIRST_LINE = "import langgraph.graph", "ask", "ask, until its first line"
GOALS = {"--help": 0.3, "threads": 0.3, FIRST_LINE: 0.3, "install, in MB": 250}
TIMES_THE_IMPORT = 1.5
ANOTHER_QUESTION = "What did the council spend on Bridge 120 in 1960?"
SERVERS = ("studio", "ui", "mcp")
PYTHON_CALL = """
import sys, time
from research_app.api import ask
for _ in range(int(sys.argv[2])):
    started = time.perf_counter()
    assert ask(sys.argv[1], docs="docs", fresh=True)["claims"]
print(time.perf_counter() - started)
"""


class Desk:
    """A folder of inputs, and a home that already holds threads and notes."""

    def __init__(self, folder, scale, services, clock):
        self.folder, self.scale, self.clock, self.failed = folder, scale, clock, set()
        addresses = ("WIKIPEDIA_BASE_URL", "TAVILY_BASE_URL", "PERPLEXITY_BASE_URL")
        self.environment = {
            "PATH": os.defpath,
            "RESEARCH_HOME": str(folder / "home"),
            **dict.fromkeys([*addresses, "LANGSMITH_ENDPOINT"], services),
        }
        questions = [f"When did Bridge {101 + number} open?" for number in range(5 * scale)]
        self.question = " ".join(questions[: 2 * scale])
        (folder / "questions.txt").write_text("\n".join(questions))
        (folder / "docs").mkdir()
        for number in range(101, 101 + 20 * scale):
            (folder / "docs" / f"{number}.md").write_text(_page(number))
        self._fill_home()

    def _fill_home(self):
        self.run(*RESEARCH, "ask", self.question, "--docs", "docs", "--thread", "t")
        self.run(*RESEARCH, "ask", self.question, "--docs", "docs", "--thread", "r", "--review")
        self.run(*RESEARCH, "batch", "questions.txt", "--docs", "docs", "--out", "earlier.jsonl")
        self.run(*RESEARCH, "export", "t", "--out", "t.md")
        for number in range(self.scale):
            self.run(*RESEARCH, "library", "note", f"Give the date of bridge {number}.")
        shutil.copytree(self.folder / "home", self.folder / "saved")

    @contextmanager
    def noting_faults(self, name):
        """One thing that fails should not cost the figures of the rest."""
        try:
            yield
        except NotMeasured as fault:
            print(f"Not measured: {name}: {fault}", file=sys.stderr)
            self.failed.add(name)

    def reset(self):
        shutil.rmtree(self.folder / "home")
        shutil.copytree(self.folder / "saved", self.folder / "home")

    def start(self, *command, **streams):
        return subprocess.Popen(command, cwd=self.folder, env=self.environment, **streams)

    def run(self, *command):
        process = self.start(*command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        output, errors = process.communicate()
        if process.returncode not in (0, 3):  # 3: a plan waits for review
            raise NotMeasured(errors.strip().rpartition("\n")[2])
        return output

    def seconds(self, *command):
        self.reset()
        started = self.clock()
        self.run(*command)
        return self.clock() - started


def _page(number):
    upkeep = (
        f"In {year} the council spent {number * year % 977} crowns on paint and on repairs to the "
        f"deck. Traffic that year came to {number + year} carts a day, most of them on market days."
        for year in range(1950, 1980)
    )
    opening = f"Bridge {number} opened in {1700 + number}."
    return "\n\n".join([f"# Bridge {number}", opening, *upkeep])


def command_lines(desk):
    ask = ["ask", desk.question, "--docs", "docs"]
    return {
        "--help": ["--help"],
        "threads": ["threads"],
        ASK: [*ask, "--fresh"],
        "ask, with a DOCX report": [*ask, "--fresh", "--out", "answer.docx"],
        "ask, a follow-up": ["ask", ANOTHER_QUESTION, "--thread", "t"],
        "resume": ["resume", "r", "--approve"],
        "batch": ["batch", "questions.txt", "--docs", "docs", "--out", "a.jsonl", "--restart"],
        "calc": ["calc", "+".join(["2*3"] * 2 * desk.scale)],
        "demo": ["demo", "games", "--json"],
        "examples": ["examples"],
        "files": ["files", "--docs", "docs"],
        "doctor": ["doctor"],
        "show": ["show", "t"],
        "log": ["log", "t"],
        "export": ["export", "t"],
        "import": ["import", "t.md", "--as", "copy", "--docs", "docs"],
        "fork": ["fork", "t", "5", "--as", "copy"],
        "delete": ["delete", "t"],
        "library": ["library", "search", "bridge"],
        "add": ["add", "t", ANOTHER_QUESTION],
        "evidence": ["evidence", "t", "Q1", "A plaque gives the same year."],
        "merge": ["merge", "t", "F1", "F2"],
        "reject": ["reject", "t", "F1"],
        "reopen": ["reopen", "t", "Q1"],
    }


def commands(desk):
    lines = command_lines(desk)
    if untimed := research.commands.keys() - lines.keys() - set(SERVERS):
        print(f"Not timed: {', '.join(sorted(untimed))}", file=sys.stderr)
    yield IMPORT, desk.seconds(sys.executable, "-c", IMPORT)
    started = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with desk.start(*RESEARCH, *lines[ASK], **quiet) as process:
        process.stderr.readline()
        waited = time.perf_counter() - started
        process.stderr.read()
    yield FIRST_LINE, waited
    for name, line in lines.items():
        with desk.noting_faults(name):
            yield name, desk.seconds(*RESEARCH, *line)


def python(desk):
    call = (sys.executable, "-c", PYTHON_CALL, desk.question)
    yield "Python call, with its imports", desk.seconds(*call, "1")
    yield "Python call, the second one", float(desk.run(*call, "2"))


@contextmanager
def serving(desk, command, path):
    """A client of the server, and the seconds that it took to start."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    desk.reset()
    started = time.perf_counter()
    line = [*RESEARCH, command, "--docs", "docs", "--port", str(port), "--no-browser"]
    with (
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=300, trust_env=False) as client,
        desk.start(*line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process,
    ):
        try:
            while not _answers(client, path):
                if process.poll() is not None or time.perf_counter() - started > 120:
                    raise NotMeasured("it did not start")
                time.sleep(0.02)
            yield client, time.perf_counter() - started
        finally:
            process.terminate()


def _answers(client, path):
    with suppress(httpx.TransportError):
        return client.get(path).is_success


def studio(desk):
    with serving(desk, "studio", "/ok") as (client, seconds):
        yield "studio, start", seconds
        given = {"messages": [{"role": "user", "content": desk.question}]}
        for name in ("studio, first run", "studio, second run"):
            started = time.perf_counter()
            thread = client.post("/threads", json={}).json()["thread_id"]
            run = {"assistant_id": "phase3", "input": given, "context": {"fresh": True}}
            state = client.post(f"/threads/{thread}/runs/wait", json=run).json()
            assert state["research_document"]["findings"]
            yield name, time.perf_counter() - started


def ui(desk):
    with serving(desk, "ui", "/") as (client, seconds):
        yield "ui, start", seconds
        started = time.perf_counter()
        thread = client.post("/api/threads", json={"message": desk.question}).json()["thread"]
        _read_frames(client, thread)
        yield "ui, a run with all its frames", time.perf_counter() - started
        started = time.perf_counter()
        _read_frames(client, "t")
        yield "ui, opening a stored thread", time.perf_counter() - started


def _read_frames(client, thread):
    news, seen = {"id": "", "running": True}, 0
    while news["running"] or seen < news["total"]:
        news = client.get(f"/api/threads/{thread}", params={"id": news["id"], "after": seen}).json()
        seen += len(news["frames"])
    assert news["report"]


def mcp(desk):
    from mcp import Client, StdioServerParameters

    async def timings():
        line = {"command": RESEARCH[0], "args": [*RESEARCH[1:], "mcp", "--docs", "docs"]}
        server = StdioServerParameters(**line, env=desk.environment, cwd=desk.folder)
        started = time.perf_counter()
        async with Client(server) as client:
            ready = time.perf_counter()
            assert not (await client.call_tool("research", {"question": desk.question})).is_error
            return {"mcp, start": ready - started, "mcp, a call": time.perf_counter() - ready}

    desk.reset()
    return asyncio.run(timings()).items()


def installed_megabytes():
    """A real install by pip, with the bytecode that it writes."""
    with tempfile.TemporaryDirectory() as folder:
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        subprocess.run([*pip, "--target", folder, "-c", ROOT / "constraints.txt", ROOT], check=True)
        return round(sum(path.stat().st_size for path in Path(folder).rglob("*")) / 1e6)


PARTS = {part.__name__: part for part in (commands, python, studio, ui, mcp)}


def cpu_of_children():
    used = os.times()
    return used.children_user + used.children_system


def measure(parts, repeats, clock):
    timings = defaultdict(lambda: defaultdict(list))
    failed = set()
    timed = [PARTS[name] for name in parts if name in PARTS]
    for size, scale in SCALES.items() if timed else ():
        with tempfile.TemporaryDirectory() as folder, FakeSearch(lambda _: []) as services:
            desk = Desk(Path(folder), scale, services.url, clock)
            for part in timed * repeats:
                with desk.noting_faults(part.__name__):
                    for name, seconds in part(desk):
                        timings[name][size].append(seconds)
            failed |= desk.failed
    rows = [
        {"name": name} | {size: round(min(seconds), 2) for size, seconds in sizes.items()}
        for name, sizes in timings.items()
    ]
    if "install" in parts:
        rows.append({"name": "install, in MB", "small": installed_megabytes()})
    return rows, sorted(failed)


def shown(rows):
    small = {row["name"]: row["small"] for row in rows}
    goals = GOALS | {ASK: round(TIMES_THE_IMPORT * small.get(IMPORT, 0), 2)}

    def verdict(row):
        goal = goals.get(row["name"])
        return f"{goal}: {'met' if row['small'] <= goal else 'missed'}" if goal else ""

    lines = [[row["name"], *(row.get(size, "") for size in SCALES), verdict(row)] for row in rows]
    return table(["Seconds", "Small", "Ten times", "Goal, on the small input"], lines)


def main():
    parts = [*PARTS, "install"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=parts)
    parser.add_argument("--repeats", type=int, default=3, metavar="N", help="the best one counts")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--cpu", action="store_true", help="CPU time of commands that end")
    options = parser.parse_args()
    clock = cpu_of_children if options.cpu else time.perf_counter
    rows, failed = measure(options.only or parts, max(options.repeats, 1), clock)
    print(json.dumps(rows, indent=1) if options.json else shown(rows))
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
