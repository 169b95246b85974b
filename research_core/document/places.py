"""Where a run can look, and what a planner's names for those places mean."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from research_core.catalogue import Catalogue
from research_core.document.records import Method
from research_core.text.addresses import addresses_in

# Where a page came from, if not from a search service.
FILES = "files"
TYPED = "address"
OWN_NETWORK = "own network"  # a typed address that is not public
MCP = "mcp:"  # starts the name of a source that is one of the user's own systems


@dataclass(frozen=True)
class Places:
    catalogue: Catalogue = field(default_factory=Catalogue)
    services: Mapping[str, str] = field(default_factory=dict)  # what each is for, by name
    addresses: Sequence[str] = ()  # those that the user has typed

    def handles(self) -> dict[str, str]:
        return {f"U{number}": address for number, address in enumerate(self.addresses, 1)}

    def typed_among(self, text: str) -> list[str]:
        """An address that a model composed is never among them."""
        if address := self.handles().get(text):
            return [address]
        return [address for address in addresses_in(text) if address in self.addresses]

    def resolve(self, names: Sequence[str]) -> tuple[Method, list[str]]:
        """The paths, sources and addresses that the names stand for, and the names of none."""
        paths, sources, addresses, unknown = [], [], [], []
        for name in map(str.strip, names):
            if name.lower() in self.services:
                sources.append(name.lower())
            elif found := self.typed_among(name):
                addresses += found
            elif found := self._paths(name):
                paths += found
            elif name.lower() == FILES and self.catalogue.files:
                sources.append(FILES)
            elif name and self.catalogue.files:
                unknown.append(name)
        if unknown and not paths:  # it meant a file, so it must not go to the web
            sources.append(FILES)
        everywhere = {*self.services, *([FILES] if self.catalogue.files else [])}
        if not (paths or addresses) and set(sources) == everywhere:
            sources = []
        method = Method(where=list(dict.fromkeys(paths))) if paths else Method()
        if addresses:
            method["addresses"] = list(dict.fromkeys(addresses))
        return method | ({"sources": sorted(set(sources))} if sources else {}), unknown

    def _paths(self, name: str) -> list[str]:
        """A folder keeps its name, so that a question about it stays short."""
        is_folder = name.strip("/") and len(self.catalogue.within([name])) > 1
        return [f"{name.rstrip('/')}/"] if is_folder else self.catalogue.resolve(name)


def looks_in_files(method: Method) -> bool:
    return bool(method.get("where")) or FILES in _sources(method, [FILES])


def services_of(method: Method, offered: Sequence[str]) -> list[str]:
    """The search services that a look-up is meant for."""
    if "sources" not in method and (method.get("where") or method.get("how", "find") != "find"):
        return []
    return [name for name in offered if name in _sources(method, offered)]


def _sources(method: Method, otherwise: Sequence[str]) -> Sequence[str]:
    return method.get("sources", [] if "addresses" in method else otherwise)
