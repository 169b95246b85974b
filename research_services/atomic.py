"""Writing a file whole, or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from research_core.errors import ResearchError, WrongCall


def check_writable(path: str | Path) -> None:
    """Refuse before any research is paid for."""
    try:
        target = real_path(path)
        if not target.parent.is_dir():
            raise WrongCall(f"The folder {target.parent} does not exist; create it first.")
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise WrongCall(f"{path} is not a file that can be replaced; choose another name.")
        draft = _draft_beside(target)
        draft.touch(exist_ok=False)
        draft.unlink()
    except OSError as error:
        raise WrongCall(_cannot_write(path, error)) from None


@contextmanager
def replacing(path: str | Path, *, flush: bool = False) -> Iterator[BinaryIO]:
    """`flush` waits for the disk, so that the file also survives a power cut."""
    target = real_path(path)
    draft = _draft_beside(target)
    try:
        with draft.open("xb") as file:
            if target.is_file():
                shutil.copymode(target, draft)  # a private file stays private
            yield file
            if flush:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise ResearchError(_cannot_write(path, error)) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def real_path(path: str | Path) -> Path:
    # A link is written through, not replaced. Unlike Path's, these two never raise.
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111


def _draft_beside(target: Path) -> Path:
    return target.with_name(f".research-{secrets.token_hex(6)}.tmp")


def _cannot_write(path: str | Path, error: OSError) -> str:
    return f"Cannot write {path} ({error.strerror}); check the disk, or choose another place."
