"""`research files`: what the planner is told about the user's files."""

import json
from collections.abc import Iterable
from os.path import realpath
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

import click

from research_app.commands import options
from research_core.errors import ResearchError, WrongCall
from research_core.text.plain import counted, plain_text
from research_services.environment import Environment

if TYPE_CHECKING:
    from research_core.catalogue import Catalogue, FileEntry, TableEntry
    from research_services.sources.files.source import FileSource

ListedFile = dict[str, Any]
# A PDF's tables are found by laying it out. Beyond these pages that waits until FILE names it.
SHORT_FILE, MOST_PAGES = 60, 300


@click.command()
@click.argument("file", required=False)
@options.docs
@options.as_json_list
def files(file: str | None, docs: list[str], as_json: bool) -> int:
    """List the files under --docs, or show the outline and the tables of FILE."""
    import asyncio

    from research_services.sources.files.source import FileSource

    environment = Environment.load()
    if not (paths := docs or environment.setting("docs")):
        raise WrongCall("Name the files or folders to list with --docs.")
    listed = asyncio.run(_list(FileSource(paths, environment), file))
    if as_json:
        click.echo(json.dumps(listed))
    else:
        click.echo("\n".join(line for each in listed for line in _lines(each)))
    return 0


async def _list(source: "FileSource", name: str | None) -> list[ListedFile]:
    try:
        catalogue = await source.catalogue()
        listed = {each["path"]: _unread(each["path"], each["reason"]) for each in catalogue.skipped}
        listed |= {file.path: _read(file) for file in catalogue.files}
        if name is None:
            short = [f for f in catalogue.files if 0 < (f.pages or 0) <= SHORT_FILE]
            for file in short if sum(f.pages or 0 for f in short) <= MOST_PAGES else []:
                listed[file.path] |= await _tables(source, file.path)
            return [listed[path] for path in sorted(listed)]
        path = name if name in listed else _only_path(name, catalogue)
        if not listed[path]["handle"]:
            return [listed[path]]
        listed[path] |= await _tables(source, path)
        return [listed[path] | {"outline": await _outline(source, path)}]
    finally:
        await source.aclose()


async def _outline(source: "FileSource", path: str) -> list[ListedFile]:
    """A page's own headings are known only once it is laid out."""
    pages = await source.read(path)
    return [
        entry._asdict() | {"heading": " > ".join(page.sections[0].headings) or entry.heading}
        for entry, page in zip(await source.outline(path), pages, strict=False)
    ]


def _only_path(name: str, catalogue: "Catalogue") -> str:

    paths = catalogue.resolve(name) or catalogue.resolve(realpath(name))
    if not paths:
        raise WrongCall(f"No file under --docs is called {name}; `research files` lists them.")
    if len(paths) > 1:
        raise WrongCall(f"{name} could be {paths[0]} or {paths[1]}; give one file's path.")
    return paths[0]


async def _tables(source: "FileSource", path: str) -> ListedFile:
    try:
        return {"tables": _listed_tables(await source.tables(path))}
    except ResearchError as error:
        return {"problem": str(error)}


def _listed_tables(tables: Iterable["TableEntry"]) -> list[ListedFile]:
    return [
        {
            "name": table.name,
            "rows": table.rows,
            "columns": [{"name": column.name, "type": column.type} for column in table.columns],
        }
        for table in tables
    ]


def _read(file: "FileEntry") -> ListedFile:
    fields = ("path", "kind", "pages", "problem", "handle", "language", "date", "title")
    return {name: getattr(file, name) for name in fields} | {"tables": _listed_tables(file.tables)}


def _unread(path: str, reason: str) -> ListedFile:

    kind = "folder" if path.endswith("/") else PurePath(path).suffix.lower().lstrip(".")
    unknown = {"pages": None, "handle": "", "language": "", "date": None, "title": ""}
    return {"path": path, "kind": kind, "problem": reason, "tables": []} | unknown


def _lines(file: ListedFile) -> list[str]:
    pages = file["pages"] and counted(file["pages"], "page")
    problem = (
        file["problem"] and f"{'partly read' if file['handle'] else 'skipped'}: {file['problem']}"
    )
    facts = [file["path"], pages, file["language"], file["date"], file["title"], problem]
    lines = [(file["handle"] or "-", " · ".join(filter(None, facts)))]
    for part in file.get("outline", []):
        locator = "" if part["heading"].endswith(part["locator"]) else f"{part['locator']}: "
        lines.append(("", locator + part["heading"]))
    for table in file["tables"]:
        columns = ", ".join(f"{each['name']} ({each['type']})" for each in table["columns"])
        lines.append(("", f"table {table['name']}, {table['rows']:,} rows: {columns}"))
    return [f"{handle:5} {plain_text(text)}" for handle, text in dict.fromkeys(lines)]
