"""The one place where nodes get their model and their sources."""

import asyncio
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, TypeVar, cast

from research_core.errors import WrongCall
from research_core.settings import QUOTES, Settings, layered, parse_settings
from research_services.atomic import real_path
from research_services.environment import Environment
from research_services.models.quotes import QuotesModel
from research_services.models.recording import Recorder, Recording
from research_services.protocols import Model, close
from research_services.sources.combined import Sources, default_sources
from research_services.sources.files.walk import lies_in

T = TypeVar("T")

# Ollama cuts a longer prompt without a word, and its reader would seem to have read it all.
OLLAMA_PORT, OLLAMA_WINDOW = 11434, 4_096

# Services that stand in for the usual ones, by the setting that names one. Each is a subclass with
# `names()`, made from the environment and a name, and is loaded only when it is asked for.
VARIANTS = {"demo": "research_services.demos.services:Replayed"}

_MODEL_SETTINGS = {"model", "reader_model", "context_tokens", "reasoning_effort"}
_SOURCE_SETTINGS = {"docs", "search", "include_sites", "exclude_sites", "since", "until", "fresh"}


class Services:
    """Builds each service once, in a worker thread, for all the runs on one event loop.

    `served` is for runs that arrive from others: they may choose among this process's folders,
    and can name no new one.
    """

    notice = ""  # what each answer must say first
    remembers = True  # whether runs read and write the library

    def __init__(self, environment: Environment, *, served: bool = False) -> None:
        self.environment = environment
        self._served = served
        self._built: dict[str, Any] = {}
        self._building = asyncio.Lock()

    async def request(
        self, graph: str, typed: str | None, saved: Mapping[str, Any] | None = None
    ) -> str | None:
        """The message that a run acts on. `saved` are the settings of a thread under way."""
        return typed

    def settled(self, saved: Mapping[str, Any], choices: Mapping[str, Any]) -> dict[str, Any]:
        """What a thread saves of a run that starts."""
        settings = settings_in_effect(self.environment, saved, choices)
        return settings.model_dump(mode="json", exclude_unset=True)

    def chosen(self, saved: Mapping[str, Any], choices: Mapping[str, Any]) -> dict[str, Any]:
        """What holds for a run under way."""
        return layered(saved, choices)

    async def variant(self, saved: Mapping[str, Any], choices: Mapping[str, Any]) -> "Services":
        """The variant that the run, the process or the thread names; else these."""
        for kind in VARIANTS:
            if name := choices.get(kind) or self.environment.setting(kind) or saved.get(kind):
                return await self._once(f"{kind} {name}", partial(self._variant, kind, name))
        return self

    async def model(self, settings: Settings) -> Model:
        chosen = settings.model_dump_json(include=_MODEL_SETTINGS, exclude_unset=True)
        key = f"model {chosen} {settings.max_cost is None}"
        return await self._once(key, lambda: self._model(settings))

    async def sources(self, settings: Settings) -> Sources:
        key = "sources " + settings.model_dump_json(include=_SOURCE_SETTINGS)
        return await self._once(key, lambda: self._sources(settings))

    async def aclose(self) -> None:
        for service in self._built.values():
            await close(service)
        self._built.clear()

    async def _once(self, key: str, build: Callable[[], T]) -> T:
        if key not in self._built:
            async with self._building:
                if key not in self._built:
                    self._built[key] = await asyncio.to_thread(build)
        return cast(T, self._built[key])

    def _variant(self, kind: str, name: str) -> "Services":
        return cast(Services, resolve_name(VARIANTS[kind])(self.environment, name))

    def _model(self, settings: Settings) -> Model:
        if replayed := self.environment.get("RESEARCH_REPLAY"):
            return Recording(Path(replayed))
        model: Model = QuotesModel()
        if not uses_quotes(settings, self.environment):
            from research_services.models.chat import ChatModel  # slow to import

            model = ChatModel(settings, self.environment)
        if recorded := self.environment.get("RESEARCH_RECORD"):
            return Recorder(model, Path(recorded))
        return model

    def _sources(self, settings: Settings) -> Sources:
        if self._served:
            offered = [real_path(path) for path in self.environment.setting("docs")]
            for path in settings.docs:
                if not any(lies_in(real_path(path), folder) for folder in offered):
                    raise WrongCall(
                        f"{path} is not among this server's folders; "
                        "whoever starts the server can add it to RESEARCH_DOCS."
                    )
        return Sources(settings, self.environment)


def settings_in_effect(environment: Environment, *choices: Mapping[str, Any]) -> Settings:
    """Later choices win over earlier ones, and all of them over the environment's."""
    fallback: dict[str, Any] = {"search": default_sources(environment)}
    if f":{OLLAMA_PORT}" in environment.get("OPENAI_BASE_URL"):
        fallback["context_tokens"] = OLLAMA_WINDOW
    return parse_settings(layered(fallback, environment.defaults(), *choices))


def uses_quotes(settings: Settings, environment: Environment) -> bool:
    if settings.model:
        return settings.model == QUOTES
    return not (environment.get("OPENAI_API_KEY") or environment.get("OPENAI_BASE_URL"))
