"""Passages as the numbered lines that a reader points at."""

from collections.abc import Sequence

from research_core.pages import Passage
from research_core.pages.prose import GOES_ON, speaker_of

_NEAR = 6  # rows, for the foot of the page before


def numbered(passages: Sequence[Passage]) -> str:
    """What stands above a line is said once, even if it is also a line itself."""
    rows, number, last_label, last_heading, last_line = [], 0, "", "", ""
    for passage in passages:
        label, first = _label(passage), passage["lines"][0]
        above = first["context"].splitlines()
        follows = label == last_label and any(row.endswith(last_line) for row in above[1:])
        if label != last_label:
            rows.append(f"# {label}")
        elif passage.get("is_part") and not follows:
            rows.append("...")
        heading = passage.get("heading", "")
        if heading not in label and heading != last_heading:
            rows.append(f"## {heading}")
        said = (last_line if follows else "", first["text"])
        rows += [row for row in passage["header"].splitlines() if row not in said]
        if not (follows or passage["header"]) and above[1:] and above[-1] != heading:
            rows += _lead(above[-1], first["text"], rows[-_NEAR:])
        for line in passage["lines"]:
            number += 1
            rows.append(f"{number} {line['text']}")
        if passage.get("is_cut"):
            rows.append("(More rows of this table match, and are not shown.)")
        last_label, last_heading, last_line = label, heading or first["text"], line["text"]
    return "\n".join(rows)


def _label(passage: Passage) -> str:
    title, locator, date = (source := passage["source"])["title"], source["locator"], source["date"]
    is_titled = title == locator or title.endswith(f": {locator}")
    return " | ".join(filter(None, [title, "" if is_titled else locator, date]))


def _lead(before: str, line: str, near: list[str]) -> list[str]:
    """Who is speaking, or how the sentence began on the page before."""
    if speaker_of(line):
        return []
    if before.endswith(GOES_ON):
        start = before.removesuffix(f" {GOES_ON}")
        return [] if any(row.endswith(start) for row in near) else [before]
    return [speaker + GOES_ON] if (speaker := speaker_of(before)) else []
