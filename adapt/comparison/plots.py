"""Plots in one style. They are made without pyplot, so they need no screen and share no state."""

import base64
import io
from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Plot
from matplotlib.ticker import MaxNLocator

from adapt.scoring.statistics import Figure
from harvester.sampling import Grid

# Grey for the baseline, then Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#7a7f87", "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#000000")
MARKERS = "osD^vPX*"
WIDTH = 8.5  # inches


def new_plot(height: float = 3.2) -> tuple[Plot, Axes]:
    plot = Plot(figsize=(WIDTH, height), layout="constrained")
    return plot, styled(plot.add_subplot())


def styled(axes: Axes) -> Axes:
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color="#e6e8eb")
    axes.set_axisbelow(True)
    return axes


def add_legend(plot: Plot, columns: int = 6) -> None:
    plot.legend(
        loc="outside upper left",
        ncols=columns,
        frameon=False,
        handletextpad=0.1,
        columnspacing=0.8,
        fontsize=9.5,
    )


def as_data_url(plot: Plot) -> str:
    """For an `img`, where nothing that a label holds can act as part of the page."""
    svg = io.BytesIO()
    plot.savefig(svg, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()


def intervals(
    series: Mapping[str, Mapping[str, Figure]], label: str, *, zero: bool = False
) -> Plot:
    """A dot with its interval, in points, for each series in each category along the bottom."""
    plot, axes = new_plot()
    categories = list(dict.fromkeys(name for figures in series.values() for name in figures))
    for number, (name, figures) in enumerate(series.items()):
        shift = (number - (len(series) - 1) / 2) * min(0.7 / len(series), 0.15)
        places = [categories.index(category) + shift for category in figures]
        value, low, high = (
            100 * np.array([(f.value, f.low, f.high) for f in figures.values()], float).T
        )
        style = number % len(COLOURS)
        axes.vlines(places, low, high, color=COLOURS[style], linewidth=1.5)
        axes.plot(places, value, MARKERS[style], color=COLOURS[style], label=name)
    if zero:
        axes.axhline(0, color="black", linewidth=0.8)
    axes.set_xticks(range(len(categories)), categories, rotation=30 if len(categories) > 6 else 0)
    axes.set(ylabel=label, xlim=(-0.5, len(categories) - 0.5))
    add_legend(plot)
    return plot


def sample_grid(grid: Grid) -> Plot:
    """Posts of each gender by birth year."""
    plot, axes = new_plot(2.6)
    years = [year for year in grid.years if year.birth_year]
    places, below = [year.birth_year or 0 for year in years], np.zeros(len(years))
    for (gender, total), colour in zip(grid.genders.items(), COLOURS[1:], strict=False):
        posts = np.array([year.posts[gender] for year in years])
        label = f"{gender.replace('_', ' ')} ({total:,})"
        axes.bar(places, posts, 0.85, below, color=colour, label=label)
        below = below + posts
    axes.set(xlabel="birth year", ylabel="posts")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    add_legend(plot)
    return plot
