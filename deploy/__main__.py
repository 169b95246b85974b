"""`python -m deploy` starts one worker, which serves the API and takes runs off the queue."""

import json
import os
import signal
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import uvicorn
from dotenv import load_dotenv

from deploy.auth import token_auth
from research_core.errors import WrongCall
from research_services.environment import Environment

ROOT = Path(__file__).resolve().parent.parent


def aegra_config() -> dict[str, Any]:
    """langgraph.json, with the authentication that Studio must do without."""
    config = json.loads((ROOT / "langgraph.json").read_bytes())
    return {
        "graphs": {name: _from_root(graph) for name, graph in config["graphs"].items()},
        "dependencies": [str(ROOT)],
        "http": {"cors": config["http"]["cors"]},
        "auth": {"path": "__main__:auth"},
    }


def _from_root(graph: str | dict[str, str]) -> dict[str, str]:
    entry = {"path": graph} if isinstance(graph, str) else graph
    return entry | {"path": str(ROOT / entry["path"])}


def serve() -> None:
    # Aegra reads its settings as it is imported.
    from aegra_api.core.auth_middleware import get_auth_instance  # type: ignore[import-not-found]
    from aegra_api.main import app  # type: ignore[import-not-found]

    # If it cannot load the authentication, Aegra logs that and lets everyone in.
    if get_auth_instance() is not auth:
        sys.exit("Aegra did not load the authentication; install deploy/requirements.txt.")
    uvicorn.run(app, host=os.environ["HOST"], port=int(os.environ["PORT"]), log_config=None)


if __name__ == "__main__":
    try:
        environment = Environment.load()
        os.environ.update({name: environment.get(name) for name in environment.names()})
        load_dotenv(ROOT / "deploy" / "defaults.env")
        auth = token_auth(os.environ.get("RESEARCH_SERVER_USERS", ""))
    except WrongCall as error:
        sys.exit(str(error))
    for name in ("DATABASE_URL", "REDIS_URL"):
        if not os.environ.get(name):
            sys.exit(f"Set {name} to the server that all workers share; see docs/servers.md.")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # so that the folder is removed
    with TemporaryDirectory() as folder:
        config_file = Path(folder, "aegra.json")
        config_file.write_text(json.dumps(aegra_config()), encoding="utf-8")
        os.environ["AEGRA_CONFIG"] = str(config_file)
        serve()
