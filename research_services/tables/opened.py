"""A loaded table as one statement sees it, and the way from a statement to its tree and back."""

import json
import pickle
import re
from dataclasses import dataclass
from pathlib import Path

from duckdb import DuckDBPyConnection as Database

from research_core.tables.columns import ROW, TEXT, Column
from research_core.tables.results import Loaded
from research_core.tables.statement import BadQuery, Node, quoted_name, quoted_text, sought
from research_core.tables.totals import TOTAL_LABEL, OddRow


def parse(database: Database, statement: str) -> Node:
    [(text,)] = database.execute("SELECT json_serialize_sql(?)", [statement]).fetchall()
    parsed = json.loads(text)
    if parsed.get("error_type") == "parser":
        raise BadQuery(f"It is not valid SQL: {parsed['error_message']}.")
    if parsed["error"] or len(parsed["statements"]) != 1:
        raise BadQuery("A query is one SELECT, and a PIVOT in it must list its values with IN.")
    tree: Node = parsed["statements"][0]["node"]
    return tree


def written(database: Database, tree: Node) -> str:
    parsed = json.dumps({"error": False, "statements": [{"node": tree}]})
    [(text,)] = database.execute("SELECT json_deserialize_sql(?)", [parsed]).fetchall()
    return str(text)


def without(numbers: list[int]) -> str:
    return f"n NOT IN ({', '.join(map(str, numbers))})" if numbers else "true"


@dataclass(frozen=True)
class View:
    name: str
    version: str
    stored: str  # what the database calls the table that loading wrote
    about: Loaded
    left_out: list[OddRow]

    @classmethod
    def of(cls, database: Database, name: str, file: Path, tree: Node) -> "View":
        """A total's row is left out unless the statement asks for it by its label."""
        alias = quoted_name(f"file {file.stem}")  # two names may stand for the same content
        database.execute(f"ATTACH IF NOT EXISTS {quoted_text(str(file))} AS {alias} (READ_ONLY)")
        [(pickled,)] = database.execute(f"FROM {alias}.about").fetchall()
        about: Loaded = pickle.loads(pickled)
        own = {row.label for row in about.odd if row.reason == "total"}
        labels = [
            re.escape(text).replace("%", ".*" if is_pattern else "%")
            for _, text, is_pattern in sought(tree)
            if text in own or re.search(TOTAL_LABEL, text.strip("%"))
        ]
        asked_for = re.compile("|".join(labels) or "(?!)", re.IGNORECASE).fullmatch
        left_out = [row for row in about.odd if row.reason != "unsure" and not asked_for(row.label)]
        return cls(name, file.stem[:12], f"{alias}.typed", about, left_out)

    @property
    def rows(self) -> int:
        return self.about.rows - sum(row.reason != "wide" for row in self.left_out)

    @property
    def body(self) -> str:
        return f"(FROM {self.stored} WHERE {without([row.number for row in self.left_out])})"

    def text_of(self, column: Column) -> str:
        return f"c{self.about.columns.index(column)}"

    def show(self, database: Database, names: set[str]) -> None:
        """Row numbers, cells as text and headers are columns only when named, so * is the table."""
        shown: dict[str, str] = {}
        others = {ROW: "n"}
        for at, column in enumerate(self.about.columns):
            shown[column.name] = f"c{at}" if column.type == "text" else f"v{at}"
            others |= {column.name + TEXT: f"c{at}", column.header.lower(): shown[column.name]}
        shown |= {
            name: others[name] for name in sorted(names & others.keys() - shown.keys()) if name
        }
        items = ", ".join(f"{stored} AS {quoted_name(name)}" for name, stored in shown.items())
        view = quoted_name(self.name)
        database.execute(f"CREATE OR REPLACE TEMP VIEW {view} AS SELECT {items} FROM {self.body}")
