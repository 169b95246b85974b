"""`research ask` and `research resume`."""

from typing import Any

import click

from research_app.commands import options
from research_app.terminal.conversation import converse
from research_app.terminal.session import Session
from research_core.errors import WrongCall


@click.command()
@click.argument("question", nargs=-1)
@click.option(
    "--thread", metavar="ID", help="Continue this thread. A new one needs --docs or --search."
)
@options.research
@options.server
@options.out
@options.as_json
@options.recording
def ask(question: tuple[str, ...], thread: str | None, **flags: Any) -> int:
    """Research a question. With no question, in a terminal, hold a conversation."""
    from research_app.first_question import refuse_strays
    from research_core.document.questions import checked_question

    refuse_strays(question)
    session = Session.from_flags(thread, **flags)
    if not question and session.interactive:
        return converse(session)
    return session.ask(checked_question(" ".join(question)))


@click.command()
@click.argument("thread")
@click.option("--approve", is_flag=True, help="Approve the plan that waits for review.")
@click.option("--feedback", metavar="TEXT", help="Correct that plan, or answer its question.")
@options.models
@options.limits
@options.server
@options.out
@options.as_json
@options.recording
def resume(thread: str, approve: bool, feedback: str | None, **flags: Any) -> int:
    """Go on with a thread after a crash, a limit, an outage or a review."""
    if approve and feedback is not None:
        raise WrongCall("Give either --approve or --feedback.")
    return Session.from_flags(thread, **flags).resume("yes" if approve else feedback)


COMMANDS = [ask, resume]
