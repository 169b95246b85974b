"""`research calc`."""

import json
import re
from contextlib import aclosing
from typing import TYPE_CHECKING, Any

import click

from research_app.commands import options

if TYPE_CHECKING:
    from research_core.document.conclusion import Result


# Unknown options are kept, since "-3 + 5" looks like one. So is "-h", as in "-5 then halve it".
@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("problem", nargs=-1, type=click.UNPROCESSED)
@options.models
@options.as_json
@click.pass_context
def calc(context: click.Context, /, problem: tuple[str, ...], as_json: bool, **choices: Any) -> int:
    """Work out a sum, one operation at a time. With a model, also a problem in words."""
    if problem == ("-h",):
        click.echo(context.get_help())
        return 0
    for word in problem:
        if re.match(r"--[a-z]", word):
            raise click.NoSuchOption(word)
    import asyncio

    from research_app.results import exit_status

    result = asyncio.run(_work_out(" ".join(problem), choices))
    failed = result["status"] == "failed"
    if failed or not as_json:
        click.echo(result["answer"], err=failed)
    if as_json:
        click.echo(json.dumps(result, ensure_ascii=False))
    return exit_status(result)


async def _work_out(problem: str, choices: dict[str, Any]) -> "Result":
    from research_app.calculator import calculate
    from research_core.calculator.expression import SYMBOLS
    from research_services.environment import Environment
    from research_services.factory import Services

    async with aclosing(Services(Environment.load())) as services:
        async for event in calculate(problem, choices, services):
            if event["type"] == "step" and event["node"].removesuffix("_node") in SYMBOLS:
                click.echo(f"{event['node']}: {event['line']}", err=True)
    assert event["type"] == "result"
    return event["result"]


COMMANDS = [calc]
