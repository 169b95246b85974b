"""Questions about a whole folder of contracts, made from its labels, and their scores."""

import re
from pathlib import Path
from typing import Literal, NamedTuple

from benchmarks.quality.folding import dates_in, tokens


class Field(NamedTuple):
    column: str
    asked: str
    kind: Literal["date", "place", "names", "duration"]
    heading: str  # a pattern for what a system may call the column


FIELDS = {
    "effective_date": Field("Effective date", "its effective date", "date", "date"),
    "jurisdiction": Field(
        "Jurisdiction",
        "its jurisdiction (the state or country whose law governs it)",
        "place",
        "jurisdiction|law",
    ),
    "party": Field("Parties", "the names of its parties", "names", "part(y|ies)"),
    "term": Field(
        "Term", "its term (how long it lasts, as a number and a unit)", "duration", r"\bterm\b"
    ),
    "return_within": Field(
        "Return period",
        "within how many days confidential material must be returned or destroyed",
        "duration",
        "return",
    ),
    "no_compete": Field(
        "Non-compete period",
        "how long a party may not compete with the other (a number and a unit)",
        "duration",
        "compete",
    ),
    "organised_in": Field(
        "Organised in", "the states or countries where its parties are organised", "place", "organi"
    ),
    "law_firms": Field("Firms", "the law firms that it names", "names", "firm"),
}
# Each is asked where the labels have its field, and holds for a file if it does for a value.
CONDITIONS = [
    ("list", "are governed by New York law", "jurisdiction", lambda v: v == "New York"),
    ("list", "have an effective date before 2008", "effective_date", lambda v: v < "2008"),
    ("list", "have Nike as a party", "party", lambda v: v == "Nike Inc."),
    ("count", "are governed by Delaware law", "jurisdiction", lambda v: v == "Delaware"),
    ("count", "have an effective date in 2012 or later", "effective_date", lambda v: v > "2012"),
    ("list", "name a law firm", "law_firms", bool),
    ("list", "set a number of days for returning or destroying material", "return_within", bool),
    ("list", "bar competing for two years or longer", "no_compete", lambda v: _months(v) >= 24),
    ("count", "have a party organised in Delaware", "organised_in", lambda v: v == "Delaware"),
]
_WORDING = {
    "list": "Which of the agreements {}? Name the file of each.",
    "count": "How many of the agreements {}?",
}
_NOTHING = re.compile(r"(?i)\W*(not (stated|read|specified|given)\b.*|none|n/a|unknown)?\W*")
_LEGAL_FORMS = "inc incorporated corp corporation co company llc lp llp ltd limited plc and"
_AROUND_A_PLACE = "law laws of state commonwealth internal"
_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
_TEENS = "fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {word: value for value, word in enumerate(f"{_UNITS} {_TEENS}".split())}
_NUMBERS |= {word: 10 * tens for tens, word in enumerate(_TENS.split(), 2)}


def questions(rows):
    files, fields = [row["file"] for row in rows], _labelled(rows)
    made = [{"id": "fields", "kind": "fields", "question": _for_every(fields), "answers": rows}]
    for number, (kind, condition, field, holds) in enumerate(CONDITIONS, 1):
        if matching := [row["file"] for row in rows if any(map(holds, row.get(field, [])))]:
            asked = _WORDING[kind].format(condition)
            made.append(
                {"id": f"{kind}-{number}", "kind": kind, "question": asked, "answers": matching}
            )
    return [question | {"files": files} for question in made]


def _labelled(rows):
    return {name: field for name, field in FIELDS.items() if name in rows[0]}


def _for_every(fields):
    *asked, last = (field.asked for field in fields.values())
    *columns, last_column = (field.column for field in fields.values())
    names = next(field.column.lower() for field in fields.values() if field.kind == "names")
    return (
        f"For every agreement, give {', '.join(asked)}, and {last}. Answer with one table that "
        f"has a row for each file and the columns File, {', '.join(columns)} and {last_column}. "
        f"Put semicolons between {names}."
    )


def score(question, attempt):
    """Right is an F1 of 90 for fields, and 95% recall and precision for a list or a count."""
    gold, files = question["answers"], question["files"]
    if question["kind"] == "fields":
        fields = _labelled(gold)
        ours = {fact for table in attempt["tables"] for fact in _facts_in(table, files, fields)}
        theirs = {
            (row["file"], field, value)
            for row in gold
            for field in fields
            for value in _values(field, "; ".join(row[field]))
        }
        by_field = {
            f"f1_{field}": _f1(*({f for f in facts if f[1] == field} for facts in (ours, theirs)))
            for field in fields
        }
        return {"right": _f1(ours, theirs) >= 0.9, "f1": _f1(ours, theirs), **by_field}
    if question["kind"] == "list":
        listed = _listed(attempt, files)
        given, shared = len(listed), len(listed & set(gold))
    else:
        given = _first_number(attempt["answer"])
        shared = min(given, len(gold))
    recall, precision = shared / len(gold), shared / max(given, 1)
    return {"right": min(recall, precision) >= 0.95, "recall": recall, "precision": precision}


def _f1(ours, theirs):
    return 2 * len(ours & theirs) / (len(ours) + len(theirs)) if ours or theirs else 1.0


def _named(text, files):
    return {file for file in files if re.search(rf"\b{re.escape(Path(file).stem)}\b", text)}


def _listed(attempt, files):
    """The files in the short answer, or else in the shortest table, or else in the rest."""
    tables = sorted((table["rows"] for table in attempt["tables"]), key=len)
    places = [attempt["answer"], *map(str, tables), attempt["said"]]
    return next(filter(None, (_named(place, files) for place in places)), set())


def _facts_in(table, files, fields):
    for row in table["rows"]:
        for file in _named(str(row), files):
            for column, cell in zip(table["columns"], row, strict=False):
                text = "; ".join(cell) if isinstance(cell, list) else str(cell or "")
                named = [f for f in fields if re.search(fields[f].heading, column.lower())]
                yield from ((file, f, value) for f in named[:1] for value in _values(f, text))


def _values(field, cell):
    """A value that cannot be folded stays as it is, and so counts against precision."""
    if _NOTHING.fullmatch(cell):
        return []
    if (kind := FIELDS[field].kind) == "date":
        return dates_in(cell)[:1] or [cell]
    if kind == "duration":
        return [_duration(cell)]
    ignored = (_LEGAL_FORMS if kind == "names" else _AROUND_A_PLACE).split()
    names = re.sub(r"\(.*?\)|, an? [^;]*", "", cell).replace("-", " ").split(";")
    return [" ".join(w for w in tokens(name) if w not in ignored) for name in names if name.strip()]


def _duration(text):
    number, unit = _first_number(text), re.search(r"year|month|day", text.lower())
    if not (number and unit):
        return text
    return f"{number * 12} month" if unit[0] == "year" else f"{number} {unit[0]}"


def _months(text):
    number, _, unit = _duration(text).partition(" ")
    return int(number) if unit == "month" else 0


def _first_number(text):
    words = tokens(text.replace("-", " "))
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if word.isdecimal():
            return int(word)
        if word in _NUMBERS:
            return _NUMBERS[word] + (_NUMBERS.get(following, 0) if word in _TENS.split() else 0)
    return 0
