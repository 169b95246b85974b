"""Record a model's replies, and play them back without the model.

A recording is JSON Lines: a header each time recording starts or resumes, then a line a reply.
"""

import asyncio
import hashlib
import json
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any, Literal

import langsmith
from langchain_core.runnables import ensure_config
from pydantic import BaseModel, NonNegativeInt, TypeAdapter, ValidationError

from prompts.request import R, Request
from research_core.errors import BadReply, ContextOverflow, LimitReached, ResearchError, WrongCall
from research_core.limits import Allowance, Usage, usage
from research_services.protocols import Model, close, reading_price

VERSION = 1
ANY_DAY = date(2000, 1, 1)


class _Header(BaseModel):
    format: Literal["research-graph recording"]
    version: int
    label: str


class _Entry(BaseModel):
    request: str
    key: str
    reply: dict[str, Any] | None = None
    failure: str = ""
    overflow: bool = False
    model_calls: NonNegativeInt = 0
    input_tokens: NonNegativeInt = 0
    output_tokens: NonNegativeInt = 0


_LINE: TypeAdapter[_Header | _Entry] = TypeAdapter(_Header | _Entry)


class Recorder:
    """Passes requests on to `model`, and appends each outcome to `path` before returning it."""

    def __init__(self, model: Model, path: Path | str, label: str | None = None) -> None:
        self._model, self._path = model, Path(path)
        self.reading_price = reading_price(model)
        label = label or f"model-written by {getattr(model, 'name', type(model).__name__)}"
        earlier = _read(self._path) if self._path.exists() else b""
        if earlier:
            _parse(earlier, self._path)  # never append to a file that is something else
        header = _Header(format="research-graph recording", version=VERSION, label=label)
        # The line break also ends a line that a crash cut short.
        self._append(("\n" if earlier else "") + header.model_dump_json())

    async def reply(self, request: Request[R], allowance: Allowance) -> R:
        own = allowance.share()  # so that `spent` is this call's alone
        try:
            reply = await self._model.reply(request, own)
        except BadReply as error:
            # A run goes on after these, and its replay has to take the same turn.
            overflow = isinstance(error, ContextOverflow)
            await self._record(request, own.spent, failure=str(error), overflow=overflow)
            raise
        finally:
            allowance.spend(own.spent)
        await self._record(request, own.spent, reply=reply.model_dump(mode="json", by_alias=True))
        return reply

    async def aclose(self) -> None:
        await close(self._model)

    async def _record(self, request: Request[R], spent: Usage, **outcome: Any) -> None:
        entry = _Entry(
            request=type(request).__name__,
            key=_key(request),
            model_calls=spent["model_calls"],
            input_tokens=spent["input_tokens"],
            output_tokens=spent["output_tokens"],
            **outcome,
        )
        await asyncio.to_thread(self._append, entry.model_dump_json(exclude_defaults=True))

    def _append(self, line: str) -> None:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("ab") as file:
                file.write(f"{line}\n".encode())
        except OSError as error:
            raise WrongCall(f"Cannot record to {self._path}: {error.strerror}.") from None


class Recording:
    """Answers the requests that were recorded in `path`, and no others."""

    def __init__(self, path: Path | str) -> None:
        self._path = Path(path)
        self.label, self._entries = _parse(_read(self._path), self._path)
        self._played: Counter[tuple[object, str]] = Counter()

    async def reply(self, request: Request[R], allowance: Allowance) -> R:
        """It shows in a trace as the model call that it was."""
        prompt = [_message("system", request.instructions), _message("user", request.text())]
        async with langsmith.trace(
            request.reply_type.__name__,
            "llm",
            inputs={"messages": prompt},
            metadata={"ls_model_name": "recording"},
        ) as span:
            entry = self._next(request)
            _charge(entry, allowance)
            reply = self._parsed(entry, request.reply_type)
            span.set(
                outputs=_message("assistant", reply.model_dump_json()),
                usage_metadata={
                    "input_tokens": entry.input_tokens,
                    "output_tokens": entry.output_tokens,
                    "total_tokens": entry.input_tokens + entry.output_tokens,
                },
            )
        return reply

    def _parsed(self, entry: _Entry, reply_type: type[R]) -> R:
        if entry.reply is None:
            raise (ContextOverflow if entry.overflow else BadReply)(entry.failure)
        try:
            return reply_type.model_validate_json(json.dumps(entry.reply))
        except ValidationError:
            raise ResearchError(
                f"A reply to {entry.request} in {self._path.name} has an old form; record it again."
            ) from None

    def _next(self, request: Request[R]) -> _Entry:
        key = _key(request)
        if key not in self._entries:
            raise ResearchError(
                f"The recording {self._path.name} has no reply to this {type(request).__name__}: "
                "the question, the sources or the settings have changed, so record it again."
            )
        # A failure that a later try mended need not happen again.
        entries = [e for e in self._entries[key] if e.reply is not None] or self._entries[key]
        if len(entries) == 1:
            return entries[0]
        # Each thread has its own place, so plays can overlap or stop half-way.
        place = ensure_config()["configurable"].get("thread_id"), key
        self._played[place] += 1
        return entries[(self._played[place] - 1) % len(entries)]


def _message(role: str, content: str) -> dict[str, Any]:
    return {"role": role, "content": content}


def _key(request: Request[R]) -> str:
    if getattr(request, "today", None):
        undated: dict[str, Any] = {"today": ANY_DAY}
        request = replace(request, **undated)
    text = f"{type(request).__name__}\n{request.text()}"
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def _charge(entry: _Entry, allowance: Allowance) -> None:
    """The recorded tokens count against the limits, but cost nothing."""
    if entry.model_calls > allowance.model_calls:
        raise LimitReached("max_model_calls")
    if entry.input_tokens + entry.output_tokens > allowance.tokens:
        raise LimitReached("max_tokens")
    if allowance.seconds_left() <= 0:
        raise LimitReached("max_seconds")
    allowance.spend(
        usage(
            model_calls=entry.model_calls,
            input_tokens=entry.input_tokens,
            output_tokens=entry.output_tokens,
        )
    )


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise WrongCall(f"Cannot read the recording {path}: {error.strerror}.") from None


def _parse(data: bytes, path: Path) -> tuple[str, dict[str, list[_Entry]]]:
    labels: list[str] = []
    sittings: list[dict[str, list[_Entry]]] = []
    for line in data.splitlines():
        parsed = None
        with suppress(ValidationError):  # blank, or cut short by a crash
            parsed = _LINE.validate_json(line)
        if isinstance(parsed, _Header):
            if parsed.version != VERSION:
                raise WrongCall(
                    f"{path} is a recording of format {parsed.version}, and this version "
                    f"plays format {VERSION}; record it again in a new file."
                )
            labels.append(parsed.label)
            sittings.append({})
        elif not sittings:
            break
        elif parsed:
            sittings[-1].setdefault(parsed.key, []).append(parsed)
    if not sittings:
        raise WrongCall(f"{path} is not a recording; name another file.")
    # A request asked again after a resume had lost its first reply: the run went on from the last.
    entries = {key: replies for sitting in sittings for key, replies in sitting.items()}
    return "; ".join(dict.fromkeys(labels)), entries
