"""Which remembered entries a run may use."""

from datetime import UTC, date, datetime
from functools import cached_property

from research_core.document.library_entries import EntryKind, day_found, is_from_web
from research_core.document.records import Finding
from research_core.settings import Settings
from research_services.library.stored import Record, Stub, digest
from research_services.sources.files.versions import files_version
from research_services.sources.files.walk import file_version
from research_services.sources.web.filters import WebFilter

WEB_DAYS = 7


def today() -> date:
    return datetime.now(UTC).date()


def age(day: str) -> int:
    return (today() - date.fromisoformat(day)).days


class Access:
    """Make one for each look-up, since files change. `allowed` and `scope` block."""

    def __init__(self, settings: Settings) -> None:
        self._docs = settings.docs
        self._web = {name.strip().lower() for name in settings.search}
        self._filter = WebFilter.of(settings)
        self.origins = self._web | ({"files"} if settings.docs else set())

    def may_allow(self, card: Stub) -> bool:
        """A quick first check, so that old web answers do not crowd out usable ones."""
        origins = card["origins"]
        return self.origins.issuperset(origins) and (
            "files" in origins or age(card["day"]) <= WEB_DAYS
        )

    def allowed(self, records: list[Record]) -> list[Record]:
        return list(filter(self._allows, records))

    def _allows(self, record: Record) -> bool:
        entry = record["entry"]
        if record["scope"] != self.scope(entry["kind"]):
            return False
        if entry["kind"] == "unhelpful":
            return age(entry["day"]) <= WEB_DAYS
        return all(map(self._allows_finding, entry["findings"]))

    def scope(self, kind: EntryKind) -> str:
        """What must be the same for an entry to hold. A file that was not cited can overturn it."""
        if kind == "unhelpful":  # a miss says nothing about other sources
            return digest(sorted(self._web), repr(self._filter), self._files)
        return self._files

    @cached_property
    def _files(self) -> str:
        return files_version(self._docs)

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
        return bool(self._docs) and file_version(source["address"]) == source["version"] != ""
