"""`research ask` and `research resume`, and the edits, which send a chat message as `ask` does."""

from typing import Any

import click

from research_app.commands import options
from research_app.terminal.session import Session, converse
from research_core.errors import WrongCall

_EDITS = {
    "reject": ("FINDING...", "Withdraw a finding and all that rests on it, for good."),
    "reopen": ("QUESTION [REASON]", "Open a question again, with those that depend on it."),
    "add": ("TEXT", "Add a question to a thread."),
    "evidence": ("QUESTION FINDING-OR-TEXT", "Attach a finding or your own words to a question."),
    "merge": ("FINDING FINDING...", "Merge findings that say the same."),
}


@click.command()
@click.argument("question", nargs=-1)
@click.option(
    "--thread", metavar="ID", help="Continue this thread. A new one needs --docs or --search."
)
@options.research
@options.session
def ask(question: tuple[str, ...], thread: str | None, **flags: Any) -> int:
    """Research a question. With no question, in a terminal, hold a conversation."""
    from research_app.first_question import refuse_strays
    from research_core.document.questions import checked_question

    refuse_strays(question)
    session = Session(thread, **flags)
    if not question and session.interactive:
        return converse(session)
    return session.ask(checked_question(" ".join(question)))


@click.command()
@click.argument("thread")
@click.option("--approve", is_flag=True, help="Approve the plan that waits for review.")
@click.option("--feedback", metavar="TEXT", help="Correct that plan, or answer its question.")
@options.models
@options.limits
@options.session
def resume(thread: str, approve: bool, feedback: str | None, **flags: Any) -> int:
    """Go on with a thread after a crash, a limit, an outage or a review."""
    if approve and feedback is not None:
        raise WrongCall("Give either --approve or --feedback.")
    return Session(thread, **flags).resume("yes" if approve else feedback)


def _edit_command(name: str, arguments: str, explanation: str) -> click.Command:
    @click.command(name, help=explanation)
    @click.argument("thread")
    @click.argument("words", nargs=-1, required=True, metavar=arguments)
    @options.server
    @options.as_json
    def edit(thread: str, words: tuple[str, ...], server: str | None, as_json: bool) -> int:
        session = Session(thread, server=server, as_json=as_json)
        session.require_thread()
        return session.ask(f"/{name} {' '.join(words)}")

    return edit


EDITS = [_edit_command(name, *described) for name, described in _EDITS.items()]
