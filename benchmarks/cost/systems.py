"""The systems under test, the peers' environment, and one measured run."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from benchmarks.cost.calls import Call, serial_calls
from benchmarks.cost.dollars import dollars
from benchmarks.cost.graph_script import graph_reply
from benchmarks.cost.jobs import Job
from benchmarks.cost.peer_scripts import deep_research_reply, deepagents_reply, react_reply
from benchmarks.cost.server import Server

ROOT = Path(__file__).resolve().parents[2]
PINS = Path(__file__).with_name("peers.txt")
PEERS_HOME = ROOT / ".venv-peers"

OURS = "research-graph"
FILTERED = "react-filtered"
PEERS = {
    FILTERED: react_reply,
    "react": react_reply,
    "deepagents": deepagents_reply,
    "open-deep-research": deep_research_reply,
}
SCRIPTS = {OURS: graph_reply, **PEERS, "stepwise": graph_reply}


class NotMeasured(Exception):
    """A system could not be installed or driven. Its figures are left out, never estimated."""


def install_peers():
    installed = PEERS_HOME / PINS.name
    if installed.is_file() and installed.read_text() == PINS.read_text():
        return
    print(f"Installing the peers into {PEERS_HOME.name}, once.", file=sys.stderr)
    pip = ["uv", "pip"] if shutil.which("uv") else [sys.executable, "-m", "pip"]
    python = ["--python", PEERS_HOME / "bin/python"]
    install = [*pip, "install", *python] if pip[0] == "uv" else [*pip, *python, "install"]
    for command in (
        [sys.executable, "-m", "venv", "--clear", "--without-pip", PEERS_HOME],
        [*install, "--quiet", "-r", PINS],
    ):
        if subprocess.run(command, stdout=sys.stderr).returncode:
            raise NotMeasured("the peers could not be installed")
    shutil.copy(PINS, installed)


@dataclass(frozen=True)
class Run:
    system: str
    job: Job
    calls: list[Call]
    seconds: float
    facts_found: int


def row_of(runs):
    """One system on one workload. A workload of several questions gives their sum."""
    calls = [call for run in runs for call in run.calls]
    return {
        "system": runs[0].system,
        "workload": runs[0].job.workload,
        "results": runs[0].job.results,
        "model_calls": len(calls),
        "serial_calls": sum(serial_calls(run.calls) for run in runs),
        "prompt_tokens": sum(call.prompt_tokens for call in calls),
        "completion_tokens": sum(call.tokens["reply"] for call in calls),
        "dollars": round(dollars(calls), 5),
        "cached_dollars": round(dollars(calls, cached=True), 5),
        "largest_prompt": max(call.prompt_tokens for call in calls),
        "seconds": round(sum(run.seconds for run in runs), 2),
        "facts_found": sum(run.facts_found for run in runs),
    }


class Worker:
    """A process that holds one system. It inherits no key, proxy or tracing setting."""

    def __init__(self, system, count_tokens):
        self.system, self._count = system, count_tokens
        python = PEERS_HOME / "bin/python" if system in PEERS else sys.executable
        self._process = subprocess.Popen(
            [python, "-W", "ignore", "-m", "benchmarks.cost.worker", system],
            cwd=ROOT,
            env={"PATH": os.defpath, "LANGSMITH_TRACING": "false"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.communicate()

    def run(self, job, latency):
        filters = self.system == FILTERED
        with Server(job, SCRIPTS[self.system], self._count, latency, filters) as server:
            order = {"request": job.request, "results": job.results}
            outcome = self._exchange(order | {"environment": pointing_at(server.url)})
        if fault := next(iter(server.faults), outcome.get("fault")):
            raise NotMeasured(fault)
        found = job.facts_in(outcome["answer"])
        return Run(self.system, job, server.calls, outcome["seconds"], found)

    def _exchange(self, order):
        if self._process.poll() is None:
            print(json.dumps(order), file=self._process.stdin, flush=True)
        line = self._process.stdout.readline()
        return json.loads(line) if line else {"fault": "its process ended"}


def pointing_at(url):
    services = ("OPENAI", "TAVILY", "PERPLEXITY")
    others = ("OPENAI_API_BASE", "ANTHROPIC_BASE_URL", "WIKIPEDIA_BASE_URL", "LANGSMITH_ENDPOINT")
    return (
        {f"{service}_API_KEY": "key-for-loopback" for service in services}
        | {f"{service}_BASE_URL": url for service in services}
        | dict.fromkeys(others, url)
    )
