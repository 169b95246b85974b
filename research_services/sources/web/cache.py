"""Web results, kept for a day. One file a search, so that many processes need no lock."""

import hashlib
import json
import time
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from research_core.errors import ResearchError
from research_core.pages import Page
from research_services.atomic import replacing

FORMAT_VERSION = 1
LIFETIME_SECONDS = 24 * 3600
PRUNE_EVERY_SECONDS = 3600


class PageCache:
    """Its methods block. A damaged entry or a full disk costs a search, never the run."""

    def __init__(self, home: Path) -> None:
        self._folder = home / "web-cache"
        self._next_prune = 0.0

    def get(self, key: str) -> list[Page]:
        with suppress(OSError, ValueError, LookupError, TypeError):
            path = self._path(key)
            entry = json.loads(path.read_bytes())
            if entry["format_version"] == FORMAT_VERSION and not _expired(path):
                return [Page(**page) for page in entry["pages"]]
        return []

    def put(self, key: str, pages: list[Page]) -> None:
        entry = {"format_version": FORMAT_VERSION, "pages": [asdict(page) for page in pages]}
        with suppress(OSError, ResearchError):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with replacing(self._path(key)) as file:
                file.write(json.dumps(entry).encode())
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
