"""Chooses a report's format by its extension, and writes it whole or not at all."""

import json
from pathlib import Path

from research_app.destination import Destination
from research_app.reports.sheets import render_csv, render_xlsx
from research_core.answer.layout import lay_out
from research_core.answer.markdown import render_markdown
from research_core.document.conclusion import Result
from research_core.errors import WrongCall

MEDIA_TYPES = {
    ".md": "text/markdown; charset=utf-8",
    ".json": "application/json",
    ".docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    ".html": "text/html; charset=utf-8",
    ".csv": "text/csv; charset=utf-8",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


def check_destination(path: str | Path, *, force: bool = False) -> None:
    """Refuse a file that cannot be written, before any research is paid for."""
    _known(Path(path).suffix)
    Destination(Path(path), force).check()


def write_report(result: Result, path: str | Path, *, force: bool = False) -> None:
    """Without `force` it replaces only what the product wrote and nobody has edited."""
    content = report_bytes(result, Path(path).suffix)
    with Destination(Path(path), force).opened() as file:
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
        case ".csv":
            return render_csv(lay_out(result, document))
        case ".xlsx":
            return render_xlsx(lay_out(result, document))
        case _:
            from research_app.reports.word import render_docx

            return render_docx(lay_out(result, document))


def _known(extension: str) -> str:
    known = "." + extension.lower().removeprefix(".")
    if known not in MEDIA_TYPES:
        raise WrongCall(
            f"End the report's name with one of {', '.join(MEDIA_TYPES)}; "
            "for a PDF, print the .html."
        )
    return known
