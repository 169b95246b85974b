"""Finds the rows of a loaded table that hold some words. This runs in a capped process."""

import math
import pickle
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection as Database

from research_core.pages import Table
from research_core.tables.statement import quoted_text
from research_core.text.ranking import rarity
from research_core.text.terms import UNDECOMPOSED, Sought
from research_services.tables.process import DATABASE_SETTINGS

MOST_ROWS = 400  # more than a read can show, so that a reader is told when more match
MOST_CHARACTERS = 200_000
MOST_WORDS = 30  # each takes two bits of a number
_AS_A_WHOLE_WORD = 0.3
_EDGE = r"[^\pL\pN]"


def best_rows(searches: Sequence[tuple[Path, Sequence[Sought]]]) -> list[Table]:
    """For each table its rows with most of the rare words, best first, and no header."""
    found = []
    for file, words in searches:
        with duckdb.connect(file, read_only=True, config=DATABASE_SETTINGS) as database:
            found.append(_best_rows(database, words[:MOST_WORDS]))
    return found


def _best_rows(database: Database, words: Sequence[Sought]) -> Table:
    [(pickled,)] = database.execute("FROM about").fetchall()
    cells = ", ".join(f"c{at}" for at in range(len(pickle.loads(pickled).columns)))
    numbers = list(islice(_ranked(database, cells, words), MOST_ROWS))
    database.execute(
        f"SELECT n, {cells} FROM typed WHERE n IN (SELECT unnest($numbers::BIGINT[])) "
        "ORDER BY list_position($numbers::BIGINT[], n)",
        {"numbers": numbers},
    )
    rows, room = {}, MOST_CHARACTERS
    while room > 0 and (row := database.fetchone()):
        rows[row[0]] = tuple(cell or "" for cell in row[1:])
        room -= sum(map(len, rows[row[0]]))
    return Table(tuple(rows.values()), numbers=tuple(rows))


def _ranked(database: Database, cells: str, words: Sequence[Sought]) -> Iterator[int]:
    """One pass groups the rows by which words they hold. A word is as rare as the groups say."""
    tests = [test for word in words for test in _tests(word)]
    bits = " + ".join(f"({test})::BIGINT * {1 << at}" for at, test in enumerate(tests)) or "0"
    groups = database.execute(
        f"SELECT {bits}, count(*), min(n, {MOST_ROWS}) FROM (SELECT n, {_folded('raw')} AS text "
        f"FROM (SELECT n, concat_ws(' ', '', {cells}, '') AS raw FROM typed)) GROUP BY 1"
    ).fetchall()
    rows = sum(count for _, count, _ in groups)
    weights = [
        rarity(sum(count for held, count, _ in groups if held >> at & 1), rows)
        * (_AS_A_WHOLE_WORD if at % 2 else 1)
        for at in range(len(tests))
    ]

    def score(held: int) -> float:
        return math.fsum(weight for at, weight in enumerate(weights) if held >> at & 1)

    for held, _, numbers in sorted(groups, key=lambda group: (-score(group[0]), group[2])):
        yield from numbers if held else ()


def _tests(word: Sought) -> tuple[str, str]:
    """Whether a row has the word in some form, and as it is."""
    if not word.is_spaced:
        return _holds(word.text), "false"
    as_it_is = _holds(word.text, _EDGE, _EDGE)
    return _holds(word.start, _EDGE) if word.text.isalpha() else as_it_is, as_it_is


def _holds(text: str, before: str = "", after: str = "") -> str:
    """`contains` is many times faster than a pattern, so it goes first."""
    plain = f"strip_accents({quoted_text(text)})"
    matches = f"regexp_matches(text, '{before}' || regexp_escape({plain}) || '{after}')"
    return f"CASE WHEN contains(text, {plain}) THEN {matches} ELSE false END"


def _folded(text: str) -> str:
    """As `terms.words` does it: "1,200" is "1200". Most rows are ASCII, which is quick to tell."""
    plain = f"strip_accents(lower({text}))"
    for letter, spelt in (UNDECOMPOSED | {"ß": "ss", "ς": "σ"}).items():
        plain = f"replace({plain}, '{letter}', '{spelt}')"
    folded = f"CASE WHEN strlen({text}) = length({text}) THEN lower({text}) ELSE {plain} END"
    return f"replace(replace({folded}, ',', ''), '&', '')"
