"""Progress on standard error: a live view in a terminal, and a line of news at a time in a pipe."""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress

import click

from research_app.events import Event, Events, follow
from research_core.document.conclusion import Result
from research_core.text.plain import plain_text


async def watch(run: Events, heard: set[str] | None = None) -> Result:
    """`heard` collects the types of event, which tell an interrupted caller how far it came."""

    def take(event: Event) -> None:
        if heard is not None:
            heard.add(event["type"])
        show(event)

    with _view() as show:
        return await follow(run, take)


def _view() -> AbstractContextManager[Callable[[Event], None]]:
    if not sys.stderr.isatty():
        return nullcontext(_print_line)
    from research_app.terminal.live import live_view

    return live_view()


def _print_line(event: Event) -> None:
    with suppress(BrokenPipeError):  # research that was paid for goes on when nobody reads along
        if event["type"] == "step" and event["kind"] != "routine":
            click.echo(f"{event['node']}: {event['line']}", err=True)
        elif event["type"] == "notice" and event.get("done") == event.get("total"):
            click.echo(plain_text(event["notice"]), err=True)
