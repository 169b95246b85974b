"""The analysis agent's scratch pad, as cards and as captions."""

import re

from research_app.ui.captions import Caption
from research_app.ui.cards import Card, Changes, cleaned, labelled
from research_core.analysis.pad import ScratchPad, faults_of
from research_core.document.wording import working_of
from research_core.tracing.evidence import Calculation, DataPoint

NAMED_IN_A_CAPTION = 3


def pad_cards(pad: ScratchPad | None) -> Changes:
    if not pad:
        return {}
    cards = {point["name"]: _point(point) for point in pad["points"]}
    if pad["table"]:
        periods, *rows = pad["table"]
        cards = {f"row {at}": _row(periods, row) for at, row in enumerate(rows)}
    checks = {check["name"]: check["fault"] for check in pad["checks"]}
    for name, result in pad["results"].items():
        state = "result" if name not in checks else "refused" if checks[name] else "checked"
        note = checks.get(name) or working_of(result)
        cards[name] = Card(
            state=state, id=name, text=_title(result), answer=result["shown"], note=note
        )
    return {f"pad {key}": cleaned(card | {"shelf": "pad"}) for key, card in cards.items()}


def pad_caption(pad: ScratchPad | None, node: str) -> Caption | None:
    """None where the pad has nothing to add to the node's usual words."""
    if not pad:
        return None
    if node == "gather_data_points_node" and (points := pad["points"]):
        named = "  ·  ".join(point["written"] for point in points[:NAMED_IN_A_CAPTION])
        more = len(points) - NAMED_IN_A_CAPTION
        text = f"{named} and {more} more" if more > 0 else named
        return Caption("Collecting the numbers", text, "Each is copied from a fact's quote.")
    if node == "calculate_formula_node" and (result := pad["results"].get(pad["step"]["result"])):
        return Caption("Calculating", f"{_title(result)}: {result['shown']}", working_of(result))
    if node == "calculate_formula_node" and pad["table"]:
        columns = " · ".join(pad["table"][0])
        return Caption("Calculating", "One query goes through every row of the table.", columns)
    if node == "verify_results_node" and pad["results"] and not faults_of(pad):
        return Caption("Checking", "The units and dates fit. The maths passes!")
    return None


def _point(point: DataPoint) -> Card:
    about = ", ".join(filter(None, [point["label"], point["period"]]))
    text = f"{point['written']} · {about}" if about else point["written"]
    return Card(state="point", id=point["name"], text=text)


def _row(periods: list[str], row: list[str]) -> Card:
    """A subject's values in one card, as a table would not fit."""
    values = [re.sub(r"\b[xr]\d+ = ", "", cell) for cell in row[1:]]
    return Card(state="point", text=row[0], answer=labelled(periods[1:], values))


def _title(result: Calculation) -> str:
    """The label, with the series and the period unless it already starts to name them."""
    label = result["label"]
    said = set(re.findall(r"\w+", label.casefold()))
    series, period = (
        "" if said.issuperset(re.findall(r"\w+", part.casefold())[:1]) else part
        for part in (result["series"], result["period"])
    )
    return ", ".join(filter(None, [series, label, period]))
