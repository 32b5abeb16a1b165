"""What the figures share."""

from math import ceil
from typing import Any

import numpy as np

from granular_ref._support.arrays import Array
from granular_ref._support.extras import require
from granular_ref.columns.calendar import MONTH_NAMES, MONTH_STARTS
from granular_ref.rules.markup import one_line

Axes = Any  # matplotlib is optional
INK = "#263238"
ACCENT = "#0b7285"
SECOND = "#d9480f"
FAINT = "#adb5bd"
PANEL = (3.4, 2.4)  # inches
ACROSS = 3
LABEL_LENGTH = 32
TICK_LENGTH = 16


def axes(ax: Axes | None, size: tuple[float, float] = (6.4, 3.6)) -> Axes:
    """The given axes, or those of a new figure."""
    if ax is None:
        pyplot = require("matplotlib.pyplot", "plot")
        _, ax = pyplot.subplots(figsize=size, layout="constrained")
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def label(ax: Axes, x: str, y: str) -> Axes:
    """Name both axes. A name such as $x$ is text, and not mathematics."""
    ax.set_xlabel(one_line(x), parse_math=False)
    ax.set_ylabel(one_line(y), parse_math=False)
    return ax


def panels(count: int) -> list[Axes]:
    """The axes of a new figure, a few to a row."""
    across = min(ACROSS, count)
    down = ceil(count / across)
    size = (PANEL[0] * across, PANEL[1] * down)
    figure = require("matplotlib.pyplot", "plot").figure(
        figsize=size, layout="constrained"
    )
    return [figure.add_subplot(down, across, place + 1) for place in range(count)]


def short(text: str, most: int) -> str:
    """Text on one line, of at most so many characters."""
    text = one_line(text)
    return text if len(text) <= most else text[: most - 1] + "…"


def number_axis(axis: Any, kind: str) -> None:
    """Give the x or the y axis a few ticks that suit a column of this kind."""
    if kind == "date":
        dates = require("matplotlib.dates", "plot")
        axis.set_major_locator(locator := dates.AutoDateLocator(minticks=2, maxticks=5))
        axis.set_major_formatter(dates.ConciseDateFormatter(locator))
    elif kind == "season":
        axis.set_ticks(MONTH_STARTS[::3], MONTH_NAMES[::3])
    else:
        ticker = require("matplotlib.ticker", "plot")
        axis.set_major_locator(ticker.MaxNLocator(5, steps=[1, 2, 5, 10], integer=True))


def context_colours(P: int) -> Array:
    """One colour per context, from dark for low to light for high."""
    return require("matplotlib", "plot").colormaps["viridis"](np.linspace(0, 0.88, P))
