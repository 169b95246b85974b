"""Passages as the numbered lines that a reader points at."""

from collections.abc import Sequence

from research_core.pages import Passage


def numbered(passages: Sequence[Passage]) -> str:
    rows, number, last_label, last_heading = [], 0, "", ""
    for passage in passages:
        source = passage["source"]
        parts = dict.fromkeys([source["title"], source["locator"], source["date"]])
        label = " | ".join(part for part in parts if part)
        if label != last_label:
            rows.append(f"# {label}")
        elif passage.get("is_part"):
            rows.append("...")
        last_label = label
        if (heading := passage.get("heading", "")) not in label and heading != last_heading:
            rows.append(f"## {heading}")
        last_heading = heading
        if passage["header"]:
            rows.append(passage["header"])
        for line in passage["lines"]:
            number += 1
            rows.append(f"{number} {line['text']}")
        if passage.get("is_cut"):
            rows.append("(More rows of this table match, and are not shown.)")
    return "\n".join(rows)
