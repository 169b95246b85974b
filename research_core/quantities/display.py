"""How a result is shown: in the scale and to the decimals that were asked for, if any were."""

import math
import re
from decimal import ROUND_HALF_UP, Context, Decimal

from research_core.quantities.figures import SCALES, figures_in
from research_core.quantities.units import is_currency

MOST_DECIMALS = 10
_DECIMALS = re.compile(r"(\w+)[ -](?:decimal|d\.?p\b)", re.IGNORECASE)
_WHOLE = re.compile(r"nearest (?:whole|integer)|no decimal", re.IGNORECASE)


def decimals_asked(text: str) -> int | None:
    """The 1 of "to one decimal place"."""
    counts = (figure.value for count in _DECIMALS.findall(text) for figure in figures_in(count))
    return next((min(int(n), MOST_DECIMALS) for n in counts), 0 if _WHOLE.search(text) else None)


def shown(value: float, unit: str, scale: str, decimals: int | None = None) -> str:
    """Unless told, two decimals or three digits of a small value: "-$12.6 million", "0.0516"."""
    if unit == "year" and value in range(1000, 3000):
        return f"{value:.0f}"
    size = abs(value) / SCALES[scale]
    if scale and 0 < size < 0.01:
        size, scale = abs(value), ""
    usual = 2 if size >= 1 or size < 1e-12 else 2 - math.floor(math.log10(size))
    step = Decimal(1).scaleb(-(usual if decimals is None else decimals))
    # Through its shortest digits, so that 2.675 rounds up as it does on paper.
    rounded = Decimal(f"{size:.15g}").quantize(step, ROUND_HALF_UP, Context(prec=60))
    digits = f"{rounded:,f}" if decimals is not None else f"{rounded:,f}".rstrip("0").rstrip(".")
    sign, amount = "-" if value < 0 < rounded else "", f"{digits} {scale}".strip()
    currency, per, other = unit.partition(" per ")
    if is_currency(currency) and not currency.isalpha():
        return f"{sign}{currency}{amount}{per}{other}"
    return f"{sign}{amount}%" if unit == "%" else f"{sign}{amount} {unit}".strip()
