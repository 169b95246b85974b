"""Web results, kept for a day. One file a search, so that many processes need no lock."""

import hashlib
import time
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from research_core.document.places import MCP
from research_core.errors import ResearchError
from research_core.pages import Page
from research_services.atomic import replacing

FORMAT_VERSION = 2
LIFETIME_SECONDS = 24 * 3600
PRUNE_EVERY_SECONDS = 3600


class _Entry(BaseModel):
    format_version: int
    pages: list[Page]


class PageCache:
    """Its methods block. A damaged entry or a full disk costs a search, never the run."""

    def __init__(self, home: Path) -> None:
        self._folder = home / "web-cache"
        self._next_prune = 0.0

    def get(self, key: str) -> list[Page]:
        with suppress(OSError, ValueError):
            path = self._path(key)
            entry = _Entry.model_validate_json(path.read_bytes())
            if entry.format_version == FORMAT_VERSION and not _expired(path):
                return entry.pages
        return []

    def put(self, key: str, pages: list[Page]) -> None:
        if any(page.origin.startswith(MCP) for page in pages):
            return  # the user's own documents change, and asking again costs nothing
        entry = _Entry(format_version=FORMAT_VERSION, pages=pages)
        with suppress(OSError, ValueError, ResearchError):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with replacing(self._path(key)) as file:
                file.write(entry.model_dump_json(exclude_defaults=True).encode())
            self._prune()

    def _path(self, key: str) -> Path:
        return self._folder / f"{hashlib.sha256(key.encode()).hexdigest()}.json"

    def _prune(self) -> None:
        if time.time() < self._next_prune:
            return
        self._next_prune = time.time() + PRUNE_EVERY_SECONDS
        for path in self._folder.iterdir():
            with suppress(OSError):  # another process got there first
                if _expired(path):
                    path.unlink()


def _expired(path: Path) -> bool:
    return time.time() - path.stat().st_mtime > LIFETIME_SECONDS
