"""A run as a list of frames that only grows. Each frame holds one step's changes, and no more."""

import asyncio
import logging
import re
import secrets
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NotRequired

from typing_extensions import TypedDict

from research_app.events import Event, Events, Noticed, StepTaken, follow
from research_app.results import NOTHING_TO_RESUME
from research_app.ui.captions import Caption, end_caption, fault_caption, step_caption
from research_app.ui.cards import Card, Changes, changed_cards, readable
from research_app.ui.rows import arriving_rows, changed_rows
from research_app.ui.scratch_pad import pad_caption, pad_cards
from research_app.ui.sources import coverage_line
from research_core.calculator.expression import SYMBOLS
from research_core.document.conclusion import PlanReview, Result
from research_core.document.contents import empty_document
from research_core.document.fold import fold
from research_core.document.records import Document
from research_core.errors import ResearchError, WrongCall
from research_core.limits import Usage, add_usage, usage
from research_core.text.plain import plain_text

FRAMES_A_REPLY = 1_000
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
    """One step as the page plays it: a caption, the cards that changed, and its time."""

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


class Show:
    def __init__(self, graph: str, question: str) -> None:
        self.graph = graph
        self.question = question
        self.id = secrets.token_hex(4)  # tells a page whether the frames it has are this show's
        self.frames: list[Frame] = []
        self.document = empty_document()
        self.result: Result | None = None
        self.answers: list[Result] = []  # of every run that gave one
        self.running = False
        self._spent = usage()
        self._pad: Changes = {}
        self._unsent: Changes = {}
        self._arriving: Changes = {}  # in no frame, since a stored run could not replay them
        self._busy = self._notice = ""
        self._ending: Caption | None = None  # while it is the last frame
        self._moved = asyncio.Event()

    def begin(self) -> None:
        self.running, self.result = True, None

    async def follow(self, events: Events) -> None:
        try:
            await follow(events, self.take)
        except ResearchError as error:
            self.announce(fault_caption(str(error)))
        except Exception:
            logging.getLogger(__name__).exception("A run failed.")
            self.announce(fault_caption("The terminal that runs `research ui` says why."))

    def finish(self) -> None:
        self.running, self._busy, self._notice = False, "", ""
        self._arriving = {}
        self._wake()

    def take(self, event: Event) -> None:
        if event["type"] == "opened":
            self._move_to(event["document"])
        elif event["type"] == "node":
            self._busy = event["node"]
        elif event["type"] == "notice":
            self._hear(event)
        elif event["type"] == "step":
            self._step(event)
        else:
            self._end(event["result"])
        self._wake()

    def announce(self, caption: Caption) -> None:
        """A frame that belongs to no node, such as the one that ends a run."""
        self._add_frame("", caption)

    async def news(self, after: int, seconds: float) -> dict[str, Any]:
        """The frames past `after`, and how the run stands. Waits a little if there is none yet."""
        if self.running and after >= len(self.frames):
            with suppress(TimeoutError):
                await asyncio.wait_for(self._moved.wait(), seconds)
        result = None if self.running else self.result
        return {
            "id": self.id,
            "graph": self.graph,
            "question": plain_text(self.question),
            "after": after,
            "frames": self.frames[after : after + FRAMES_A_REPLY],
            "total": len(self.frames),
            "running": self.running,
            "busy": self._busy,
            "notice": self._notice,
            "arriving": self._arriving,
            "review": self.review,
            "resumable": bool(result and result["stop_reason"] not in NOTHING_TO_RESUME),
        }

    @property
    def review(self) -> PlanReview | None:
        """The plan that waits, as the page shows it."""
        if self.running or not self.result or not (review := self.result.get("review")):
            return None
        return review | {
            "message": plain_text(review["message"]),
            "plan": [plain_text(readable(line)) for line in review["plan"]],
            "assumption": plain_text(review["assumption"]),
        }

    def answer(self, number: int) -> Result:
        if not 1 <= number <= len(self.answers):
            raise WrongCall("There is no such answer yet, so there is no report.")
        return self.answers[number - 1]

    def _hear(self, notice: Noticed) -> None:
        done = f": {notice['done']} of {notice['total']}" if "total" in notice else ""
        self._notice = plain_text(notice["notice"]) + done
        if "values" in notice:
            self._arriving |= arriving_rows(self.document, notice["values"])

    def _end(self, result: Result) -> None:
        self.result = result
        self._move_to(result["research_document"])
        if (caption := end_caption(result)) == self._ending and not self._unsent:
            return  # no step has been taken since
        frame, self._ending = self._add_frame("", caption), caption
        ran = result["status"] not in ("waiting", "failed") and result["stop_reason"] != "cancelled"
        if ran and self.document["requests"]:
            self.answers.append(result)
            frame["report"] = _report(result, len(self.answers))
        if len(self.frames) == 1:  # an imported thread has no steps
            frame["question"] = plain_text(result["question"])

    def _step(self, step: StepTaken) -> None:
        if step["node"] == "initialization":
            self._spent = usage()
        self._spent = add_usage(self._spent, step["spent"])
        # A resume can replay a step that the opening document already holds.
        with suppress(LookupError):
            self._move_to(fold(self.document, step["operations"]))
        caption = pad_caption(step.get("scratch_pad"), step["node"])
        caption = caption or step_caption(step, self.document)
        if "scratch_pad" in step:
            self._replace_pad(pad_cards(step["scratch_pad"]))
        elif step["node"].removesuffix("_node") in SYMBOLS:  # one of the calculator's sums
            self._unsent[f"sum {len(self.frames)}"] = Card(shelf="pad", text=caption.text)
        self._notice = ""
        frame = self._add_frame(step["node"], caption)
        frame["line"] = step["line"]
        if step["spent"] != usage() or step["node"] == "initialization":
            frame["spent"] = self._spent
        for edit in step["operations"]:
            if edit["op"] == "begin_turn":
                frame["question"] = plain_text(edit["request"])

    def _replace_pad(self, pad: Changes) -> None:
        self._unsent |= dict.fromkeys(self._pad.keys() - pad.keys())
        self._unsent |= {key: card for key, card in pad.items() if card != self._pad.get(key)}
        self._pad = pad

    def _move_to(self, document: Document) -> None:
        rows = changed_rows(self.document, document)
        self._unsent |= changed_cards(self.document, document) | rows
        self._arriving = {key: card for key, card in self._arriving.items() if key not in rows}
        self.document = document

    def _add_frame(self, node: str, caption: Caption) -> Frame:
        self.frames.append(frame := _frame(node, caption, self._unsent, self.frames))
        self._unsent, self._ending = {}, None
        return frame

    def _wake(self) -> None:
        self._moved.set()
        self._moved = asyncio.Event()


def _frame(node: str, caption: Caption, cards: Changes, earlier: Sequence[Frame]) -> Frame:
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


def _report(result: Result, number: int) -> Report:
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
