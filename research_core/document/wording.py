"""A finding in words that no model wrote: its quote, or a calculation with its values put in."""

import re

from research_core.document.records import Finding
from research_core.tracing.evidence import Calculation, DataPoint

_SIGNS = {"*": " × ", "/": " ÷ ", "**": " ^ ", "-": " − ", ",": ", "} | {
    sign: f" {sign} " for sign in ("+", "^", "<", ">", "<=", ">=", "==")
}


def own_words(finding: Finding) -> str:
    return finding["quote"] or finding["content"]


def setting_of(finding: Finding) -> str:
    """A quote's source, then the sentence before it or its table's caption and header."""
    if not (source := finding["source"]):
        return ""
    label = dict.fromkeys([source["title"], source["locator"], source["date"]])
    above = [line for line in finding["context"].splitlines() if line not in label]
    return "\n".join([f"# {' | '.join(filter(None, label))}", *above])


def in_context(finding: Finding) -> str:
    """All that a claim on this finding is judged by. A merge adds nothing to its inputs."""
    if calculation := finding.get("calculation"):
        return f"{finding['content']} (Computed as {working_of(calculation)}.)"
    if query := finding.get("query"):
        counted = sum(use["counted"] for use in query["tables"])
        return f"{finding['content']} (Computed over {counted:,} rows as {query['statement']}.)"
    return f"{setting_of(finding)}\n{finding['quote']}" if finding["quote"] else ""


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
