"""Which files this product wrote, so that an answer never cites an earlier one."""

import hashlib
import os
import re
from pathlib import Path

from research_core.answer.parts import SIGNATURE
from research_services.sources.files.walk import file_version

_SIGNED = re.compile(rf"{re.escape(SIGNATURE)} *(?:\||$)", re.MULTILINE)  # ends a line or a cell
# The field names of a result, and the columns of a batch's table.
_DATA = re.compile(rb'\s*\{.*?"research_document":|[^\n]*short_answer.answer.sources.', re.DOTALL)
# An answer that was redirected to a file is not signed, but ends with a reference and its quotes.
_REFERENCE = re.compile(rb"\n\[\d+\] [^\n]* \xc2\xb7 [`<][^\n]*(?:\n>[^\n]*)*\s*\Z")
# A thread as `export`, `show` and `log` print it, with the findings that the user has rejected.
_THREAD = re.compile(
    rb"\nformat: research-graph thread\s|\n## Findings\s+- \*\*F\d+\*\* \([a-z]"
    rb"|\n +\d+  add_finding_node: "
)
_ENDING = 20_000  # bytes


def is_report(data: bytes, text: str) -> bool:
    """By its content, so under any name and from any home."""
    by_bytes = _DATA.match(data) or _THREAD.search(data) or _REFERENCE.search(data[-_ENDING:])
    return bool(by_bytes or _SIGNED.search(text))


def remember(home: Path, report: Path) -> None:
    (home / "reports").mkdir(parents=True, exist_ok=True)
    (home / "reports" / _mark(os.path.realpath(report))).touch()


def among(home: Path, paths: list[str]) -> list[str]:
    """Those that this home wrote there. One that the user has edited since is theirs."""
    marks = {mark.name for mark in home.glob("reports/*")}
    return [path for path in paths if marks and _mark(path) in marks]


def _mark(path: str) -> str:
    return hashlib.sha256(os.fsencode(f"{path} {file_version(path)}")).hexdigest()[:24]
