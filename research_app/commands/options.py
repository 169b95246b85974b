"""Flags that several commands share. Each is a field of `Settings`, and unset unless given."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from research_core.errors import WrongCall
from research_services.environment import Environment

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]


def _together(*options: Decorator) -> Decorator:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _switch(name: str, explanation: str) -> Decorator:
    return click.option(name, is_flag=True, default=None, help=explanation)


def json_flag(explanation: str) -> Decorator:
    return click.option(
        "--json",
        "as_json",
        is_flag=True,
        callback=lambda _context, _flag, given: given or json_by_default(),
        help=explanation,
    )


def json_by_default() -> bool:
    return Environment.load().get("RESEARCH_JSON").lower() in ("1", "true", "yes")


def _existing(context: click.Context, _: click.Parameter, given: tuple[str, ...]) -> list[str]:
    if context.meta.get("remote"):
        return list(given)  # they are the server's folders, and the server checks them
    paths = [Path(path).expanduser().absolute() for path in given]
    for typed, path in zip(given, paths, strict=True):
        if not typed or not path.exists():
            raise WrongCall(
                f"There is no file or folder {typed!r}; check the path given to --docs."
            )
    return [str(path) for path in paths]


def _note_server(context: click.Context, _: click.Parameter, url: str | None) -> str | None:
    context.meta["remote"] = bool(Environment.load(server=url).get("RESEARCH_SERVER"))
    return url


server = click.option(
    "--server",
    metavar="URL",
    is_eager=True,  # --docs needs to know
    callback=_note_server,
    help="Run on this server, with the token in RESEARCH_SERVER_TOKEN.",
)

as_json = json_flag("Print one JSON object.")
as_json_list = json_flag("Print one JSON list.")

force = click.option(
    "--force", is_flag=True, help="Let --out replace a file of yours, or one that you have edited."
)

out = _together(
    click.option(
        "--out",
        type=click.Path(path_type=Path),
        metavar="FILE",
        help="Also write the answer to a .md, .html, .docx, .json, .csv or .xlsx file.",
    ),
    force,
)

docs = click.option(
    "--docs",
    multiple=True,
    metavar="PATH",
    callback=_existing,
    help="Search this file or folder. Alone, it keeps every query off the web.",
)

sources = _together(
    docs,
    click.option(
        "--search",
        multiple=True,
        metavar="NAME",
        help="perplexity, tavily, searxng, wikipedia, openalex or mcp:NAME.",
    ),
    click.option("--include-sites", multiple=True, metavar="SITE", help="Use only these sites."),
    click.option("--exclude-sites", multiple=True, metavar="SITE", help="Never use these sites."),
    click.option("--since", metavar="YYYY-MM-DD", help="Use no web page dated before this."),
    click.option("--until", metavar="YYYY-MM-DD", help="Use no web page dated after this."),
    _switch("--fresh", "Reuse nothing from earlier threads."),
)

models = _together(
    click.option("--model", metavar="NAME", help="The model for every role, or `quotes`."),
    click.option("--reader-model", metavar="NAME", help="A cheaper model for reading."),
    click.option("--reasoning-effort", metavar="LEVEL", help="From none and low to high and max."),
    click.option("--context-tokens", type=int, metavar="N", help="The model's window, if small."),
)

limits = _together(
    click.option("--max-searches", type=int, metavar="N", help="Default 30."),
    click.option("--max-model-calls", type=int, metavar="N", help="Default 100."),
    click.option("--max-tokens", type=int, metavar="N", help="No default."),
    click.option("--max-cost", type=float, metavar="USD", help="Default 1."),
    click.option("--max-seconds", type=float, metavar="S", help="Default 600."),
)

length = click.option(
    "--length",
    type=click.Choice(["brief", "report"], case_sensitive=False),
    help="A brief answer, or a report in sections.",
)

research = _together(
    sources,
    models,
    length,
    _switch("--review", "Wait for approval of the plan."),
    _switch("--stepwise", "Ask the model before every single step."),
    limits,
)

recording = _together(
    click.option("--record", metavar="FILE", help="Save the model's replies to this file."),
    click.option("--replay", metavar="FILE", help="Play saved replies instead of a model."),
)
session = _together(server, out, as_json, recording)
