"""`research batch`."""

from pathlib import Path
from typing import Any

import click

from research_app.commands import options
from research_services.environment import Environment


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
    type=click.IntRange(1, 100),
    default=lambda: Environment.load().setting("concurrency") or 8,
    metavar="N",
    help="Questions at once. Default 8.",
)
@click.option(
    "--retries",
    type=click.IntRange(0, 20),
    default=lambda: Environment.load().setting("retries") or 2,
    metavar="N",
    help="Of a failed row. Default 2.",
)
@click.option("--restart", is_flag=True, help="Forget this file's earlier answers and spending.")
@options.research
@options.server
@options.recording
@click.option("--json", "as_json", is_flag=True, hidden=True)  # the output is chosen by --out
def batch(
    file: Path, out: Path, concurrency: int, retries: int, restart: bool, **flags: Any
) -> int:
    """Research every question in FILE: one a line, JSON Lines, or CSV with a question column.

    Run it again to go on where it stopped. Each --max flag is a total for the whole batch; the
    defaults shown hold for each question.
    """
    from research_app.batch.job import Batch
    from research_app.destination import Destination

    places = {name: flags.pop(name) for name in ("server", "record", "replay")}
    environment = Environment.load(**places)
    destination = Destination(out.expanduser(), flags.pop("force"))
    return Batch(environment, file, destination, flags, concurrency, retries, restart).run()
