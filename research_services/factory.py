"""The one place where nodes get their model and their sources."""

import asyncio
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar, cast

from research_core.errors import WrongCall
from research_core.settings import QUOTES, Settings, layered, parse_settings
from research_services.demos import case_named
from research_services.environment import Environment
from research_services.models.quotes import QuotesModel
from research_services.protocols import Model, close
from research_services.sources.combined import Sources, default_sources
from research_services.sources.files.walk import lies_in

T = TypeVar("T")

_MODEL_SETTINGS = {"model", "reader_model", "context_tokens", "demo"}
_SOURCE_SETTINGS = {"docs", "search", "include_sites", "exclude_sites", "since", "until", "fresh"}


class Services:
    """Builds each service once, in a worker thread, for all the runs on one event loop.

    `served` is for runs that arrive from others: they may choose among this process's folders,
    and can name no new one.
    """

    def __init__(self, environment: Environment, *, served: bool = False) -> None:
        self.environment = environment
        self._served = served
        self._built: dict[str, Any] = {}
        self._building = asyncio.Lock()

    def demo_in(self, choices: Mapping[str, Any]) -> str:
        """The scripted case that a run or this process has chosen, if any."""
        return choices.get("demo") or self.environment.get("RESEARCH_DEMO")

    async def model(self, settings: Settings) -> Model:
        chosen = settings.model_dump_json(include=_MODEL_SETTINGS, exclude_unset=True)
        key = f"model {chosen} {settings.max_cost is None}"
        return await self._once(key, lambda: self._model(settings))

    async def sources(self, settings: Settings) -> Sources:
        key = f"sources {settings.demo}" + settings.model_dump_json(include=_SOURCE_SETTINGS)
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

    def _model(self, settings: Settings) -> Model:
        demo = settings.demo and case_named(settings.demo).recording
        if replayed := demo or self.environment.get("RESEARCH_REPLAY"):
            from research_services.demos.replay import TracedRecording

            return TracedRecording(Path(replayed))
        model: Model = QuotesModel()
        if not uses_quotes(settings, self.environment):
            from research_services.models.chat import ChatModel  # slow to import

            model = ChatModel(settings, self.environment)
        if recorded := self.environment.get("RESEARCH_RECORD"):
            from research_services.models.recording import Recorder

            return Recorder(model, Path(recorded))
        return model

    def _sources(self, settings: Settings) -> Sources:
        if settings.demo:
            from research_services.demos.samples import SampleSources

            return SampleSources(case_named(settings.demo))
        if self._served:
            offered = [_resolved(path) for path in self.environment.setting("docs")]
            for path in settings.docs:
                if not any(lies_in(_resolved(path), folder) for folder in offered):
                    raise WrongCall(
                        f"{path} is not among this server's folders; "
                        "whoever starts the server can add it to RESEARCH_DOCS."
                    )
        return Sources(settings, self.environment)


def settings_in_effect(environment: Environment, choices: Mapping[str, Any]) -> Settings:
    """What a new thread would get."""
    fallback = {"search": default_sources(environment)}
    return parse_settings(layered(fallback, environment.defaults(), choices))


def uses_quotes(settings: Settings, environment: Environment) -> bool:
    if settings.model:
        return settings.model == QUOTES
    return not (environment.get("OPENAI_API_KEY") or environment.get("OPENAI_BASE_URL"))


def _resolved(path: str) -> Path:
    return Path(path).expanduser().resolve()
