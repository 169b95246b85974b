"""Rewrite the marked blocks of docs/quality.md, and the saved rows that they are made from."""

import json
import re
from pathlib import Path

from benchmarks.cost.systems import ROOT
from benchmarks.cost.tables import blocks, by_cell

PAGE = ROOT / "docs/quality.md"
SAVED = Path(__file__).with_name("rows.json")


def publish(rows):
    """New rows replace the saved ones of the same cells, so one system can be measured again."""
    rows = list(by_cell([*json.loads(SAVED.read_text()), *rows]).values())
    SAVED.write_text("[\n" + ",\n".join(map(json.dumps, rows)) + "\n]\n")
    rewrite_blocks(blocks(rows))


def rewrite_blocks(texts):
    def block(match):
        name = match[1]
        return f"<!-- {name} -->\n{texts[name]}\n<!-- end -->" if name in texts else match[0]

    page = PAGE.read_text(encoding="utf-8")
    page = re.sub(r"<!-- (\w+) -->\n.*?<!-- end -->", block, page, flags=re.DOTALL)
    PAGE.write_text(page, encoding="utf-8")
