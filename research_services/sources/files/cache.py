"""What was made of a file, kept by its content: a copy or a moved file is not parsed again."""

import hashlib
import shutil
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from io import BufferedReader, BytesIO
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter

from research_services.atomic import replacing

T = TypeVar("T")

# The code that decides what is stored, and the optional packages that it may use.
_PACKAGES = (
    "research_services.readers",
    "research_services.sources.files",
    "research_services.tables",
    "research_core.pages",
    "research_core.quantities",
    "research_core.tables",
    "research_core.text",
)
_EXTRAS = ("rapidocr",)


@cache
def code_version() -> int:
    """Changes with any reader, so that what an older one stored is never served."""
    specs = (find_spec(package) for package in _PACKAGES)
    folders = [Path(spec.origin).parent for spec in specs if spec and spec.origin]
    code = [path.read_bytes() for folder in folders for path in sorted(folder.rglob("*.py"))]
    installed = bytes(bool(find_spec(extra)) for extra in _EXTRAS)
    return int(hashlib.sha256(b"".join([*code, installed])).hexdigest()[:7], 16) + 1


def content_key(data: bytes | BufferedReader, suffix: str) -> str:
    digest = hashlib.file_digest(BytesIO(data) if isinstance(data, bytes) else data, "sha256")
    return f"{digest.hexdigest()[:32]}-{suffix.lower().lstrip('.')}"


class Cache:
    """Needs no lock: whoever writes an item writes the same, and a damaged one is missing."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, key: str, item: str, kind: TypeAdapter[T]) -> T | None:
        with suppress(OSError, ValueError):
            return kind.validate_json(self._path(key, item).read_bytes())
        return None

    def put(self, key: str, item: str, kind: TypeAdapter[T], value: T) -> None:
        path = self._path(key, item)
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            file.write(kind.dump_json(value, exclude_defaults=True))

    def forget(self, key: str) -> None:
        shutil.rmtree(self._folder / key, ignore_errors=True)

    def _path(self, key: str, item: str) -> Path:
        return self._folder / key / f"{item}-{code_version():x}.json"
