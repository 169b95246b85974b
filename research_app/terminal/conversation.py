"""`research ask` without a question: one thread, with follow-ups and edits."""

import click

from research_app.terminal.session import Session, read_line
from research_core.errors import ResearchError

GREETING = "Ask a question, then follow-ups. /help lists the edits; Ctrl-D leaves."
GOODBYES = {"exit", "quit", "/exit", "/quit"}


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
