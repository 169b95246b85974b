"""Calls to a LangGraph server, retried through an outage, with each failure as one sentence."""

import asyncio
import re
import uuid
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing, suppress
from typing import Any, TypeVar, cast

import httpx
import tenacity
from langgraph_sdk.client import LangGraphClient
from langgraph_sdk.schema import Run, StreamPart, ThreadState

from research_core.errors import Outage, ServiceError, WrongCall
from research_services.environment import Environment

T = TypeVar("T")

GRAPH = "phase3"
ACTIVE = ("pending", "running")
FROM_THE_START = "-1"
QUIET_SECONDS = 20  # a stream can miss its run's end, so after this long the run is asked
_IS_OUTAGE = tenacity.retry_if_exception_type(Outage)


class ServerApi:
    def __init__(self, environment: Environment) -> None:
        self.address = _address(environment.get("RESEARCH_SERVER"))
        self._token = environment.get("RESEARCH_SERVER_TOKEN")
        if not re.fullmatch(r"[!-~]*", self._token):
            raise WrongCall("Set RESEARCH_SERVER_TOKEN to the token alone, without spaces.")
        self._withheld = environment.withheld_keys()
        self._patience = environment.retry_seconds
        self._reached = False
        # Not `get_client`, which would send the user's LangSmith key and allow only 100 streams.
        self._client = LangGraphClient(
            httpx.AsyncClient(
                base_url=self.address,
                headers={"Authorization": f"Bearer {self._token}"} if self._token else {},
                timeout=httpx.Timeout(60, connect=5),
                limits=httpx.Limits(max_connections=None),
            )
        )

    async def aclose(self) -> None:
        await self._client.aclose()

    async def find_thread(self, name: str) -> str | None:
        """The server searches the caller's own threads only."""
        threads = self._client.threads
        found = await self._call(lambda: threads.search(metadata={"name": name}, limit=1))
        return found[0]["thread_id"] if found else None

    async def thread_names(self) -> list[str]:
        """The latest, to suggest in place of a mistyped one."""
        found = await self._call(lambda: self._client.threads.search(limit=100))
        return [str((thread["metadata"] or {}).get("name", "")) for thread in found]

    async def create_thread(self, name: str) -> str:
        # The same for a retry or a racing process, and not to be guessed by another user.
        thread = str(uuid.uuid5(uuid.NAMESPACE_OID, f"{self._token} {name}"))
        await self._call(
            lambda: self._client.threads.create(
                thread_id=thread, metadata={"name": name}, if_exists="do_nothing"
            )
        )
        return thread

    async def delete_thread(self, thread: str) -> None:
        await self._call(lambda: self._client.threads.delete(thread))

    async def state(self, thread: str) -> ThreadState:
        return await self._call(lambda: self._client.threads.get_state(thread))

    async def last_run(self, thread: str) -> Run | None:
        runs = await self._call(lambda: self._client.runs.list(thread, limit=1))
        return runs[0] if runs else None

    async def start_run(self, thread: str, previous: Run | None, **order: Any) -> Run:
        sent = False

        async def start_once() -> Run:
            nonlocal sent
            # A request whose reply was lost may have started the run all the same.
            if sent:
                for run in await self._client.runs.list(thread, limit=1):
                    if not previous or run["run_id"] != previous["run_id"]:
                        return run
            sent = True
            return await self._client.runs.create(
                thread,
                GRAPH,
                stream_mode=["updates", "custom"],  # `values` would copy the state at every step
                stream_resumable=True,
                durability="sync",
                multitask_strategy="reject",
                **order,
            )

        return await self._call(start_once)

    async def follow(self, run: Run) -> AsyncGenerator[StreamPart, None]:
        """A run's stream from its start to its end, across lost connections and dead workers."""
        runs, ids = self._client.runs, (run["thread_id"], run["run_id"])
        seen, doubted, over = FROM_THE_START, None, False
        while True:
            stream = cast(AsyncGenerator[StreamPart], runs.join_stream(*ids, last_event_id=seen))
            complete = over  # what is read after the run's end is all there is
            with suppress(httpx.HTTPError, TimeoutError):
                async with aclosing(stream):
                    while part := await asyncio.wait_for(anext(stream, None), QUIET_SECONDS):
                        if not over and seen != doubted and _gap(seen, part.id):
                            doubted = seen
                            break
                        seen, complete = part.id or seen, over or part.event == "end"
                        yield part
            over = (await self._call(lambda: runs.get(*ids)))["status"] not in ACTIVE
            if over and complete:
                return
            await asyncio.sleep(0.2)

    async def _call(self, request: Callable[[], Awaitable[T]]) -> T:
        # A server that never answered is most likely a wrong address, which waiting cannot mend.
        stop = tenacity.stop_before_delay(self._patience if self._reached else 1)
        wait = tenacity.wait_exponential(0.25, max=5)

        @tenacity.retry(retry=_IS_OUTAGE, stop=stop, wait=wait, reraise=True)
        async def attempt() -> T:
            try:
                return await request()
            except (httpx.HTTPError, ValueError) as error:
                raise self._explained(error) from None

        reply = await attempt()
        self._reached = True
        return reply

    def _explained(self, error: Exception) -> ServiceError:
        server = f"server at {self.address}"
        if isinstance(error, httpx.TransportError):
            return Outage(f"Could not reach the {server}; check --server and that it is running.")
        status = error.response.status_code if isinstance(error, httpx.HTTPStatusError) else 200
        if status in (401, 403):
            cause = "refused the token" if self._token else "needs a token"
            advice = f"The {server} {cause}; set RESEARCH_SERVER_TOKEN to yours."
            return ServiceError(" ".join([advice, *self._withheld]))
        if status == 429 or status >= 500:
            return Outage(f"The {server} failed with HTTP {status}; try again later.")
        return ServiceError(
            f"The {server} did not answer as a research server (HTTP {status}); check --server."
        )


def _gap(seen: str, following: str | None) -> bool:
    """Aegra drops events between replaying a stream and listening to it. Joining again gets them.

    It numbers a run's events 1, 3, 5 and so on.
    """
    before, after = (re.search(r"_event_(\d+)$", each or "") for each in (seen, following))
    return after is not None and int(after[1]) - (int(before[1]) if before else -1) > 2


def _address(text: str) -> str:
    with suppress(httpx.InvalidURL):
        url = httpx.URL(text)
        if url.scheme in ("http", "https") and url.host and not (url.userinfo or url.query):
            return str(url).rstrip("/")
    raise WrongCall(
        "Give --server an address like http://127.0.0.1:2026, "
        "and put the token in RESEARCH_SERVER_TOKEN."
    )
