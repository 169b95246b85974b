"""A case's sample pages as a source. They are searched in memory, so nothing is left on disk."""

from pathlib import Path

from research_core.pages import Page
from research_core.text.ranking import relevance
from research_services.demos.case import SAMPLES, Case
from research_services.environment import Environment
from research_services.readers import markdown
from research_services.sources.addresses import Addresses
from research_services.sources.combined import Aim, Served, Sources
from research_services.sources.tables import Tables
from research_services.sources.web.filters import WebFilter


class SampleSources(Sources):
    """The samples and nothing else, whatever the settings and the environment name."""

    def __init__(self, case: Case, home: Path) -> None:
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

    async def search(self, query: str, aim: Aim | None = None) -> Served:  # type: ignore[override]
        scores = relevance(query, [f"{page.title}\n{page.text}" for page in self._pages])
        ranked = sorted(zip(scores, self._pages, strict=True), key=lambda pair: -pair[0])
        return Served([page for score, page in ranked if score > 0], [SAMPLES])
