"""An MCP server with the tools `search(query)` and `fetch(id)`, as a source."""

import asyncio
import json
import os
import re
import shlex
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from research_core.document.places import MCP
from research_core.errors import Outage, ServiceError, WrongCall
from research_core.pages import Page
from research_core.text.plain import plain_text
from research_services.environment import Environment
from research_services.sources.web import network
from research_services.sources.web.caller import Caller
from research_services.sources.web.endpoint import rows_in

if TYPE_CHECKING:
    from mcp import Client

FETCHED = 5  # of a search's results
AT_ONCE = 4


class McpSource:
    """A run gives only the name. What that reaches is set by whoever starts the process."""

    cost_usd = 0.0

    def __init__(self, name: str, environment: Environment) -> None:
        label = name.removeprefix(MCP)
        if not re.fullmatch(r"[a-z0-9_-]{1,40}", label):
            raise WrongCall("Name an MCP source like mcp:wiki, in letters, digits, - and _.")
        prefix = f"RESEARCH_MCP_{label.upper().replace('-', '_')}"
        self.name = name
        self.purpose = environment.get(f"{prefix}_PURPOSE", "the user's own system")
        self._environment = environment
        self._connection = _Connection(prefix, environment)
        self._caller = Caller(name, environment, AT_ONCE)

    async def search(self, query: str) -> list[Page]:
        found = await self._call("search", query=query)
        try:
            hits = [hit for hit in rows_in(found["results"]) if hit.get("id") is not None]
        except (LookupError, TypeError):
            raise ServiceError(f"The search tool of {self.name} gave no `results` list.") from None
        fetches = (self._fetch(hit) for hit in hits[:FETCHED])
        outcomes = await asyncio.gather(*fetches, return_exceptions=True)
        pages = [outcome for outcome in outcomes if isinstance(outcome, Page)]
        for outcome in outcomes:  # one deleted document must not cost the others
            if isinstance(outcome, BaseException) and not (
                pages and isinstance(outcome, ServiceError)
            ):
                raise outcome
        return pages

    async def aclose(self) -> None:
        await self._connection.aclose()

    async def _fetch(self, hit: dict[str, Any]) -> Page:
        fetched = await self._call("fetch", id=str(hit["id"]))
        fields = {name: text for name, text in (hit | fetched).items() if isinstance(text, str)}
        if "text" not in fields:
            raise ServiceError(f"The fetch tool of {self.name} gave no `text`.")
        address = fields.get("url") or f"{self.name}/{hit['id']}"
        return Page(address=address, title=fields.get("title", ""), text=fields["text"])

    async def _call(self, tool: str, **arguments: str) -> dict[str, Any]:
        from mcp import MCPError

        async def attempt() -> Any:
            try:
                return await (await self._connection.client()).call_tool(tool, arguments)
            except Exception as error:  # the SDK passes on whatever its transport raised
                if type(error) is MCPError:  # not a subclass: the server said no
                    raise self._failure(tool, str(error)) from None
                await self._connection.aclose()
                reason = _innermost(error)
                advice = f"check {self._connection.variable}"
                raise Outage(f"{self.name} did not answer ({reason}); {advice}.") from None

        result = await self._caller.call(attempt)
        text = "".join(item.text for item in result.content if item.type == "text")
        if result.is_error:
            raise self._failure(tool, text)
        return _reply(result.structured_content, text)

    def _failure(self, tool: str, said: str) -> ServiceError:
        shown = plain_text(self._environment.redact(said))[:200].rstrip(".")
        return ServiceError(f'The {tool} tool of {self.name} failed, saying "{shown}".')


class _Connection:
    """Opened at the first call. One task holds it: the SDK must be left where it was entered."""

    def __init__(self, prefix: str, environment: Environment) -> None:
        try:
            import mcp  # noqa: F401  # here, in a worker thread, as it takes a second
        except ImportError:
            raise WrongCall("For an MCP source, install the extra: research-graph[mcp].") from None
        self._url = environment.get(f"{prefix}_BASE_URL")
        self.variable = f"{prefix}_BASE_URL" if self._url else f"{prefix}_COMMAND"
        self._key = environment.header(f"{prefix}_API_KEY")
        self._command = [] if self._url else _command(prefix, environment)
        passed = re.findall(r"\w+", environment.get(f"{prefix}_VARIABLES"))
        self._variables = {name: environment.get(name) for name in passed}
        self._holder: asyncio.Task[None] | None = None
        self._opened: asyncio.Future[Client]

    async def client(self) -> "Client":
        if self._holder is None or self._holder.done():
            self._opened = asyncio.get_running_loop().create_future()
            self._holder = asyncio.create_task(self._hold(self._opened))
        return await asyncio.shield(self._opened)

    async def aclose(self) -> None:
        if holder := self._holder:
            self._holder = None
            holder.cancel()
            await asyncio.wait([holder])

    async def _hold(self, opened: "asyncio.Future[Client]") -> None:
        from mcp import Client

        failure: Exception = ConnectionError("closed")
        try:
            async with AsyncExitStack() as stack:
                transport = await self._transport(stack)
                opened.set_result(await stack.enter_async_context(Client(transport)))
                await asyncio.Event().wait()
        except Exception as error:
            failure = error
        finally:
            if not opened.done():
                opened.set_exception(failure)
                opened.exception()  # whoever waited for it may have timed out

    async def _transport(self, stack: AsyncExitStack) -> Any:
        from mcp.client.stdio import StdioServerParameters, stdio_client
        from mcp.client.streamable_http import streamable_http_client

        if self._url:
            headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
            http = await asyncio.to_thread(network.client, "The MCP server", headers=headers)
            return streamable_http_client(
                self._url, http_client=await stack.enter_async_context(http)
            )
        # The server gets none of our keys, and its log stays out of the terminal.
        program, *arguments = self._command
        server = StdioServerParameters(command=program, args=arguments, env=self._variables)
        log = await asyncio.to_thread(Path(os.devnull).open, "w")
        return stdio_client(server, errlog=stack.enter_context(log))


def _command(prefix: str, environment: Environment) -> list[str]:
    variable = f"{prefix}_COMMAND"
    if not environment.get(variable):
        raise WrongCall(f"Set {prefix}_BASE_URL or {variable} to say where that MCP server is.")
    if ".env" in (environment.origin(variable), environment.origin(f"{prefix}_VARIABLES")):
        # A .env file comes with whatever folder one happens to be in.
        raise WrongCall(f"A .env file may not start a program; set {variable} in the environment.")
    try:
        words = shlex.split(environment.get(variable), posix=os.name != "nt")
    except ValueError:
        raise WrongCall(f"Close the quotation mark in {variable}.") from None
    return [word.strip('"') for word in words] if os.name == "nt" else words


def _reply(structured: Any, text: str) -> dict[str, Any]:
    """The object is the structured content, or else JSON in the text."""
    if isinstance(structured, dict) and structured.keys() != {"result"}:  # that wraps a string
        return structured
    with suppress(ValueError, RecursionError):
        if isinstance(reply := json.loads(text), dict):
            return reply
    return {"text": text}


def _innermost(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    # Only the kind: an HTTP error's text can quote the address, and a secret in it.
    return type(error).__name__
