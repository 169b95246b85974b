"""A thread as one Markdown file: front matter, a part to read, and the state as a JSON block."""

import hashlib
import json
from pathlib import Path
from typing import Any

import frontmatter
import yaml  # type: ignore[import-untyped]

from research_core.document.version import FORMAT_VERSION
from research_core.errors import WrongCall
from research_services.readers.decoding import decode

FORMAT = "research-graph thread"
MAX_MEGABYTES = 100

_OPENING = "\n## Saved state\n\n```json\n"
_CLOSING = "\n```"


def export_text(thread: str, readable: str, state: str) -> str:
    """`state` is JSON, in which no line can be a code fence."""
    body = f"{readable}\n{_OPENING}{state}{_CLOSING}"
    post = frontmatter.Post(body, format=FORMAT, format_version=FORMAT_VERSION, thread=thread)
    post["checksum"] = _checksum(thread, body)
    return frontmatter.dumps(post, sort_keys=False) + "\n"


def read_export(path: Path) -> tuple[str, Any]:
    """The thread's name and its state, from a file that is whole."""
    if path.stat().st_size > MAX_MEGABYTES * 1e6:
        raise WrongCall(f"{path} is over {MAX_MEGABYTES} MB, too large for an exported thread.")
    try:
        front, body = frontmatter.parse(decode(path.read_bytes(), str(path)))
    except (yaml.YAMLError, ValueError, RecursionError):
        raise damaged(path, "its front matter cannot be read") from None
    if front.get("format") != FORMAT:
        raise WrongCall(f"{path} is not an exported thread; `research export` writes one.")
    version, thread = front.get("format_version"), front.get("thread")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise WrongCall(f"{path} has the newer format {version}; upgrade research-graph.")
    if version not in range(1, FORMAT_VERSION + 1) or not isinstance(thread, str):
        raise damaged(path, "its front matter was changed")
    if front.get("checksum") != _checksum(thread, body):
        raise damaged(path, "its checksum does not match")
    try:
        return thread, json.loads(_tidy(body).rpartition(_OPENING)[2].removesuffix(_CLOSING))
    except (ValueError, RecursionError):
        raise damaged(path, "its saved state cannot be read") from None


def damaged(path: Path, why: str) -> WrongCall:
    return WrongCall(f"{path} is damaged ({why}); export the thread again.")


def _checksum(thread: str, body: str) -> str:
    return "sha256:" + hashlib.sha256(f"{thread}\n{_tidy(body)}".encode()).hexdigest()


def _tidy(body: str) -> str:
    """Editors and mail add and drop spaces at the ends of lines, where they mean nothing."""
    return "\n".join(line.rstrip() for line in body.strip().split("\n"))
