"""The LangSmith client as this product sets it up: small spans, no keys, and no wait at exit."""

import json
import logging
import threading
from typing import Any

from langsmith import Client
from langsmith.utils import LangSmithError, LangSmithNotFoundError

from research_core.errors import WrongCall
from research_services.environment import Environment

LANGSMITH_URL = "https://api.smith.langchain.com"
DEFAULT_PROJECT = "research-graph"
# What a node's span shows of its update. The queues and the plan would repeat on every span.
_SHOWN = ("research_document", "messages", "conclusion", "route", "usage")
_PAUSES = (0.2, 0.3, 0.5, 0.5, 1, 2, 5, 10, 30)

# The library logs every failed upload, where one notice is enough.
logging.getLogger("langsmith").addHandler(logging.NullHandler())


def connection(environment: Environment) -> dict[str, Any]:
    """Arguments for a `Client`, which by itself would know nothing of .env."""

    def redacted(data: dict[str, Any]) -> Any:
        return json.loads(environment.redact(json.dumps(data)))

    return {
        "api_url": environment.get("LANGSMITH_ENDPOINT", LANGSMITH_URL),
        "api_key": environment.header("LANGSMITH_API_KEY"),
        "workspace_id": environment.header("LANGSMITH_WORKSPACE_ID"),
        "anonymizer": redacted,
        "omit_traced_runtime_info": True,
        "tracing_mode": "langsmith",
    }


def advice(error: Exception) -> str:
    """Never the error's own text, which quotes a part of the key."""
    if any(status in str(error) for status in ("401 Client Error", "403 Client Error")):
        return (
            "it refused the key; check LANGSMITH_API_KEY and LANGSMITH_WORKSPACE_ID, "
            "and outside the default region set LANGSMITH_ENDPOINT"
        )
    return "it cannot be reached, or failed; check the network and LANGSMITH_ENDPOINT"


class TraceClient(Client):
    # The library can be told this only through the process's environment. Without it, an
    # endpoint that hangs keeps the process alive for minutes.
    _use_daemon_threads = property(lambda self: True, lambda self, _: None)

    def __init__(self, environment: Environment) -> None:
        self.project = environment.get("LANGSMITH_PROJECT", DEFAULT_PROJECT)
        self.project_url = ""
        self.fault = ""
        self.answered = threading.Event()
        self._finished = threading.Event()
        hidden: dict[str, Any] = {
            f"hide_{part}": environment.get(f"LANGSMITH_HIDE_{part.upper()}").lower() == "true"
            for part in ("inputs", "outputs", "metadata")
        }
        try:
            # With `info` given it does not compress, in a pool of threads that exit waits for.
            super().__init__(
                **connection(environment), **hidden, info={}, tracing_error_callback=self._failed
            )
        except LangSmithError as error:
            raise WrongCall(environment.redact(str(error))) from None

    def create_run(self, name: str, inputs: dict[str, Any], *args: Any, **span: Any) -> None:
        super().create_run(name, _small_inputs(inputs), *args, **_with_small_outputs(span))

    def update_run(self, *args: Any, **span: Any) -> None:
        span["inputs"] = span.get("inputs") and _small_inputs(span["inputs"])
        super().update_run(*args, **_with_small_outputs(span))

    def find_project(self) -> None:
        """Blocks. A new project comes into being only with its first upload."""
        for pause in _PAUSES:
            try:
                self.project_url = self.read_project(project_name=self.project).url or ""
                break
            except LangSmithNotFoundError:
                if self._finished.wait(pause):
                    break
            except Exception as error:  # tracing must never cost the user an answer
                self._failed(error)
                break
        self.answered.set()

    def finish(self, seconds: float) -> None:
        self.cleanup(timeout=seconds)
        self._finished.set()
        if self.tracing_queue and self.tracing_queue.unfinished_tasks:
            self.fault = self.fault or "LangSmith is slow to answer, so a trace is incomplete."

    def _failed(self, error: Exception) -> None:
        self.fault = self.fault or f"The trace did not reach LangSmith: {advice(error)}."
        self.answered.set()


def _small_inputs(inputs: dict[str, Any]) -> dict[str, Any]:
    """A node is given the whole state. Its span shows the step before, and the work in hand."""
    if "step" in inputs:
        in_hand = {"operation": inputs["operation"]} if inputs.get("operation") else {}
        return {"after": (inputs["step"] or {}).get("line", ""), **in_hand}
    return inputs


def _with_small_outputs(span: dict[str, Any]) -> dict[str, Any]:
    update = span.get("outputs") or {}
    if "step" not in update:
        return span
    shown = {name: update[name] for name in _SHOWN if update.get(name)}
    return span | {"outputs": {"line": update["step"]["line"], **shown}}
