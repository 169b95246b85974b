"""Tell whoever watches a run about a wait, a skipped file or progress inside a node."""

from contextlib import suppress
from typing import NotRequired
from weakref import WeakKeyDictionary

from langgraph.config import get_stream_writer
from typing_extensions import TypedDict

# Services outlive runs. Each run has a stream writer of its own, and this goes when that does.
_told: WeakKeyDictionary[object, set[str]] = WeakKeyDictionary()


class Values(TypedDict):
    """What one file said, ahead of its filing."""

    path: str
    rows: list[dict[str, str]]  # by field


class Notice(TypedDict):
    notice: str
    done: NotRequired[int]
    total: NotRequired[int]
    values: NotRequired[Values]


def notify(
    text: str, *, progress: tuple[int, int] | None = None, values: Values | None = None
) -> None:
    notice = Notice(notice=text)
    if progress:
        notice["done"], notice["total"] = progress
    if values:
        notice["values"] = values
    # Outside a graph run nobody is watching.
    with suppress(RuntimeError, KeyError):
        get_stream_writer()(notice)


def notify_once(text: str) -> None:
    """Once in each run, however many of its steps meet the same thing."""
    with suppress(RuntimeError, KeyError):
        told = _told.setdefault(get_stream_writer(), set())
        if text not in told:
            told.add(text)
            notify(text)
