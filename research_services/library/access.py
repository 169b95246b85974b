"""Which remembered entries a run may use."""

from datetime import UTC, date, datetime
from functools import cached_property
from pathlib import Path

from research_core.document.library_entries import day_found, is_from_web
from research_core.document.records import Finding
from research_core.settings import Settings
from research_services.library.shelf import Card, Record, digest
from research_services.sources.files.walk import file_version, lies_in, resolve, walk
from research_services.sources.web.filters import WebFilter

WEB_DAYS = 7


def today() -> date:
    return datetime.now(UTC).date()


def age(day: str) -> int:
    return (today() - date.fromisoformat(day)).days


class Access:
    """Make one for each look-up, since files change. `allows` and `scope` block."""

    def __init__(self, settings: Settings) -> None:
        self._docs = settings.docs
        self._web = {name.strip().lower() for name in settings.search}
        self._filter = WebFilter.of(settings)
        self.origins = self._web | ({"files"} if settings.docs else set())

    def may_allow(self, card: Card) -> bool:
        """A quick first check, so that old web answers do not crowd out usable ones."""
        origins = card["origins"]
        return self.origins.issuperset(origins) and (
            "files" in origins or age(card["day"]) <= WEB_DAYS
        )

    def allows(self, record: Record) -> bool:
        entry = record["entry"]
        if entry["kind"] == "unhelpful":
            # A miss says nothing about other sources, and its query may reveal a user's files.
            return age(entry["day"]) <= WEB_DAYS and record["scope"] == self.scope
        return all(map(self._allows_finding, entry["findings"]))

    @cached_property
    def scope(self) -> str:
        """Changes with the sources, their filters and any file."""
        files = sorted((file.path, file.version) for file in walk(self._roots).files.values())
        return digest(sorted(self._web), repr(self._filter), files)

    @cached_property
    def _roots(self) -> list[Path]:
        return [resolve(path) for path in self._docs]

    def _allows_finding(self, finding: Finding) -> bool:
        source = finding["source"]
        if source is None:
            return False
        if is_from_web(finding):
            return (
                source["origin"] in self._web
                and self._filter.allows(source["address"], source["date"])
                and age(day_found(finding)) <= WEB_DAYS
            )
        path = Path(source["address"])
        return (
            any(_reaches(root, path) for root in self._roots)
            and file_version(path) == source["version"] != ""
        )


def _reaches(root: Path, path: Path) -> bool:
    """Whether searching `root` would read `path`: not if it is hidden or behind a link."""
    return lies_in(path, root) and path.resolve() == path
