"""Draws a chart: small panels on shared axes, with a dot and an interval for each figure."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Plot

from adapt.comparison.plots import COLOURS, MARKERS, WIDTH, styled
from adapt.experiments.results import Chart, Series

PANEL_HEIGHT = 2.6  # inches
LETTERS = 70  # of labels that fit across the plot without a slant


def draw(chart: Chart) -> Plot:
    count = len(chart.panels)
    columns = 2 if count == 4 else min(count, 3)
    rows = math.ceil(count / columns)
    plot = Plot(figsize=(WIDTH, 0.7 + PANEL_HEIGHT * rows), layout="constrained")
    names = list(dict.fromkeys(name for series in chart.panels.values() for name in series))
    first = None
    for number, (title, series) in enumerate(chart.panels.items()):
        axes = styled(plot.add_subplot(rows, columns, number + 1, sharey=first))
        first = first or axes
        axes.set_title(_literal(title), fontsize=10)
        lowest, leftmost = number + columns >= count, not number % columns
        axes.set(xlabel=chart.x if lowest else None, ylabel=chart.y if leftmost else None)
        if chart.differences:
            axes.axhline(0, color="black", linewidth=0.8)
        _draw_series(axes, series, names, LETTERS // columns)
    lines = {line.get_gid(): line for axes in plot.axes for line in axes.lines}
    plot.legend(
        [lines[name] for name in names],
        map(_literal, names),
        loc="outside upper left",
        ncols=4,
        frameon=False,
        columnspacing=1,
        fontsize=9,
    )
    return plot


def _draw_series(axes: Axes, series: Series, names: list[str], letters: int) -> None:
    """Sizes are spaced evenly, since a grid grows by multiples and may start at none."""
    steps = list(dict.fromkeys(step for figures in series.values() for step in figures))
    joined = isinstance(steps[0], int)
    spacing = 0.04 if joined else min(0.7 / len(series), 0.15)
    for number, (name, figures) in enumerate(series.items()):
        shift = (number - (len(series) - 1) / 2) * spacing
        places = [steps.index(step) + shift for step in figures]
        ends = [(figure.value, figure.low, figure.high) for figure in figures.values()]
        value, low, high = 100 * np.array(ends, float).T
        style = names.index(name) % len(COLOURS)
        axes.vlines(places, low, high, color=COLOURS[style], linewidth=1.2)
        shape = MARKERS[style] + "-" * joined
        axes.plot(places, value, shape, color=COLOURS[style], markersize=4.5, gid=name)
    labels = [f"{step:,}" if isinstance(step, int) else _literal(step) for step in steps]
    axes.set_xticks(range(len(steps)), labels)
    if sum(map(len, labels)) > letters:
        for label in axes.get_xticklabels():
            label.set(rotation=25, ha="right")
    axes.set_xlim(-0.5, len(steps) - 0.5)


def _literal(text: str) -> str:
    """Matplotlib reads mathematics between dollar signs."""
    return text.replace("$", r"\$")
