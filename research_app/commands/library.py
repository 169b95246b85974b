"""`research library`: what earlier threads found, and the user's standing notes."""

import json
from typing import TYPE_CHECKING

import click

from research_app.commands import options
from research_app.commands.local import with_driver
from research_core.errors import WrongCall
from research_core.text.plain import plain_text

if TYPE_CHECKING:
    from research_app.driver import Driver


@click.group()
def library() -> None:
    """List, search and forget what earlier threads found, or add a standing note."""


@library.command("list")
@options.as_json_list
def list_(as_json: bool) -> int:
    """List every entry, newest first."""
    return _print_entries("", as_json)


@library.command()
@click.argument("words", nargs=-1, required=True)
@options.as_json_list
def search(words: tuple[str, ...], as_json: bool) -> int:
    """List the entries that match WORDS, best first."""
    return _print_entries(" ".join(words), as_json)


@library.command()
@click.argument("ids", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Every entry, note and rejection.")
def forget(ids: tuple[str, ...], everything: bool) -> int:
    """Forget the entries with these ids."""
    if bool(ids) == everything:
        raise WrongCall("Give either ids from `research library list`, or --all.")

    async def forget_each(driver: "Driver") -> list[str]:
        if everything:
            await driver.forget_all()
        return [id for id in dict.fromkeys(ids) if not await driver.library.forget(id.lower())]

    if unknown := with_driver(forget_each):
        others = "; the others are forgotten" if len(unknown) < len(set(ids)) else ""
        raise WrongCall(f"The library has no entry {', '.join(unknown)}{others}.")
    click.echo("Forgotten.", err=True)
    return 0


@library.command()
@click.argument("text", nargs=-1, required=True)
def note(text: tuple[str, ...]) -> int:
    """Add a note that every plan will see, and print its id."""
    click.echo(with_driver(lambda driver: driver.library.add_note(" ".join(text))))
    return 0


def _print_entries(query: str, as_json: bool) -> int:
    entries = with_driver(lambda driver: driver.library.entries(query))
    if as_json:
        click.echo(json.dumps(entries))
        return 0
    if not entries:
        click.echo("No entry matches." if query else "The library is empty.", err=True)
    for entry in entries:
        text = " → ".join(filter(None, [entry["question"], entry["answer"]]))
        thread = f" (thread {entry['thread']})" if entry["thread"] else ""
        click.echo(f"{entry['id']}  {entry['day']}  {entry['kind']:9}  {plain_text(text + thread)}")
    return 0
