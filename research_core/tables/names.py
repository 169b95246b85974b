"""What a query calls each table: its file's stem, then its sheet or its place in the file."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple

from research_core.catalogue import FileEntry, TableEntry
from research_core.pages import Citation
from research_core.tables.columns import set_apart, sql_name


class Offered(NamedTuple):
    """A table that this run may query."""

    entry: TableEntry
    source: Citation


def stems_of(paths: Sequence[str]) -> dict[str, str]:
    """Files of one name are told apart by their folders, and then by their endings."""
    names = {path: sql_name(PurePosixPath(path).stem) or "table" for path in paths}
    for has_ending in (False, True):
        uses = Counter(names.values())
        for path in [path for path in paths if uses[names[path]] > 1]:
            names[path] = sql_name(path if has_ending else path.rpartition(".")[0])
    return dict(zip(names, set_apart(names.values()), strict=True))


def under(stem: str, tables: Iterable[TableEntry]) -> tuple[TableEntry, ...]:
    """For entries that so far have only their own part of a name."""
    return tuple(t._replace(name=f"{stem}_{t.name}" if t.name else stem) for t in tables)


def with_table_names(files: Sequence[FileEntry]) -> list[FileEntry]:
    stems = stems_of([file.path for file in files if file.tables])
    named = [under(stems.get(file.path, ""), file.tables) for file in files]
    free = iter(set_apart(table.name for tables in named for table in tables))
    return [
        replace(file, tables=tuple(table._replace(name=next(free)) for table in tables))
        for file, tables in zip(files, named, strict=True)
    ]
