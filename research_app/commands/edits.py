"""Editing a thread's document. Each command sends the chat message of the same name."""

import click

from research_app.commands import options
from research_app.terminal.session import Session

_EDITS = {
    "reject": ("FINDING...", "Withdraw a finding and all that rests on it, for good."),
    "reopen": ("QUESTION [REASON]", "Open a question again, with those that depend on it."),
    "add": ("TEXT", "Add a question to a thread."),
    "evidence": ("QUESTION FINDING-OR-TEXT", "Attach a finding or your own words to a question."),
    "merge": ("FINDING FINDING...", "Merge findings that say the same."),
}


def _edit_command(name: str, arguments: str, explanation: str) -> click.Command:
    @click.command(name, help=explanation)
    @click.argument("thread")
    @click.argument("words", nargs=-1, required=True, metavar=arguments)
    @options.server
    @options.as_json
    def edit(thread: str, words: tuple[str, ...], server: str | None, as_json: bool) -> int:
        session = Session.from_flags(thread, server=server, as_json=as_json)
        if not session.environment.get("RESEARCH_SERVER"):
            session.thread.summary()  # refuses a thread that does not exist
        return session.ask(f"/{name} {' '.join(words)}")

    return edit


COMMANDS = [_edit_command(name, *described) for name, described in _EDITS.items()]
