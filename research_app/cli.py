"""The `research` command. The modules in commands/ import heavy code late."""

import atexit
import gc
import json
import sys
from contextlib import suppress
from typing import NoReturn

import click

from research_app.commands import ask, batch, files, library, servers, start, threads
from research_app.commands.options import json_by_default
from research_core.errors import ResearchError, WrongCall
from research_core.text.plain import plain_text

SECTIONS: dict[str, list[click.Command]] = {
    "Research": [ask.ask, files.files, batch.batch, servers.ui],
    "Get started": [start.examples, start.demo, start.doctor, start.calc],
    "Threads": [
        threads.threads,
        threads.show,
        threads.log,
        ask.resume,
        threads.fork,
        threads.export,
        threads.import_,
        threads.delete,
    ],
    "Correct a thread": ask.EDITS,
    "More": [library.library, servers.mcp, servers.studio],
}


class _Sectioned(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for title, commands in SECTIONS.items():
            rows = [(str(c.name).ljust(width), c.get_short_help_str(200)) for c in commands]
            with formatter.section(title):
                formatter.write_dl(rows)


@click.group(
    cls=_Sectioned,
    commands=[command for section in SECTIONS.values() for command in section],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="research-graph")
def research() -> None:
    """Answer research questions, printing nothing that cannot be traced to a source."""


def main() -> NoReturn:
    # Imports make many objects and no garbage: collecting it took a sixth of a keyless answer.
    gc.set_threshold(50_000, 20, 100)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        sys.exit(research.main(standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(2)
    except click.ClickException as error:
        _fail(error.format_message(), wrong_call=True)
    except click.Abort:
        _fail("Stopped.", wrong_call=False)
    except ResearchError as error:
        _fail(str(error), wrong_call=isinstance(error, WrongCall))
    except OSError as error:
        place = error.filename or "a file or a port"
        _fail(f"Could not use {place}: {error.strerror or error}.", wrong_call=False)


def _fail(message: str, *, wrong_call: bool) -> NoReturn:
    click.echo(plain_text(message), err=True)
    if _wants_json():
        from research_app.results import without_answer

        reason = "wrong_call" if wrong_call else "fault"
        click.echo(json.dumps(without_answer("", "failed", reason, message)))
    sys.exit(2 if wrong_call else 1)


def _wants_json() -> bool:
    with suppress(ResearchError, OSError):  # the failure may be that .env cannot be read
        return "--json" in sys.argv or json_by_default()
    return False
