"""Whether the files are still those that an answer came from."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from research_services.sources.files import own_reports
from research_services.sources.files.walk import resolve, walk


def files_version(paths: Sequence[str], home: Path | None = None) -> str:
    """Changes when any file under these paths is changed, added or removed; empty for no paths.

    A report that `home` wrote among them makes no difference.
    """
    files = walk([resolve(path) for path in paths]).files
    reports = own_reports.among(home, list(files)) if home else []
    versions = sorted((path, files[path].version) for path in files.keys() - reports)
    return hashlib.sha256(repr(versions).encode()).hexdigest()[:24] if paths else ""
