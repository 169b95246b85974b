"""Writes a batch's results as JSON Lines or CSV, a row at a time, whole or not at all."""

import codecs
import csv
import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from research_app.batch.ledger import RowState
from research_app.batch.rows import InputRow
from research_app.destination import Destination
from research_app.reports.sheets import BYTE_ORDER_MARK, csv_cell
from research_core.document.conclusion import Result
from research_core.document.contents import quoted_roots
from research_core.errors import WrongCall
from research_core.limits import Usage

Answered = tuple[InputRow, RowState, Result]

_OF_THE_RESULT = ("question", "status", "short_answer", "answer")
COLUMNS = (*_OF_THE_RESULT, "sources", "state", "stop_reason", "thread", *Usage.__annotations__)


def check_output(destination: Destination, file: Path) -> None:
    """Refuse before any research is paid for."""
    out = destination.path
    if out.exists() and out.samefile(file):
        raise WrongCall("--out names the file of questions; choose another name.")
    if out.suffix.lower() not in (".jsonl", ".ndjson", ".csv"):
        raise WrongCall("End the name after --out with .jsonl or .csv.")
    destination.check()


def answers_lost(out: Path, done: Iterable[str]) -> int:
    """How many questions an earlier output has finished that are not among these."""
    if not out.exists():
        return 0
    with out.open(encoding="utf-8-sig", newline="") as file:
        rows = csv.DictReader(file) if out.suffix.lower() == ".csv" else map(json.loads, file)
        had = {csv_cell(row["question"]) for row in rows if row["state"] == "done"}
    return len(had - set(map(csv_cell, done)))


def write_output(out: Destination, rows: Sequence[InputRow], outcomes: Iterable[Answered]) -> None:
    with out.opened() as raw:
        file = codecs.getwriter("utf-8")(raw)
        if out.path.suffix.lower() == ".csv":
            _write_table(file, rows, outcomes)
            return
        for row, state, result in outcomes:
            others = {"input": row.others} if row.others else {}
            file.write(json.dumps({**result, "state": state, **others}) + "\n")


def _write_table(
    file: codecs.StreamWriter, rows: Sequence[InputRow], outcomes: Iterable[Answered]
) -> None:
    carried = list(dict.fromkeys(name for row in rows for name in row.others))
    taken = {"row", *COLUMNS}
    header = [f"input_{name}" if name.lower() in taken else name for name in carried]
    file.write(BYTE_ORDER_MARK)
    table = csv.writer(file)
    table.writerow(map(csv_cell, ["row", *header, *COLUMNS]))
    for number, (row, state, result) in enumerate(outcomes, 1):
        own = {**result, **result["usage"], "state": state, "sources": _sources(result)}
        cells = [number, *map(row.others.get, carried), *(own[name] for name in COLUMNS)]
        table.writerow(map(csv_cell, cells))


def _sources(result: Result) -> str:
    cited = (finding for claim in result["claims"] for finding in claim["findings"])
    quoted = quoted_roots(result["research_document"], cited)
    return "\n".join(dict.fromkeys(f["source"]["address"] for f in quoted if f["source"]))
