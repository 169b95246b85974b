"""How many of TAT-QA's gold formulas pass through the analysis code and give the gold answer.

No model takes part. Each number of a gold formula is replaced by the tag of a figure of that size,
and everything else (label, period, unit, scale, checks, filing) is left to the product.
"""

import argparse
import json
import re
from collections import Counter
from pathlib import Path

from benchmarks.tracing import MULTIPLIERS, read_set
from research_core.analysis.inputs import inputs_for
from research_core.analysis.pad import new_pad
from research_core.analysis.record import file_results
from research_core.analysis.steps import finish, with_proposal
from research_core.document.contents import empty_document
from research_core.document.edits import Edits
from research_core.quantities.figures import figures_in

NUMBER = re.compile(r"(?P<constant>(?<=[/*]) ?(?:[2-5]|100)(?![\d.])|(?<=[-+]) ?1(?= ?\)))|[\d.]+")


def researched(question, lines):
    """A document with the lines that hold an operand as findings, table rows first."""
    edits = Edits(empty_document() | {"requests": [question["question"]]})
    edits.ask(edits.draft_question("Which figures?", "lookup"))
    edits.ask(edits.draft_question("What follows from {Q1}?", "calculation"))
    wanted = {float(m[0]) for m in NUMBER.finditer(question["formula"]) if not m["constant"]}
    for line in sorted(lines, key=lambda line: not line["quote"].startswith("|")):
        if 0 in wanted or wanted & {abs(float(f.value)) for f in figures_in(line["quote"])}:
            quoted = {"text": line["quote"], "context": line["context"]}
            edits.quote(quoted, line["source"], "Q1", "high")
    return edits.document


def tagged(formula, document):
    """Prefers the line that holds most operands, and a figure that is not yet used."""
    wanted = {float(m[0]) for m in NUMBER.finditer(formula) if not m["constant"]}
    lines = [
        [m for m in each.mentions if isinstance(m.value, float) and abs(m.value) in wanted]
        for each in inputs_for(document, ["Q2"])
    ]
    lines.sort(key=lambda line: -len({abs(m.value) for m in line}))
    mentions = [mention for line in lines for mention in line]
    used = []

    def tag(match):
        fitting = [m for m in mentions if abs(m.value) == float(match[0])]
        if match["constant"] or not fitting:
            return match[0]
        same_line = [m for m in fitting if m.finding is fitting[0].finding]
        mention = next((m for m in same_line if m.tag not in used), fitting[0])
        used.append(mention.tag)
        return f"abs({mention.tag})" if mention.value < 0 else mention.tag  # gold has its own signs

    return NUMBER.sub(tag, formula)


def outcome(question, lines):
    document = researched(question, lines)
    formula = tagged(question["formula"], document)
    unit = "%" if question["scale"] == "percent" else ""
    result = {"id": "r1", "question": "Q2", "label": "Result", "series": "", "period": ""}
    proposal = {
        "points": [],
        "results": [result | {"formula": formula, "unit": unit}],
        "missing": [],
    }
    pad = finish(with_proposal(new_pad(["Q2"], "2020-01-01"), proposal), document)
    edits = file_results(pad, document)
    if edits.refused:
        return "refused", f"{formula}: {edits.refused[0]['reason']}"
    calculation = edits.document["findings"][-1]["calculation"]
    gold, value = float(question["answers"][0]), calculation["value"]
    multiplier = MULTIPLIERS.get(question["scale"], 1)
    if abs(value / multiplier - gold) <= 0.0051:
        return "gold answer", ""
    if abs(value - gold) <= 0.0051 and not any(p["scale"] for p in calculation["points"]):
        return "gold digits, but no scale in the quote or its context", calculation["shown"]
    return "another answer", f"{formula} = {calculation['shown']}"


def measure(data):
    counts, misses = Counter(), []
    for question, lines in read_set(data / "tatqa"):
        kind, detail = outcome(question, lines)
        counts[kind] += 1
        if kind != "gold answer":
            gold = {key: question[key] for key in ("id", "formula", "answers", "scale")}
            misses.append(gold | {"kind": kind, "detail": detail})
    return {"counts": dict(counts.most_common()), "misses": misses}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--json", action="store_true", help="also lists every miss")
    options = parser.parse_args()
    result = measure(options.data)
    if options.json:
        print(json.dumps(result))
        return
    total = sum(result["counts"].values())
    for kind, count in result["counts"].items():
        print(f"{kind}: {count} of {total} ({count / total:.1%})")


if __name__ == "__main__":
    main()
