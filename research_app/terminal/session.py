"""One thread, driven from the command line: a question at a time, or as a conversation."""

import shlex
import sys
from collections.abc import AsyncGenerator, Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from research_app.threads import Thread, new_thread_name
from research_core.errors import ResearchError, WrongCall
from research_services.environment import Environment

if TYPE_CHECKING:
    from research_app.events import Event
    from research_app.protocols import AnyDriver
    from research_core.document.conclusion import Result

Start = Callable[["AnyDriver"], AsyncGenerator["Event", None]]
GREETING = "Ask a question, then follow-ups. /help lists the edits; Ctrl-D leaves."
GOODBYES = {"exit", "quit", "/exit", "/quit"}


class Session:
    def __init__(
        self,
        thread: str | None,
        *,
        as_json: bool = False,
        out: Path | None = None,
        force: bool = False,
        server: str | None = None,
        record: str | None = None,
        replay: str | None = None,
        **choices: Any,
    ) -> None:
        self.environment = Environment.load(server=server, record=record, replay=replay)
        if not out and (default := self.environment.setting("out")):
            out = Path(default)
        if out:
            from research_app.reports.files import check_destination

            check_destination(out, force=force)
        self.thread = Thread(self.environment.home, new_thread_name() if thread is None else thread)
        self.choices, self.as_json, self.out, self.force = choices, as_json, out, force
        self.server_flag, self.typed_name = server, thread is not None
        self.announced = False

    @property
    def interactive(self) -> bool:
        return sys.stdin.isatty() and sys.stdout.isatty() and not self.as_json

    def ask(self, message: str) -> int:
        name, typed = self.thread.name, self.typed_name
        return self._drive(
            lambda driver: driver.ask(name, message, self.choices, typed_name=typed), message
        )

    def resume(self, reply: str | None) -> int:
        self.require_thread()
        return self._drive(lambda driver: driver.resume(self.thread.name, self.choices, reply))

    def require_thread(self) -> None:
        """Refuses a missing one before the graph engine is imported. A server checks its own."""
        if not self.environment.get("RESEARCH_SERVER"):
            self.thread.summary()

    def command(self, verb: str) -> str:
        """How to come back to this thread from the shell."""
        words = ["research", *verb.split(), self.thread.name]
        if self.server_flag:
            words += ["--server", self.server_flag]
        return shlex.join(words)

    def _drive(self, start: Start, question: str = "") -> int:
        # Said before the graph engine is imported, which takes a second.
        if not self.announced:
            is_known = self.thread.exists() or self.environment.get("RESEARCH_SERVER")
            click.echo(f"Thread {self.thread.name}{'' if is_known else ' (new)'}", err=True)
            self.announced = True
        from research_app.results import exit_status
        from research_app.terminal.answer import show_result, show_way_on

        result = self._result(start, question)
        show_result(result, as_json=self.as_json)
        if result["status"] == "waiting" and self.interactive:
            reply = read_line("Your reply [yes]: ")
            if reply is not None:
                return self.resume(reply or "yes")
        show_way_on(result, self.command("resume"))
        if self.out and result["status"] not in ("waiting", "failed"):
            return _write(result, self.out, self.force)
        return exit_status(result)

    def _result(self, start: Start, question: str) -> "Result":
        import asyncio

        from research_app.results import without_answer

        heard: set[str] = set()
        try:
            try:
                return asyncio.run(self._watch(start, heard))
            except KeyboardInterrupt:
                if not heard:  # the thread still stands at an earlier turn, if it exists at all
                    raise click.Abort from None
                return asyncio.run(self._as_it_stands())
        except ResearchError as error:
            reason = "wrong_call" if isinstance(error, WrongCall) else "fault"
            failed = without_answer(self.thread.name, "failed", reason, str(error))
            return failed | {"question": question}

    async def _watch(self, start: Start, heard: set[str]) -> "Result":
        from research_app.connect import open_driver
        from research_app.terminal.progress import watch

        async with open_driver(self.environment, typed_here=True) as driver:
            return await watch(start(driver), heard)

    async def _as_it_stands(self) -> "Result":
        from research_app.connect import open_driver

        async with open_driver(self.environment) as driver:
            return await driver.result(self.thread.name)


def converse(session: Session) -> int:
    click.echo(f"{GREETING}\n", err=True)
    while (message := read_line("? ")) is not None and message.lower() not in GOODBYES:
        if not message:
            continue
        try:
            _respond(session, message)
        except ResearchError as error:
            click.echo(error, err=True)
        except (click.Abort, KeyboardInterrupt):
            click.echo("Stopped.", err=True)
        click.echo(err=True)
    if session.announced:
        click.echo(f"`{session.command('ask --thread')}` comes back here.", err=True)
    return 0


def _respond(session: Session, message: str) -> None:
    from research_core.document.user_edits import COMMANDS, RESUME, is_command

    if message.lower() == RESUME:
        session.resume(None)
    elif is_command(message) and message.split()[0].lower() not in COMMANDS:
        edits = [f"{name} {arguments}" for name, arguments in COMMANDS.items()]
        click.echo("\n".join([*edits, RESUME, "/quit"]), err=True)
    else:
        session.ask(message)


def read_line(prompt: str) -> str | None:
    """What the user types, or None for Ctrl-C and Ctrl-D."""
    with suppress(ImportError):
        import readline  # noqa: F401  (gives `input` line editing and history)
    try:
        return input(prompt).strip()
    except (EOFError, KeyboardInterrupt):
        click.echo(err=True)
        return None


def _write(result: "Result", out: Path, force: bool) -> int:
    from research_app.reports.files import write_report

    # Not left to the command line's handler, which would print a second JSON object.
    try:
        write_report(result, out, force=force)
    except (ResearchError, OSError) as error:
        click.echo(f"The answer is saved in its thread, but not in {out}: {error}", err=True)
        return 1
    click.echo(f"Wrote {out}", err=True)
    return 0
