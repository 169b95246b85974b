"""Fits a table's columns to a printed page, so that no word or figure is broken over lines."""

from collections.abc import Sequence

PAGE_WIDTH = 88  # characters
PADDING = 3
LONGEST_WORD = 24  # a longer one, such as a path, may break
LONGEST_LINE = 60

Texts = Sequence[Sequence[str]]


def column_runs(rows: Texts) -> list[list[int]]:
    """The columns of each of as many tables as it takes. The first, the label, is in every one."""
    widths, runs = _narrowest(rows), [[0]]
    for at in range(1, len(widths)):
        if len(runs[-1]) > 1 and sum(widths[taken] for taken in [*runs[-1], at]) > PAGE_WIDTH:
            runs.append([0])
        runs[-1].append(at)
    return runs


def column_widths(rows: Texts) -> list[float]:
    """Shares of the page: what each column needs, and the rest by how much text it has."""
    narrowest = _narrowest(rows)
    wanted = [min(max(map(len, column)), LONGEST_LINE) + 1 for column in zip(*rows, strict=True)]
    spare = max(PAGE_WIDTH - sum(narrowest), 0)
    widths = [n + spare * more / sum(wanted) for n, more in zip(narrowest, wanted, strict=True)]
    return [width / sum(widths) for width in widths]


def _narrowest(rows: Texts) -> list[int]:
    return [
        PADDING + min(max(map(len, " ".join(column).split()), default=0), LONGEST_WORD)
        for column in zip(*rows, strict=True)
    ]
