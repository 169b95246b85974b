"""`research studio`."""

from importlib.util import find_spec

import click

from research_app.commands import options
from research_core.errors import WrongCall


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
    from research_services.environment import Environment

    if needs_utf8_mode():
        return rerun_in_utf8_mode()
    serve(Environment.load(), docs, port, browser=not no_browser)
    return 0


COMMANDS = [studio]
