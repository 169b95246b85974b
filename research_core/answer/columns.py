"""Fits a table's columns to a printed page, so that no word or figure is broken over lines."""

import re
from collections.abc import Sequence

PAGE_WIDTH = 88  # characters
PADDING = 3
LONGEST_WORD = 24  # a longer one, such as a path, may break
LONGEST_LINE = 60
_BREAK = re.compile(r"\s+|(?<=[^\W\d]-)(?=[^\W\d])")  # also after the hyphen between two words

Texts = Sequence[Sequence[str]]


def column_runs(rows: Texts, header_rows: int) -> list[list[int]]:
    """The columns of each of as many tables as it takes. Those that name a row are in every one."""
    widths = _narrowest(rows)
    labels = _labels(rows[header_rows:], widths)
    runs = [labels.copy()]
    for at in (at for at in range(len(widths)) if at not in labels):
        if runs[-1] != labels and sum(widths[taken] for taken in [*runs[-1], at]) > PAGE_WIDTH:
            runs.append(labels.copy())
        runs[-1].append(at)
    return [sorted(run) for run in runs]


def _labels(rows: Texts, widths: Sequence[int]) -> list[int]:
    """The first column, and the next ones that tell more rows apart, within half the page."""

    def distinct(columns: Sequence[int]) -> int:
        return len({tuple(row[at] for at in columns) for row in rows})

    labels = [0]
    for at in range(1, len(widths)):
        more = [*labels, at]
        if 2 * sum(widths[c] for c in more) <= PAGE_WIDTH and distinct(more) > distinct(labels):
            labels = more
    return labels


def column_widths(rows: Texts) -> list[float]:
    """Shares of the page: what each column needs, and the rest by how much text it has."""
    narrowest = _narrowest(rows)
    wanted = [min(max(map(len, column)), LONGEST_LINE) + 1 for column in zip(*rows, strict=True)]
    spare = max(PAGE_WIDTH - sum(narrowest), 0)
    widths = [n + spare * more / sum(wanted) for n, more in zip(narrowest, wanted, strict=True)]
    return [width / sum(widths) for width in widths]


def _narrowest(rows: Texts) -> list[int]:
    return [
        PADDING + min(max(map(len, _BREAK.split(" ".join(column)))), LONGEST_WORD)
        for column in zip(*rows, strict=True)
    ]
