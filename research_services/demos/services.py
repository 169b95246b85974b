"""A demo is a variant of the services: its own request, sample pages and recorded replies."""

import asyncio
import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from research_core.document.places import Places
from research_core.errors import WrongCall
from research_core.pages import Page
from research_core.settings import Settings
from research_core.text.ranking import relevance
from research_services.demos.case import DEMO_NOTICE, FOLDER, SAMPLES, Case, case_named
from research_services.environment import Environment
from research_services.factory import Services
from research_services.models.recording import Recording
from research_services.protocols import Model
from research_services.sources.addresses import Addresses
from research_services.sources.combined import Aim, Served, Sources
from research_services.sources.tables import Tables
from research_services.sources.web.filters import WebFilter


class SampleSources(Sources):
    """The samples and nothing else, whatever the settings name. They are searched in memory."""

    def __init__(self, case: Case, home: Path) -> None:
        from research_services.readers import markdown  # slow to import

        self.tables = Tables(home, None)
        self.files, self._web, self.services, self.cost_usd = None, [], [SAMPLES], 0.0
        self.addresses = Addresses(WebFilter((), (), None, None), Environment({}), [], self.tables)
        documents = {name: markdown.read(text.encode()) for name, text in case.pages().items()}
        self._pages = [
            Page(
                address=f"{SAMPLES}/{case.name}/{name}",
                title=document.title,
                text="\n\n".join(section.text for section in document.sections),
                origin=SAMPLES,
            )
            for name, document in documents.items()
        ]

    async def places(self) -> Places:
        return Places(services={SAMPLES: "the demo's pages"})

    async def search(self, query: str, aim: Aim | None = None) -> Served:  # type: ignore[override]
        scores = relevance(query, [f"{page.title}\n{page.text}" for page in self._pages])
        ranked = sorted(zip(scores, self._pages, strict=True), key=lambda pair: -pair[0])
        return Served([page for score, page in ranked if score > 0], [SAMPLES])


class OnSamples(Services):
    """The configured model, reading a case's sample pages."""

    def __init__(self, environment: Environment, name: str) -> None:
        super().__init__(environment)
        self._name = name

    @cached_property
    def _case(self) -> Case:
        return case_named(self._name)

    async def variant(self, saved: Mapping[str, Any], choices: Mapping[str, Any]) -> Services:
        return self

    def _sources(self, settings: Settings) -> Sources:
        if self._case.has_files:
            return Sources(Settings(**self._case.sources), self.environment)
        return SampleSources(self._case, self.environment.home)


class Replayed(OnSamples):
    notice = DEMO_NOTICE
    remembers = False

    @staticmethod
    def names() -> list[str]:
        listed = os.listdir(FOLDER)  # noqa: PTH208 (Studio's event loop refuses a glob)
        return sorted(name for name in listed if (FOLDER / name / "case.toml").exists())

    async def request(
        self, graph: str, typed: str | None, saved: Mapping[str, Any] | None = None
    ) -> str | None:
        """The case's own question takes the place of whatever was typed."""
        self._case = await asyncio.to_thread(case_named, self._name, graph)
        if saved is None:
            return self._case.question
        if saved.get("demo") != self._name:
            raise WrongCall(
                "This thread already holds research; start a new thread to play a demo."
            )
        if typed and not typed.startswith("/"):  # else samples would pass for findings
            raise WrongCall(
                "This thread holds a demo with sample pages; start a new thread, "
                "and for a question of your own clear the demo setting."
            )
        return typed

    def settled(self, saved: Mapping[str, Any], choices: Mapping[str, Any]) -> dict[str, Any]:
        return self._case.choices(choices)

    def chosen(self, saved: Mapping[str, Any], choices: Mapping[str, Any]) -> dict[str, Any]:
        return {**saved, "pace": choices.get("pace") or saved.get("pace", 0)}

    def _model(self, settings: Settings) -> Model:
        return Recording(self._case.recording)
