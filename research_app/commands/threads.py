"""Listing, showing, forking, deleting, exporting and importing threads."""

import json
import shlex
from pathlib import Path
from typing import Any

import click

from research_app.commands import options
from research_app.commands.local import stored_thread, with_driver
from research_app.threads import Thread, new_thread_name
from research_core.errors import WrongCall
from research_core.text.plain import plain_text
from research_services.environment import Environment

QUESTION_WIDTH = 120

new_name = click.option("--as", "name", metavar="NAME", help="The new thread's name.")


@click.command()
@click.argument("words", nargs=-1)
@options.as_json_list
def threads(words: tuple[str, ...], as_json: bool) -> int:
    """List threads, newest first, or those whose questions and findings hold WORDS."""
    from research_app.threads.overview import list_threads

    rows = list_threads(Environment.load().home, " ".join(words))
    if as_json:
        click.echo(json.dumps(rows))
        return 0
    if not rows:
        click.echo("No thread matches." if words else "There are no threads yet.", err=True)
    width = max((len(row["thread"]) for row in rows), default=0)
    for row in rows:
        question = plain_text(row["question"])
        if len(question) > QUESTION_WIDTH and row["status"] != "damaged":
            question = question[: QUESTION_WIDTH - 1] + "…"
        when = plain_text(row["updated"][:16].replace("T", " "))
        click.echo(f"{row['thread']:{width}}  {when:16}  {row['status']:10}  {question}")
    return 0


@click.command()
@click.argument("thread")
@options.out
@options.as_json
def show(thread: str, out: Path | None, force: bool, as_json: bool) -> int:
    """Print a thread's answer, and its questions and findings with their ids."""
    from research_app.terminal.answer import print_markdown
    from research_app.threads.document_view import document_markdown
    from research_core.answer.markdown_text import escape

    stored = stored_thread(thread)
    result = stored.saved_result() or with_driver(lambda driver: driver.result(thread))
    if result["stop_reason"] == "interrupted" and stored.is_running():
        result["answer"] = "The thread is still running."
    if out:
        from research_app.reports.files import write_report

        if result["status"] in ("waiting", "failed"):
            raise WrongCall(f"Thread {thread} has no answer to write; resume it first.")
        write_report(result, out, force=force)
        click.echo(f"Wrote {out}", err=True)
    if as_json:
        click.echo(json.dumps(result))
        return 0
    review = result.get("review")
    plan = [f"- {escape(plain_text(row))}" for row in review["plan"]] if review else []
    parts = result["answer"], "\n".join(plan), document_markdown(result["research_document"])
    print_markdown("\n\n".join(filter(None, parts)))
    return 0


@click.command()
@click.argument("thread")
@options.json_flag("Print one JSON object a line.")
def log(thread: str, as_json: bool) -> int:
    """Print a thread's decision log: each step, its reason and what it spent."""
    stored = stored_thread(thread)
    import asyncio

    from research_app.terminal.answer import spend_line
    from research_app.threads.history import steps

    for step in asyncio.run(steps(stored)):
        spent = f" [{spend_line(step['spent'])}]" if any(step["spent"].values()) else ""
        line = f"{step['number']:4}  {step['node']}: {step['line']}{spent}"
        click.echo(json.dumps(step) if as_json else line)
    return 0


@click.command()
@click.argument("thread")
@click.argument("step", type=int)
@new_name
def fork(thread: str, step: int, name: str | None) -> int:
    """Copy a thread as it was after STEP, a number from `research log`."""
    source = stored_thread(thread)
    copy = Thread(source.home, name or new_thread_name())
    with_driver(lambda driver: driver.fork(source, step, copy))
    return _announce(copy, f"Forked {thread} after step {step}.")


@click.command()
@click.argument("thread")
def delete(thread: str) -> int:
    """Delete a thread, and what it put in the library."""
    with_driver(lambda driver: driver.delete(driver.thread(thread)))
    click.echo(f"Deleted thread {thread}.", err=True)
    return 0


@click.command()
@click.argument("thread")
@click.option(
    "--out",
    type=click.Path(dir_okay=False),
    default="-",
    metavar="FILE",
    help="Write it here instead of printing it.",
)
@options.force
def export(thread: str, out: str, force: bool) -> int:
    """Print a thread as one Markdown file, which `research import` takes."""
    stored = stored_thread(thread)
    from research_app.destination import Destination
    from research_app.transfer import export_thread

    if Path(out).suffix.lower() in (".docx", ".html", ".json", ".pdf", ".csv", ".xlsx"):
        raise WrongCall("An export is Markdown; for a report use `research show THREAD --out`.")
    text = with_driver(lambda driver: export_thread(driver, stored))
    if out == "-":
        click.echo(text.encode(), nl=False)
    else:
        with Destination(Path(out), force).opened() as file:
            file.write(text.encode())
        click.echo(f"Wrote {out}", err=True)
    return 0


@click.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@new_name
@options.docs
@click.option("--search", multiple=True, metavar="NAME", help="A web source to go on with.")
def import_(file: Path, name: str | None, **sources: Any) -> int:
    """Make a thread from an exported file. It goes on with your sources, model and limits."""
    from research_app.transfer import import_thread

    thread = with_driver(lambda driver: import_thread(driver, file, name, sources))
    return _announce(thread, f"Imported {file}.")


def _announce(thread: Thread, done: str) -> int:
    name = shlex.quote(thread.name)
    unfinished = thread.summary()["status"] == "unfinished"
    command = f"resume {name}" if unfinished else f"ask --thread {name} QUESTION"
    click.echo(thread.name)
    click.echo(f"{done} Go on with `research {command}`.", err=True)
    return 0
