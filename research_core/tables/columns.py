"""Decides each column's name and type from the shapes of its cells."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from research_core.quantities.number_words import CURRENCIES
from research_core.quantities.numerals import Notation
from research_core.tables.cells import (
    LATE_SECOND_FIELD,
    MISSING,
    DateForm,
    NumberForm,
    date_form,
    has_alternatives,
    notations_of,
    number_form,
    shape_of,
)
from research_core.text.plain import abridged

ROW = "_row"  # the column that holds each row's number
TEXT = "_text"  # after a typed column's name: its cells as they were written
MOST_SHAPES = 2000
MOST_CATEGORIES = 2000
LONGEST_NAME = 60
_LONGEST_INTEGER = 18  # digits; a longer one is an id
_VAGUE = re.compile(r"(?:1[5-9]|2[01])\d\d(?:-(?:0\d|1[0-2]))?")  # a year, or its month

ColumnType = Literal["text", "integer", "number", "date", "timestamp"]


class Shape(NamedTuple):
    """The cells of a column that differ only in their digits."""

    cells: int
    # The least and the greatest, and one whose second field cannot be a month, if there is one.
    examples: Sequence[str]

    @property
    def text(self) -> str:
        return shape_of(self.examples[0])


@dataclass(frozen=True)
class Column:
    name: str
    header: str
    type: ColumnType = "text"
    unit: str = ""
    notation: Notation = "point"
    numbers: dict[str, NumberForm] = field(default_factory=dict)  # by shape
    dates: Sequence[str] = ()  # formats
    doubt: str = ""  # what could be read in two ways, or does not add up
    order_unknown: bool = False
    has_untyped_figures: bool = False  # kg beside g, or many like "about 5", so it stays text
    remarked: str = ""  # a cell whose number is taken without the words in its brackets

    @property
    def currencies(self) -> set[str]:
        return {form.unit for form in self.numbers.values()}.intersection(CURRENCIES.values())


def sql_name(text: str) -> str:
    """Lower case with underscores. Letters of any script stay, with their accents."""
    text = unicodedata.normalize("NFC", text).lower()
    kept = (c if unicodedata.category(c)[0] in "LMN" else " " for c in text)
    return "_".join("".join(kept).split())


def set_apart(names: Iterable[str]) -> list[str]:
    """Number the names that repeat."""
    taken: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for name in names:
        free = name
        while free in taken:
            repeats[name] += 1
            free = f"{name}_{repeats[name] + 1}"
        taken[free] = None
    return list(taken)


def columns_of(
    headers: Sequence[str], shapes: Sequence[Sequence[Shape]], notation: Notation = "unknown"
) -> list[Column]:
    """What one column leaves open, the table's other columns may settle."""
    worded = (header.replace("%", " pct ").replace("#", " no ") for header in headers)
    names = set_apart(
        sql_name(header)[:LONGEST_NAME] or f"column_{at}" for at, header in enumerate(worded, 1)
    )
    valued = [[s for s in column if s.examples[0].lower() not in MISSING] for column in shapes]
    numeric = [column for column in valued if _mostly(column, _numbers(column, "unknown"))]
    if notation == "unknown":
        notation = _notation(shape for column in numeric for shape in column)
    orders = _orders(shape for column in valued for shape in column)
    return [
        _as_dates(Column(name, header), column, orders)
        or _as_numbers(Column(name, header), column, notation)
        or Column(name, header)
        for name, header, column in zip(names, headers, valued, strict=True)
    ]


def lookalikes(values: Collection[str]) -> str:
    """A doubt about a column of categories, if a filter or a group would miss one's twin."""
    spellings: dict[str, str] = {}
    for value in sorted(values) if len(values) <= MOST_CATEGORIES else []:
        plain = unicodedata.normalize("NFKC", value).casefold().rstrip(".")
        if (other := spellings.setdefault(plain, value)) != value and len(plain) > 1:
            twins = f"{abridged(other)} and {abridged(value)}"
            return f"has values that differ only in spelling, as {twins}"
    return ""


def _mostly(shapes: Sequence[Shape], read: Iterable[str]) -> bool:
    """A word may stand for a missing value, but other digits suggest a column of codes."""
    known = set(read)
    good = sum(shape.cells for shape in shapes if shape.text in known)
    others = [shape for shape in shapes if shape.text not in known]
    coded = (s.cells for s in others if "9" in s.text and not has_alternatives(s.text))
    return good > sum(shape.cells for shape in others) and sum(coded) <= (good + 5) // 9


def _numbers(shapes: Iterable[Shape], notation: Notation) -> dict[str, NumberForm]:
    forms = ((s.text, number_form(s.text, notation)) for s in shapes if "9" in s.text)
    return {shape: form for shape, form in forms if form}


def _notation(shapes: Iterable[Shape]) -> Notation:
    votes: Counter[Notation] = Counter()
    for shape in shapes:
        if number_form(shape.text, "unknown") and len(only := notations_of(shape.examples[0])) == 1:
            votes[only[0]] += shape.cells
    return votes.most_common(1)[0][0] if votes else "unknown"


def _as_numbers(column: Column, shapes: Sequence[Shape], of_table: Notation) -> Column | None:
    notation = own if (own := _notation(shapes)) != "unknown" else of_table
    forms = _numbers(shapes, notation)
    read = [shape for shape in shapes if shape.text in forms]
    if any(_is_code(shape.examples[0]) for shape in read):
        return None
    if all(form.has_remark and not form.unit for form in forms.values()):  # "1 (not at all)"
        return None
    if not _mostly(shapes, forms):
        return _as_untidy_numbers(column, shapes, forms)
    forms = _in_one_spelling(forms)
    units = sorted({form.unit for form in forms.values()} - {""})
    has_bare = any(not form.unit for form in forms.values())
    is_worded = any(unit.isalpha() and not unit.isupper() for unit in units)
    doubt = f"mixes {' and '.join(units)}" if len(units) > 1 else ""
    if is_worded and (doubt or has_bare):
        if max(map(len, units)) == 1:  # "12a" among 11 and 13
            return None
        doubt = doubt or f"has “{units[0]}” with only some of its numbers"
        return replace(column, doubt=doubt, has_untyped_figures=True)
    open_ = [s.examples[0] for s in read if len(notations_of(s.examples[0])) > 1]
    if notation == "unknown" and open_ and not units:
        if "." in open_[0]:
            doubt = f"is read with a decimal point, though {open_[0]} could mean thousands"
        elif len(open_) == len(read):  # beside whole numbers, "1,234" is one too
            doubt = f"is read as whole numbers, though {open_[0]} could have a decimal comma"
    if "date" in column.name.split("_") and set(forms) == {"99999"}:
        doubt = "holds numbers, which may be a spreadsheet's days since 1899-12-30"
    is_whole = all(form.is_whole and form.power < 9 for form in forms.values())
    return replace(
        column,
        type="integer" if is_whole else "number",
        unit=units[0] if len(units) == 1 else "",
        notation=notation,
        numbers=forms,
        doubt=doubt,
        remarked=next((s.examples[0] for s in read if forms[s.text].has_remark), ""),
    )


def _in_one_spelling(forms: dict[str, NumberForm]) -> dict[str, NumberForm]:
    """Beside "$", USD is the same dollar, and beside "years" a "year" is the same unit."""
    units = {form.unit for form in forms.values()}
    same = {unit: f"{unit}s" for unit in units if len(unit) > 2} | {"US$": "$"}
    return {
        shape: form._replace(unit=same[form.unit]) if same.get(form.unit) in units else form
        for shape, form in forms.items()
    }


def _as_untidy_numbers(
    column: Column, shapes: Sequence[Shape], read: Collection[str]
) -> Column | None:
    others = [shape for shape in shapes if shape.text not in read]
    if 2 * sum(shape.cells for shape in others) >= sum(shape.cells for shape in shapes):
        return None
    doubt = f"mixes numbers with cells such as {abridged(others[0].examples[0])}"
    return replace(column, doubt=doubt, has_untyped_figures=True)


def _is_code(least: str) -> bool:
    return least.isdecimal() and (least[0] == "0" != least or len(least) > _LONGEST_INTEGER)


def _orders(shapes: Iterable[Shape]) -> set[str]:
    """The orders of day and month that some date allows alone."""
    found = set()
    for shape in shapes:
        if (form := date_form(shape.text)) and form.day_first != form.month_first:
            for cell in shape.examples:
                found |= {"day_first"} if re.match(r"1[3-9]|[23]\d", cell) else set()
                found |= {"month_first"} if re.match(LATE_SECOND_FIELD, cell) else set()
    return found


def _as_dates(column: Column, shapes: Sequence[Shape], of_table: set[str]) -> Column | None:
    forms = {shape.text: form for shape in shapes if (form := date_form(shape.text))}
    # As text, 2012 would come before 2012-01-01.
    vague = [s for s in shapes if "9999-99-99" in forms and all(map(_VAGUE.fullmatch, s.examples))]
    forms |= {s.text: DateForm(*["%Y-%m" if "-" in s.text else "%Y"] * 2) for s in vague}
    if not _mostly(shapes, forms):
        return None
    orders = _orders(shapes) or of_table
    open_ = [s for s in shapes if (f := forms.get(s.text)) and f.day_first != f.month_first]
    if open_ and len(orders) != 1:
        example = open_[0].examples[0]
        doubt = f"has dates such as {example}, which may be day/month or month/day"
        return replace(column, doubt=doubt, order_unknown=True)
    formats = (f.month_first if "month_first" in orders else f.day_first for f in forms.values())
    # "%Y" would also take the year 20 from "1/2/20".
    dates = sorted(set(formats), key=lambda code: ("%y" not in code, code))
    has_time = any("%M" in code for code in dates)
    doubt = f"takes a date such as {vague[0].examples[0]} for its first day" if vague else ""
    return replace(column, type="timestamp" if has_time else "date", dates=dates, doubt=doubt)
