"""`research mcp`."""

from importlib.util import find_spec
from typing import Any

import click

from research_app.commands import options
from research_core.errors import WrongCall
from research_services.environment import Environment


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


COMMANDS = [mcp]
