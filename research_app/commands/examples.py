"""`research examples`: files to try, for those who installed a wheel and have no checkout."""

import shutil
from pathlib import Path

import click

from research_core.errors import WrongCall

PACKAGES = Path(__file__).parents[2]


@click.command()
@click.argument("folder", default="examples", type=click.Path(path_type=Path))
def examples(folder: Path) -> int:
    """Write an annual report, a table and twelve leases to try. All are invented.

    FOLDER must be new, and is `examples` unless you name another.
    """
    if folder.exists():
        raise WrongCall(f"{folder} is there already; name a new folder: research examples FOLDER.")
    shutil.copytree(PACKAGES / "research_app/examples", folder)
    shutil.copytree(PACKAGES / "research_services/demos/leases/files", folder / "leases")
    click.echo("\n".join(map(str, sorted(folder.iterdir()))))
    return 0


COMMANDS = [examples]
