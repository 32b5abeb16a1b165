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
    found = {own.name: own for own in effects}
    if name not in found:
        raise ValueError(f"{name!r} has no effect; those that have are {[*found]}.")
    own = found[name]
    ax = axes(ax, PANEL)
    means = np.concatenate([other.means for other in effects])
    room = MARGIN * np.ptp(means)
    scale = means.min() - room, means.max() + room
    names = [short(text, LABEL_LENGTH) for text in (name, effects.target)]
    if own.kind == "category":
        rows = np.arange(len(own.points))
        ax.plot(own.means, rows, "o", color=ACCENT)
        ax.set_yticks(
            rows, [short(level, TICK_LENGTH) for level in own.points], parse_math=False
        )
        ax.set(xlim=scale, ylim=(len(rows) - 0.5, -0.5))
        ax.grid(axis="y", alpha=0.3)
        ax.locator_params(axis="x", nbins=4)
        ax.set_title(names[0], size="medium", loc="left", parse_math=False)
        return label(ax, names[1], "")

    numbers = np.array(own.numbers)
    x = moments_of(numbers) if own.kind == "date" else numbers
    ax.plot(x, own.means[: len(x)], color=ACCENT, marker="o" if len(x) < 8 else "")
    if len(x) < len(own.points):
        ax.axhline(own.means[-1], color=SECOND, linestyle=":", label="if missing")
        ax.legend(frameon=False)
    number_axis(ax.xaxis, own.kind)
    ax.set_ylim(scale)
    ax.set_title(names[0], size="medium", loc="left", parse_math=False)
    return label(ax, "", short(effects.target, 24))


def effects(model: Any, X: Any, most: int = 12) -> Any:
    """A panel for each of the `most` important columns over the rows X. Returns the axes."""
    found = model.effects(X)
    names = [own.name for own in found[:most]]
    if not names:
        raise ValueError("No input has any effect on this model.")
    return np.array(
        [effect(found, name, ax) for name, ax in zip(names, panels(len(names)))]
    )
