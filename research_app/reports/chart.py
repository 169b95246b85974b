"""Where a chart's bars and lines go. Its only numbers are its table's, as they are shown."""

import math
from dataclasses import dataclass

from research_core.answer.parts import Plotted, Series

COLOURS = 6  # as many as the style sheet has
MOST_PERIODS_AS_BARS = 6
MOST_PERIOD_LABELS = 5
BAR_STEP, HEADING_STEP = 22, 30  # pixels
LINES_TOP, LINES_HEIGHT = 24, 200


@dataclass(frozen=True)
class Label:
    text: str
    x: float  # per cent of the width, so that text keeps its size on a phone
    y: float  # pixels


@dataclass(frozen=True)
class Bar:
    name: str
    colour: int
    x: float
    width: float
    label: Label


@dataclass(frozen=True)
class Bars:
    height: float
    zero: float
    headings: list[Label]
    bars: list[Bar]


@dataclass(frozen=True)
class Lines:
    height: float
    periods: list[Label]
    levels: list[Label]  # the lowest and the highest figure
    zero: float | None  # its height, when the lines cross it
    points: dict[str, list[Label]]  # by series


def chart(series: Series) -> Bars | Lines:
    return _lines(series) if is_trend(series) else _bars(series)


def is_trend(series: Series) -> bool:
    return len(series.periods) > MOST_PERIODS_AS_BARS and len(series.names) <= COLOURS


def _share(value: float, low: float, high: float) -> float:
    return (value - low) / (high - low) if high > low else 0.0


def _bars(series: Series) -> Bars:
    """Bars run sideways from zero, so that any number of them and long names fit."""
    values = [0.0, *(figure.value for figure in series.figures.values())]
    low, high = min(values), max(values)

    def x(value: float) -> float:
        return round(30 + 52 * _share(value, low, high), 2)

    headings, bars, y = [], [], 0
    for period, names in _groups(series).items():
        if period:
            y += HEADING_STEP
            headings.append(Label(period, 0, y - 4))
        for name, colour, figure in names:
            y += BAR_STEP
            left, right = sorted([x(0), x(figure.value)])
            label = Label(figure.statement.text, right, y - 6)
            bars.append(Bar(name, colour, left, round(right - left, 2), label))
    return Bars(y + 6, x(0), headings, bars)


def _groups(series: Series) -> dict[str, list[tuple[str, int, Plotted]]]:
    """Series side by side under each period; or, for one series, its periods under its name."""
    if len(series.names) == 1:
        name = series.names[0]
        return {name: [(period, 0, series.figures[name, period]) for period in series.periods]}
    coloured = len(series.periods) > 1 and len(series.names) <= COLOURS
    return {
        period: [
            (name, number if coloured else 0, series.figures[name, period])
            for number, name in enumerate(series.names)
            if (name, period) in series.figures
        ]
        for period in series.periods
    }


def _lines(series: Series) -> Lines:
    ranked = sorted(series.figures.values(), key=lambda figure: figure.value)
    low, high, last = ranked[0], ranked[-1], len(series.periods) - 1
    x = {period: round(8 + 84 * number / last, 2) for number, period in enumerate(series.periods)}

    def y(value: float) -> float:
        return round(LINES_TOP + LINES_HEIGHT * (1 - _share(value, low.value, high.value)), 1)

    def placed(figure: Plotted, at: float) -> Label:
        return Label(figure.statement.text, at, y(figure.value))

    height = LINES_TOP + LINES_HEIGHT + 44
    labelled = series.periods[:: math.ceil(len(series.periods) / MOST_PERIOD_LABELS)]
    points = {
        name: [placed(series.figures[name, p], x[p]) for p in x if (name, p) in series.figures]
        for name in series.names
    }
    periods = [Label(period, x[period], height - 6) for period in labelled]
    zero = y(0) if low.value < 0 < high.value else None
    return Lines(height, periods, [placed(low, 0), placed(high, 0)], zero, points)
