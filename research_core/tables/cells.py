"""Reads a cell by its shape, which is its text with every digit a 9.

Millions of cells have a few dozen shapes. So the rules for figures run once a shape, and the
database applies what they found to every cell.
"""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from research_core.quantities.figures import figures_in
from research_core.quantities.number_words import MONTH
from research_core.quantities.numerals import Notation, read_digits
from research_core.quantities.scales import SCALES, stated_scale
from research_core.quantities.units import SAYS_PERCENT, currencies_in, rates_in

DIGITS, NINES = "0123456789", "9" * 10
LONGEST_VALUE, LONGEST_REMARK = 40, 300  # characters
MISSING = frozenset(
    ("-", "--", "–", "—", "−", "?", ".", "..", "...", "…", ":", "n/a", "n.a.", "na", "#n/a", "nan")
) | {"null", "none", "nil", "unknown", "tba", "tbd", "k.a.", "$-", "$ -", "$—", "$ —"}

# These patterns mean the same to Python and to the database.
NUMERAL = "[.]?[0-9](?:[0-9.,'’ \xa0\u202f]*[0-9])?"
LATE_SECOND_FIELD = "^[0-9]{1,2}[./-](?:1[3-9]|[23][0-9])[./-]"
PLAIN = "[-+]?(?:[0-9]+[.]?[0-9]*|[.][0-9]+)(?:[eE][-+]?[0-9]{1,3})?"
WIDE_SIGNS, NARROW_SIGNS = "０１２３４５６７８９．，－％", f"{DIGITS}.,-%"
WIDE_NUMBER = f"[{WIDE_SIGNS}0-9.,%$¥-]+"

_FOOTNOTE = re.compile(r"(?<=[^\s(])(?: ?(?:[*†‡¤§]+|\[\w{1,3}\]|\[\w+ [\w ]+\]|\([a-z]\)))+\Z")
# One word in brackets may be a unit, so a remark has more.
_REMARK = re.compile(r"(?P<value>[^()]*9[^()]*?) ?\((?P<words>[^() ]+ [^()]+)\)")
_UNIT = re.compile(r"(?:[^\W\d_]|[°²³/.]){0,8}")
_DATE = re.compile(
    r"(?:(?P<iso>9999(?P<a>[-/.])99?(?P=a)99?)"
    r"|99?(?P<mark>[-/.])99?(?P=mark)(?P<year>9999|99)"
    rf"|(?P<named>99?\.?[- /](?:{MONTH})\.?,?[- /](?:9999|99)|(?:{MONTH})\.? 99?,? 9999))"
    r"(?P<time>(?:T|,? )99?:99(?::99(?:\.9+)?)?(?: ?[AP]M)?(?:Z|[-+]99(?::?99)?)?)?",
    re.IGNORECASE,
)
_TO_SHAPE = str.maketrans(DIGITS, NINES)


class NumberForm(NamedTuple):
    """How to get from a cell's numeral to its value."""

    decimal_mark: str = "."
    negative: bool = False
    power: int = 0
    unit: str = ""  # "$", "%" or a word such as "kg"
    is_whole: bool = False
    is_plain: bool = False  # a programming language would read it
    has_remark: bool = False  # such as a condition, which the value leaves out


class DateForm(NamedTuple):
    """Formats for `strptime`. They differ if the shape leaves the order open."""

    day_first: str
    month_first: str


def normalised(cell: str) -> str:
    """Accents in one form and digits of one width, as the database is given them."""
    if cell.isascii():
        return cell
    if re.fullmatch(WIDE_NUMBER, cell):
        return cell.translate(str.maketrans(WIDE_SIGNS, NARROW_SIGNS))
    return unicodedata.normalize("NFC", cell)


def shape_of(cell: str) -> str:
    return cell.translate(_TO_SHAPE)


def notations_of(cell: str) -> list[Notation]:
    """The one notation in which this cell can be read, or both, or none if it has no mark."""
    numeral = re.search(NUMERAL, cell)
    if not numeral or not re.search("[.,]", numeral[0]):
        return []
    digits = re.sub(r"[^\d.,]", "", numeral[0])
    readings = read_digits(digits, "comma")
    if len(readings) != 1:
        return ["point", "comma"] if readings else []
    last_mark_is_decimal = readings[0].as_tuple().exponent != 0
    return ["point" if (digits.rfind(".") > digits.rfind(",")) == last_mark_is_decimal else "comma"]


@lru_cache(maxsize=8192)
def number_form(shape: str, notation: Notation) -> NumberForm | None:
    """None unless the cell is one figure, with at most a unit and a footnote or a remark."""
    if len(shape) > LONGEST_REMARK:
        return None
    if remark := _REMARK.fullmatch(shape):
        form = _figure_form(remark["value"], notation)
        if not form or _bears_on_the_figure(remark["words"]):
            return None
        return form._replace(has_remark=True)
    is_plain = len(shape) <= LONGEST_VALUE and re.fullmatch(PLAIN, shape)
    if is_plain and (notation != "comma" or "." not in shape):
        return NumberForm(is_whole=shape.lstrip("+-").isdecimal(), is_plain=True)
    return _figure_form(shape, notation)


def has_alternatives(shape: str) -> bool:
    """Whether a cell that is not one figure gives one beside others, as "2 years; 5 if renewed"."""
    parts = re.split(r"; | \(", shape[:LONGEST_REMARK])
    return len(parts) > 1 and any(number_form(part, "unknown") for part in parts)


def _bears_on_the_figure(remark: str) -> bool:
    """Whether it has another figure, which may be an alternative, or says what this one is in."""
    words = _DATE.sub("", remark)
    figures = (figure for figure in figures_in(words) if figure.kind == "quantity")
    measure = stated_scale(f"({words})") or currencies_in(words) or rates_in(words)
    return bool("9" in words or any(figures) or measure or SAYS_PERCENT.search(words))


def _figure_form(shape: str, notation: Notation) -> NumberForm | None:
    if len(shape) > LONGEST_VALUE:
        return None
    text = _FOOTNOTE.sub("", shape).lstrip("+'")
    text = re.sub(r"\A(.*9)-\Z", r"-\1", text)  # ledgers put the minus last
    text = re.sub(r"\A([-−–]) ", r"\1", text)
    figures, numeral = figures_in(text, notation, join_spaced=True), re.search(NUMERAL, shape)
    if len(figures) != 1 or not numeral or figures[0].start or figures[0].kind != "quantity":
        return None
    figure, rest = figures[0], text[figures[0].end :].strip()
    if not _UNIT.fullmatch(rest):
        return None
    size = figure.meanings[0].size
    unit = "%" if figure.percent else figure.currency or rest
    power = len(str(SCALES[figure.scale])) - 1
    for mark in ".,":
        digits = _with_point(numeral[0], mark)
        if digits.count(".") < 2 and Decimal(digits).scaleb(power) == size:
            return NumberForm(mark, figure.value < 0, power, unit, size == int(size))
    return None


def _with_point(numeral: str, decimal_mark: str) -> str:
    return re.sub(rf"[^0-9{decimal_mark}]", "", numeral).replace(",", ".")


def number_in(cell: str, notation: Notation) -> float | None:
    """What the database makes of the cell."""
    form = number_form(shape_of(cell), notation)
    if form and form.is_plain:
        return float(cell)
    if not form or not (numeral := re.search(NUMERAL, cell)):
        return None
    sign = "-" if form.negative else ""
    return float(f"{sign}{_with_point(numeral[0], form.decimal_mark)}e{form.power}")


@lru_cache(maxsize=8192)
def date_form(shape: str) -> DateForm | None:
    date = _DATE.fullmatch(shape)
    if not date or re.fullmatch(r"9\.99?\.99|99\.9\.99", shape):  # a version or a clause
        return None
    time = _time_format(date["time"] or "")
    if mark := date["mark"]:
        year = "%Y" if date["year"] == "9999" else "%y"
        day_first, month_first = mark.join(("%d", "%m", year)), mark.join(("%m", "%d", year))
        # Those who write dates with dots put the day first.
        return DateForm(day_first + time, (day_first if mark == "." else month_first) + time)
    if date["iso"]:
        day = date["a"].join(("%Y", "%m", "%d"))
    else:
        day = re.sub("[A-Za-z]+", lambda name: "%b" if len(name[0]) == 3 else "%B", date["named"])
        day = re.sub("99?", "%d", re.sub(r"99\Z", "%y", day.replace("9999", "%Y")))
    return DateForm(day + time, day + time)


def _time_format(shape: str) -> str:
    hour = "%I" if shape.upper().endswith("M") else "%H"
    for pattern, code in (
        (r"[-+]99(?::?99)?\Z", "%z"),
        (r"\.9+", ".%f"),
        ("99?:99", f"{hour}:%M"),
        (":99", ":%S"),
        ("[AaPp][Mm]", "%p"),
    ):
        shape = re.sub(pattern, code, shape, count=1)
    return shape
