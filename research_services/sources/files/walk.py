"""List the files under the paths that a user named, without opening any."""

import os
import stat
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from research_core.errors import WrongCall
from research_services.atomic import real_path
from research_services.readers.formats import SUFFIXES
from research_services.readers.parsed import printable
from research_services.tables.store import RECORD_SUFFIXES

# "~$" starts the lock file that Word and Excel hide beside an open document.
_HIDDEN = (".", "~$")
# Tools fill these with other people's files. A folder with a pyvenv.cfg is another.
_TOOL_FOLDERS = {"node_modules", "bower_components", "__pycache__", "site-packages", "__MACOSX"}
_JUNCTION = 0xA0000003  # Windows's other kind of link to a folder


class File(NamedTuple):
    path: str
    name: str  # from the named folder down, so it is the same on every machine
    version: str

    @property
    def size(self) -> int:
        return int(self.version.partition("-")[0] or "0", 16)


@dataclass
class Listing:
    files: dict[str, File] = field(default_factory=dict)
    skipped: list[tuple[str, str]] = field(default_factory=list)  # name, reason
    other_formats: list[str] = field(default_factory=list)


def file_version(path: str | Path) -> str:
    """A fingerprint that changes whenever the file does; empty if the file is gone."""
    try:
        status = os.lstat(path)
    except (OSError, ValueError):
        return ""
    # The change time gives away an edit that kept the size and put the old date back.
    return f"{status.st_size:x}-{status.st_mtime_ns:x}-{status.st_ctime_ns:x}"


def resolve(given: str) -> Path:
    """The real place of a path that the user named."""
    path = real_path(given)
    if not given.strip() or not file_version(path):
        raise WrongCall(f"There is no file or folder at {given!r}; check the path after --docs.")
    if not path.is_dir() and any(
        name.startswith(_HIDDEN) for name in (path.name, Path(given).name)
    ):
        raise WrongCall(f"{given} is a hidden file, which is never read; name a visible copy.")
    return path


def lies_in(path: Path, folder: Path) -> bool:
    """Inside the folder, and hidden at no level below it."""
    return path.is_relative_to(folder) and not any(
        part.startswith(".") for part in path.relative_to(folder).parts
    )


def walk(roots: Sequence[Path]) -> Listing:
    listing = Listing()
    names = _root_names(roots)
    folders = [(str(root), name and f"{name}/") for root, name in names.items() if root.is_dir()]
    for root, name in names.items():
        if root.is_file():
            _add(listing, str(root), name)
        elif not root.is_dir():
            listing.skipped.append((name, "it is not an ordinary file"))
    while folders:
        folder, prefix = folders.pop()
        for entry in _visible_entries(listing, folder, prefix):
            name = prefix + entry.name
            if entry.is_symlink() or _windows_status(entry, "st_reparse_tag") == _JUNCTION:
                # No link is followed: a target inside the folder is read under its own name.
                if not any(map(Path(os.path.realpath(entry)).is_relative_to, roots)):
                    listing.skipped.append((name, "it is a link that leaves the folder"))
            elif entry.is_dir() and _is_a_tools(entry) and not _leads_to(entry, roots):
                listing.skipped.append((f"{name}/", "it is a folder that a tool keeps"))
            elif entry.is_dir():
                folders.append((entry.path, f"{name}/"))
            elif not entry.is_file():
                listing.skipped.append((name, "it is not an ordinary file"))
            elif name.lower().endswith((*SUFFIXES, *RECORD_SUFFIXES)):
                _add(listing, entry.path, name)
            else:
                listing.other_formats.append(name)
    return listing


def _root_names(roots: Sequence[Path]) -> dict[Path, str]:
    """A lone folder needs no name. Several paths get as much of their ends as tells them apart."""
    named = set(roots)
    outer = [r for r in roots if not any(lies_in(r, above) for above in named & {*r.parents})]
    if len(outer) == 1 and outer[0].is_dir():
        return {outer[0]: ""}
    depth = 1
    while len({root.parts[-depth:] for root in outer}) < len(set(outer)):
        depth += 1
    return {root: "/".join(root.parts[-depth:]).lstrip("/") for root in outer}


def _is_a_tools(folder: os.DirEntry[str]) -> bool:
    return folder.name in _TOOL_FOLDERS or bool(file_version(Path(folder, "pyvenv.cfg")))


def _leads_to(folder: os.DirEntry[str], roots: Sequence[Path]) -> bool:
    return any(root.is_relative_to(folder) for root in roots)


def _visible_entries(listing: Listing, folder: str, prefix: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return [
                entry
                for entry in entries
                if not entry.name.startswith(_HIDDEN)
                and not _windows_status(entry, "st_file_attributes") & stat.FILE_ATTRIBUTE_HIDDEN
            ]
    except OSError as error:
        listing.skipped.append((prefix or folder, f"it cannot be opened ({error.strerror})"))
        return []


def _windows_status(entry: os.DirEntry[str], name: str) -> int:
    return getattr(entry.stat(follow_symlinks=False), name, 0) if os.name == "nt" else 0


def _add(listing: Listing, path: str, name: str) -> None:
    if path.encode(errors="replace").decode() != path:
        listing.skipped.append((name, "its name is not valid UTF-8"))
    else:
        listing.files.setdefault(path, File(path, printable(name), file_version(path)))
