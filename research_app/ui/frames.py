"""A frame is one step as the page plays it: a caption, the cards that changed, and its time."""

import re
from collections.abc import Sequence
from typing import NotRequired

from typing_extensions import TypedDict

from research_app.ui.captions import Caption
from research_app.ui.cards import Changes
from research_app.ui.sources import coverage_line
from research_core.document.conclusion import Result
from research_core.limits import Usage
from research_core.text.plain import plain_text

LONGEST_CAPTION = 300
LONGEST_FILE_NAME = 60
ROUTINE_SECONDS = 0.11
LEAST_SECONDS, SECONDS_A_CHARACTER, MOST_SECONDS = 1.2, 0.024, 4.2
RECENT_FRAMES = 12


class Report(TypedDict):
    number: int  # among the show's answers, from 1
    file_name: str  # without an extension
    has_tables: bool
    coverage: str


class Frame(TypedDict):
    node: str  # empty for a frame that no node made
    lead: str
    text: str
    detail: str
    news: bool
    seconds: float
    cards: Changes
    icon: NotRequired[str]
    line: NotRequired[str]  # from the decision log
    spent: NotRequired[Usage]
    question: NotRequired[str]  # where a turn begins
    report: NotRequired[Report]  # where a run ends with an answer


def frame_of(node: str, caption: Caption, cards: Changes, earlier: Sequence[Frame]) -> Frame:
    frame = Frame(
        node=node,
        lead=caption.lead,
        text=_fitted(caption.text),
        detail=_fitted(caption.detail),
        news=caption.news,
        seconds=_reading_time(caption, earlier) if caption.news else ROUTINE_SECONDS,
        cards=cards,
    )
    return frame | {"icon": caption.icon} if caption.icon else frame


def report_of(result: Result, number: int) -> Report:
    words = "-".join(re.findall(r"\w+", plain_text(result["question"]).lower()))
    if len(words) > LONGEST_FILE_NAME:
        words = words[: LONGEST_FILE_NAME + 1].rsplit("-", 1)[0]
    return Report(
        number=number,
        file_name=words or "answer",
        has_tables=bool(result.get("tables")),
        coverage=coverage_line(result),
    )


def _reading_time(caption: Caption, earlier: Sequence[Frame]) -> float:
    seconds = min(LEAST_SECONDS + SECONDS_A_CHARACTER * len(caption.text), MOST_SECONDS)
    if not earlier:  # the question, which all the rest depends on
        return round(2 * seconds, 2)
    # The fifth fact in a row needs less time than the first.
    repeats = sum(f["news"] and f["lead"] == caption.lead for f in earlier[-RECENT_FRAMES:])
    return round(seconds * max(0.7**repeats, 0.35), 2)


def _fitted(text: str) -> str:
    text = plain_text(text)
    return text if len(text) <= LONGEST_CAPTION else text[:LONGEST_CAPTION] + "…"
