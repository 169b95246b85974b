"""A name for each calculation."""

import re

from research_core.tracing.evidence import Calculation


def name_of(calculation: Calculation) -> str:
    """The label, with as much of the series and period as it does not already say."""
    label, series, period = calculation["label"], calculation["series"], calculation["period"]
    numbers = set(re.findall(r"\d+", period))
    says_period = numbers <= set(re.findall(r"\d+", label)) if numbers else period in label
    parts = [series * (series.lower() not in label.lower()), label, period * (not says_period)]
    return ", ".join(filter(None, parts))
