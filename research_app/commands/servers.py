"""The commands that serve research to others: `ui`, `studio` and `mcp`."""

from contextlib import suppress
from importlib.util import find_spec
from typing import Any

import click

from research_app.commands import options
from research_core.errors import WrongCall
from research_services.environment import Environment


@click.command()
@options.research
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8642, help="Default 8642; 0 picks a free one."
)
@click.option("--no-browser", is_flag=True, help="Print the address, and do not open it.")
@click.option("--kiosk", is_flag=True, help="Loop the demos.")
def ui(port: int, no_browser: bool, kiosk: bool, **choices: Any) -> int:
    """Watch the agents at work in a browser. Needs no network for the demos."""
    import asyncio
    import threading
    import webbrowser

    from research_app.ui.server import listen, open_server

    async def serve() -> None:
        with listen(port) as listener:
            async with open_server(Environment.load(), choices, kiosk=kiosk) as server:
                address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
                click.echo(f"The live view is at {address} (Ctrl-C stops it)")
                if not no_browser:  # some browsers do not return until they are closed
                    threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
                await server.serve([listener])

    with suppress(KeyboardInterrupt):
        asyncio.run(serve())
    return 0


@click.command()
@options.docs
@click.option(
    "--port", type=click.IntRange(1, 65535), default=2024, metavar="N", help="Default 2024."
)
@click.option("--no-browser", is_flag=True, help="Print the address and open nothing.")
def studio(docs: list[str], port: int, no_browser: bool) -> int:
    """Serve both graphs to LangGraph Studio, on this machine only."""
    if not (find_spec("langgraph_cli") and find_spec("langgraph_api")):
        raise WrongCall(
            "Studio needs the `studio` extra; run `make studio`, or `pip install '.[studio]'`, "
            "in the project's folder."
        )
    from research_app.studio.launch import needs_utf8_mode, rerun_in_utf8_mode, serve

    if needs_utf8_mode():
        return rerun_in_utf8_mode()
    serve(Environment.load(), docs, port, browser=not no_browser)
    return 0


@click.command()
@options.sources
@options.models
@options.length
@options.limits
@options.server
@click.option(
    "--wait",
    type=click.FloatRange(min=0, min_open=True),
    default=45,
    metavar="S",
    help="Seconds before a call returns 'running'. Default 45.",
)
def mcp(server: str | None, wait: float, **choices: Any) -> int:
    """Serve research as an MCP tool on standard input and output.

    Sources, model and limits are set here. A client sends only questions.
    """
    if not find_spec("mcp"):
        raise WrongCall("This needs the MCP SDK; install research-graph[mcp].")
    from research_app.mcp_server import build_server

    build_server(Environment.load(server=server), choices, wait).run("stdio")
    return 0
