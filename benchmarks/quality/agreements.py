"""Questions about a whole folder of contracts, made from `fields.jsonl`, and their scores."""

import re
from pathlib import Path

from benchmarks.quality.folding import dates_in, tokens

FIELDS_QUESTION = (
    "For every agreement, give its effective date, its jurisdiction (the state or country whose "
    "law governs it), the names of its parties, and its term (how long it lasts, as a number and "
    "a unit). Answer with one table that has a row for each file and the columns File, Effective "
    "date, Jurisdiction, Parties and Term. Put semicolons between parties."
)
CONDITIONS = {
    ("list", "are governed by New York law"): lambda row: "New York" in row["jurisdiction"],
    ("list", "have an effective date before 2008"): lambda row: _dated(row, "0", "2008"),
    ("list", "have Nike as a party"): lambda row: "Nike Inc." in row["party"],
    ("count", "are governed by Delaware law"): lambda row: "Delaware" in row["jurisdiction"],
    ("count", "have an effective date in 2012 or later"): lambda row: _dated(row, "2012", "9"),
}
_WORDING = {
    "list": "Which of the agreements {}? Name the file of each.",
    "count": "How many of the agreements {}?",
}
_COLUMNS = {
    "effective_date": "date",
    "jurisdiction": "jurisdiction|law",
    "party": "part(y|ies)",
    "term": r"\bterm\b",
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
    files = [row["file"] for row in rows]
    made = [{"id": "fields", "kind": "fields", "question": FIELDS_QUESTION, "answers": rows}]
    for number, ((kind, condition), holds) in enumerate(CONDITIONS.items(), 1):
        if matching := [row["file"] for row in rows if holds(row)]:
            asked = _WORDING[kind].format(condition)
            made.append(
                {"id": f"{kind}-{number}", "kind": kind, "question": asked, "answers": matching}
            )
    return [question | {"files": files} for question in made]


def score(question, attempt):
    """Right is an F1 of 90 for fields, and 95% recall and precision for a list or a count."""
    gold, files = question["answers"], question["files"]
    if question["kind"] == "fields":
        ours = {fact for table in attempt["tables"] for fact in _facts_in(table, files)}
        theirs = {
            (row["file"], field, value)
            for row in gold
            for field in _COLUMNS
            for value in _values(field, "; ".join(row[field]))
        }
        by_field = {
            f"f1_{field}": _f1(*({f for f in facts if f[1] == field} for facts in (ours, theirs)))
            for field in _COLUMNS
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


def _dated(row, since, before):
    return any(since <= day < before for day in row["effective_date"])


def _f1(ours, theirs):
    return 2 * len(ours & theirs) / (len(ours) + len(theirs)) if ours or theirs else 1.0


def _named(text, files):
    return {file for file in files if re.search(rf"\b{re.escape(Path(file).stem)}\b", text)}


def _listed(attempt, files):
    """The files in the short answer, or else in the shortest table, or else in the rest."""
    tables = sorted((table["rows"] for table in attempt["tables"]), key=len)
    places = [attempt["answer"], *map(str, tables), attempt["said"]]
    return next(filter(None, (_named(place, files) for place in places)), set())


def _facts_in(table, files):
    for row in table["rows"]:
        for file in _named(str(row), files):
            for column, cell in zip(table["columns"], row, strict=False):
                text = "; ".join(cell) if isinstance(cell, list) else str(cell or "")
                fields = [f for f, named in _COLUMNS.items() if re.search(named, column.lower())]
                yield from ((file, f, value) for f in fields[:1] for value in _values(f, text))


def _values(field, cell):
    """A value that cannot be folded stays as it is, and so counts against precision."""
    if _NOTHING.fullmatch(cell):
        return []
    if field == "effective_date":
        return dates_in(cell)[:1] or [cell]
    if field == "term":
        return [_duration(cell)]
    ignored = (_LEGAL_FORMS if field == "party" else _AROUND_A_PLACE).split()
    names = re.sub(r"\(.*?\)|, an? [^;]*", "", cell).replace("-", " ").split(";")
    return [" ".join(w for w in tokens(name) if w not in ignored) for name in names if name.strip()]


def _duration(text):
    number, unit = _first_number(text), re.search(r"year|month|day", text.lower())
    if not (number and unit):
        return text
    return f"{number * 12} month" if unit[0] == "year" else f"{number} {unit[0]}"


def _first_number(text):
    words = tokens(text.replace("-", " "))
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if word.isdecimal():
            return int(word)
        if word in _NUMBERS:
            return _NUMBERS[word] + (_NUMBERS.get(following, 0) if word in _TENS.split() else 0)
    return 0
