"""Chooses a report's format by its extension, and writes it whole or not at all."""

import json
from collections.abc import Iterable
from pathlib import Path

from research_core.answer.layout import lay_out
from research_core.answer.markdown import render_markdown
from research_core.document.conclusion import Result
from research_core.errors import WrongCall
from research_services.atomic import check_writable, replacing
from research_services.sources.files import own_reports

MEDIA_TYPES = {
    ".md": "text/markdown; charset=utf-8",
    ".json": "application/json",
    ".docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    ".html": "text/html; charset=utf-8",
}


def check_destination(path: str | Path) -> None:
    """Refuse a file that cannot be written, before any research is paid for."""
    _known(Path(path).suffix)
    check_writable(path)


def keep_sources_safe(path: Path, sources: Iterable[str], home: Path) -> None:
    """Refuse to write over a file that is, or lies in, one of these sources."""
    target = path.expanduser().resolve()
    is_source = any(target.is_relative_to(Path(source).resolve()) for source in sources)
    if is_source and target.exists() and not own_reports.among(home, [str(target)]):
        raise WrongCall(f"{path} is among the files being researched; give --out another name.")


def save_report(result: Result, path: Path, home: Path) -> None:
    """Write it where it replaces no source, and see that it never becomes one."""
    sources = (finding["source"] for finding in result["research_document"]["findings"])
    keep_sources_safe(path, [s["address"] for s in sources if s and s["version"]], home)
    write_report(result, path)
    own_reports.remember(home, path.expanduser())


def write_report(result: Result, path: str | Path) -> None:
    content = report_bytes(result, Path(path).suffix)
    with replacing(path, flush=True) as file:
        file.write(content)


def report_bytes(result: Result, extension: str) -> bytes:
    """`extension` is a key of MEDIA_TYPES, in any letter case, with or without its dot."""
    document = result["research_document"]
    match _known(extension):
        case ".json":
            return (json.dumps(result, indent=2) + "\n").encode()
        case ".md":
            return (render_markdown(result, document, titled=True) + "\n").encode()
        case ".html":
            from research_app.reports.page import render_page

            return render_page(lay_out(result, document)).encode()
        case _:
            from research_app.reports.word import render_docx

            return render_docx(lay_out(result, document))


def _known(extension: str) -> str:
    known = "." + extension.lower().removeprefix(".")
    if known not in MEDIA_TYPES:
        raise WrongCall(
            "End the report's name with .md, .json, .docx or .html; for a PDF, print the .html."
        )
    return known
