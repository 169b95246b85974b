"""The terminal's live view: the active node, questions opening and closing, and the spend."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.spinner import Spinner
from rich.text import Text

from research_app.events import Event, Noticed
from research_app.terminal.answer import spend_line
from research_core.document.contents import answer_texts, asked_this_turn, empty_document, id_number
from research_core.document.fold import reduce_document
from research_core.document.records import Question
from research_core.limits import add_usage, usage
from research_core.text.plain import plain_text

MOST_QUESTIONS = 12
OTHER_ROWS = 8


@contextmanager
def live_view() -> Iterator[Callable[[Event], None]]:
    console = Console(stderr=True, highlight=False)
    board = _Board(console)
    with Live(board, console=console, transient=True, refresh_per_second=12):
        yield board.show


class _Board:
    def __init__(self, console: Console) -> None:
        self._console = console
        self._document = empty_document()
        self._spent = usage()
        self._spinner = Spinner("dots", "working", style="cyan")
        self._progress: Noticed | None = None

    def show(self, event: Event) -> None:
        if event["type"] == "opened":
            self._document = event["document"]
        elif event["type"] == "node":
            self._spinner.update(text=Text(event["node"], style="bold cyan"))
        elif event["type"] == "notice" and "total" in event:
            self._progress = event
        elif event["type"] == "notice":
            self._console.print(Text(plain_text(event["notice"]), style="yellow"))
        elif event["type"] == "step":
            self._progress = None
            # A server tells only of finished nodes.
            self._spinner.update(text=Text(f"after {event['node']}", style="cyan"))
            self._document = reduce_document(self._document, [event["operations"]])
            self._spent = add_usage(self._spent, event["spent"])
            if event["operations"] or event["spent"] != usage():
                self._console.print(
                    Text(event["line"], style="dim"), overflow="ellipsis", no_wrap=True
                )

    def __rich__(self) -> RenderableType:
        asked = sorted(asked_this_turn(self._document), key=lambda q: id_number(q["id"]))
        answers = answer_texts(self._document)
        room = max(1, min(MOST_QUESTIONS, self._console.height - OTHER_ROWS))
        # When there are too many, those that are still open matter most.
        shown = sorted(asked, key=lambda question: question["id"] in answers)[:room]
        rows: list[RenderableType] = [Text()]
        rows += [_row(each, answers.get(each["id"])) for each in asked if each in shown]
        if len(asked) > room:
            rows.append(Text(f"  and {len(asked) - room} more", style="dim"))
        if progress := self._progress:
            bar = ProgressBar(progress["total"], progress["done"], width=40)
            rows += [Text(plain_text(progress["notice"])), bar, Text()]
        return Group(*rows, self._spinner, Text(spend_line(self._spent), style="dim"))


def _row(question: Question, answer: str | None) -> Text:
    if answer is None:
        mark = ("○", "")
    else:
        mark = ("◐", "yellow") if "limitations" in question else ("●", "green")
    return Text.assemble(
        mark,
        f" {question['id']} {plain_text(question['question'])} ",
        (plain_text(answer or ""), "bold"),
        no_wrap=True,
        overflow="ellipsis",
    )
