"""Keeps outside text from acting as a formula, or breaking a row, in a spreadsheet."""

import json
import re
from typing import Any

from research_core.text.plain import plain_text

BYTE_ORDER_MARK = "\ufeff"  # without it Excel does not read a CSV as UTF-8
LONGEST_CELL = 32_000  # Excel breaks a row at a cell of more than 32,767 characters
# Also after a semicolon, where a spreadsheet in many countries would begin another cell.
_FORMULA = re.compile(r"""(^|;)(?=[ "]{0,8}[-+=@＝＋－＠])(?!-\d[\d.,]*%?\Z)""")


def csv_cell(value: Any) -> str:
    if not isinstance(value, str):
        value = "" if value is None else json.dumps(value, ensure_ascii=False)
    text = "\n".join(map(plain_text, value.split("\n"))).strip()
    return shortened(_FORMULA.sub(r"\1'", text))


def shortened(text: str) -> str:
    return text if len(text) <= LONGEST_CELL else text[:LONGEST_CELL] + "…"
