"""Where a run can look, and what a planner's names for those places mean."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from research_core.catalogue import Catalogue
from research_core.document.records import Method

FILES = "files"


@dataclass(frozen=True)
class Places:
    catalogue: Catalogue = field(default_factory=Catalogue)
    services: Mapping[str, str] = field(default_factory=dict)  # what each is for, by name

    def resolve(self, names: Sequence[str]) -> tuple[Method, list[str]]:
        """The paths and sources that the names stand for, and the names that stand for none."""
        paths, sources, unknown = [], [], []
        for name in map(str.strip, names):
            if name.lower() in self.services:
                sources.append(name.lower())
            elif found := self._paths(name):
                paths += found
            elif name.lower() == FILES and self.catalogue.files:
                sources.append(FILES)
            elif name and self.catalogue.files:
                unknown.append(name)
        if unknown and not paths:  # it meant a file, so it must not go to the web
            sources.append(FILES)
        if not paths and set(sources) == {*self.services, *[FILES] * bool(self.catalogue.files)}:
            sources = []
        method = Method(where=list(dict.fromkeys(paths))) if paths else Method()
        return method | ({"sources": sorted(set(sources))} if sources else {}), unknown

    def _paths(self, name: str) -> list[str]:
        """A folder keeps its name, so that a question about it stays short."""
        is_folder = name.strip("/") and len(self.catalogue.within([name])) > 1
        return [f"{name.rstrip('/')}/"] if is_folder else self.catalogue.resolve(name)


def looks_in_files(method: Method) -> bool:
    return bool(method.get("where")) or FILES in method.get("sources", [FILES])


def services_of(method: Method, offered: Sequence[str]) -> list[str]:
    """The search services that a look-up is meant for."""
    if "sources" not in method and (method.get("where") or method.get("how", "find") != "find"):
        return []
    return [name for name in offered if name in method.get("sources", offered)]
