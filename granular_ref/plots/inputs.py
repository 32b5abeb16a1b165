"""Pictures of what each input does."""

from typing import Any

import numpy as np

from granular_ref.columns.dates import moments_of
from granular_ref.plots.style import (
    ACCENT,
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
from granular_ref.rules.effects import Effects

MARGIN = 0.08


def effect(effects: Effects, name: str, ax: Axes | None = None) -> Axes:
    """One column's effect, from `model.effects(X)`. All share one scale of the target."""
    found = {each.name: each for each in effects}
    if name not in found:
        raise ValueError(f"{name!r} has no effect; those that have are {[*found]}.")
    traced = found[name]
    ax = axes(ax, PANEL)
    means = np.concatenate([other.means for other in effects])
    room = MARGIN * np.ptp(means)
    scale = means.min() - room, means.max() + room
    names = [short(text, LABEL_LENGTH) for text in (name, effects.target)]
    if traced.kind == "category":
        rows = np.arange(len(traced.points))
        ax.plot(traced.means, rows, "o", color=ACCENT)
        ax.set_yticks(
            rows,
            [short(level, TICK_LENGTH) for level in traced.points],
            parse_math=False,
        )
        ax.set(xlim=scale, ylim=(len(rows) - 0.5, -0.5))
        ax.grid(axis="y", alpha=0.3)
        ax.locator_params(axis="x", nbins=4)
        ax.set_title(names[0], size="medium", loc="left", parse_math=False)
        return label(ax, names[1], "")

    numbers = np.array(traced.numbers)
    x = moments_of(numbers) if traced.kind == "date" else numbers
    ax.plot(x, traced.means[: len(x)], color=ACCENT, marker="o" if len(x) < 8 else "")
    if len(x) < len(traced.points):
        ax.axhline(traced.means[-1], color=SECOND, linestyle=":", label="if missing")
        ax.legend(frameon=False)
    number_axis(ax.xaxis, traced.kind)
    ax.set_ylim(scale)
    ax.set_title(names[0], size="medium", loc="left", parse_math=False)
    return label(ax, "", short(effects.target, 24))


def effects(model: Any, X: Any, most: int = 12) -> Any:
    """A panel for each of the `most` important columns over the rows X. Returns the axes."""
    found = model.effects(X)
    names = [each.name for each in found[:most]]
    if not names:
        raise ValueError("No input has any effect on this model.")
    return np.array(
        [effect(found, name, ax) for name, ax in zip(names, panels(len(names)))]
    )
