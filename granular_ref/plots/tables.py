"""Pictures of an additive model's rules, with their uncertainty."""

from textwrap import fill
from typing import Any

import numpy as np

from granular_ref._support.arrays import Array
from granular_ref._support.extras import require
from granular_ref.columns.calendar import YEAR
from granular_ref.columns.dates import moments_of
from granular_ref.plots.style import (
    ACCENT,
    FAINT,
    INK,
    LABEL_LENGTH,
    PANEL,
    SECOND,
    TICK_LENGTH,
    Axes,
    axes,
    label,
    number_axis,
    panels,
    short,
)
from granular_ref.rules.markup import one_line
from granular_ref.rules.rule import Rule
from granular_ref.rules.rule_table import EMPTY, MULTIPLY, RuleTable, Side, change_words

COLOURS = (ACCENT, SECOND, "#5f3dc4", INK, "#a07800")  # more groups make a heat map
SHOWN_LEVELS = 14


def rule(rule: Rule, ax: Axes | None = None) -> Axes:
    """One of an additive model's `rules_`: a curve, a curve for each group, or a heat map.

    A shaded band or a bar is the rule's 90% uncertainty.
    """
    if (table := rule.table) is None:
        raise ValueError(
            f"{rule.title} is not a curve or a table of an additive model."
        )
    ax = axes(ax, PANEL)
    lines = table.second.groups(table.values.T)
    if len(lines) > len(COLOURS) or table.second.ordered > 3:
        return _heat_map(table, ax)
    draw = _curves if table.first.ordered > 1 else _levels
    draw(table, {name: places[0] for name, places in lines.items()}, ax)
    if table.second.name:
        handles = [drawn for drawn in ax.get_lines() if drawn.get_gid()]
        names = [short(name, TICK_LENGTH) for name in lines]
        title = short(table.second.name, TICK_LENGTH)
        legend = ax.legend(
            handles,
            names,
            title=title,
            frameon=False,
            fontsize="small",
            title_fontsize="small",
        )
        for text in [*legend.get_texts(), legend.get_title()]:
            text.set_parse_math(False)
    return ax


def rules(model: Any) -> Array:
    """A panel for each rule of an additive model, the strongest first. Returns the axes."""
    found = [each for each in model.rules_ if each.table]
    if not found:
        raise ValueError("This model has no curves or tables to draw.")
    return np.array([rule(each, ax) for each, ax in zip(found, panels(len(found)))])


def _value_axis(axis: Any, table: RuleTable) -> None:
    """Factors go on a log scale, on which a rule runs straight between its points."""
    multiplies = table.operation == MULTIPLY
    ax = axis.axes
    line = ax.axhline if axis is ax.yaxis else ax.axvline
    line(float(multiplies), color=FAINT, linewidth=0.8, zorder=0)
    ticker = require("matplotlib.ticker", "plot")
    axis.set_major_locator(ticker.MaxNLocator(5, steps=[1, 2, 5, 10]))
    if multiplies:
        ax.set(**{f"{axis.axis_name}scale": "log"})
        ratio = table.values.max() / table.values.min()
        wide = ticker.LogLocator(subs=(1, 2, 5) if ratio < 100 else (1,), numticks=6)
        axis.set_major_locator(
            wide if ratio > 5 else ticker.MaxNLocator(4, steps=[1, 2, 5, 10])
        )
        axis.set_minor_locator(ticker.NullLocator())
    axis.set_major_formatter(
        lambda value, _: change_words(float(f"{value:.6g}"), table.operation)
    )


def _curves(table: RuleTable, lines: dict[str, int], ax: Axes) -> None:
    side = table.first
    k = side.ordered
    x, places = np.array(side.points[:k]), np.arange(k)
    if (
        side.kind == "season"
    ):  # it goes round, so each end of the year takes in the other
        x, places = np.r_[x[-1] - YEAR, x, x[0] + YEAR], np.r_[k - 1, places, 0]
        ax.set_xlim(0, YEAR)
    x = moments_of(x) if side.kind == "date" else x
    for b, colour in zip(lines.values(), COLOURS):
        ax.fill_between(
            x,
            table.lower[places, b],
            table.upper[places, b],
            color=colour,
            alpha=0.18,
            linewidth=0,
        )
        ax.plot(x, table.values[places, b], ".-", color=colour, gid=f"line {b}")
        if k < len(side.points):
            ax.axhline(table.values[-1, b], color=colour, linestyle=":", linewidth=1)
    number_axis(ax.xaxis, side.kind)
    _value_axis(ax.yaxis, table)
    gap = " (dotted: missing)" * (k < len(side.points))
    label(ax, short(side.name, LABEL_LENGTH) + gap, table.operation)


def _levels(table: RuleTable, lines: dict[str, int], ax: Axes) -> None:
    names, places = _shown(table.first, table.values)
    shifts = (np.arange(len(lines)) - (len(lines) - 1) / 2) / (len(lines) + 2)
    for b, colour, shift in zip(lines.values(), COLOURS, shifts):
        y = np.arange(len(places)) + shift
        ax.hlines(
            y,
            table.lower[places, b],
            table.upper[places, b],
            color=colour,
            alpha=0.4,
            linewidth=3,
        )
        ax.plot(
            table.values[places, b], y, "o", color=colour, markersize=4, gid=f"line {b}"
        )
    ax.set_yticks(range(len(places)), names, parse_math=False, size="small")
    ax.set_ylim(len(places) - 0.5, -0.5)
    _value_axis(ax.xaxis, table)
    label(ax, table.operation, short(table.first.title, TICK_LENGTH + 8))


def _shown(side: Side, values: Array) -> tuple[list[str], list[int]]:
    """The labels and positions of a side's groups; of very many, some from all through."""
    groups = list(side.groups(values).items())
    chosen = np.unique(
        np.linspace(0, len(groups) - 1, SHOWN_LEVELS).round().astype(int)
    )
    lines = min(max(SHOWN_LEVELS // (2 * len(chosen)), 1), 3)
    names = [
        fill(one_line(groups[i][0]), TICK_LENGTH, max_lines=lines, placeholder="…")
        for i in chosen
    ]
    return names, [groups[i][1][0] for i in chosen]


def _heat_map(table: RuleTable, ax: Axes) -> Axes:
    """Each cell is hatched where its band does not tell which way the rule goes there."""
    across, a = _shown(table.first, table.values)
    down, b = _shown(table.second, table.values.T)
    multiplies = table.operation == MULTIPLY
    values, lower, upper = (
        (np.log(array) if multiplies else array)[np.ix_(a, b)].T
        for array in (table.values, table.lower, table.upper)
    )
    top = np.abs(values).max()
    mesh = ax.pcolormesh(values, cmap="RdBu_r", vmin=-top, vmax=top)
    if (
        unsure := ((lower < 0) & (upper > 0)) | (table.rows[np.ix_(a, b)].T < EMPTY)
    ).any():
        ax.pcolor(
            np.ma.masked_where(~unsure, values),
            hatch="///",
            facecolor="none",
            edgecolor=FAINT,
            linewidth=0,
        )
        ax.set_title("hatched: either way, or no rows", size="small", loc="left")
    bar = ax.figure.colorbar(mesh, ax=ax, label=table.operation)
    marks = sorted({table.values.min(), float(multiplies), table.values.max()})
    words = [change_words(mark, table.operation) for mark in marks]
    bar.set_ticks(np.log(marks) if multiplies else marks, labels=words)
    ax.set_xticks(
        np.arange(len(a)) + 0.5,
        across,
        parse_math=False,
        size="small",
        rotation=90 * (len("".join(across)) > 16),
    )
    ax.set_yticks(np.arange(len(b)) + 0.5, down, parse_math=False, size="small")
    return label(
        ax,
        short(table.first.title, LABEL_LENGTH),
        short(table.second.title, TICK_LENGTH + 8),
    )
