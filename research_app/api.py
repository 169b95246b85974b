"""Research from Python: `ask`, `stream` and `resume`."""

import asyncio
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Mapping
from contextlib import aclosing
from dataclasses import dataclass
from datetime import date
from difflib import get_close_matches
from queue import SimpleQueue
from typing import Any, Literal, Unpack, cast

from typing_extensions import TypedDict

from research_app.connect import open_driver
from research_app.events import Ended, Events, follow
from research_app.events import Event as Event
from research_app.protocols import AnyDriver
from research_app.threads import new_thread_name
from research_core.document.conclusion import Result as Result
from research_core.document.questions import checked_question
from research_core.errors import ResearchError as ResearchError
from research_core.errors import WrongCall as WrongCall
from research_core.settings import Effort, checked_choices
from research_services.environment import Environment

PathName = str | os.PathLike[str]


class Options(TypedDict, total=False):
    """The flags of `research ask`. What is left out comes from the thread or the environment."""

    docs: PathName | Iterable[PathName]
    search: str | Iterable[str]
    include_sites: str | Iterable[str]
    exclude_sites: str | Iterable[str]
    since: date | str | None
    until: date | str | None
    fresh: bool
    model: str | None
    reader_model: str | None
    reasoning_effort: Effort | None
    context_tokens: int
    length: Literal["brief", "report"]
    review: bool
    stepwise: bool
    max_searches: int | None
    max_model_calls: int | None
    max_tokens: int | None
    max_cost: float | None
    max_seconds: float | None


def ask(question: str, *, thread: str | None = None, **options: Unpack[Options]) -> Result:
    """Research a question, or a follow-up in `thread`, and return what `--json` prints.

    A wrong call raises `WrongCall`. A service's fault is a result with the status "failed".
    """
    return _result(stream(question, thread=thread, **options))


def stream(question: str, *, thread: str | None = None, **options: Unpack[Options]) -> "Stream":
    """Like `ask`, one event at a time. The last event holds the result."""
    name, typed = (new_thread_name(), False) if thread is None else (thread, True)
    message, choices = checked_question(question), _choices(options)
    return Stream(name, lambda driver: driver.ask(name, message, choices, typed_name=typed))


def resume(thread: str, reply: str | None = None, **options: Unpack[Options]) -> Result:
    """Go on after a crash, a limit or an outage. `reply` is "yes", or feedback, for a plan."""
    choices = _choices(options)
    return _result(Stream(thread, lambda driver: driver.resume(thread, choices, reply)))


@dataclass(frozen=True)
class Stream:
    """Runs when it is read, with `for` or `async for`. Leaving the loop stops the run."""

    thread: str
    _start: Callable[[AnyDriver], Events]

    async def __aiter__(self) -> Events:
        environment = await asyncio.to_thread(Environment.load)
        async with (
            open_driver(environment, typed_here=True) as driver,
            aclosing(self._start(driver)) as events,
        ):
            async for event in events:
                yield event

    def __iter__(self) -> Generator[Event, None, None]:
        # On a loop in another thread, since a notebook already runs one in this thread.
        arrived: SimpleQueue[Event | None] = SimpleQueue()
        loop = asyncio.new_event_loop()
        run = loop.create_task(follow(self.__aiter__(), arrived.put))
        run.add_done_callback(lambda _: arrived.put(None))
        left = loop.create_future()
        worker = threading.Thread(target=_keep_running, args=(run, left), daemon=True)
        worker.start()
        try:
            yield from iter(arrived.get, None)
            run.result()
        finally:
            if not sys.is_finalizing():  # by then the worker is frozen
                loop.call_soon_threadsafe(left.set_result, None)
                worker.join()


def _keep_running(run: asyncio.Task[Result], reader_left: asyncio.Future[None]) -> None:
    async def until_the_reader_leaves() -> None:
        await reader_left
        run.cancel()
        await asyncio.gather(run, return_exceptions=True)

    with asyncio.Runner(loop_factory=run.get_loop) as runner:
        runner.run(until_the_reader_leaves())


def _result(events: Stream) -> Result:
    return cast(Ended, deque(events, maxlen=1).pop())["result"]


def _choices(options: Mapping[str, Any]) -> dict[str, Any]:
    known = list(Options.__annotations__)
    for name in options.keys() - known:
        likely = get_close_matches(name, known, n=1) or known
        raise WrongCall(f"There is no option {name!r}; use {', '.join(likely)}.")
    choices = dict(options)
    for name in ("docs", "search", "include_sites", "exclude_sites"):
        if (given := choices.get(name)) is not None:
            many = isinstance(given, Iterable) and not isinstance(given, str)
            choices[name] = list(given) if many else [given]
    if choices.get("docs") is not None:
        choices["docs"] = [_absolute(path) for path in choices["docs"]]
        if not choices["docs"] and not choices.get("search"):
            # A pattern that matched no file must not send the question to the web instead.
            raise WrongCall("docs is empty; name a file or a folder, or leave it out.")
    return checked_choices(choices)


def _absolute(path: object) -> str:
    """So that the thread can be resumed from any folder."""
    if not path or not isinstance(path, str | os.PathLike):
        raise WrongCall(f"docs takes the paths of files and folders, not {path!r}.")
    return os.path.abspath(os.path.expanduser(path))  # noqa: PTH100, PTH111 (Path's can raise)
