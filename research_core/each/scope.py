"""The files that an `each` or a `compare` look-up is about."""

from dataclasses import dataclass
from hashlib import sha256

from research_core.catalogue import Catalogue, FileEntry
from research_core.document.records import Method


@dataclass(frozen=True)
class Subject:
    """What one row of files stands for: a file, or a file and its older version."""

    path: str
    files: tuple[FileEntry, ...] = ()  # none if it cannot be read

    @property
    def version(self) -> str:
        return sha256(repr([(f.address, f.version) for f in self.files]).encode()).hexdigest()[:16]

    @property
    def tokens(self) -> int:
        return sum(file.tokens for file in self.files)


def subjects_of(method: Method, catalogue: Catalogue) -> dict[str, Subject]:
    """By path. A file that cannot be read is among them, so that its row says so."""
    where = method.get("where", [])
    if method.get("how") == "compare":
        pair = [file for path in where for file in catalogue.within([path])]
        return {where[1]: Subject(where[1], tuple(pair))} if len(pair) == len(where) == 2 else {}
    subjects = {path: Subject(path) for path in catalogue.unreadable_within(where)}
    subjects |= {file.path: Subject(file.path, (file,)) for file in catalogue.within(where)}
    return dict(sorted(subjects.items()))
