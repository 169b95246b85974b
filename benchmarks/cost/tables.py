"""The rows as Markdown tables, with each goal beside what was measured."""

from collections import defaultdict
from functools import partial
from math import prod
from statistics import mean

from benchmarks.cost.jobs import TOKENS_A_RESULT
from benchmarks.cost.musique import MUSIQUE
from benchmarks.cost.systems import OURS, PEERS, SCRIPTS
from benchmarks.cost.workloads import SHAPES

WORKLOADS = (*SHAPES, MUSIQUE)
GOAL_CALLS = {"W1": 2, "W2": 3, "W3": 5, "W4": 2, "W5": 2, "W6": 11}
HALF_THE_DOLLARS_ON = ("W3", "W5", "W6")


def by_cell(rows):
    return {(row["system"], row["workload"], row["results"]): row for row in rows}


def thousands(tokens):
    return f"{tokens / 1000:,.{1 if tokens < 100_000 else 0}f}k"


def table(header, lines):
    lines = [header, ["---"] * len(header), *lines]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def blocks(rows):
    """Every table, by the name of its place in the docs."""
    cells = by_cell(rows)
    return {
        "dollars": _grids(cells, _cents_tokens_and_calls),
        "goals": table(["Goal", "Pages", "Snippets"], _goals(cells)),
        "seconds": _grids(
            cells, lambda row: f"{row['seconds']:.1f} / {row['completion_tokens']:,}"
        ),
        "facts": _grids(cells, lambda row: row["facts_found"]),
    }


def _cents_tokens_and_calls(row):
    cents = 100 * row["dollars"]
    tokens = thousands(row["prompt_tokens"])
    return f"{cents:.{2 if cents < 10 else 0}f}¢ / {tokens} / {row['serial_calls']}"


def _grids(cells, show):
    workloads = [name for name in WORKLOADS if any(cell[1] == name for cell in cells)]
    grids = []
    for results in TOKENS_A_RESULT:
        lines = []
        for system in SCRIPTS:
            rows = [cells.get((system, workload, results)) for workload in workloads]
            if any(rows):
                lines.append([system, *(show(row) if row else "not measured" for row in rows)])
        grids.append(table([results.title(), *workloads], lines))
    return "\n\n".join(grids)


def _goals(cells):
    calls = ", ".join(map(str, GOAL_CALLS.values()))
    goals = {
        f"Every fact of W1 to W6, in {calls} calls in a row": _facts_and_calls,
        "At most 0.5 of the cheapest peer's dollars": partial(_shares, "dollars"),
        "The same with an ideal prompt cache (no goal)": partial(_shares, "cached_dollars"),
    }
    return [
        [goal, *(verdict(cells, results) or "not measured" for results in TOKENS_A_RESULT)]
        for goal, verdict in goals.items()
    ]


def _facts_and_calls(cells, results):
    rows = [row for name in GOAL_CALLS if (row := cells.get((OURS, name, results)))]
    missed = ", ".join(row["workload"] for row in rows if not meets_goal(row))
    return rows and f"{len(rows) - len(missed.split())} of {len(rows)}{missed and ', not '}{missed}"


def meets_goal(row):
    name = row["workload"]
    return row["serial_calls"] <= GOAL_CALLS[name] and row["facts_found"] == prod(SHAPES[name])


def _shares(measure, cells, results):
    """Against peers that found as much: a run that gives up early is not a cheap one."""
    shares = []
    for name in HALF_THE_DOLLARS_ON:
        ours, *peers = (cells.get((system, name, results)) for system in (OURS, *PEERS))
        bills = [
            peer[measure]
            for peer in peers
            if ours and peer and peer["facts_found"] >= ours["facts_found"]
        ]
        shares += [f"{name} {ours[measure] / min(bills):.2f}"] if bills else []
    return ", ".join(shares)


def requests_table(runs):
    """Where the graph's tokens go, and whether each kind of request always starts the same."""
    kinds = defaultdict(list)
    for run in runs:
        for call in run.calls:
            kinds[call.kind].append(call)
    parts = ("instructions", "schema", "body", "reply")
    lines = [
        [
            kind,
            len(calls),
            *(round(mean(call.tokens[part] for call in calls)) for part in parts),
            "yes" if starts_the_same(calls) else "no",
        ]
        for kind, calls in kinds.items()
    ]
    return table(["Request", "Calls", *map(str.title, parts), "Same start every time"], lines)


def starts_the_same(calls):
    return all(call.instructions and call.instructions == calls[0].instructions for call in calls)
