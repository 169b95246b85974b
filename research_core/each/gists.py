"""A table's findings as a writer sees them: what was read from each, in place of its lines."""

from collections.abc import Iterator
from itertools import chain, zip_longest

from research_core.document.records import Document
from research_core.document.tables import FieldTable
from research_core.each.tables import NOTE, name_of

NOTES_IN_ALL = 100  # about what a writer's prompt holds


def gists(document: Document) -> dict[str, tuple[str, str]]:
    """By finding: what it was read to say, and the file or the theme that it stands under."""
    return {
        cited: (text, f"# {heading}")
        for table in document.get("field_tables", {}).values()
        for cited, text, heading in _gists(table)
    }


def worth_writing_from(table: FieldTable) -> list[str]:
    """Its findings. Of many notes, a few on each theme, from as many files as can be."""
    return list(dict.fromkeys(cited for cited, _, _ in _gists(table)))


def _gists(table: FieldTable) -> Iterator[tuple[str, str, str]]:
    if table.get("themes"):
        yield from _by_theme(table)
        return
    for file in table["files"]:
        for row in file["rows"]:
            cells = {name_of(field): cell for field, cell in row.items() if cell["findings"]}
            heading = file["path"]
            if table["kind"] == "changes":
                heading = row["section"]["text"] if "section" in row else ""
                cells = {"change": cells["change"]} if "change" in cells else cells
            for name, cell in cells.items():
                text = cell["text"] if table["kind"] == "notes" else f"{name}: {cell['text']}"
                yield from ((cited, text, heading) for cited in cell["findings"])


def _by_theme(table: FieldTable) -> Iterator[tuple[str, str, str]]:
    """The most widespread first, and each note once."""
    notes = {
        cited: (file["path"], row[NOTE]["text"])
        for file in table["files"]
        for row in file["rows"]
        for cited in (row[NOTE]["findings"] if NOTE in row else [])
    }
    themes = [(f"Theme: {theme['name']}", theme["findings"]) for theme in table["themes"]]
    themes.sort(key=lambda theme: -len({notes[cited][0] for cited in theme[1]}))
    themed = {cited for _, own in themes for cited in own}
    themes.append(("On no theme", [cited for cited in notes if cited not in themed]))
    shown: set[str] = set()
    for at, (heading, own) in enumerate(themes):
        by_file: dict[str, list[str]] = {}
        for cited in own:
            if cited not in shown:
                by_file.setdefault(notes[cited][0], []).append(cited)
        share = (NOTES_IN_ALL - len(shown)) // (len(themes) - at) or 1
        files = [*by_file.values()][:: max(len(by_file) // share, 1)]
        spread = [*filter(None, chain(*zip_longest(*files)))]
        for cited in [*chain(*by_file.values())] if len(notes) <= NOTES_IN_ALL else spread[:share]:
            shown.add(cited)
            yield cited, f"{notes[cited][1]} ({notes[cited][0]})", heading
