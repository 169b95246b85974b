"""How a calculation is put into words: its name, and its formula with the values in it."""

import re

from research_core.tracing.evidence import Calculation, DataPoint

_SIGNS = {"*": " × ", "/": " ÷ ", "**": " ^ ", "-": " − ", ",": ", "} | {
    sign: f" {sign} " for sign in ("+", "^", "<", ">", "<=", ">=", "==")
}


def name_of(calculation: Calculation) -> str:
    """The label, with as much of the series and period as it does not already say."""
    label, series, period = calculation["label"], calculation["series"], calculation["period"]
    numbers = set(re.findall(r"\d+", period))
    says_period = numbers <= set(re.findall(r"\d+", label)) if numbers else period in label
    says_series = series.lower() in label.lower()
    parts = ["" if says_series else series, label, "" if says_period else period]
    return ", ".join(filter(None, parts))


def working_of(calculation: Calculation) -> str:
    """The formula with its values put in: "cagr(145, 189, 2024 − 2021)"."""
    values = {point["name"]: value_of(point) for point in calculation["points"]}

    def readable(token: re.Match[str]) -> str:
        value = values.get(token[0], token[0])
        return _SIGNS.get(token[0]) or (f"({value})" if value.startswith("-") else value)

    spaced = re.sub(
        r"\d{4}-\d\d-\d\d|\*\*|\^|[<>=]=?|[\w.]+|[-+*/,]",
        readable,
        calculation["formula"].replace(" ", ""),
    )
    return re.sub(r"(\A|[(]|, | [×÷^] ) − ", r"\1−", spaced)


def value_of(point: DataPoint) -> str:
    """As it is written, with the scale and the sign that its table gives it."""
    written, value = point["written"], point["value"]
    if not isinstance(value, str) and value < 0 and "(" in written:
        written = "-" + re.sub(r"[() ]", "", written)
    is_scaled = not point["scale"] or re.search(r"[^\W\d]\Z", written)
    return written if is_scaled else f"{written} {point['scale']}"


def is_ratio(formula: str) -> bool:
    """Whether it divides by a data point, and not only by a constant."""
    return bool(re.search(r"/[\s(]*[a-z]|\b(?:growth|cagr)\(", formula))
