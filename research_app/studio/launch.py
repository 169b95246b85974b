"""Starts `langgraph dev` in this process, from the same langgraph.json in a checkout or a wheel."""

import codecs
import json
import locale
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import click
from filelock import FileLock, Timeout

from research_core.errors import WrongCall
from research_core.settings import checked_choices
from research_services.environment import Environment

CONFIG = Path(__file__).parents[2] / "langgraph.json"
HOST = "127.0.0.1"
JOBS = 10
QUIET = {
    "LANGGRAPH_CLI_NO_ANALYTICS": "1",
    "LANGGRAPH_NO_VERSION_CHECK": "true",
    "LOG_LEVEL": "WARNING",
}
# Any of these would overrule LANGSMITH_TRACING.
_OTHER_SWITCHES = ("LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING_V2", "LANGCHAIN_TRACING")


def needs_utf8_mode() -> bool:
    """The server reads its own UTF-8 files in the locale's encoding, and fails in some."""
    return codecs.lookup(locale.getpreferredencoding(False)).name != "utf-8"


def rerun_in_utf8_mode() -> int:
    command = [sys.executable, "-X", "utf8", "-m", "research_app", *sys.argv[1:]]
    if os.name == "posix":
        os.execv(sys.executable, command)
    server = subprocess.Popen(command)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches it too, and it must save first
    return server.wait()


def serve(environment: Environment, docs: Sequence[str], port: int, *, browser: bool) -> None:
    from langgraph_cli.cli import cli

    checked_choices(environment.defaults())  # better refused now than at every run
    variables = server_variables(environment, docs)
    # The server keeps its threads in the folder that it runs in, and unpickles what it finds there.
    folder = environment.home.absolute() / "studio"
    environment.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    with _locked(folder):
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(variables)
        Path("langgraph.json").write_text(json.dumps(server_config()), encoding="utf-8")
        tracing = "on" if environment.tracing else "off"
        click.echo(f"Tracing is {tracing}. Stop with Ctrl-C, which saves the threads.", err=True)
        flags = [f"--host={HOST}", f"--port={port}", f"--n-jobs-per-worker={JOBS}", "--no-reload"]
        cli.main(["dev", *flags, *([] if browser else ["--no-browser"])], standalone_mode=False)


def server_config() -> dict[str, Any]:
    """langgraph.json with absolute paths, and the guard, which other servers could not load."""
    config: dict[str, Any] = json.loads(CONFIG.read_text(encoding="utf-8"))
    graphs = config["graphs"]
    config["graphs"] = {name: (CONFIG.parent / graphs[name]).as_posix() for name in graphs}
    config["http"]["app"] = "research_app.studio.guard:app"
    return config


def server_variables(environment: Environment, docs: Sequence[str]) -> dict[str, str]:
    variables = QUIET | dict(environment.variables) | _paths(environment, docs)
    # As with `ask`, --docs alone keeps queries off the web.
    variables["RESEARCH_SEARCH"] = "" if docs else ",".join(environment.setting("search"))
    unwanted = list(_OTHER_SWITCHES)
    if environment.tracing:
        names = [name for name in environment.dotenv if name.startswith("LANGSMITH_")]
        variables |= {name: value for name in names if (value := environment.get(name))}
    else:  # with a key, the server would report to LangSmith unasked
        unwanted += ["LANGSMITH_API_KEY", "LANGCHAIN_API_KEY"]
    variables["LANGSMITH_TRACING"] = "true" if environment.tracing else "false"
    return {name: value for name, value in variables.items() if name not in unwanted}


def _paths(environment: Environment, docs: Sequence[str]) -> dict[str, str]:
    """Absolute, because the server runs in another folder."""
    folders = docs or environment.setting("docs")
    for folder in folders:
        if os.pathsep in folder:
            raise WrongCall(f"Studio cannot offer {folder}; rename it without '{os.pathsep}'.")
    paths = {
        "RESEARCH_HOME": str(environment.home),
        "RESEARCH_ENV_FILE": environment.variables.get("RESEARCH_ENV_FILE") or ".env",
        "RESEARCH_RECORD": environment.get("RESEARCH_RECORD"),
        "RESEARCH_REPLAY": environment.get("RESEARCH_REPLAY"),
    }
    if not (environment.folder / paths["RESEARCH_ENV_FILE"]).exists():
        del paths["RESEARCH_ENV_FILE"]
    absolute = {name: str(environment.folder / path) for name, path in paths.items() if path}
    return absolute | {"RESEARCH_DOCS": os.pathsep.join(folders)}


def _locked(folder: Path) -> AbstractContextManager[object]:
    try:
        return FileLock(folder / "lock").acquire(blocking=False)
    except Timeout:
        raise WrongCall(
            "Studio already runs on this RESEARCH_HOME; stop it, or set another home."
        ) from None
