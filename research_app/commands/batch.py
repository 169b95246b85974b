"""`research batch`."""

from pathlib import Path
from typing import Any

import click

from research_app.commands import options
from research_services.environment import Environment

MOST_AT_ONCE = 100


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--out",
    required=True,
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Write the answers to this .jsonl or .csv file.",
)
@options.force
@click.option(
    "--concurrency",
    type=click.IntRange(1, MOST_AT_ONCE),
    metavar="N",
    help="Questions at once. Default 8.",
)
@click.option(
    "--retries", type=click.IntRange(0, 20), metavar="N", help="Of a failed row. Default 2."
)
@click.option("--restart", is_flag=True, help="Forget this file's earlier answers and spending.")
@options.research
@options.server
@options.recording
@click.option("--json", "as_json", is_flag=True, hidden=True)  # the output is chosen by --out
@click.pass_context
def batch(context: click.Context, /, file: Path, out: Path, restart: bool, **flags: Any) -> int:
    """Research every question in FILE: one a line, JSON Lines, or CSV with a question column.

    Run it again to go on where it stopped. Each --max flag is a total for the whole batch; the
    defaults shown hold for each question.
    """
    from research_app.batch.job import Job
    from research_app.destination import Destination

    places = {name: flags.pop(name) for name in ("server", "record", "replay")}
    environment = Environment.load(**places)

    def number(name: str, default: int) -> int:
        given = flags.pop(name)
        (option,) = (option for option in context.command.params if option.name == name)
        chosen = environment.setting(name) or default if given is None else given
        return int(option.type.convert(chosen, option, context))

    concurrency, retries = number("concurrency", 8), number("retries", 2)
    destination = Destination(out.expanduser(), flags.pop("force"))
    return Job(environment, file, destination, flags, concurrency, retries, restart).run()


COMMANDS = [batch]
