"""How many statements in a model's real replies were sent back, and why.

python -m benchmarks.refusals FOLDER...

Reads the folders that `benchmarks.relay` leaves. A statement is an answer, note, limitation,
claim or formula in a first reply. Whether one that was sent back is sound takes reading: each is
printed with the id of the request that holds its evidence.
"""

import argparse
import json
import re
from collections import Counter
from pathlib import Path

KINDS = {
    "answer": "answers",
    "value": "answers",
    "note": "notes",
    "says": "notes",
    "why": "limitations",
    "text": "claims",
    "short_answer": "short answers",
    "formula": "formulas",
}
REPAIR = re.compile(r"(?s)\n\nYour reply .* was refused:\n(.*)\nSend the whole reply again")


def statements(value, field=""):
    """The kind of each statement in a reply."""
    if isinstance(value, dict):
        for name, part in value.items():
            yield from statements(part, name)
    elif isinstance(value, list):
        for item in value:
            yield from statements(item, field)
    elif value and field in KINDS:
        yield KINDS[field]


def measure(folders):
    counts, refusals = Counter(), []
    for path in (path for folder in folders for path in sorted(folder.glob("*.request.json"))):
        prompt = json.loads(path.read_text(encoding="utf-8"))["messages"][-1]["content"]
        reply = path.with_name(path.name.replace(".request.", ".reply."))
        if repair := REPAIR.search(prompt):
            refusals += [f"{path.name.partition('.')[0]} {line}" for line in repair[1].splitlines()]
        elif reply.exists():
            counts.update(statements(json.loads(reply.read_text(encoding="utf-8"))))
    return counts, refusals


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    counts, refusals = measure(parser.parse_args().folders)
    print(*refusals, sep="\n")
    print(f"{len(refusals)} objections to {counts.total()} statements: {dict(counts)}")


if __name__ == "__main__":
    main()
