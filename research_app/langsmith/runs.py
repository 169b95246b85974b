"""LangSmith tracing, which is off until the user turns it on."""

import asyncio
import logging
import os
import threading
import time
import uuid
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import TYPE_CHECKING, Any

from langchain_core.runnables import RunnableConfig
from langsmith import tracing_context, uuid7

from research_core.errors import WrongCall
from research_services.environment import Environment
from research_services.notices import Notice

if TYPE_CHECKING:
    from research_app.langsmith.client import TraceClient

PATIENCE_SECONDS = 2.0  # in all, for the link and the last upload


class Tracing:
    """One trace a run. `Environment.tracing` alone decides, whatever LangChain would."""

    def __init__(self, environment: Environment) -> None:
        self._environment = environment
        self._client: TraceClient | None = None
        self._wanted = environment.tracing
        self._patience = PATIENCE_SECONDS
        self._warned = False
        # While tracing is off, LangChain raises an error at the sight of these retired switches.
        for name in ("LANGCHAIN_TRACING", "LANGCHAIN_HANDLER"):
            os.environ.pop(name, None)

    async def astream(
        self, graph: Any, given: Any, config: RunnableConfig, **options: Any
    ) -> AsyncGenerator[tuple[str, Any], None]:
        """`graph.astream`, as (mode, chunk) pairs. The trace's link comes as a notice."""
        try:
            client = self._connect()
        except WrongCall as error:
            client, self._wanted = None, False
            yield "custom", Notice(notice=f"Not tracing. {error}")
        options["stream_mode"] = ["tasks", "updates", "custom"]  # what `events_in` takes
        run_id, project = uuid7(), client.project if client else None
        async with aclosing(graph.astream(given, config | {"run_id": run_id}, **options)) as chunks:
            while True:
                # Around each step and not the yields, or it would leak into the caller's code.
                with tracing_context(enabled=bool(client), client=client, project_name=project):
                    chunk = await anext(chunks, None)
                if chunk is None:
                    break
                yield chunk
        if client and (news := await self._news(client, run_id)):
            yield "custom", Notice(notice=news)

    async def aclose(self) -> None:
        """Send what is left."""
        if client := self._client:
            self._client = None
            await asyncio.to_thread(client.finish, self._patience)
            if client.fault and not self._warned:
                logging.getLogger(__name__).warning(client.fault)

    def _connect(self) -> "TraceClient | None":
        if self._wanted and not self._client:
            from research_app.langsmith.client import TraceClient  # slow to import

            self._client = TraceClient(self._environment)
            threading.Thread(target=self._client.find_project, daemon=True).start()
        return self._client

    async def _news(self, client: "TraceClient", run_id: uuid.UUID) -> str:
        """The link, or for the first run that has none, the reason."""
        if not (client.project_url or client.fault or self._warned):
            started = time.monotonic()
            await asyncio.to_thread(client.answered.wait, self._patience)
            self._patience = max(0, self._patience - (time.monotonic() - started))
        if client.project_url and (self._warned or not client.fault):
            return f"Trace: {client.project_url}/r/{run_id}?poll=true"
        if self._warned:
            return ""
        self._warned = True
        return client.fault or "LangSmith has not answered, so this trace may be incomplete."
