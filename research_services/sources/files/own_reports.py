"""Which files are reports that this home wrote, so that an answer never cites an earlier one."""

import hashlib
import os
from pathlib import Path

from research_services.sources.files.walk import file_version


def remember(home: Path, report: Path) -> None:
    (home / "reports").mkdir(parents=True, exist_ok=True)
    (home / "reports" / _mark(os.path.realpath(report))).touch()


def among(home: Path, paths: list[str]) -> list[str]:
    """One that the user has edited since is theirs."""
    marks = {mark.name for mark in home.glob("reports/*")}
    return [path for path in paths if marks and _mark(path) in marks]


def _mark(path: str) -> str:
    return hashlib.sha256(os.fsencode(f"{path} {file_version(path)}")).hexdigest()[:24]
